names: ["pareto{ chart, analysis,}", "80 / 20", "{make up,makes up,account for,accounts for,drive,drives} {80 %,most}"]
whole: true
adds: true

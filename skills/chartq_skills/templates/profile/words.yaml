names: ["{summary,descriptive,basic} {statistics,stats}", "{data ,}profile", data quality, "missing values {per,by,in each} column"]
hints: [describe, summarize, summarise, summary, overview]

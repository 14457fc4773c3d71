names: ["{combo,dual axis,bar and line}{ chart, graph,}", "combination {chart,graph}"]
usual: 0.2
stands_in_for: [bar, line]
forms: [[value, value2]]
parameters:
  layout:
    look: [bars, lines, bar_line]
    choices:
      bars: [side by side, clustered, "{grouped ,}bar {chart,graph}", as bars]
      lines: ["line {chart,graph}", as lines]
  same_axis: {words: ["{same,one,shared,single} {axis,scale}"]}

names: ["{as,in,to,into} a table", "{make,turn} it a table", table of, summary table, tabulate, tabular, "pivot{ table,}", "cross{tab, tab, tabulation}"]
usual: -0.3
parameters:
  value2: {bias: -0.1}
  pivot: {words: [columns for, pivoted by], bias: -0.1}

names: ["correlation {matrix,heatmap,table,plot}", correlations, correlogram, "{spearman,pearson,rank} correlation"]
hints: [correlation, correlate, correlated]
parameters:
  method:
    choices:
      spearman: [spearman, "{spearman,rank} correlation"]
      pearson: [pearson, pearson correlation]

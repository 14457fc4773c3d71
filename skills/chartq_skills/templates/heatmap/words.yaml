names: ["{heatmap,heat map,heatmaps}", matrix, grid]
usual: -0.3
parameters:
  bins: {words: [bins, buckets]}

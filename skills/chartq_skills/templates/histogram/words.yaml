names: [histogram, histograms, hist]
hints: [distribution, distributions, distributed, spread]
usual: 0.4
implies: count
stands_in_for: [bar]
parameters:
  value: {role: x}
  bins: {words: [bins, buckets, intervals, bars]}

names: ["{density,kde,kernel density}{ plot, chart, curve, curves,}"]

names: [ecdf, cdf, "{empirical ,}cumulative distribution{ function,}"]

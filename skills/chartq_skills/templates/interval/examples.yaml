- question: average amount by channel, with confidence intervals
  arguments: {table: orders, value: amount, category: channel}
  expected: |
    from scipy import stats
    found = orders.groupby("channel").amount.agg(["mean", "sem", "count"])
    lower, upper = stats.t.interval(0.95, found["count"] - 1, found["mean"], found["sem"])
    found.assign(lower=lower, upper=upper)[["mean", "lower", "upper", "count"]]
  ordered: true
  marks: {rule: 3, symbol: 3}

- question: average months subscribed by country and plan, with standard errors
  arguments: {table: customers, value: months_subscribed, category: country, color: plan, error: se}
  expected: |
    months = customers.groupby(["country", "plan"]).months_subscribed
    pd.concat([months.mean() - months.sem(), months.mean() + months.sem()], axis=1)
  columns: [country, plan, lower, upper]
  ordered: true
  marks: {rule: 12, symbol: 12}

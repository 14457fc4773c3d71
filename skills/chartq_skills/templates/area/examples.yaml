- question: stacked area of total amount by month and channel
  arguments: {table: orders, x: ordered, time_unit: month, value: amount, color: channel}
  expected: |
    month = orders.ordered.dt.strftime("%Y-%m-01")
    orders.groupby([month, "channel"]).amount.sum().unstack(fill_value=0).stack()
  ordered: true
  marks: {area: 3}

- question: share of orders by country over the quarters
  arguments: {table: orders, x: ordered, time_unit: quarter, color: customers.country, layout: percent}
  expected: |
    joined = orders.merge(customers, left_on="customer_id", right_on="id")
    quarter = joined.ordered.dt.to_period("Q").dt.start_time.dt.strftime("%F")
    pd.crosstab(quarter, joined.country, normalize="index").stack()
  columns: [ordered, country, share]
  marks: {area: 6}

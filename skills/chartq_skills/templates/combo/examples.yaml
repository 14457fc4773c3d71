- question: total amount and average delivery days by quarter
  arguments:
    {table: orders, x: ordered, time_unit: quarter, value: amount, value2: delivery_days, aggregate2: mean}
  expected: |
    quarter = orders.ordered.dt.to_period("Q").dt.strftime("%Y-Q%q")
    orders.groupby(quarter).agg({"amount": "sum", "delivery_days": "mean"})
  ordered: true
  marks: {rect: 12, line: 1}

- question: number of orders and total quantity of items by channel, side by side
  arguments: {table: orders, x: channel, value2: items.quantity, layout: bars, same_axis: true}
  expected: |
    joined = items.merge(orders, left_on="order_id", right_on="id")
    pd.concat([orders.groupby("channel").size(), joined.groupby("channel").quantity.sum()], axis=1)
  marks: {rect: 6}

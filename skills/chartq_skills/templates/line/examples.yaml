- question: total amount by month for each channel
  arguments: {table: orders, x: ordered, time_unit: month, value: amount, color: channel}
  expected: orders.groupby([orders.ordered.dt.strftime("%Y-%m-01"), "channel"]).amount.sum()
  ordered: true
  marks: {line: 3, symbol: rows}

- question: number of orders by year
  arguments: {table: orders, x: ordered, time_unit: year}
  expected: orders.groupby(orders.ordered.dt.strftime("%Y-01-01")).size()
  marks: {line: 1, symbol: 3}

- question: 28-day rolling average of the number of orders
  arguments: {table: orders, x: ordered, time_unit: day, rolling: 28}
  expected: |
    orders.resample("D", on="ordered").size().rolling(28).mean().rename(lambda d: f"{d:%F}")
  ordered: true
  marks: {line: 1}

- question: cumulative number of distinct customers who have ordered, by quarter
  arguments:
    {table: orders, x: ordered, time_unit: quarter, value: customer_id, aggregate: distinct, cumulative: true}
  expected: |
    firsts = orders.groupby("customer_id").ordered.min().to_frame()
    firsts.resample("QS", on="ordered").size().cumsum().rename(lambda day: f"{day:%F}")
  ordered: true
  marks: {line: 1, symbol: 12}

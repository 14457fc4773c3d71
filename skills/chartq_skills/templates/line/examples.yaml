- question: total amount by month for each channel
  arguments: {table: orders, x: ordered, time_unit: month, value: amount, color: channel}
  expected: orders.groupby([orders.ordered.dt.strftime("%Y-%m-01"), "channel"]).amount.sum()
  ordered: true
  marks: {line: 3, symbol: rows}

- question: number of orders by year
  arguments: {table: orders, x: ordered, time_unit: year}
  expected: orders.groupby(orders.ordered.dt.strftime("%Y-01-01")).size()
  marks: {line: 1, symbol: 3}

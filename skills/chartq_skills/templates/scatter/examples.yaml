- question: delivery days against amount, coloured by channel
  arguments: {table: orders, x: amount, y: delivery_days, color: channel}
  expected: orders[["amount", "delivery_days", "channel"]].dropna()
  marks: {symbol: rows}

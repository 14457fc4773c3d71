- question: cumulative distribution of delivery days for each channel, with a line at 5
  arguments: {table: orders, value: delivery_days, color: channel, reference: 5}
  expected: |
    shares = orders.groupby("channel").delivery_days.value_counts(normalize=True)
    shares.sort_index().groupby("channel").cumsum()
  columns: [channel, delivery_days, share]
  ordered: true
  marks: {line: 3, rule: 1}

- question: ecdf of price
  arguments: {table: products, value: price}
  expected: products.price.value_counts(normalize=True).sort_index().cumsum()
  columns: [price, share]
  ordered: true
  marks: {line: 1, symbol: rows}

- question: distribution of age
  arguments: {table: customers, value: age}
  expected: |
    edges = np.arange(15, customers.age.max() + 6, 5)
    pd.DataFrame({"start": edges[:-1], "end": edges[1:], "n": np.histogram(customers.age, edges)[0]})
  ordered: true
  marks: {rect: rows}

- question: histogram of amount in 12 bins, coloured by channel
  arguments: {table: orders, value: amount, bins: 12, color: channel}
  expected: |
    edges = np.histogram_bin_edges(orders.amount, 12)
    start = edges[np.digitize(orders.amount, edges[1:-1])]
    orders.groupby([start, "channel"]).size()
  columns: [bin_start, channel, count]
  marks: {rect: rows}

- question: histogram of amount on a log scale, with a line at 100
  arguments: {table: orders, value: amount, bins: 20, log: true, reference: 100}
  expected: |
    counts, edges = np.histogram(np.log10(orders.amount), 20)
    pd.DataFrame({"start": 10 ** edges[:-1], "end": 10 ** edges[1:], "n": counts})
  ordered: true
  marks: {rect: 20, rule: 1}

- question: histogram of amount with a bin width of 25
  arguments: {table: orders, value: amount, width: 25}
  expected: |
    edges = np.arange(0, orders.amount.max() + 25, 25)
    pd.DataFrame({"start": edges[:-1], "end": edges[1:], "n": np.histogram(orders.amount, edges)[0]})
  ordered: true
  marks: {rect: rows}

- question: table of average amount by channel and status
  arguments: {table: orders, category: channel, by: [status], value: amount, aggregate: mean}
  expected: orders.groupby(["channel", "status"]).amount.mean()

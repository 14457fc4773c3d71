- question: which countries make up 80% of the total amount?
  arguments: {table: orders, category: customers.country, value: amount}
  expected: |
    joined = orders.merge(customers, left_on="customer_id", right_on="id")
    totals = joined.groupby("country").amount.sum().sort_values(ascending=False, kind="stable")
    pd.DataFrame({"total": totals, "share": totals.cumsum() / totals.sum()})
  ordered: true
  marks: {rect: 6, line: 1}

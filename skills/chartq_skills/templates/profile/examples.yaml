- question: summary statistics of amount and delivery days
  arguments: {table: orders, columns: [amount, delivery_days]}
  expected: |
    def figures(v):
        return [len(v), v.isna().sum(), v.nunique(), v.mean(), v.median(), v.std()]
    orders[["amount", "delivery_days"]].apply(figures).T
  columns: [column, rows, missing, distinct, mean, median, standard deviation]
  ordered: true

- question: describe the customers table
  arguments: {table: customers}
  expected: customers.nunique()
  columns: [column, distinct]
  ordered: true

- question: the 5 orders with the highest amount
  arguments:
    table: orders
    columns: [id, customers.country, amount]
    order_by: amount
    descending: true
    limit: 5
  expected: |
    joined = orders.merge(customers, left_on="customer_id", right_on="id", suffixes=("", "_"))
    joined.nlargest(5, "amount")[["id", "country", "amount"]]
  ordered: true

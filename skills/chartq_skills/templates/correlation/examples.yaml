- question: correlations between amount, delivery days, age and months subscribed
  arguments:
    table: orders
    columns: [amount, delivery_days, customers.age, customers.months_subscribed]
  expected: |
    joined = orders.merge(customers, left_on="customer_id", right_on="id")
    numbers = joined[["amount", "delivery_days", "age", "months_subscribed"]]
    numbers.rename(columns=lambda name: name.replace("_", " ")).corr().stack()
  columns: [field, with, correlation]
  ordered: true
  marks: {rect: 16, text: 16}

- question: spearman correlation of age, months subscribed and churned
  arguments: {table: customers, columns: [age, months_subscribed, churned], method: spearman}
  expected: |
    numbers = customers[["age", "months_subscribed", "churned"]]
    numbers.rename(columns=lambda name: name.replace("_", " ")).corr("spearman").stack()
  columns: [field, with, correlation]
  ordered: true
  marks: {rect: 9}

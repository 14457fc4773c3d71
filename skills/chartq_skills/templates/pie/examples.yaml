- question: pie chart of customers by country
  arguments: {table: customers, category: country}
  expected: |
    counts = customers.country.value_counts()
    pd.DataFrame({"count": counts, "share": counts / counts.sum()})
  columns: [country, count, share]
  marks: {arc: 6}

- question: donut of total quantity by product category
  arguments: {table: items, category: products.category, value: quantity, donut: true}
  expected: items.merge(products, left_on="product_id", right_on="id").groupby("category").quantity.sum()
  columns: [category, sum_quantity]
  marks: {arc: 4}

- question: share of orders by channel, with a pie for each plan
  arguments: {table: orders, category: channel, facet: customers.plan}
  expected: |
    joined = orders.merge(customers, left_on="customer_id", right_on="id")
    joined.groupby("plan").channel.value_counts(normalize=True)
  columns: [plan, channel, share]
  marks: {arc: 6}

- question: delivery days against amount, coloured by channel
  arguments: {table: orders, x: amount, y: delivery_days, color: channel}
  expected: orders[["amount", "delivery_days", "channel"]].dropna()
  marks: {symbol: rows}

- question: delivery days against amount, with a fitted line
  arguments: {table: orders, x: amount, y: delivery_days, fit: true}
  expected: |
    rows = orders[["amount", "delivery_days"]].dropna()
    rows.assign(fitted=np.polyval(np.polyfit(rows.amount, rows.delivery_days, 1), rows.amount))
  marks: {symbol: rows, line: 1}

- question: average amount against number of orders, per country
  arguments: {table: orders, per: customers.country, y: amount, aggregate: mean}
  expected: |
    joined = orders.merge(customers, left_on="customer_id", right_on="id")
    joined.groupby("country").amount.agg(["size", "mean"])
  columns: [country, count, mean_amount]
  marks: {symbol: 6}

- question: average price against number of items per product, sized by quantity, coloured by category
  arguments:
    table: items
    per: products.name
    y: products.price
    size: quantity
    color: products.category
    aggregate_y: mean
  expected: |
    joined = items.merge(products, left_on="product_id", right_on="id")
    by_product = joined.groupby(["name", "category"])
    by_product.agg(n=("price", "size"), price=("price", "mean"), sold=("quantity", "sum"))
  columns: [name, category, count, mean_price, sum_quantity]
  marks: {symbol: rows}

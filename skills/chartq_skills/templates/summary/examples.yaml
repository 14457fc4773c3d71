- question: table of average amount by channel and status
  arguments: {table: orders, category: channel, by: [status], value: amount, aggregate: mean}
  expected: orders.groupby(["channel", "status"]).amount.mean()

- question: pivot table of total amount, with channels down and statuses across
  arguments: {table: orders, category: channel, pivot: status, value: amount}
  expected: |
    table = orders.pivot_table("amount", "channel", "status", "sum")
    table.assign(Total=table.sum(axis=1)).sort_values("Total", ascending=False)
  ordered: true

- question: the 2 best-selling products in each category, ranked
  arguments: {table: items, category: products.category, by: [products.name], value: quantity, rank: 2}
  expected: |
    joined = items.merge(products, left_on="product_id", right_on="id")
    totals = joined.groupby(["category", "name"]).quantity.sum().to_frame()
    totals["rank"] = totals.quantity.groupby("category").rank("min", ascending=False)
    totals[totals["rank"] <= 2].sort_values(["category", "rank"])
  ordered: true

- question: which products make up 80% of the quantity sold?
  arguments: {table: items, category: products.name, value: quantity}
  expected: |
    joined = items.merge(products, left_on="product_id", right_on="id")
    totals = joined.groupby("name").quantity.sum().sort_values(ascending=False, kind="stable")
    pd.DataFrame({"total": totals, "share": totals.cumsum() / totals.sum()})
  ordered: true
  marks: {rect: 11, line: 1}

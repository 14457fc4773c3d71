- question: average amount by channel
  arguments: {table: orders, category: channel, value: amount, aggregate: mean}
  expected: orders.groupby("channel").amount.mean().sort_values(ascending=False)
  ordered: true
  marks: {rect: 3}

- question: total amount by quarter, coloured by channel
  arguments: {table: orders, category: ordered, time_unit: quarter, value: amount, color: channel}
  expected: |
    quarter = orders.ordered.dt.to_period("Q").dt.strftime("%Y-Q%q")
    orders.groupby([quarter, "channel"]).amount.sum()
  ordered: true
  marks: {rect: rows}

- question: median delivery days by country and plan
  arguments:
    table: orders
    category: customers.country
    color: customers.plan
    value: delivery_days
    aggregate: median
  expected: |
    joined = orders.merge(customers, left_on="customer_id", right_on="id")
    joined.groupby(["country", "plan"]).delivery_days.median()
  marks: {rect: 12}

- question: share of orders by status for each weekday
  arguments: {table: orders, category: ordered, time_unit: weekday, color: status, layout: percent}
  expected: |
    days = orders.ordered.dt.strftime("%a")
    orders.groupby(days).status.value_counts(normalize=True)
  columns: [ordered, status, share]
  marks: {rect: 21}

- question: top 5 products by number of orders
  arguments: {table: orders, category: products.name, top: 5, horizontal: true}
  expected: |
    joined = items.merge(products, left_on="product_id", right_on="id")
    top = joined.groupby("name").order_id.nunique().nlargest(5)
    rest = joined[~joined.name.isin(top.index)].order_id.nunique()
    pd.concat([top, pd.Series({"Other": rest})])
  ordered: true
  marks: {rect: 6}

- question: number of customers by age, cut at 30 and 50, for each plan, with a line at 100
  arguments:
    table: customers
    category: age
    grouping: {cuts: [30, 50]}
    facet: plan
    reference: 100
  expected: |
    ages = pd.cut(customers.age, [0, 30, 50, 200], right=False, labels=["< 30", "30 to < 50", "≥ 50"])
    customers.groupby([ages, "plan"]).size()
  ordered: true
  marks: {rect: 6, rule: 2}

- question: number of orders by status, on a log scale
  arguments: {table: orders, category: status, log: true}
  expected: orders.status.value_counts()
  marks: {rect: 3}

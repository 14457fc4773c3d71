- question: retention of customers by the quarter of their first order
  arguments: {table: orders, subject: customer_id, date: ordered, time_unit: quarter}
  expected: |
    orders["period"] = orders.ordered.dt.to_period("Q")
    orders["cohort"] = orders.groupby("customer_id").period.transform("min")
    cells = [
        (first.strftime("%Y-Q%q"), age, rows[rows.period == period].customer_id.nunique() / rows.customer_id.nunique())
        for first, rows in orders.groupby("cohort")
        for age, period in enumerate(pd.period_range(first, orders.period.max()))
    ]
    pd.DataFrame(cells)
  columns: [cohort, quarters_since, retention]
  ordered: true
  marks: {rect: rows}

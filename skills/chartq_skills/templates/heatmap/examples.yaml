- question: heatmap of average amount by channel and country
  arguments: {table: orders, x: channel, y: customers.country, value: amount, aggregate: mean}
  expected: |
    joined = orders.merge(customers, left_on="customer_id", right_on="id")
    joined.groupby(["channel", "country"]).amount.mean()
  marks: {rect: 18, text: 18}

- question: number of visits by hour of day and weekday
  arguments: {table: visits, x: seen, time_unit: hour_of_day, y: seen, y_time_unit: weekday}
  expected: |
    when = visits.seen.dt
    visits.groupby([when.hour.astype(str).rename("hour"), when.strftime("%a")]).size()
  marks: {rect: rows}

- question: heatmap of amount against delivery days, in 20 bins
  arguments: {table: orders, x: amount, y: delivery_days, bins: 20}
  expected: |
    def starts(values):
        edges = np.histogram_bin_edges(values.dropna(), 20)
        return values.dropna().map(lambda v: edges[np.digitize(v + 1e-9, edges[1:-1])])
    orders.groupby([starts(orders.amount), starts(orders.delivery_days)]).size()
  columns: [amount, delivery_days, count]
  marks: {rect: rows}

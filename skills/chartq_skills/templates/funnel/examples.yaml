- question: funnel of visitors from landing to purchase
  arguments:
    table: visits
    stage: step
    steps: [landing, browse, basket, checkout, purchase]
    subject: visitor_id
    time: seen
  expected: |
    steps = ["landing", "browse", "basket", "checkout", "purchase"]
    times = visits.pivot(index="visitor_id", columns="step", values="seen")[steps]
    in_order = times.notna() & ~(times.diff(axis=1) < pd.Timedelta(0))
    n = in_order.cumprod(axis=1).sum()
    pd.DataFrame({"n": n, "first": n / n.iloc[0], "previous": n / n.shift()})
  ordered: true
  marks: {rect: 5}

- question: funnel of visits by step, for each device
  arguments: {table: visits, stage: step, facet: device}
  expected: visits.groupby(["step", "device"]).size()
  columns: [step, device, count]
  marks: {rect: rows}

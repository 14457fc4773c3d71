- question: survival of months subscribed until churned, by plan, with confidence bands
  arguments:
    table: customers
    duration: months_subscribed
    event: churned
    stratifier: plan
    ci: true
    endpoint: Subscription retention
  expected: |
    from lifelines import KaplanMeierFitter
    curves = []
    for plan, own in customers.groupby("plan"):
        fit = KaplanMeierFitter().fit(own.months_subscribed, own.churned)
        parts = [fit.survival_function_, fit.confidence_interval_, fit.event_table.at_risk]
        curves.append(pd.concat(parts, axis=1).assign(plan=plan).rename_axis("time"))
    pd.concat(curves)
  columns: [time, survival, lower, upper, at_risk, stratum]
  ordered: true
  marks: {line: 2, area: 2}

- question: share of customers not churned over months subscribed, up to 24
  arguments:
    {table: customers, duration: months_subscribed, event: churned, estimator: fraction, horizon: 24}
  expected: |
    months = customers.months_subscribed
    times = np.unique([0, 24, *months[months < 24]])
    left = [1 - (customers.churned & (months <= time)).mean() for time in times]
    pd.DataFrame({"time": times, "survival": left})
  columns: [time, survival]
  ordered: true
  marks: {line: 1, area: 0}

- question: time from a customer's first order to a refund, by age, cut at 30 and 50
  arguments:
    table: orders
    subject: customer_id
    time: ordered
    event: status
    event_values: [refunded]
    stratifier: customers.age
    grouping: {cuts: [30, 50]}
    endpoint: Time to the first refund
  expected: |
    from lifelines import KaplanMeierFitter
    dates = orders.groupby("customer_id").ordered
    refund = orders[orders.status == "refunded"].groupby("customer_id").ordered.min()
    who = pd.DataFrame({"first": dates.min(), "last": dates.max(), "refund": refund})
    who["years"] = (who.refund.fillna(who["last"]) - who["first"]).dt.days / 365.25
    labels = ["< 30", "30 to < 50", "≥ 50"]
    who["ages"] = pd.cut(customers.set_index("id").age, [0, 30, 50, 200], right=False, labels=labels)
    pd.concat(
        KaplanMeierFitter().fit(own.years, own.refund.notna()).survival_function_.assign(ages=ages)
        for ages, own in who.groupby("ages")
    )
  columns: [time, survival, stratum]
  ordered: true
  marks: {line: 3}

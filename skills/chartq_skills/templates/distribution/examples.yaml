- question: box plot of amount by channel
  arguments: {table: orders, value: amount, category: channel}
  expected: |
    from matplotlib.cbook import boxplot_stats
    rows = []
    for name, own in orders.groupby("channel").amount:
        box = boxplot_stats(own)[0]
        rows.append([name, *(box[k] for k in ("whislo", "q1", "med", "q3", "whishi")), len(own), None])
        strays = pd.Series(box["fliers"]).value_counts().sort_index()
        rows += [[name, *[None] * 5, count, value] for value, count in strays.items()]
    pd.DataFrame(rows)
  ordered: true
  marks: {rule: 6}

- question: box plot of age by country, coloured by plan, highest first
  arguments: {table: customers, value: age, category: country, color: plan, sort: -value}
  expected: |
    def medians(ages):
        q1, median, q3 = ages.quantile([0.25, 0.5, 0.75])
        strays = ages[~ages.between(q1 - 1.5 * (q3 - q1), q3 + 1.5 * (q3 - q1))]
        return pd.Series([median, *[None] * strays.nunique()])
    customers.groupby(["country", "plan"]).age.apply(medians).droplevel(2)
  columns: [country, plan, median]
  marks: {rect: 24}

- question: violin plot of months subscribed by plan
  arguments: {table: customers, value: months_subscribed, category: plan, kind: violin}
  expected: |
    from scipy.stats import gaussian_kde
    outlines = []
    for name, own in customers.groupby("plan").months_subscribed:
        up = np.linspace(own.min(), own.max(), 201)
        at = np.concatenate([up[::-1], up])
        outlines.append(pd.DataFrame({"plan": name, "at": at, "density": gaussian_kde(own)(at)}))
    pd.concat(outlines)
  columns: [plan, months_subscribed, density]
  ordered: true
  marks: {line: 2, rule: 2, symbol: 2}

- question: strip plot of age by country
  arguments: {table: customers, value: age, category: country, kind: strip, horizontal: true}
  expected: customers[["country", "age"]].sort_values(["country", "age"])
  ordered: true
  marks: {rect: rows}

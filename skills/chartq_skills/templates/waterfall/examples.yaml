- question: waterfall of euros by entry, where gross profit is a subtotal
  arguments: {table: ledger, category: entry, value: euros, levels: [Gross profit]}
  expected: |
    steps = ledger.set_index("entry").euros
    reached = steps.where(steps.index != "Gross profit", 0).cumsum()
    bars = pd.DataFrame({"size": steps, "end": reached})
    bars.loc["Total"] = reached.iloc[-1]
    bars
  columns: [entry, sum_euros, end]
  ordered: true
  marks: {rect: 8}

- question: how the total amount built up, year by year
  arguments: {table: orders, category: ordered, time_unit: year, value: amount}
  expected: |
    years = orders.groupby(orders.ordered.dt.strftime("%Y")).amount.sum()
    pd.concat([years.cumsum(), pd.Series({"Total": years.sum()})])
  columns: [ordered, end]
  ordered: true
  marks: {rect: 4}

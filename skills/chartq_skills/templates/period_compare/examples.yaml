- question: total amount year over year
  arguments: {table: orders, date: ordered, value: amount}
  expected: |
    when = orders.ordered.dt
    totals = orders.groupby([when.month.rename("m"), when.strftime("%Y")]).amount.sum()
    totals.rename(lambda month: f"{pd.Timestamp(2024, month, 1):%b}", level="m")
  columns: [month, year, sum_amount]
  ordered: true
  marks: {line: 3, symbol: rows}

- question: orders so far in the month, for the last 3 months
  arguments: {table: orders, date: ordered, period: month, periods: 3, cumulative: true}
  expected: |
    when = orders[orders.ordered >= "2025-10-01"].ordered.dt
    counts = when.day.groupby([when.day.rename("d"), when.strftime("%Y-%m")]).size()
    counts.groupby(level=1).cumsum().rename(str, level="d").rename("n")
  columns: [day, month, count]
  ordered: true
  marks: {line: 3}

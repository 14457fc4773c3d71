- question: Gantt chart of the tasks, coloured by team
  arguments: {table: tasks, label: task, start: started, end: finished, color: team}
  expected: tasks.sort_values("started").astype(str)
  columns: [task, team, started, finished]
  ordered: true
  marks: {rect: 16}

- question: timeline of the orders of the first 15 customers to order
  arguments: {table: orders, label: customer_id, start: ordered, color: status, lanes: 15}
  expected: |
    first = orders.groupby("customer_id").ordered.min().sort_values(kind="stable").index[:15]
    kept = orders[orders.customer_id.isin(first)]
    kept[["customer_id", "status", "ordered"]].drop_duplicates().astype(str)
  marks: {symbol: rows}

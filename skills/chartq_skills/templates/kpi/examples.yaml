- question: what is the total amount?
  arguments: {table: orders, value: amount}
  expected: pd.DataFrame([orders.amount.sum()])
  marks: {text: 1}

- question: how many distinct countries are there?
  arguments: {table: customers, value: country, aggregate: distinct}
  expected: pd.DataFrame([customers.country.nunique()])
  marks: {text: 1}

- question: density of age
  arguments: {table: customers, value: age}
  expected: |
    from scipy.stats import gaussian_kde
    ages = np.linspace(customers.age.min(), customers.age.max(), 201)
    pd.DataFrame({"age": ages, "density": gaussian_kde(customers.age)(ages)})
  ordered: true
  marks: {area: 1, line: 1}

- question: density of amount for each channel, on a log scale
  arguments: {table: orders, value: amount, color: channel, log: true}
  expected: |
    from scipy.stats import gaussian_kde
    logs = np.log10(orders.amount)
    at = np.linspace(logs.min(), logs.max(), 201)
    pd.concat(
        pd.DataFrame({"amount": 10**at, "channel": name, "density": gaussian_kde(own)(at)})
        for name, own in logs.groupby(orders.channel)
    )
  ordered: true
  marks: {area: 3, line: 3}

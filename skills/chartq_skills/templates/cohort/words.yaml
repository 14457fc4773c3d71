names: ["{cohort,cohorts}{ analysis, chart, retention, table,}", "retention{ cohorts, chart, matrix, rate,}"]
parameters:
  subject:
    columns: [user, customer, account, member, visitor, client, subscriber, player, patient]
  start: {bias: -0.5}
  counts: {words: ["as {counts,numbers}"]}

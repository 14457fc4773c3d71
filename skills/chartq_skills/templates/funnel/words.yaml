names: ["{conversion ,}funnel{ chart,}", "drop{ off,off}"]
forms: [[stage], [columns]]
parameters:
  stage: {columns: [stage, step, event, action, phase]}
  steps: {values_of: stage}
  subject: {bias: -0.1, columns: [user, visitor, customer, session, account, lead]}
  time: {bias: -0.3}
  columns: {bias: -0.2}
  current: {words: ["{current,latest} stage"]}

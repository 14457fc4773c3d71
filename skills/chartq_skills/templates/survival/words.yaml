names: ["survival{ curve, curves, analysis, plot, chart,}", "kaplan meier{ curve, curves, plot,}", "km {curve,curves,plot}", time to event]
forms: [[event, duration], [event, time, subject]]
parameters:
  event:
    words: [until, till, event is]
    columns: [event, churned, churn, died, dead, death, deceased, status, failed, cancelled, observed, relapse]
  duration: {columns: [duration, time, tenure, months, days, years, weeks, lifetime, followup]}
  event_values: {values_of: event}
  time: {bias: -0.6}
  subject: {bias: -0.4, columns: [patient, subject, customer, user]}
  last_seen: {words: [last seen], bias: -2}
  count: {words: [weighted by], bias: -2}
  stratifier: {role: color}
  horizon: {words: [up to, horizon, "{over,in,for} the first"]}
  ci: {words: ["confidence {band,bands,interval,intervals}", ci]}
  estimator:
    choices:
      fraction: ["{plain ,}fraction"]

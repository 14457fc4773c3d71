names: [error bars, "confidence {interval,intervals}", "standard {error,errors,deviation,deviations}", "{95,90,99} % {ci,confidence interval,confidence intervals}", ci]
implies: mean
parameters:
  value: {role: y}
  category: {role: x}
  error:
    choices:
      se: ["standard {error,errors}"]
      sd: ["standard {deviation,deviations}"]
      ci90: ["90 % {ci,confidence interval,confidence intervals}"]
      ci99: ["99 % {ci,confidence interval,confidence intervals}"]

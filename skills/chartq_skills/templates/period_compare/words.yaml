names: ["{year over year,year on year,month over month,month on month,quarter over quarter,week over week}", yoy, mom, qoq, wow]
parameters:
  period:
    choices:
      month: ["month {over,on} month", mom]
      quarter: [quarter over quarter, qoq]
      week: [week over week, wow]
  cumulative: {words: [cumulative, "running {total,sum,count}"]}

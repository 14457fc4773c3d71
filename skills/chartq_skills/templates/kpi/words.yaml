names: [kpi, "{single,one,big,headline} {number,figure}", scorecard]
usual: 0.4
single: true

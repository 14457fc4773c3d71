names: ["{waterfall,bridge} chart", waterfall, "{built,builds,build} up"]
whole: true
adds: true
parameters:
  category: {role: x}
  value: {role: y}
  levels: {values_of: category, words: ["{is,as} a {subtotal,balance}", "{are,as} {subtotals,balances}"]}

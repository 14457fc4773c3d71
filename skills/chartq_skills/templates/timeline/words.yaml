names: ["gantt{ chart,}", "{schedule,swimlane} chart"]
hints: [timeline]
parameters:
  label: {columns: [name, task, title, project]}
  start: {columns: [start, begin, opened, from]}
  end: {words: [until], columns: [end, finish, closed, completed, due]}
  lanes: {words: [first, lanes]}
forms: [[end], []]

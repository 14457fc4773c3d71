names: ["gantt{ chart,}", "{schedule,swimlane} chart"]
hints: [timeline]
parameters:
  label: {columns: [name, task, title, project]}
  start: {columns: [start, started, begin, began, opened, from]}
  end: {words: [until], columns: [end, ended, finish, finished, closed, completed, due]}
  lanes: {words: [first, lanes]}
forms: [[end], []]

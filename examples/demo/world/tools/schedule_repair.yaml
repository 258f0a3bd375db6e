does: create
entity: repair
arguments:
  item: {role: writes, field: item}
  drop_off_date: {role: writes, field: drop_off_date, values: {days: [0, 45]}}

does: search
entity: trip
arguments:
  activity: {role: equals, field: activity}
  date: {role: equals, field: date}

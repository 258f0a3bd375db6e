does: create
entity: booking
arguments:
  trip_id: {role: writes, field: trip_id, names: trip}
  group_size: {role: writes, field: group_size}

does: read
entity: repair
arguments:
  repair_id: {role: equals, field: repair_id, names: repair}

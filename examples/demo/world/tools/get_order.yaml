does: read
entity: order
arguments:
  order_id: {role: equals, field: order_id, names: order}

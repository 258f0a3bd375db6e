does: create
entity: the_return
about: order
via: order_id
arguments:
  order_id: {role: identifies, field: order_id, names: order}
  reason: {role: writes, field: reason}

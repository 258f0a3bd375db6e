does: create
entity: order
arguments:
  product_id: {role: writes, field: product_id, names: product}
  quantity: {role: writes, field: quantity}
  email: {role: writes, field: email}

does: read
entity: product
arguments:
  product_id: {role: equals, field: product_id, names: product}

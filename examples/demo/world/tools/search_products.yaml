does: search
entity: product
arguments:
  category: {role: equals, field: category}
  max_price: {role: at_most, field: price, values: {between: [60, 400]}}

does: search
entity: order
arguments:
  email: {role: equals, field: email}

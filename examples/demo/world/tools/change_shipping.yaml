does: update
entity: order
arguments:
  order_id: {role: equals, field: order_id, names: order}
  shipping_speed: {role: writes, field: shipping_speed}
requires:
- {that: '!(order.status in ["delivered"])', message: 'This cannot be done, as the order is delivered.'}

does: update
entity: order
arguments:
  order_id: {role: equals, field: order_id, names: order}
requires:
- {that: '!(order.status in ["cancelled"])', message: 'This cannot be done, as the order is cancelled.'}
- {that: '!(order.status in ["shipped"])', message: 'This cannot be done, as the order is shipped.'}
- {that: '!(order.status in ["delivered"])', message: 'This cannot be done, as the order is delivered.'}
sets:
  order.status: '"cancelled"'

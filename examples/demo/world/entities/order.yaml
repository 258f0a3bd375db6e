key: order_id
label: email
count: 1350
fields:
  order_id: {pattern: '^ORD-[0-9]{5}$'}
  product_name: {copy_of: product_id.name}
  email: {fake: email}
  product_id: {link: product}
  quantity: {between: [1, 4]}
  shipping_speed: {values: [standard, express, overnight]}
  status: {values: [processing, shipped, delivered, cancelled]}
examples:
- {quantity: 2, shipping_speed: standard}
- {quantity: 3, shipping_speed: standard}
- {quantity: 1, shipping_speed: standard}
- {quantity: 4, shipping_speed: standard}
- {quantity: 3, shipping_speed: express}
- {quantity: 2, shipping_speed: express}
- {quantity: 1, shipping_speed: express}
- {quantity: 4, shipping_speed: express}
- {quantity: 2, shipping_speed: overnight}
- {quantity: 3, shipping_speed: overnight}
- {quantity: 4, shipping_speed: overnight}
- {quantity: 1, shipping_speed: overnight}

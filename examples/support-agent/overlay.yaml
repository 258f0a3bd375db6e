# What the spec leaves unsaid. The names are those that the deployed agent, and so its logs, use.
exclude: [healthCheck]

parameters:
  storeId: {hide: true}
  orderId: {name: order_id, id_format: "ORD-[0-9]{4}"}

tools:
  ordersIndex:
    name: list_orders
    description: List a customer's orders.
    exclude: [cursor]
    parameters: {email: {required: true}}
  ordersShow: {name: get_order, description: Get an order.}
  shipmentsShow: {name: track_order, description: Track an order.}
  refundsCreate:
    name: refund_order
    description: Refund an order.
    risk: write
    exclude: [idempotencyKey]
    parameters: {amount: {required: true, unit: cents}}
  discountsCreate:
    name: discount_order
    description: Apply a discount to an order.
    parameters: {percent: {required: true}}
  ordersCancel: {name: cancel_order, description: Cancel an order., risk: destructive}
  deliveriesUpdate:
    name: change_address
    description: Change an order's delivery address.
    parameters: {street: {required: true}}
  paymentsOverride: {name: mark_paid, description: Mark an order as paid.}
  productsIndex:
    name: search_products
    description: Search the products.
    exclude: [cursor]
    parameters: {q: {name: query, required: true, examples: [tent, rain jacket, head torch, stove]}}
  accountsDestroy: {name: close_account, description: Close an account.}
  escalationsCreate:
    name: transfer_to_human
    description: Transfer the chat to a person.
    parameters: {team: {required: true}}

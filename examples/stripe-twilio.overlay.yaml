# Twenty operations of Stripe's and Twilio's public OpenAPI specs, for an agent that a shop's staff talk to.
# toolhone tools import stripe.json twilio.yaml --overlay stripe-twilio.overlay.yaml --out tools.jsonl
include: [
  GetCustomers, GetCustomersCustomer, PostCustomers, PostCustomersCustomer, GetCharges, PostRefunds,
  PostPaymentIntents, GetInvoices, PostInvoiceitems, PostInvoicesInvoiceSend, GetSubscriptions,
  DeleteSubscriptionsSubscriptionExposedId, CreateMessage, ListMessage, DeleteMessage, ListCall,
  ListAvailablePhoneNumberLocal, ListIncomingPhoneNumber, CreateIncomingPhoneNumber, DeleteIncomingPhoneNumber,
]

parameters:
  AccountSid: {hide: true}
  expand: {hide: true}

tools:
  GetCustomers:
    name: find_customer
    description: Find a customer.
    include: []
    parameters: {email: {required: true, description: Their email address.}}
  GetCustomersCustomer:
    name: get_customer
    description: Get a customer.
    parameters:
      customer: &customer {name: customer_id, required: true, description: The customer., id_format: "cus_[A-Za-z0-9]{14}"}
  PostCustomers:
    name: create_customer
    description: Create a customer.
    include: [phone]
    parameters: {name: {name: full_name, required: true}, email: {required: true}}
  PostCustomersCustomer:
    name: update_customer
    description: Update a customer.
    include: [email, phone]
    parameters: {customer: *customer}
  GetCharges:
    name: list_charges
    description: List a customer's charges.
    include: []
    parameters: {customer: *customer}
  PostRefunds:
    name: refund_charge
    description: Refund a charge.
    risk: destructive
    include: [reason]
    parameters:
      charge: {name: charge_id, required: true, id_format: "ch_[A-Za-z0-9]{24}"}
      amount: &amount {required: true, description: How much., unit: cents}
  PostPaymentIntents:
    name: request_payment
    description: Request a payment from a customer.
    include: []
    parameters:
      customer: *customer
      amount: *amount
      currency: &currency {required: true, description: An ISO code in small letters., id_format: "[a-z]{3}", examples: [usd, eur, gbp]}
  GetInvoices:
    name: list_invoices
    description: List a customer's invoices.
    include: [status]
    parameters: {customer: *customer}
  PostInvoiceitems:
    name: add_invoice_item
    description: Add an invoice item for a customer.
    include: []
    parameters:
      customer: *customer
      amount: *amount
      currency: *currency
      description: {required: true, examples: [Set-up fee, Extra seat, Express delivery]}
  PostInvoicesInvoiceSend:
    name: send_invoice
    description: Send an invoice.
    parameters: {invoice: {name: invoice_id, id_format: "in_[A-Za-z0-9]{24}"}}
  GetSubscriptions:
    name: list_subscriptions
    description: List a customer's subscriptions.
    include: [status]
    parameters: {customer: *customer}
  DeleteSubscriptionsSubscriptionExposedId:
    name: cancel_subscription
    description: Cancel a subscription.
    include: []
    parameters: {subscription_exposed_id: {name: subscription_id, id_format: "sub_[A-Za-z0-9]{24}"}}

  CreateMessage:
    name: send_sms
    description: Send a text message.
    include: []
    parameters: {From: {hide: true}, Body: {name: text, required: true}}
  ListMessage: {name: list_messages, description: List the text messages., include: [To, DateSent]}
  DeleteMessage: {name: delete_message, description: Delete a message.}
  ListCall: {name: list_calls, description: List the phone calls., include: [To, Status]}
  ListAvailablePhoneNumberLocal:
    name: search_phone_numbers
    description: Search the phone numbers for sale.
    include: [SmsEnabled]
    parameters: {CountryCode: {hide: true}, AreaCode: {required: true, examples: [212, 415, 512]}}
  ListIncomingPhoneNumber: {name: list_phone_numbers, description: List my phone numbers., include: []}
  CreateIncomingPhoneNumber:
    name: buy_phone_number
    description: Buy a phone number.
    include: [FriendlyName]
    parameters: {PhoneNumber: {required: true}}
  DeleteIncomingPhoneNumber: {name: release_phone_number, description: Release an incoming phone number.}

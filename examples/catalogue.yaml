openapi: 3.1.0
info:
  title: Back office of an outdoor-gear shop
  version: 1.0.0
  description: A fictional API for trying toolhone. Money is in whole currency units, and times are in UTC.
  license: {name: Apache-2.0, identifier: Apache-2.0}
servers:
  - url: https://backoffice.example.com/v1

paths:
  # Products and stock
  /products:
    get:
      operationId: search_products
      tags: [products]
      summary: Search for products
      parameters:
        - name: query
          in: query
          required: true
          description: Words to find in the product's name.
          schema: {type: string, examples: [rain jacket, trail shoes, two-person tent, head torch, wool socks, camping stove]}
        - {name: category, in: query, schema: {$ref: '#/components/schemas/Category'}}
        - {name: max_price, in: query, schema: {type: number, minimum: 0}}
        - {name: in_stock, in: query, schema: {type: boolean}}
        - $ref: '#/components/parameters/limit'
      responses: {'200': {$ref: '#/components/responses/Products'}}
    post:
      operationId: create_product
      tags: [products]
      summary: Create a product
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [name, price]
              properties:
                name: {type: string, examples: [Ridge Shell, Fjord 40, Alpine Light, Summit Pro, Trail Runner 2, Basecamp XL]}
                price: {$ref: '#/components/schemas/Money'}
                category: {$ref: '#/components/schemas/Category'}
                dimensions:
                  type: object
                  required: [length_cm, width_cm]
                  properties:
                    length_cm: {type: integer, minimum: 1, examples: [45, 60, 80, 210]}
                    width_cm: {type: integer, minimum: 1, examples: [20, 30, 35]}
      responses: {'201': {$ref: '#/components/responses/Product'}}
  /products/{product_id}:
    parameters: [$ref: '#/components/parameters/product_id']
    get:
      operationId: get_product
      tags: [products]
      summary: Get the details of a product
      responses: {'200': {$ref: '#/components/responses/Product'}}
    patch:
      operationId: update_product
      tags: [products]
      summary: Update a product
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                price: {$ref: '#/components/schemas/Money'}
                category: {$ref: '#/components/schemas/Category'}
                featured: {type: boolean, description: Whether it shows on the home page.}
      responses: {'200': {$ref: '#/components/responses/Product'}}
    delete:
      operationId: delete_product
      tags: [products]
      summary: Delete a product
      description: Its reviews and stock history go with it.
      responses: {'204': {$ref: '#/components/responses/Done'}}
  /products/{product_id}/archive:
    parameters: [$ref: '#/components/parameters/product_id']
    post:
      operationId: archive_product
      tags: [products]
      summary: Archive a product
      description: It leaves the shop, and can be brought back.
      responses: {'200': {$ref: '#/components/responses/Product'}}
  /products/{product_id}/reviews:
    parameters: [$ref: '#/components/parameters/product_id']
    get:
      operationId: list_product_reviews
      tags: [products]
      summary: List the reviews of a product
      parameters:
        - {name: min_rating, in: query, schema: {type: integer, minimum: 1, maximum: 5, examples: [2, 3, 4]}}
        - $ref: '#/components/parameters/limit'
      responses: {'200': {$ref: '#/components/responses/Notes'}}
  /products/{product_id}/stock:
    parameters: [$ref: '#/components/parameters/product_id']
    get:
      operationId: get_stock_level
      tags: [products]
      summary: Get the stock level of a product
      parameters:
        - {name: warehouse, in: query, schema: {$ref: '#/components/schemas/Warehouse'}}
      responses: {'200': {$ref: '#/components/responses/Stock'}}
  /stock/transfers:
    post:
      operationId: transfer_stock
      tags: [products]
      summary: Transfer stock between warehouses
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [product_id, quantity, source, destination]
              properties:
                product_id: {$ref: '#/components/schemas/ProductId'}
                quantity: {type: integer, minimum: 1, examples: [12, 20, 48, 60, 150]}
                source: {$ref: '#/components/schemas/Warehouse'}
                destination: {$ref: '#/components/schemas/Warehouse'}
      responses: {'201': {$ref: '#/components/responses/Stock'}}

  # Customers
  /customers:
    get:
      operationId: find_customer
      tags: [customers]
      summary: Find a customer
      description: Looks for an exact email address.
      parameters:
        - {name: email, in: query, required: true, schema: {type: string, format: email}}
      responses: {'200': {$ref: '#/components/responses/Customer'}}
    post:
      operationId: create_customer
      tags: [customers]
      summary: Register a new customer
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [full_name, email]
              properties:
                full_name: {type: string}
                email: {type: string, format: email}
                phone: {type: string, description: In E.164 form.}
                address: {$ref: '#/components/schemas/Address'}
      responses: {'201': {$ref: '#/components/responses/Customer'}}
  /customers/{customer_id}:
    parameters: [$ref: '#/components/parameters/customer_id']
    get:
      operationId: get_customer
      tags: [customers]
      summary: Get the profile of a customer
      responses: {'200': {$ref: '#/components/responses/Customer'}}
    patch:
      operationId: update_customer
      tags: [customers]
      summary: Update the contact details of a customer
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                email: {type: string, format: email}
                phone: {type: [string, 'null'], description: In E.164 form. Null removes it.}
                address: {$ref: '#/components/schemas/Address'}
      responses: {'200': {$ref: '#/components/responses/Customer'}}
    delete:
      operationId: erase_customer
      tags: [customers]
      summary: Erase the personal data of a customer
      responses: {'204': {$ref: '#/components/responses/Done'}}
  /customers/{customer_id}/points:
    parameters: [$ref: '#/components/parameters/customer_id']
    get:
      operationId: get_loyalty_balance
      tags: [customers]
      summary: Get the loyalty balance of a customer
      responses:
        '200':
          description: The balance.
          content:
            application/json:
              schema:
                type: object
                required: [points]
                properties:
                  points: {type: integer, minimum: 0, examples: [120, 480, 1500]}
                  tier: {type: string, enum: [bronze, silver, gold]}
    post:
      operationId: grant_loyalty_points
      tags: [customers]
      summary: Grant loyalty points to a customer
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [number_of_points]
              properties:
                number_of_points: {type: integer, minimum: 1, examples: [50, 100, 200, 500, 750]}
                reason: {type: string, enum: [late_delivery, birthday, referral, goodwill]}
      responses: {'200': {$ref: '#/components/responses/Customer'}}
  /customers/{customer_id}/orders:
    parameters: [$ref: '#/components/parameters/customer_id']
    get:
      operationId: list_customer_orders
      tags: [orders]
      summary: List the orders of a customer
      parameters:
        - {name: status, in: query, schema: {$ref: '#/components/schemas/OrderStatus'}}
        - {name: since, in: query, schema: {type: string, format: date}}
        - $ref: '#/components/parameters/limit'
      responses: {'200': {$ref: '#/components/responses/Orders'}}

  # Orders and shipping
  /orders:
    post:
      operationId: place_order
      tags: [orders]
      summary: Place an order for a customer
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [customer_id, items]
              properties:
                customer_id: {$ref: '#/components/schemas/CustomerId'}
                items: {type: array, minItems: 1, items: {$ref: '#/components/schemas/LineItem'}}
                gift_wrap: {type: boolean, default: false}
                shipping_address: {$ref: '#/components/schemas/Address'}
      responses: {'201': {$ref: '#/components/responses/Order'}}
  /orders/{order_id}:
    parameters: [$ref: '#/components/parameters/order_id']
    get:
      operationId: get_order
      tags: [orders]
      summary: Get the details of an order
      responses: {'200': {$ref: '#/components/responses/Order'}}
    patch:
      operationId: update_order_delivery
      tags: [orders]
      summary: Update the delivery of an order
      description: Possible until the order ships.
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                shipping_address: {$ref: '#/components/schemas/Address'}
                speed: {$ref: '#/components/schemas/Speed'}
                delivery_date: {type: string, format: date}
      responses: {'200': {$ref: '#/components/responses/Order'}}
  /orders/{order_id}/cancel:
    parameters: [$ref: '#/components/parameters/order_id']
    post:
      operationId: cancel_order
      tags: [orders]
      summary: Cancel an order
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                reason: {type: string, enum: [customer_request, out_of_stock, suspected_fraud, duplicate]}
                notify_customer: {type: boolean, default: true}
      responses: {'200': {$ref: '#/components/responses/Order'}}
  /orders/{order_id}/returns:
    parameters: [$ref: '#/components/parameters/order_id']
    post:
      operationId: start_return
      tags: [orders]
      summary: Start a return for an order
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [reason]
              properties:
                reason: {type: string, enum: [wrong_size, damaged, not_as_described, arrived_late]}
                items: {type: array, description: By default the whole order., items: {$ref: '#/components/schemas/LineItem'}}
      responses: {'201': {$ref: '#/components/responses/Shipment'}}
  /orders/{order_id}/shipments:
    parameters: [$ref: '#/components/parameters/order_id']
    get:
      operationId: list_order_shipments
      tags: [shipping]
      summary: List the shipments of an order
      responses: {'200': {$ref: '#/components/responses/Shipments'}}
    post:
      operationId: ship_order
      tags: [shipping]
      summary: Ship an order
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [carrier]
              properties:
                carrier: {$ref: '#/components/schemas/Carrier'}
                speed: {$ref: '#/components/schemas/Speed'}
                require_signature: {type: boolean, default: false}
      responses: {'201': {$ref: '#/components/responses/Shipment'}}
  /shipments/{shipment_id}:
    parameters: [$ref: '#/components/parameters/shipment_id']
    get:
      operationId: track_shipment
      tags: [shipping]
      summary: Track a shipment
      responses: {'200': {$ref: '#/components/responses/Shipment'}}
  /shipments/{shipment_id}/label:
    parameters: [$ref: '#/components/parameters/shipment_id']
    delete:
      operationId: void_shipping_label
      tags: [shipping]
      summary: Void the label of a shipment
      responses: {'204': {$ref: '#/components/responses/Done'}}
  /shipping/rates:
    get:
      operationId: estimate_shipping_cost
      tags: [shipping]
      summary: Estimate the cost of sending a parcel
      parameters:
        - {name: destination_city, in: query, required: true, schema: {type: string}}
        - {name: weight_in_kg, in: query, required: true, schema: {type: number, exclusiveMinimum: 0, examples: [0.5, 1.2, 2, 4.5, 11]}}
        - {name: carrier, in: query, schema: {$ref: '#/components/schemas/Carrier'}}
      responses: {'200': {$ref: '#/components/responses/Quote'}}

  # Billing
  /invoices:
    get:
      operationId: list_invoices
      tags: [billing]
      summary: List the invoices
      parameters:
        - {name: status, in: query, schema: {type: string, enum: [draft, sent, paid, overdue]}}
        - {name: customer_id, in: query, schema: {$ref: '#/components/schemas/CustomerId'}}
        - {name: min_total, in: query, schema: {$ref: '#/components/schemas/Money'}}
        - $ref: '#/components/parameters/limit'
      responses: {'200': {$ref: '#/components/responses/Invoices'}}
    post:
      operationId: create_invoice
      tags: [billing]
      summary: Create an invoice for an order
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [order_id, due_date]
              properties:
                order_id: {$ref: '#/components/schemas/OrderId'}
                due_date: {type: string, format: date}
                currency: {$ref: '#/components/schemas/Currency'}
      responses: {'201': {$ref: '#/components/responses/Invoice'}}
  /invoices/{invoice_id}:
    parameters: [$ref: '#/components/parameters/invoice_id']
    get:
      operationId: get_invoice
      tags: [billing]
      summary: Get an invoice
      responses: {'200': {$ref: '#/components/responses/Invoice'}}
    delete:
      operationId: void_invoice
      tags: [billing]
      summary: Void an invoice
      responses: {'204': {$ref: '#/components/responses/Done'}}
  /invoices/{invoice_id}/send:
    parameters: [$ref: '#/components/parameters/invoice_id']
    post:
      operationId: send_invoice
      tags: [billing]
      summary: Send an invoice by email
      requestBody:
        required: true
        content:
          application/json:
            schema: {type: object, required: [to], properties: {to: {type: string, format: email}}}
      responses: {'200': {$ref: '#/components/responses/Invoice'}}
  /invoices/{invoice_id}/reminders:
    parameters: [$ref: '#/components/parameters/invoice_id']
    post:
      operationId: send_payment_reminder
      tags: [billing]
      summary: Send a payment reminder for an invoice
      requestBody:
        content:
          application/json:
            schema: {type: object, properties: {tone: {type: string, enum: [friendly, firm, final], default: friendly}}}
      responses: {'200': {$ref: '#/components/responses/Invoice'}}
  /payments/{payment_id}:
    parameters: [$ref: '#/components/parameters/payment_id']
    get:
      operationId: get_payment
      tags: [billing]
      summary: Get the status of a payment
      responses: {'200': {$ref: '#/components/responses/Payment'}}
  /payments/{payment_id}/refunds:
    parameters: [$ref: '#/components/parameters/payment_id']
    post:
      operationId: refund_payment
      tags: [billing]
      summary: Refund a payment
      description: With no amount, all of it is refunded.
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                amount: {$ref: '#/components/schemas/Money'}
                reason: {type: string, enum: [returned_goods, double_charge, goodwill]}
      responses: {'201': {$ref: '#/components/responses/Payment'}}
  /coupons:
    post:
      operationId: create_coupon
      tags: [billing]
      summary: Create a discount coupon
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [code, discount_percent]
              properties:
                code: {$ref: '#/components/schemas/CouponCode'}
                discount_percent: {type: integer, minimum: 1, maximum: 60}
                expiry_date: {type: string, format: date}
      responses: {'201': {$ref: '#/components/responses/Done'}}
  /coupons/{code}:
    delete:
      operationId: revoke_coupon
      tags: [billing]
      summary: Revoke a discount coupon
      parameters:
        - {name: code, in: path, required: true, schema: {$ref: '#/components/schemas/CouponCode'}}
      responses: {'204': {$ref: '#/components/responses/Done'}}
  /exchange:
    get:
      operationId: convert_currency
      tags: [billing]
      summary: Convert money
      description: Uses today's exchange rate.
      parameters:
        - {name: amount, in: query, required: true, schema: {$ref: '#/components/schemas/Money'}}
        - {name: source_currency, in: query, required: true, schema: {$ref: '#/components/schemas/Currency'}}
        - {name: target_currency, in: query, required: true, schema: {$ref: '#/components/schemas/Currency'}}
      responses: {'200': {$ref: '#/components/responses/Quote'}}

  # Support
  /tickets:
    get:
      operationId: list_tickets
      tags: [support]
      summary: List the support tickets
      parameters:
        - {name: status, in: query, schema: {type: string, enum: [open, pending, solved]}}
        - {name: priority, in: query, schema: {$ref: '#/components/schemas/Priority'}}
        - $ref: '#/components/parameters/limit'
      responses: {'200': {$ref: '#/components/responses/Tickets'}}
    post:
      operationId: open_ticket
      tags: [support]
      summary: Open a support ticket
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [subject]
              properties:
                subject: {type: string, examples: [Card charged twice, Parcel never arrived, Zip broke after a week, Locked out of account, Wrong colour delivered]}
                priority: {$ref: '#/components/schemas/Priority'}
                order_id: {$ref: '#/components/schemas/OrderId'}
      responses: {'201': {$ref: '#/components/responses/Ticket'}}
  /tickets/{ticket_id}:
    parameters: [$ref: '#/components/parameters/ticket_id']
    get:
      operationId: get_ticket
      tags: [support]
      summary: Get a support ticket
      parameters:
        - {name: include_comments, in: query, schema: {type: boolean, default: false}}
      responses: {'200': {$ref: '#/components/responses/Ticket'}}
  /tickets/{ticket_id}/assignee:
    parameters: [$ref: '#/components/parameters/ticket_id']
    put:
      operationId: assign_ticket
      tags: [support]
      summary: Assign a ticket to a team
      requestBody:
        required: true
        content:
          application/json:
            schema: {type: object, required: [team], properties: {team: {$ref: '#/components/schemas/Team'}}}
      responses: {'200': {$ref: '#/components/responses/Ticket'}}
  /tickets/{ticket_id}/replies:
    parameters: [$ref: '#/components/parameters/ticket_id']
    post:
      operationId: reply_to_ticket
      tags: [support]
      summary: Reply to the customer on a ticket
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [message]
              properties:
                message: {type: string, examples: [A replacement is on its way, Could you send us a photo, The refund went out today, We are looking into it]}
      responses: {'201': {$ref: '#/components/responses/Ticket'}}
  /tickets/{ticket_id}/notes:
    parameters: [$ref: '#/components/parameters/ticket_id']
    post:
      operationId: add_ticket_note
      tags: [support]
      summary: Add an internal note to a ticket
      description: The customer does not see it.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [text]
              properties:
                text: {type: string, examples: [Waiting on the carrier, Third complaint this month, Checked with the warehouse, Manager approved a refund]}
      responses: {'201': {$ref: '#/components/responses/Ticket'}}
  /tickets/{ticket_id}/close:
    parameters: [$ref: '#/components/parameters/ticket_id']
    post:
      operationId: close_ticket
      tags: [support]
      summary: Close a ticket
      requestBody:
        content:
          application/json:
            schema: {type: object, properties: {resolution: {type: string, enum: [fixed, refunded, duplicate, abandoned]}}}
      responses: {'200': {$ref: '#/components/responses/Ticket'}}
  /articles:
    get:
      operationId: search_help_articles
      tags: [support]
      summary: Search the help articles
      parameters:
        - {name: query, in: query, required: true, schema: {type: string, examples: [return policy, size guide, warranty claims, gift cards, customs fees]}}
        - {name: language, in: query, schema: {type: string, enum: [English, German, French], default: English}}
      responses: {'200': {$ref: '#/components/responses/Notes'}}

  # Calendar
  /meetings:
    get:
      operationId: list_meetings
      tags: [calendar]
      summary: List your meetings
      parameters:
        - {name: date, in: query, required: true, schema: {type: string, format: date}}
        - {name: include_declined, in: query, schema: {type: boolean, default: false}}
      responses: {'200': {$ref: '#/components/responses/Meetings'}}
    post:
      operationId: schedule_meeting
      tags: [calendar]
      summary: Schedule a meeting
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [title, start_time]
              properties:
                title: {type: string, examples: [Supplier call, Weekly planning, Returns review, Autumn range kickoff, Budget check-in]}
                start_time: {type: string, format: date-time}
                length_in_minutes: {type: integer, minimum: 5, default: 30}
                attendees: {type: array, items: {type: string, format: email}}
      responses: {'201': {$ref: '#/components/responses/Meeting'}}
  /meetings/{meeting_id}:
    parameters: [$ref: '#/components/parameters/meeting_id']
    patch:
      operationId: reschedule_meeting
      tags: [calendar]
      summary: Reschedule a meeting
      requestBody:
        required: true
        content:
          application/json:
            schema: {type: object, required: [new_start_time], properties: {new_start_time: {type: string, format: date-time}}}
      responses: {'200': {$ref: '#/components/responses/Meeting'}}
    delete:
      operationId: cancel_meeting
      tags: [calendar]
      summary: Cancel a meeting
      parameters:
        - {name: notify_attendees, in: query, schema: {type: boolean, default: true}}
      responses: {'204': {$ref: '#/components/responses/Done'}}
  /meetings/{meeting_id}/room:
    parameters: [$ref: '#/components/parameters/meeting_id']
    put:
      operationId: book_meeting_room
      tags: [calendar]
      summary: Book a room for a meeting
      requestBody:
        required: true
        content:
          application/json:
            schema: {type: object, required: [room], properties: {room: {type: string, enum: [Everest, Denali, Eiger, Fuji, Olympus]}}}
      responses: {'200': {$ref: '#/components/responses/Meeting'}}
  /availability:
    get:
      operationId: find_free_slots
      tags: [calendar]
      summary: Find a time when people are free
      parameters:
        - {name: attendees, in: query, required: true, schema: {type: array, minItems: 2, items: {type: string, format: email}}}
        - {name: date, in: query, required: true, schema: {type: string, format: date}}
      responses: {'200': {$ref: '#/components/responses/Meetings'}}

  # Travel and expenses
  /flights:
    get:
      operationId: search_flights
      tags: [travel]
      summary: Search for flights
      parameters:
        - {name: origin, in: query, required: true, schema: {$ref: '#/components/schemas/Airport'}}
        - {name: destination, in: query, required: true, schema: {$ref: '#/components/schemas/Airport'}}
        - {name: date, in: query, required: true, schema: {type: string, format: date}}
        - {name: nonstop, in: query, schema: {type: boolean, default: false}}
      responses: {'200': {$ref: '#/components/responses/Flights'}}
  /flights/{flight_id}/bookings:
    post:
      operationId: book_flight
      tags: [travel]
      summary: Book a flight
      parameters:
        - {name: flight_id, in: path, required: true, schema: {$ref: '#/components/schemas/FlightId'}}
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [passenger]
              properties:
                passenger:
                  type: object
                  required: [full_name, email]
                  properties: {full_name: {type: string}, email: {type: string, format: email}}
                seat: {type: string, enum: [aisle, window]}
      responses: {'201': {$ref: '#/components/responses/Booking'}}
  /hotels:
    get:
      operationId: search_hotels
      tags: [travel]
      summary: Search for hotels
      parameters:
        - {name: city, in: query, required: true, schema: {type: string}}
        - {name: arrival_date, in: query, required: true, schema: {type: string, format: date}}
        - {name: departure_date, in: query, required: true, schema: {type: string, format: date}}
        - {name: max_price, in: query, description: For one night., schema: {type: number, examples: [90, 120, 150, 200]}}
      responses: {'200': {$ref: '#/components/responses/Hotels'}}
  /hotels/{hotel_id}/bookings:
    post:
      operationId: book_hotel
      tags: [travel]
      summary: Book a hotel
      parameters:
        - {name: hotel_id, in: path, required: true, schema: {$ref: '#/components/schemas/HotelId'}}
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [arrival_date, number_of_nights]
              properties:
                arrival_date: {type: string, format: date}
                number_of_nights: {type: integer, minimum: 1}
                include_breakfast: {type: boolean, default: false}
      responses: {'201': {$ref: '#/components/responses/Booking'}}
  /bookings/{booking_id}:
    parameters:
      - {name: booking_id, in: path, required: true, schema: {$ref: '#/components/schemas/BookingId'}}
    get:
      operationId: get_booking
      tags: [travel]
      summary: Get the itinerary of a travel booking
      responses: {'200': {$ref: '#/components/responses/Booking'}}
    delete:
      operationId: cancel_booking
      tags: [travel]
      summary: Cancel a travel booking
      responses: {'204': {$ref: '#/components/responses/Done'}}
  /expenses:
    post:
      operationId: submit_expense
      tags: [travel]
      summary: Submit an expense
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [amount, currency, category]
              properties:
                amount: {$ref: '#/components/schemas/Money'}
                currency: {$ref: '#/components/schemas/Currency'}
                category: {type: string, enum: [meals, transport, lodging, equipment]}
                booking_id: {$ref: '#/components/schemas/BookingId'}
      responses: {'201': {$ref: '#/components/responses/Expense'}}
  /expenses/{expense_id}/approval:
    post:
      operationId: approve_expense
      tags: [travel]
      summary: Approve an expense
      parameters:
        - {name: expense_id, in: path, required: true, schema: {$ref: '#/components/schemas/ExpenseId'}}
      responses: {'200': {$ref: '#/components/responses/Expense'}}

  # Documents
  /documents:
    get:
      operationId: search_documents
      tags: [documents]
      summary: Search the team's documents
      parameters:
        - {name: query, in: query, required: true, schema: {type: string, examples: [supplier contract, holiday rota, price list, brand guidelines, stock forecast]}}
        - {name: file_type, in: query, schema: {type: string, enum: [PDF, spreadsheet, slides]}}
      responses: {'200': {$ref: '#/components/responses/Documents'}}
  /documents/{document_id}:
    parameters: [$ref: '#/components/parameters/document_id']
    patch:
      operationId: move_document
      tags: [documents]
      summary: Move a document to another folder
      requestBody:
        required: true
        content:
          application/json:
            schema: {type: object, required: [folder], properties: {folder: {type: string, examples: [Contracts, Archive, Marketing, Suppliers, Drafts]}}}
      responses: {'200': {$ref: '#/components/responses/Document'}}
    delete:
      operationId: delete_document
      tags: [documents]
      summary: Delete a document
      responses: {'204': {$ref: '#/components/responses/Done'}}
  /documents/{document_id}/shares:
    parameters: [$ref: '#/components/parameters/document_id']
    post:
      operationId: share_document
      tags: [documents]
      summary: Share a document
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [email]
              properties:
                email: {type: string, format: email}
                role: {type: string, enum: [viewer, commenter, editor], default: viewer}
      responses: {'201': {$ref: '#/components/responses/Document'}}
    delete:
      operationId: revoke_document_access
      tags: [documents]
      summary: Revoke someone's access to a document
      parameters:
        - {name: email, in: query, required: true, schema: {type: string, format: email}}
      responses: {'204': {$ref: '#/components/responses/Done'}}

  # The shop's own services
  /services/{service_id}/health:
    parameters: [$ref: '#/components/parameters/service_id']
    get:
      operationId: check_service_health
      tags: [operations]
      summary: Check the health of a service
      parameters: [$ref: '#/components/parameters/environment']
      responses: {'200': {$ref: '#/components/responses/Deployment'}}
  /services/{service_id}/logs:
    parameters: [$ref: '#/components/parameters/service_id']
    get:
      operationId: get_service_logs
      tags: [operations]
      summary: Get the logs of a service
      parameters:
        - {name: level, in: query, schema: {type: string, enum: [debug, info, warning, error]}}
        - {name: since, in: query, schema: {type: string, format: date-time}}
        - $ref: '#/components/parameters/limit'
      responses: {'200': {$ref: '#/components/responses/Notes'}}
  /services/{service_id}/restart:
    parameters: [$ref: '#/components/parameters/service_id']
    post:
      operationId: restart_service
      tags: [operations]
      summary: Restart a service
      parameters: [$ref: '#/components/parameters/environment']
      responses: {'202': {$ref: '#/components/responses/Deployment'}}
  /services/{service_id}/deployments:
    parameters: [$ref: '#/components/parameters/service_id']
    post:
      operationId: deploy_service
      tags: [operations]
      summary: Deploy a service
      parameters: [$ref: '#/components/parameters/environment']
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [release]
              properties:
                release: {type: string, pattern: '^v\d+\.\d+\.\d+$', examples: [v1.8.2, v2.0.0, v2.14.1, v3.3.7]}
                rollout:
                  type: object
                  required: [strategy, number_of_replicas]
                  properties:
                    strategy: {type: string, enum: [rolling, canary]}
                    number_of_replicas: {type: integer, minimum: 1}
      responses: {'202': {$ref: '#/components/responses/Deployment'}}
  /services/{service_id}/cache:
    parameters: [$ref: '#/components/parameters/service_id']
    delete:
      operationId: purge_service_cache
      tags: [operations]
      summary: Purge the cache of a service
      parameters: [$ref: '#/components/parameters/environment']
      responses: {'204': {$ref: '#/components/responses/Done'}}
  /deployments/{deployment_id}/rollback:
    post:
      operationId: roll_back_deployment
      tags: [operations]
      summary: Roll back a deployment
      parameters:
        - {name: deployment_id, in: path, required: true, schema: {$ref: '#/components/schemas/DeploymentId'}}
      responses: {'202': {$ref: '#/components/responses/Deployment'}}

components:
  parameters:
    limit: {name: limit, in: query, description: The most results to return., schema: {type: integer, minimum: 1, maximum: 100, default: 20}}
    environment: {name: environment, in: query, required: true, schema: {type: string, enum: [staging, production]}}
    service_id: {name: service_id, in: path, required: true, schema: {type: string, examples: [checkout-api, storefront, search-indexer, mailer, image-resizer]}}
    product_id: {name: product_id, in: path, required: true, schema: {$ref: '#/components/schemas/ProductId'}}
    customer_id: {name: customer_id, in: path, required: true, schema: {$ref: '#/components/schemas/CustomerId'}}
    order_id: {name: order_id, in: path, required: true, schema: {$ref: '#/components/schemas/OrderId'}}
    shipment_id: {name: shipment_id, in: path, required: true, schema: {$ref: '#/components/schemas/ShipmentId'}}
    invoice_id: {name: invoice_id, in: path, required: true, schema: {$ref: '#/components/schemas/InvoiceId'}}
    payment_id: {name: payment_id, in: path, required: true, schema: {$ref: '#/components/schemas/PaymentId'}}
    ticket_id: {name: ticket_id, in: path, required: true, schema: {$ref: '#/components/schemas/TicketId'}}
    meeting_id: {name: meeting_id, in: path, required: true, schema: {$ref: '#/components/schemas/MeetingId'}}
    document_id: {name: document_id, in: path, required: true, schema: {$ref: '#/components/schemas/DocumentId'}}

  responses:
    Done: {description: Done.}
    Product: {description: The product., content: {application/json: {schema: {$ref: '#/components/schemas/Product'}}}}
    Products: {description: The matches., content: {application/json: {schema: {type: array, items: {$ref: '#/components/schemas/Product'}}}}}
    Stock: {description: The stock., content: {application/json: {schema: {$ref: '#/components/schemas/Stock'}}}}
    Customer: {description: The customer., content: {application/json: {schema: {$ref: '#/components/schemas/Customer'}}}}
    Order: {description: The order., content: {application/json: {schema: {$ref: '#/components/schemas/Order'}}}}
    Orders: {description: The matches., content: {application/json: {schema: {type: array, items: {$ref: '#/components/schemas/Order'}}}}}
    Shipment: {description: The shipment., content: {application/json: {schema: {$ref: '#/components/schemas/Shipment'}}}}
    Shipments: {description: The matches., content: {application/json: {schema: {type: array, items: {$ref: '#/components/schemas/Shipment'}}}}}
    Quote: {description: The quote., content: {application/json: {schema: {$ref: '#/components/schemas/Quote'}}}}
    Invoice: {description: The invoice., content: {application/json: {schema: {$ref: '#/components/schemas/Invoice'}}}}
    Invoices: {description: The matches., content: {application/json: {schema: {type: array, items: {$ref: '#/components/schemas/Invoice'}}}}}
    Payment: {description: The payment., content: {application/json: {schema: {$ref: '#/components/schemas/Payment'}}}}
    Ticket: {description: The ticket., content: {application/json: {schema: {$ref: '#/components/schemas/Ticket'}}}}
    Tickets: {description: The matches., content: {application/json: {schema: {type: array, items: {$ref: '#/components/schemas/Ticket'}}}}}
    Meeting: {description: The meeting., content: {application/json: {schema: {$ref: '#/components/schemas/Meeting'}}}}
    Meetings: {description: The matches., content: {application/json: {schema: {type: array, items: {$ref: '#/components/schemas/Meeting'}}}}}
    Flights: {description: The matches., content: {application/json: {schema: {type: array, items: {$ref: '#/components/schemas/Flight'}}}}}
    Hotels: {description: The matches., content: {application/json: {schema: {type: array, items: {$ref: '#/components/schemas/Hotel'}}}}}
    Booking: {description: The booking., content: {application/json: {schema: {$ref: '#/components/schemas/Booking'}}}}
    Expense: {description: The expense., content: {application/json: {schema: {$ref: '#/components/schemas/Expense'}}}}
    Document: {description: The document., content: {application/json: {schema: {$ref: '#/components/schemas/Document'}}}}
    Documents: {description: The matches., content: {application/json: {schema: {type: array, items: {$ref: '#/components/schemas/Document'}}}}}
    Deployment: {description: The deployment., content: {application/json: {schema: {$ref: '#/components/schemas/Deployment'}}}}
    Notes: {description: The matches., content: {application/json: {schema: {type: array, items: {$ref: '#/components/schemas/Note'}}}}}

  schemas:
    ProductId: {type: string, pattern: '^PRD-\d+$', examples: [PRD-2041]}
    CustomerId: {type: string, pattern: '^CUS-\d+$', examples: [CUS-1182]}
    OrderId: {type: string, pattern: '^ORD-\d+$', examples: [ORD-48213]}
    ShipmentId: {type: string, pattern: '^SHP-\d+$', examples: [SHP-7730]}
    InvoiceId: {type: string, pattern: '^INV-\d+$', examples: [INV-5521]}
    PaymentId: {type: string, pattern: '^PAY-\d+$', examples: [PAY-9912]}
    TicketId: {type: string, pattern: '^TCK-\d+$', examples: [TCK-3307]}
    MeetingId: {type: string, pattern: '^MTG-\d+$', examples: [MTG-618]}
    DocumentId: {type: string, pattern: '^DOC-\d+$', examples: [DOC-8842]}
    FlightId: {type: string, pattern: '^FLT-\d+$', examples: [FLT-274]}
    HotelId: {type: string, pattern: '^HTL-\d+$', examples: [HTL-391]}
    BookingId: {type: string, pattern: '^BKG-\d+$', examples: [BKG-6654]}
    ExpenseId: {type: string, pattern: '^EXP-\d+$', examples: [EXP-1275]}
    DeploymentId: {type: string, pattern: '^DEP-\d+$', examples: [DEP-947]}
    Airport: {type: string, description: An IATA code., pattern: '^[A-Z]{3}$', examples: [LHR, JFK, OSL, MUC, DEN, YVR, ZRH]}
    Carrier: {type: string, enum: [DHL, UPS, FedEx]}
    Category: {type: string, enum: [camping, climbing, clothing, footwear, hiking]}
    CouponCode: {type: string, examples: [SPRING, WELCOME, TRAILS, VIPCLUB, SUMMIT]}
    Currency: {type: string, enum: [USD, EUR, GBP, CAD, CHF]}
    Money: {type: number, exclusiveMinimum: 0}
    OrderStatus: {type: string, enum: [pending, shipped, delivered, cancelled]}
    Priority: {type: string, enum: [low, normal, high, urgent]}
    Speed: {type: string, enum: [standard, express, overnight], default: standard}
    Team: {type: string, enum: [billing, logistics, repairs, engineering]}
    Warehouse: {type: string, enum: [Leeds, Rotterdam, Reno, Calgary]}
    Address:
      type: object
      required: [street, city, postal_code]
      properties:
        street: {type: string}
        city: {type: string}
        postal_code: {type: string}
        country_code: {type: string, minLength: 2, maxLength: 2}
    LineItem:
      type: object
      required: [product_id, quantity]
      properties:
        product_id: {$ref: '#/components/schemas/ProductId'}
        quantity: {type: integer, minimum: 1}
    Product:
      type: object
      properties:
        product_id: {$ref: '#/components/schemas/ProductId'}
        name: {type: string}
        price: {$ref: '#/components/schemas/Money'}
        category: {$ref: '#/components/schemas/Category'}
    Stock:
      type: object
      properties:
        product_id: {$ref: '#/components/schemas/ProductId'}
        warehouse: {$ref: '#/components/schemas/Warehouse'}
        quantity: {type: integer}
    Customer:
      type: object
      properties:
        customer_id: {$ref: '#/components/schemas/CustomerId'}
        full_name: {type: string}
        email: {type: string, format: email}
        loyalty_points: {type: integer}
    Order:
      type: object
      properties:
        order_id: {$ref: '#/components/schemas/OrderId'}
        customer_id: {$ref: '#/components/schemas/CustomerId'}
        payment_id: {$ref: '#/components/schemas/PaymentId'}
        status: {$ref: '#/components/schemas/OrderStatus'}
        items: {type: array, items: {$ref: '#/components/schemas/LineItem'}}
    Shipment:
      type: object
      properties:
        shipment_id: {$ref: '#/components/schemas/ShipmentId'}
        order_id: {$ref: '#/components/schemas/OrderId'}
        carrier: {$ref: '#/components/schemas/Carrier'}
        expected_at: {type: string, format: date-time}
    Quote:
      type: object
      properties:
        amount: {$ref: '#/components/schemas/Money'}
        currency: {$ref: '#/components/schemas/Currency'}
    Invoice:
      type: object
      properties:
        invoice_id: {$ref: '#/components/schemas/InvoiceId'}
        order_id: {$ref: '#/components/schemas/OrderId'}
        payment_id: {$ref: '#/components/schemas/PaymentId'}
        total: {$ref: '#/components/schemas/Money'}
    Payment:
      type: object
      properties:
        payment_id: {$ref: '#/components/schemas/PaymentId'}
        amount: {$ref: '#/components/schemas/Money'}
        status: {type: string, enum: [pending, settled, refunded]}
    Ticket:
      type: object
      properties:
        ticket_id: {$ref: '#/components/schemas/TicketId'}
        customer_id: {$ref: '#/components/schemas/CustomerId'}
        order_id: {$ref: '#/components/schemas/OrderId'}
        subject: {type: string}
        team: {$ref: '#/components/schemas/Team'}
    Meeting:
      type: object
      properties:
        meeting_id: {$ref: '#/components/schemas/MeetingId'}
        title: {type: string}
        start_time: {type: string, format: date-time}
    Flight:
      type: object
      properties:
        flight_id: {$ref: '#/components/schemas/FlightId'}
        departs_at: {type: string, format: date-time}
        price: {$ref: '#/components/schemas/Money'}
    Hotel:
      type: object
      properties:
        hotel_id: {$ref: '#/components/schemas/HotelId'}
        name: {type: string}
        price: {$ref: '#/components/schemas/Money'}
    Booking:
      type: object
      properties:
        booking_id: {$ref: '#/components/schemas/BookingId'}
        total: {$ref: '#/components/schemas/Money'}
    Expense:
      type: object
      properties:
        expense_id: {$ref: '#/components/schemas/ExpenseId'}
        amount: {$ref: '#/components/schemas/Money'}
    Document:
      type: object
      properties:
        document_id: {$ref: '#/components/schemas/DocumentId'}
        title: {type: string}
        folder: {type: string}
    Deployment:
      type: object
      properties:
        deployment_id: {$ref: '#/components/schemas/DeploymentId'}
        release: {type: string}
        healthy: {type: boolean}
    Note:
      type: object
      properties:
        text: {type: string}
        written_at: {type: string, format: date-time}

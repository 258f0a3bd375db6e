openapi: 3.1.0
info:
  title: An outdoor shop
  version: '1'
  description: A made-up shop that sells gear, repairs it, and runs guided trips. Prices are in dollars.
  license: {name: Apache-2.0, identifier: Apache-2.0}

paths:
  /products:
    get:
      operationId: search_products
      summary: Search the shop's gear.
      parameters:
        - {name: category, in: query, required: true, schema: {$ref: '#/components/schemas/Category'}}
        - name: max_price
          in: query
          schema: {type: integer, description: 'The highest price, in dollars.', minimum: 60, maximum: 400}
      responses: {'200': {$ref: '#/components/responses/Products'}}
  /products/{product_id}:
    parameters: [$ref: '#/components/parameters/product_id']
    get:
      operationId: get_product
      summary: Get a product's details.
      responses: {'200': {$ref: '#/components/responses/Product'}}

  /orders:
    get:
      operationId: list_orders
      summary: Find the orders that were placed with an email address.
      parameters:
        - {name: email, in: query, required: true, schema: {$ref: '#/components/schemas/Email'}}
      responses: {'200': {$ref: '#/components/responses/Orders'}}
    post:
      operationId: place_order
      summary: Order a product.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [product_id, quantity, email]
              properties:
                product_id: {$ref: '#/components/schemas/ProductId'}
                quantity: {$ref: '#/components/schemas/Quantity'}
                email: {$ref: '#/components/schemas/Email'}
      responses: {'201': {$ref: '#/components/responses/Order'}}
  /orders/{order_id}:
    parameters: [$ref: '#/components/parameters/order_id']
    get:
      operationId: get_order
      summary: Get an order's details.
      responses: {'200': {$ref: '#/components/responses/Order'}}
    patch:
      operationId: change_shipping
      summary: Change an order's shipping speed.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [shipping_speed]
              properties:
                shipping_speed: {$ref: '#/components/schemas/Shipping'}
      responses: {'200': {$ref: '#/components/responses/Order'}}
  /orders/{order_id}/cancel:
    parameters: [$ref: '#/components/parameters/order_id']
    post:
      operationId: cancel_order
      summary: Cancel an order.
      responses: {'200': {$ref: '#/components/responses/Order'}}
  /orders/{order_id}/returns:
    parameters: [$ref: '#/components/parameters/order_id']
    post:
      operationId: create_return
      summary: Start a return for an order.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [reason]
              properties:
                reason: {$ref: '#/components/schemas/Reason'}
      responses: {'201': {$ref: '#/components/responses/Return'}}

  /trips:
    get:
      operationId: find_trips
      summary: Find guided day trips.
      parameters:
        - {name: activity, in: query, required: true, schema: {$ref: '#/components/schemas/Activity'}}
        - {name: date, in: query, required: true, schema: {type: string, format: date, description: The day of the trip.}}
      responses: {'200': {$ref: '#/components/responses/Trips'}}
  /bookings:
    post:
      operationId: book_trip
      summary: Book a guided trip.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [trip_id, group_size]
              properties:
                trip_id: {$ref: '#/components/schemas/TripId'}
                group_size: {$ref: '#/components/schemas/GroupSize'}
      responses: {'201': {$ref: '#/components/responses/Booking'}}
  /bookings/{booking_id}:
    parameters: [$ref: '#/components/parameters/booking_id']
    get:
      operationId: get_booking
      summary: Get a booking's details.
      responses: {'200': {$ref: '#/components/responses/Booking'}}
  /bookings/{booking_id}/cancel:
    parameters: [$ref: '#/components/parameters/booking_id']
    post:
      operationId: cancel_booking
      summary: Cancel a booking.
      responses: {'200': {$ref: '#/components/responses/Booking'}}

  /repairs:
    post:
      operationId: schedule_repair
      summary: Schedule a gear repair.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [item, drop_off_date]
              properties:
                item: {$ref: '#/components/schemas/Item'}
                drop_off_date: {type: string, format: date, description: The day that the customer brings it in.}
      responses: {'201': {$ref: '#/components/responses/Repair'}}
  /repairs/{repair_id}:
    parameters:
      - {name: repair_id, in: path, required: true, schema: {$ref: '#/components/schemas/RepairId'}}
    get:
      operationId: get_repair
      summary: Look up a repair appointment.
      responses: {'200': {$ref: '#/components/responses/Repair'}}

  /gift_cards/{gift_card_id}:
    parameters:
      - {name: gift_card_id, in: path, required: true, schema: {$ref: '#/components/schemas/GiftCardId'}}
    get:
      operationId: get_gift_card
      summary: Check a gift card's balance.
      responses: {'200': {$ref: '#/components/responses/GiftCard'}}

components:
  parameters:
    product_id: {name: product_id, in: path, required: true, schema: {$ref: '#/components/schemas/ProductId'}}
    order_id: {name: order_id, in: path, required: true, schema: {$ref: '#/components/schemas/OrderId'}}
    booking_id: {name: booking_id, in: path, required: true, schema: {$ref: '#/components/schemas/BookingId'}}

  responses:
    Product: {description: The product., content: {application/json: {schema: {$ref: '#/components/schemas/Product'}}}}
    Products: {description: The products., content: {application/json: {schema: {type: array, items: {$ref: '#/components/schemas/Product'}}}}}
    Order: {description: The order., content: {application/json: {schema: {$ref: '#/components/schemas/Order'}}}}
    Orders:
      description: The orders, in brief.
      content:
        application/json:
          schema:
            type: array
            items:
              type: object
              required: [order_id, product_name]
              properties:
                order_id: {$ref: '#/components/schemas/OrderId'}
                product_name: {type: string, description: The product's name.}
    Return: {description: The return., content: {application/json: {schema: {$ref: '#/components/schemas/Return'}}}}
    Trips: {description: The trips., content: {application/json: {schema: {type: array, items: {$ref: '#/components/schemas/Trip'}}}}}
    Booking: {description: The booking., content: {application/json: {schema: {$ref: '#/components/schemas/Booking'}}}}
    Repair: {description: The repair., content: {application/json: {schema: {$ref: '#/components/schemas/Repair'}}}}
    GiftCard: {description: The gift card., content: {application/json: {schema: {$ref: '#/components/schemas/GiftCard'}}}}

  schemas:
    ProductId: {type: string, description: The product's code., pattern: '^P-[0-9]{4}$'}
    OrderId: {type: string, description: The order number., pattern: '^ORD-[0-9]{5}$'}
    TripId: {type: string, description: The trip's code., pattern: '^TRIP-[0-9]{4}$'}
    BookingId: {type: string, description: The booking number., pattern: '^BK-[0-9]{5}$'}
    RepairId: {type: string, description: The repair's ticket number., pattern: '^REP-[0-9]{4}$'}
    GiftCardId: {type: string, description: The gift card's number., pattern: '^GC-[0-9]{6}$'}
    Email: {type: string, format: email, description: The customer's email address.}
    Category: {type: string, description: The kind of gear., enum: [tents, backpacks, jackets, boots, sleeping_bags]}
    Quantity: {type: integer, description: How many to order., minimum: 1, maximum: 4}
    Shipping: {type: string, description: The shipping speed., enum: [standard, express, overnight]}
    Reason: {type: string, description: What is wrong with the item., enum: [damaged, faulty, too_small, too_big]}
    Activity: {type: string, description: The kind of trip., enum: [hiking, kayaking, climbing, rafting]}
    GroupSize: {type: integer, description: How many people are going., minimum: 2, maximum: 12}
    Item: {type: string, description: What needs repairing., enum: [tent, backpack, jacket, stove, sleeping_bag]}

    Product:
      type: object
      required: [product_id, name, category, price, colour]
      properties:
        product_id: {$ref: '#/components/schemas/ProductId'}
        name: {type: string, description: The product's name.}
        category: {$ref: '#/components/schemas/Category'}
        price: {type: integer, description: 'The price, in dollars.', minimum: 50, maximum: 400}
        colour: {type: string, description: The product's colour., enum: [black, navy, green, red, grey, orange]}
    Order:
      type: object
      required: [order_id, email, product_id, product_name, quantity, shipping_speed, status]
      properties:
        order_id: {$ref: '#/components/schemas/OrderId'}
        email: {$ref: '#/components/schemas/Email'}
        product_id: {$ref: '#/components/schemas/ProductId'}
        product_name: {type: string, description: The product's name.}
        quantity: {$ref: '#/components/schemas/Quantity'}
        shipping_speed: {$ref: '#/components/schemas/Shipping'}
        status: {type: string, description: The order's status., enum: [processing, shipped, delivered, cancelled]}
    Return:
      type: object
      required: [return_id, order_id, reason]
      properties:
        return_id: {type: string, description: The return's number., pattern: '^RET-[0-9]{4}$'}
        order_id: {$ref: '#/components/schemas/OrderId'}
        reason: {$ref: '#/components/schemas/Reason'}
    Trip:
      type: object
      required: [trip_id, activity, date, meeting_point, price]
      properties:
        trip_id: {$ref: '#/components/schemas/TripId'}
        activity: {$ref: '#/components/schemas/Activity'}
        date: {type: string, format: date, description: The day of the trip.}
        meeting_point:
          type: string
          description: Where the group meets.
          examples: [Cedar Falls, Miller's Bridge, Pine Hollow, Granite Gorge, Otter Bend, North Gate, Heron Landing]
        price: {type: integer, description: 'The price for one person, in dollars.', minimum: 35, maximum: 140}
    Booking:
      type: object
      required: [booking_id, trip_id, group_size, status]
      properties:
        booking_id: {$ref: '#/components/schemas/BookingId'}
        trip_id: {$ref: '#/components/schemas/TripId'}
        group_size: {$ref: '#/components/schemas/GroupSize'}
        status: {type: string, description: The booking's status., enum: [confirmed, cancelled]}
    Repair:
      type: object
      required: [repair_id, item, drop_off_date, cost]
      properties:
        repair_id: {$ref: '#/components/schemas/RepairId'}
        item: {$ref: '#/components/schemas/Item'}
        drop_off_date: {type: string, format: date, description: The day that the customer brings it in.}
        cost: {type: integer, description: 'What the repair costs, in dollars.', minimum: 15, maximum: 90}
    GiftCard:
      type: object
      required: [gift_card_id, balance, expiry_date]
      properties:
        gift_card_id: {$ref: '#/components/schemas/GiftCardId'}
        balance: {type: integer, description: 'What is left on it, in dollars.', minimum: 5, maximum: 250}
        expiry_date: {type: string, format: date, description: The day that it expires.}

openapi: 3.1.0
info: {title: A plant nursery, version: '1'}
paths:
  /plants:
    get:
      operationId: search_plants
      summary: Search for plants.
      parameters:
      - {name: name, in: query, required: true, schema: {type: string, description: The plant's common name., examples: [lavender, Japanese maple, climbing rose, hosta, foxglove, rosemary, tree fern, clematis,
            hydrangea, snowdrop]}}
      - {name: light, in: query, required: false, schema: {type: string, description: The light that it needs., enum: [full_sun, part_shade, shade]}}
      responses: {'200': {description: OK, content: {application/json: {schema: {type: array, items: {$ref: '#/components/schemas/Plant'}}}}}}
  /plants/{plant_id}:
    get:
      operationId: get_plant
      summary: Get a plant's details.
      parameters:
      - {name: plant_id, in: path, required: true, schema: {type: string, description: The plant's id., pattern: '^PL-[0-9]{4}$'}}
      responses: {'200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Plant'}}}}}
  /deliveries:
    post:
      operationId: create_delivery
      summary: Have plants delivered.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required:
              - plant_id
              - quantity
              - date
              properties:
                plant_id: {type: string, description: The plant's id., pattern: '^PL-[0-9]{4}$'}
                quantity: {type: integer, description: How many plants there are., minimum: 1, maximum: 40}
                date: {type: string, format: date, description: The day that they arrive.}
      responses: {'200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Delivery'}}}}}
  /deliveries/{delivery_id}:
    get:
      operationId: get_delivery
      summary: Get a delivery.
      parameters:
      - {name: delivery_id, in: path, required: true, schema: {type: string, description: The delivery's id., pattern: '^DV-[0-9]{5}$'}}
      responses: {'200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Delivery'}}}}}
  /deliveries/{delivery_id}/cancel:
    post:
      operationId: cancel_delivery
      summary: Cancel a delivery.
      parameters:
      - {name: delivery_id, in: path, required: true, schema: {type: string, description: The delivery's id., pattern: '^DV-[0-9]{5}$'}}
      responses: {'200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Delivery'}}}}}
  /vouchers:
    post:
      operationId: create_voucher
      summary: Send a gift voucher.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required:
              - value
              - recipient_email
              properties:
                value: {type: integer, description: 'Its value, in dollars.', minimum: 10, maximum: 300}
                recipient_email: {type: string, format: email, description: The recipient's email address.}
      responses: {'200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Voucher'}}}}}
components:
  schemas:
    Plant:
      type: object
      required:
      - plant_id
      - name
      - light
      - price
      - hardy
      properties:
        plant_id: {type: string, description: The plant's id., pattern: '^PL-[0-9]{4}$'}
        name: {type: string, description: The plant's common name., examples: [lavender, Japanese maple, climbing rose, hosta, foxglove, rosemary, tree fern, clematis, hydrangea, snowdrop]}
        light: {type: string, description: The light that it needs., enum: [full_sun, part_shade, shade]}
        price: {type: integer, description: 'Its price, in dollars.', minimum: 4, maximum: 80}
        hardy: {type: boolean, description: Whether it survives frost.}
    Delivery:
      type: object
      required:
      - delivery_id
      - plant_id
      - quantity
      - date
      - status
      properties:
        delivery_id: {type: string, description: The delivery's id., pattern: '^DV-[0-9]{5}$'}
        plant_id: {type: string, description: The plant's id., pattern: '^PL-[0-9]{4}$'}
        quantity: {type: integer, description: How many plants there are., minimum: 1, maximum: 40}
        date: {type: string, format: date, description: The day that they arrive.}
        status: {type: string, description: Its state., enum: [planned, cancelled]}
    Voucher:
      type: object
      required:
      - voucher_id
      - value
      - recipient_email
      properties:
        voucher_id: {type: string, description: The voucher's code., pattern: '^GV-[0-9]{4}$'}
        value: {type: integer, description: 'Its value, in dollars.', minimum: 10, maximum: 300}
        recipient_email: {type: string, format: email, description: The recipient's email address.}

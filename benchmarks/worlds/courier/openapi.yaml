openapi: 3.1.0
info: {title: A parcel courier, version: '1'}
paths:
  /parcels:
    get:
      operationId: list_parcels
      summary: List the parcels that someone has sent.
      parameters:
      - {name: sender_email, in: query, required: true, schema: {type: string, format: email, description: The sender's email address.}}
      - {name: status, in: query, required: false, schema: {type: string, description: Where it is., enum: [collected, in_transit, out_for_delivery, delivered]}}
      responses: {'200': {description: OK, content: {application/json: {schema: {type: array, items: {$ref: '#/components/schemas/Parcel'}}}}}}
  /parcels/{parcel_id}:
    get:
      operationId: get_parcel
      summary: Track a parcel.
      parameters:
      - {name: parcel_id, in: path, required: true, schema: {type: string, description: The tracking number., pattern: '^PX[0-9]{7}$'}}
      responses: {'200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Parcel'}}}}}
    patch:
      operationId: reschedule_delivery
      summary: Move a parcel's delivery to another day.
      parameters:
      - {name: parcel_id, in: path, required: true, schema: {type: string, description: The tracking number., pattern: '^PX[0-9]{7}$'}}
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required:
              - delivery_date
              properties:
                delivery_date: {type: string, format: date, description: The day of delivery.}
      responses: {'200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Parcel'}}}}}
  /pickups:
    post:
      operationId: create_pickup
      summary: Have a driver collect a parcel.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required:
              - street
              - date
              - weight_kg
              properties:
                street: {type: string, description: The street address to collect from.}
                date: {type: string, format: date, description: The day to collect it.}
                weight_kg: {type: integer, description: 'The weight, in kilograms.', minimum: 1, maximum: 60}
                fragile: {type: boolean, description: Whether it breaks easily.}
      responses: {'200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Pickup'}}}}}
  /pickups/{pickup_id}:
    delete:
      operationId: delete_pickup
      summary: Call off a pickup.
      parameters:
      - {name: pickup_id, in: path, required: true, schema: {type: string, description: The pickup's id., pattern: '^PU-[0-9]{5}$'}}
      responses: {'200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Pickup'}}}}}
  /claims:
    post:
      operationId: create_claim
      summary: File a claim for a parcel.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required:
              - parcel_id
              - amount
              - cause
              properties:
                parcel_id: {type: string, description: The tracking number., pattern: '^PX[0-9]{7}$'}
                amount: {type: integer, description: 'The sum claimed, in dollars.', minimum: 10, maximum: 600}
                cause: {type: string, description: What went wrong., enum: [lost, damaged, late]}
      responses: {'200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Claim'}}}}}
components:
  schemas:
    Parcel:
      type: object
      required:
      - parcel_id
      - sender_email
      - city
      - status
      - delivery_date
      - attempts
      properties:
        parcel_id: {type: string, description: The tracking number., pattern: '^PX[0-9]{7}$'}
        sender_email: {type: string, format: email, description: The sender's email address.}
        city: {type: string, description: The city that it goes to.}
        status: {type: string, description: Where it is., enum: [collected, in_transit, out_for_delivery, delivered]}
        delivery_date: {type: string, format: date, description: The day of delivery.}
        attempts: {type: integer, description: Deliveries tried so far., minimum: 0, maximum: 4}
    Pickup:
      type: object
      required:
      - pickup_id
      - street
      - date
      - weight_kg
      - fragile
      properties:
        pickup_id: {type: string, description: The pickup's id., pattern: '^PU-[0-9]{5}$'}
        street: {type: string, description: The street address to collect from.}
        date: {type: string, format: date, description: The day to collect it.}
        weight_kg: {type: integer, description: 'The weight, in kilograms.', minimum: 1, maximum: 60}
        fragile: {type: boolean, description: Whether it breaks easily.}
    Claim:
      type: object
      required:
      - claim_id
      - parcel_id
      - amount
      - cause
      properties:
        claim_id: {type: string, description: The claim's id., pattern: '^CL-[0-9]{4}$'}
        parcel_id: {type: string, description: The tracking number., pattern: '^PX[0-9]{7}$'}
        amount: {type: integer, description: 'The sum claimed, in dollars.', minimum: 10, maximum: 600}
        cause: {type: string, description: What went wrong., enum: [lost, damaged, late]}

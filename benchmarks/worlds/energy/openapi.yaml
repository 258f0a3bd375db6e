openapi: 3.1.0
info: {title: An energy supplier, version: '1'}
paths:
  /meters/{meter_id}:
    get:
      operationId: get_meter
      summary: Get a meter's tariff and last reading.
      parameters:
      - {name: meter_id, in: path, required: true, schema: {type: string, description: The meter's serial number., pattern: '^MT[0-9]{6}$'}}
      responses: {'200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Meter'}}}}}
    patch:
      operationId: change_tariff
      summary: Switch a meter to another tariff.
      parameters:
      - {name: meter_id, in: path, required: true, schema: {type: string, description: The meter's serial number., pattern: '^MT[0-9]{6}$'}}
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required:
              - tariff
              properties:
                tariff: {type: string, description: The price plan., enum: [fixed, variable, night_saver, green]}
      responses: {'200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Meter'}}}}}
  /bills:
    get:
      operationId: list_bills
      summary: List a meter's bills.
      parameters:
      - {name: meter_id, in: query, required: true, schema: {type: string, description: The meter's serial number., pattern: '^MT[0-9]{6}$'}}
      - {name: status, in: query, required: false, schema: {type: string, description: Its state., enum: [unpaid, settled]}}
      responses: {'200': {description: OK, content: {application/json: {schema: {type: array, items: {$ref: '#/components/schemas/Bill'}}}}}}
  /bills/{bill_id}:
    get:
      operationId: get_bill
      summary: Get a bill.
      parameters:
      - {name: bill_id, in: path, required: true, schema: {type: string, description: The bill's number., pattern: '^BL-[0-9]{5}$'}}
      responses: {'200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Bill'}}}}}
  /bills/{bill_id}/split:
    post:
      operationId: split_bill
      summary: Spread a bill over monthly instalments.
      parameters:
      - {name: bill_id, in: path, required: true, schema: {type: string, description: The bill's number., pattern: '^BL-[0-9]{5}$'}}
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required:
              - instalments
              properties:
                instalments: {type: integer, description: How many instalments there are., minimum: 2, maximum: 12}
      responses: {'200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Bill'}}}}}
  /outages:
    post:
      operationId: create_outage
      summary: Report a power cut.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required:
              - postcode
              - extent
              properties:
                postcode: {type: string, description: The postcode., examples: [LS6 2AB, BS1 5TR, G12 8QQ, CF10 3NB, NE1 7RU]}
                extent: {type: string, description: How much is without power., enum: [one_room, whole_home, whole_street]}
      responses: {'200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Outage'}}}}}
components:
  schemas:
    Meter:
      type: object
      required:
      - meter_id
      - tariff
      - reading
      - postcode
      properties:
        meter_id: {type: string, description: The meter's serial number., pattern: '^MT[0-9]{6}$'}
        tariff: {type: string, description: The price plan., enum: [fixed, variable, night_saver, green]}
        reading: {type: integer, description: 'The number on the meter, in kWh.', minimum: 1000, maximum: 90000}
        postcode: {type: string, description: The postcode., examples: [LS6 2AB, BS1 5TR, G12 8QQ, CF10 3NB, NE1 7RU]}
    Bill:
      type: object
      required:
      - bill_id
      - meter_id
      - total
      - due_date
      - status
      properties:
        bill_id: {type: string, description: The bill's number., pattern: '^BL-[0-9]{5}$'}
        meter_id: {type: string, description: The meter's serial number., pattern: '^MT[0-9]{6}$'}
        total: {type: integer, description: 'What is owed, in dollars.', minimum: 40, maximum: 400}
        due_date: {type: string, format: date, description: The day that it is due.}
        status: {type: string, description: Its state., enum: [unpaid, settled]}
    Outage:
      type: object
      required:
      - outage_id
      - postcode
      - extent
      properties:
        outage_id: {type: string, description: The outage's id., pattern: '^OUT-[0-9]{4}$'}
        postcode: {type: string, description: The postcode., examples: [LS6 2AB, BS1 5TR, G12 8QQ, CF10 3NB, NE1 7RU]}
        extent: {type: string, description: How much is without power., enum: [one_room, whole_home, whole_street]}

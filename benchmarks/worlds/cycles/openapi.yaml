openapi: 3.1.0
info: {title: A bicycle workshop, version: '1'}
paths:
  /repairs/{repair_id}:
    get:
      operationId: get_repair
      summary: Get a repair job.
      parameters:
      - {name: repair_id, in: path, required: true, schema: {type: string, description: The job's number., pattern: '^JOB-[0-9]{4}$'}}
      responses: {'200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Repair'}}}}}
  /repairs:
    post:
      operationId: create_repair
      summary: Book a bicycle in for repair.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required:
              - customer_email
              - fault
              properties:
                customer_email: {type: string, format: email, description: The customer's email address.}
                fault: {type: string, description: What needs mending., enum: [puncture, brakes, gears, buckled_wheel]}
      responses: {'200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Repair'}}}}}
    get:
      operationId: list_repairs
      summary: List a customer's repair jobs.
      parameters:
      - {name: customer_email, in: query, required: true, schema: {type: string, format: email, description: The customer's email address.}}
      responses: {'200': {description: OK, content: {application/json: {schema: {type: array, items: {$ref: '#/components/schemas/Repair'}}}}}}
  /repairs/{repair_id}/cancel:
    post:
      operationId: cancel_repair
      summary: Cancel a repair job.
      parameters:
      - {name: repair_id, in: path, required: true, schema: {type: string, description: The job's number., pattern: '^JOB-[0-9]{4}$'}}
      responses: {'200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Repair'}}}}}
  /parts:
    get:
      operationId: search_parts
      summary: Search for spare parts.
      parameters:
      - {name: name, in: query, required: true, schema: {type: string, description: What the part is., examples: [inner tube, brake pads, chain, saddle, bottle cage, mudguard, bar tape, pedals]}}
      - {name: grade, in: query, required: false, schema: {type: string, description: Its quality., enum: [basic, sport, race]}}
      responses: {'200': {description: OK, content: {application/json: {schema: {type: array, items: {$ref: '#/components/schemas/Part'}}}}}}
  /reservations:
    post:
      operationId: reserve_part
      summary: Put spare parts aside for a customer.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required:
              - part_id
              - units
              properties:
                part_id: {type: string, description: The part's number., pattern: '^PT-[0-9]{5}$'}
                units: {type: integer, description: How many units to put aside., minimum: 1, maximum: 15}
      responses: {'200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Reservation'}}}}}
components:
  schemas:
    Repair:
      type: object
      required:
      - repair_id
      - customer_email
      - fault
      - hours_worked
      - status
      properties:
        repair_id: {type: string, description: The job's number., pattern: '^JOB-[0-9]{4}$'}
        customer_email: {type: string, format: email, description: The customer's email address.}
        fault: {type: string, description: What needs mending., enum: [puncture, brakes, gears, buckled_wheel]}
        hours_worked: {type: integer, description: Hours spent on it so far., minimum: 0, maximum: 5}
        status: {type: string, description: Its state., enum: [booked, cancelled]}
    Part:
      type: object
      required:
      - part_id
      - name
      - grade
      - price
      properties:
        part_id: {type: string, description: The part's number., pattern: '^PT-[0-9]{5}$'}
        name: {type: string, description: What the part is., examples: [inner tube, brake pads, chain, saddle, bottle cage, mudguard, bar tape, pedals]}
        grade: {type: string, description: Its quality., enum: [basic, sport, race]}
        price: {type: integer, description: 'Its price, in dollars.', minimum: 5, maximum: 120}
    Reservation:
      type: object
      required:
      - reservation_id
      - part_id
      - units
      properties:
        reservation_id: {type: string, description: The reservation's id., pattern: '^RS-[0-9]{4}$'}
        part_id: {type: string, description: The part's number., pattern: '^PT-[0-9]{5}$'}
        units: {type: integer, description: How many units to put aside., minimum: 1, maximum: 15}

# A bicycle workshop: REST, with its own error schema, paging, links and statuses.
openapi: 3.0.3
info: {title: Workshop, version: "1"}
paths:
  /riders:
    get:
      operationId: search_riders
      summary: Search for riders by name.
      parameters:
        - {name: query, in: query, required: true, schema: {type: string}}
      responses:
        "200":
          description: The riders.
          content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Rider"}}}}
        default: &problem
          description: A problem.
          content: {application/json: {schema: {$ref: "#/components/schemas/Problem"}}}
  /bikes:
    get:
      operationId: list_bikes
      summary: List the bikes of a rider.
      parameters:
        - {name: rider_id, in: query, required: true, schema: {type: string}}
      responses:
        "200":
          description: The bikes.
          content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Bike"}}}}
        default: *problem
  /repairs:
    get:
      operationId: list_repairs
      summary: List repairs.
      parameters:
        - {name: bike_id, in: query, schema: {type: string}}
        - {name: status, in: query, schema: {$ref: "#/components/schemas/Status"}}
        - {name: min_price, in: query, schema: {type: integer}}
        - {name: page, in: query, schema: {type: integer, minimum: 1}}
        - {name: per_page, in: query, schema: {type: integer, minimum: 1, maximum: 100}}
      responses:
        "200":
          description: A page of repairs.
          content:
            application/json:
              schema:
                type: object
                required: [items, total, has_more]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/Repair"}}
                  total: {type: integer}
                  has_more: {type: boolean}
        default: *problem
    post:
      operationId: create_repair
      summary: Book a repair for a bike.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [bike_id, part, price]
              properties:
                bike_id: {type: string}
                part: {$ref: "#/components/schemas/Part"}
                price: {$ref: "#/components/schemas/Price"}
      responses: &repair
        "200":
          description: The repair.
          content: {application/json: {schema: {$ref: "#/components/schemas/Repair"}}}
        default: *problem
  /repairs/{repair_id}:
    parameters: &repair_id
      - {name: repair_id, in: path, required: true, schema: {type: string}}
    get: {operationId: get_repair, summary: Get a repair., responses: *repair}
    patch:
      operationId: update_repair
      summary: Change the price of a repair.
      requestBody:
        required: true
        content:
          application/json:
            schema: {type: object, required: [price], properties: {price: {$ref: "#/components/schemas/Price"}}}
      responses: *repair
    delete: {operationId: delete_repair, summary: Delete a repair., responses: *repair}
  /repairs/{repair_id}/cancel:
    parameters: *repair_id
    post: {operationId: cancel_repair, summary: Cancel a repair., responses: *repair}
  /refunds:
    post:
      operationId: create_refund
      summary: Refund a repair.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [repair_id, amount]
              properties: {repair_id: {type: string}, amount: {type: integer, minimum: 1}}
      responses:
        "200":
          description: The refund.
          content: {application/json: {schema: {$ref: "#/components/schemas/Refund"}}}
        default: *problem
  /tickets:
    post:
      operationId: create_ticket
      summary: Open a ticket about a repair for the workshop's manager.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [repair_id, summary]
              properties: {repair_id: {type: string}, summary: {type: string}}
      responses:
        "200":
          description: The ticket.
          content: {application/json: {schema: {$ref: "#/components/schemas/Ticket"}}}
        default: *problem
components:
  schemas:
    Status: {type: string, enum: [pending, in_progress, completed, cancelled]}
    Part: {type: string, enum: [brakes, chain, tyre, saddle, gears]}
    Price: {type: integer, minimum: 10, maximum: 400}
    Rider:
      type: object
      required: [id, name, email]
      properties: {id: {type: string}, name: {type: string}, email: {type: string, format: email}}
    Bike:
      type: object
      required: [id, rider_id, colour, frame]
      properties:
        id: {type: string}
        rider_id: {type: string}
        colour: {type: string, enum: [red, green, black, silver, yellow]}
        frame: {type: string, enum: [steel, carbon, aluminium]}
    Repair:
      type: object
      required: [id, bike_id, part, price, status, created_at]
      additionalProperties: false
      properties:
        id: {type: string}
        bike_id: {type: string}
        part: {$ref: "#/components/schemas/Part"}
        price: {$ref: "#/components/schemas/Price"}
        status: {$ref: "#/components/schemas/Status"}
        created_at: {type: string, format: date}
    Refund:
      type: object
      required: [id, repair_id, amount]
      properties: {id: {type: string}, repair_id: {type: string}, amount: {type: integer}}
    Ticket:
      type: object
      required: [id, repair_id, summary]
      properties: {id: {type: string}, repair_id: {type: string}, summary: {type: string}}
    Problem:
      type: object
      required: [ok, error]
      additionalProperties: false
      properties:
        ok: {type: boolean}
        error:
          type: object
          required: [code, detail]
          properties:
            code: {type: string, enum: [bad_input, not_found, state_conflict, forbidden]}
            detail: {type: string}

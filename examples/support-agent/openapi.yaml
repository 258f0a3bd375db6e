# The back office of a made-up outdoor shop. Like most real specs, it says less than an agent needs to know.
openapi: 3.1.0
info: {title: Shop, version: "2"}
paths:
  /stores/{storeId}/orders:
    get:
      operationId: ordersIndex
      parameters:
        - $ref: "#/components/parameters/Store"
        - {name: email, in: query, schema: {type: string, format: email}}
        - {name: cursor, in: query, schema: {type: string}}
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema: {type: array, items: {$ref: "#/components/schemas/Order"}}
  /stores/{storeId}/orders/{orderId}:
    parameters: &order
      - $ref: "#/components/parameters/Store"
      - {name: orderId, in: path, required: true, schema: {type: string}}
    get:
      operationId: ordersShow
      responses: &an-order
        "200":
          description: OK
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Order"}
  /stores/{storeId}/orders/{orderId}/shipment:
    parameters: *order
    get:
      operationId: shipmentsShow
      responses:
        "200": {description: OK}
  /stores/{storeId}/orders/{orderId}/refunds:
    parameters: *order
    post:
      operationId: refundsCreate
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                amount: {type: integer, minimum: 1}
                idempotencyKey: {type: string}
      responses: &done
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [ok]
                properties: {ok: {type: boolean}}
  /stores/{storeId}/orders/{orderId}/discounts:
    parameters: *order
    post:
      operationId: discountsCreate
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                percent: {type: integer, minimum: 1, maximum: 100}
      responses: *done
  /stores/{storeId}/orders/{orderId}/cancellation:
    parameters: *order
    post:
      operationId: ordersCancel
      responses: *done
  /stores/{storeId}/orders/{orderId}/delivery:
    parameters: *order
    patch:
      operationId: deliveriesUpdate
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                street: {type: string}
      responses: *done
  /stores/{storeId}/orders/{orderId}/payment:
    parameters: *order
    put:
      operationId: paymentsOverride
      responses: *done
  /stores/{storeId}/products:
    get:
      operationId: productsIndex
      parameters:
        - $ref: "#/components/parameters/Store"
        - {name: q, in: query, schema: {type: string}}
        - {name: cursor, in: query, schema: {type: string}}
      responses:
        "200": {description: OK}
  /stores/{storeId}/accounts:
    delete:
      operationId: accountsDestroy
      parameters:
        - $ref: "#/components/parameters/Store"
        - {name: email, in: query, required: true, schema: {type: string, format: email}}
      responses: *done
  /stores/{storeId}/escalations:
    post:
      operationId: escalationsCreate
      parameters:
        - $ref: "#/components/parameters/Store"
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                team: {type: string, enum: [billing, accounts, shipping]}
      responses: *done
  /health:
    get:
      operationId: healthCheck
      responses:
        "200": {description: OK}
components:
  parameters:
    Store: {name: storeId, in: path, required: true, schema: {type: string}}
  schemas:
    Order:
      type: object
      required: [orderId, status]
      properties:
        orderId: {type: string, pattern: "^ORD-[0-9]{4}$"}
        status: {type: string, enum: [paid, packed, shipped, delivered]}

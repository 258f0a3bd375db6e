openapi: 3.1.0
info: {title: A chain of gyms, version: '1'}
paths:
  /memberships/{membership_id}:
    get:
      operationId: get_membership
      summary: Get a membership.
      parameters:
      - {name: membership_id, in: path, required: true, schema: {type: string, description: The membership number., pattern: '^M[0-9]{6}$'}}
      responses: {'200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Membership'}}}}}
    patch:
      operationId: change_tier
      summary: Move a membership to another tier.
      parameters:
      - {name: membership_id, in: path, required: true, schema: {type: string, description: The membership number., pattern: '^M[0-9]{6}$'}}
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required:
              - tier
              properties:
                tier: {type: string, description: The level of membership., enum: [off_peak, standard, premium]}
      responses: {'200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Membership'}}}}}
  /memberships/{membership_id}/freeze:
    post:
      operationId: freeze_membership
      summary: Freeze a membership for a while.
      parameters:
      - {name: membership_id, in: path, required: true, schema: {type: string, description: The membership number., pattern: '^M[0-9]{6}$'}}
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required:
              - months
              properties:
                months: {type: integer, description: How many months to freeze it for., minimum: 1, maximum: 9}
      responses: {'200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Membership'}}}}}
  /memberships/{membership_id}/cancel:
    post:
      operationId: cancel_membership
      summary: Cancel a membership.
      parameters:
      - {name: membership_id, in: path, required: true, schema: {type: string, description: The membership number., pattern: '^M[0-9]{6}$'}}
      responses: {'200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Membership'}}}}}
  /sessions:
    get:
      operationId: find_sessions
      summary: Find fitness classes.
      parameters:
      - {name: activity, in: query, required: true, schema: {type: string, description: The kind of class., enum: [yoga, spinning, boxing, pilates, swimming]}}
      - {name: date, in: query, required: true, schema: {type: string, format: date, description: The day of the class.}}
      - {name: level, in: query, required: false, schema: {type: string, description: How hard it is., enum: [beginner, intermediate, advanced]}}
      responses: {'200': {description: OK, content: {application/json: {schema: {type: array, items: {$ref: '#/components/schemas/Session'}}}}}}
  /signups:
    post:
      operationId: join_session
      summary: Sign up for a fitness class.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required:
              - session_id
              properties:
                session_id: {type: string, description: The session's id., pattern: '^SES-[0-9]{4}$'}
                guests: {type: integer, description: How many guests come along., minimum: 1, maximum: 6}
      responses: {'200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Signup'}}}}}
components:
  schemas:
    Membership:
      type: object
      required:
      - membership_id
      - email
      - tier
      - months_active
      - monthly_fee
      - status
      properties:
        membership_id: {type: string, description: The membership number., pattern: '^M[0-9]{6}$'}
        email: {type: string, format: email, description: The member's email address.}
        tier: {type: string, description: The level of membership., enum: [off_peak, standard, premium]}
        months_active: {type: integer, description: How many months it has run., minimum: 0, maximum: 12}
        monthly_fee: {type: integer, description: 'The monthly fee, in dollars.', minimum: 19, maximum: 89}
        status: {type: string, description: Its state., enum: [active, frozen, cancelled]}
    Session:
      type: object
      required:
      - session_id
      - activity
      - date
      - level
      - free_places
      properties:
        session_id: {type: string, description: The session's id., pattern: '^SES-[0-9]{4}$'}
        activity: {type: string, description: The kind of class., enum: [yoga, spinning, boxing, pilates, swimming]}
        date: {type: string, format: date, description: The day of the class.}
        level: {type: string, description: How hard it is., enum: [beginner, intermediate, advanced]}
        free_places: {type: integer, description: The places left., minimum: 0, maximum: 14}
    Signup:
      type: object
      required:
      - signup_id
      - session_id
      - guests
      properties:
        signup_id: {type: string, description: The signup's id., pattern: '^SU-[0-9]{5}$'}
        session_id: {type: string, description: The session's id., pattern: '^SES-[0-9]{4}$'}
        guests: {type: integer, description: How many guests come along., minimum: 1, maximum: 6}

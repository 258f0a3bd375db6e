openapi: 3.1.0
info: {title: An IT help desk, version: '1'}
paths:
  /laptops/{laptop_id}:
    get:
      operationId: get_laptop
      summary: Get a laptop's details.
      parameters:
      - {name: laptop_id, in: path, required: true, schema: {type: string, description: The laptop's asset tag., pattern: '^LT-[0-9]{4}$'}}
      responses: {'200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Laptop'}}}}}
  /laptops/{laptop_id}/replace:
    post:
      operationId: replace_laptop
      summary: Order a replacement for a laptop.
      parameters:
      - {name: laptop_id, in: path, required: true, schema: {type: string, description: The laptop's asset tag., pattern: '^LT-[0-9]{4}$'}}
      responses: {'200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Laptop'}}}}}
  /laptops/{laptop_id}/wipe:
    post:
      operationId: wipe_laptop
      summary: Erase everything on a laptop.
      parameters:
      - {name: laptop_id, in: path, required: true, schema: {type: string, description: The laptop's asset tag., pattern: '^LT-[0-9]{4}$'}}
      responses: {'200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Laptop'}}}}}
  /incidents:
    post:
      operationId: create_incident
      summary: Report an IT problem.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required:
              - summary
              properties:
                summary: {type: string, description: 'What is wrong, in a few words.', examples: [the VPN keeps dropping, no sound in calls, the screen flickers, cannot print on floor two, the battery drains
                      fast, locked out of email, the dock is not charging]}
                urgency: {type: string, description: How urgent it is., enum: [low, normal, high]}
      responses: {'200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Incident'}}}}}
  /incidents/{incident_id}:
    get:
      operationId: get_incident
      summary: Get an incident.
      parameters:
      - {name: incident_id, in: path, required: true, schema: {type: string, description: The incident's number., pattern: '^INC[0-9]{5}$'}}
      responses: {'200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Incident'}}}}}
  /licences:
    post:
      operationId: create_licence
      summary: Buy a software licence.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required:
              - software
              - seats
              properties:
                software: {type: string, description: The program., examples: [Figma, Photoshop, Tableau, AutoCAD, MATLAB, IntelliJ]}
                seats: {type: integer, description: How many people will use it., minimum: 1, maximum: 25}
      responses: {'200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Licence'}}}}}
components:
  schemas:
    Laptop:
      type: object
      required:
      - laptop_id
      - owner_email
      - model
      - age_years
      - status
      properties:
        laptop_id: {type: string, description: The laptop's asset tag., pattern: '^LT-[0-9]{4}$'}
        owner_email: {type: string, format: email, description: The employee's email address.}
        model: {type: string, description: The model., examples: [ThinkPad T14, MacBook Air, Latitude 5440, EliteBook 840, Surface Laptop]}
        age_years: {type: integer, description: 'Its age, in years.', minimum: 0, maximum: 6}
        status: {type: string, description: Its state., enum: [in_use, wiped, replaced]}
    Incident:
      type: object
      required:
      - incident_id
      - summary
      - urgency
      - status
      properties:
        incident_id: {type: string, description: The incident's number., pattern: '^INC[0-9]{5}$'}
        summary: {type: string, description: 'What is wrong, in a few words.', examples: [the VPN keeps dropping, no sound in calls, the screen flickers, cannot print on floor two, the battery drains fast,
            locked out of email, the dock is not charging]}
        urgency: {type: string, description: How urgent it is., enum: [low, normal, high]}
        status: {type: string, description: Its state., enum: [open, closed]}
    Licence:
      type: object
      required:
      - licence_id
      - software
      - seats
      properties:
        licence_id: {type: string, description: The licence's id., pattern: '^LIC-[0-9]{4}$'}
        software: {type: string, description: The program., examples: [Figma, Photoshop, Tableau, AutoCAD, MATLAB, IntelliJ]}
        seats: {type: integer, description: How many people will use it., minimum: 1, maximum: 25}

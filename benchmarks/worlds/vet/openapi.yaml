openapi: 3.1.0
info: {title: A veterinary practice, version: '1'}
paths:
  /pets:
    get:
      operationId: list_pets
      summary: List an owner's pets.
      parameters:
      - {name: owner_email, in: query, required: true, schema: {type: string, format: email, description: The owner's email address.}}
      - {name: species, in: query, required: false, schema: {type: string, description: The kind of animal., enum: [dog, cat, rabbit, parrot]}}
      responses: {'200': {description: OK, content: {application/json: {schema: {type: array, items: {$ref: '#/components/schemas/Pet'}}}}}}
  /pets/{pet_id}:
    patch:
      operationId: record_weight
      summary: Record a pet's new weight.
      parameters:
      - {name: pet_id, in: path, required: true, schema: {type: string, description: The pet's id., pattern: '^PET-[0-9]{4}$'}}
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required:
              - weight_kg
              properties:
                weight_kg: {type: integer, description: 'Its weight, in kilograms.', minimum: 1, maximum: 40}
      responses: {'200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Pet'}}}}}
  /prescriptions/{prescription_id}:
    get:
      operationId: get_prescription
      summary: Get a prescription.
      parameters:
      - {name: prescription_id, in: path, required: true, schema: {type: string, description: The prescription's id., pattern: '^RX-[0-9]{5}$'}}
      responses: {'200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Prescription'}}}}}
  /prescriptions/{prescription_id}/refill:
    post:
      operationId: refill_prescription
      summary: Refill a prescription.
      parameters:
      - {name: prescription_id, in: path, required: true, schema: {type: string, description: The prescription's id., pattern: '^RX-[0-9]{5}$'}}
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required:
              - packs
              properties:
                packs: {type: integer, description: How many packs to dispense., minimum: 1, maximum: 8}
      responses: {'200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Prescription'}}}}}
  /checkups:
    post:
      operationId: create_checkup
      summary: Arrange a checkup for a pet.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required:
              - pet_id
              - date
              - purpose
              properties:
                pet_id: {type: string, description: The pet's id., pattern: '^PET-[0-9]{4}$'}
                date: {type: string, format: date, description: The day of the checkup.}
                purpose: {type: string, description: What the checkup is for., enum: [vaccination, dental, injury, microchip]}
      responses: {'200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Checkup'}}}}}
  /checkups/{checkup_id}/cancel:
    post:
      operationId: cancel_checkup
      summary: Cancel a checkup.
      parameters:
      - {name: checkup_id, in: path, required: true, schema: {type: string, description: The checkup's id., pattern: '^CK-[0-9]{4}$'}}
      responses: {'200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Checkup'}}}}}
components:
  schemas:
    Pet:
      type: object
      required:
      - pet_id
      - name
      - species
      - owner_email
      - weight_kg
      properties:
        pet_id: {type: string, description: The pet's id., pattern: '^PET-[0-9]{4}$'}
        name: {type: string, description: The pet's name., examples: [Biscuit, Luna, Pepper, Milo, Juniper, Otis, Clover, Ziggy, Hazel, Tofu]}
        species: {type: string, description: The kind of animal., enum: [dog, cat, rabbit, parrot]}
        owner_email: {type: string, format: email, description: The owner's email address.}
        weight_kg: {type: integer, description: 'Its weight, in kilograms.', minimum: 1, maximum: 40}
    Prescription:
      type: object
      required:
      - prescription_id
      - pet_id
      - medicine
      - months_since_exam
      properties:
        prescription_id: {type: string, description: The prescription's id., pattern: '^RX-[0-9]{5}$'}
        pet_id: {type: string, description: The pet's id., pattern: '^PET-[0-9]{4}$'}
        medicine: {type: string, description: The medicine., examples: [meloxicam, amoxicillin, prednisolone, ear drops, worming tablets, insulin]}
        months_since_exam: {type: integer, description: Months since the vet last saw the pet., minimum: 1, maximum: 20}
    Checkup:
      type: object
      required:
      - checkup_id
      - pet_id
      - date
      - purpose
      - status
      properties:
        checkup_id: {type: string, description: The checkup's id., pattern: '^CK-[0-9]{4}$'}
        pet_id: {type: string, description: The pet's id., pattern: '^PET-[0-9]{4}$'}
        date: {type: string, format: date, description: The day of the checkup.}
        purpose: {type: string, description: What the checkup is for., enum: [vaccination, dental, injury, microchip]}
        status: {type: string, description: Its state., enum: [planned, cancelled]}

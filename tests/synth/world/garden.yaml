# An MCP server's tool list: no tool says what it returns.
tools:
  - name: list_plants
    description: List the plants in the garden.
    inputSchema: {type: object, properties: {bed: {type: string, enum: [north, south, greenhouse]}}}
  - name: get_plant
    description: Get a plant.
    inputSchema: &plant {type: object, required: [plant_id], properties: {plant_id: {type: string}}}
  - name: create_plant
    description: Add a plant to a bed.
    inputSchema:
      type: object
      required: [name, bed]
      properties: {name: {type: string}, bed: {type: string, enum: [north, south, greenhouse]}}
  - name: delete_plant
    description: Remove a plant.
    inputSchema: *plant
  - name: frobnicate
    description: Frobnicate.
    inputSchema: {type: object, required: [gain], properties: {gain: {type: integer}}}

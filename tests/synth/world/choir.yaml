# A choir's rota: RPC, with every result in an envelope, and paging by cursor.
openapi: 3.0.3
info: {title: Choir, version: "1"}
paths:
  /singers.list:
    get:
      operationId: singers_list
      summary: Lists the singers.
      parameters:
        - {name: cursor, in: query, schema: {type: string}}
        - {name: limit, in: query, schema: {type: integer}}
      responses:
        "200":
          description: A page.
          content:
            application/json:
              schema:
                type: object
                required: [ok, singers]
                properties:
                  ok: {type: boolean}
                  singers: {type: array, items: {$ref: "#/components/schemas/Singer"}}
                  next_cursor: {type: string}
        default: &failure
          description: A failure.
          content:
            application/json:
              schema:
                type: object
                required: [ok, error]
                additionalProperties: false
                properties:
                  ok: {type: boolean, enum: [false]}
                  error: {type: string, enum: [invalid_arguments, song_not_found, singer_not_found]}
  /singers.info:
    get:
      operationId: singers_info
      summary: Gets information about a singer.
      parameters:
        - {name: singer, in: query, required: true, description: The singer's ID., schema: {type: string}}
      responses: &singer
        "200":
          description: The singer.
          content:
            application/json:
              schema:
                type: object
                required: [ok, singer]
                properties: {ok: {type: boolean}, singer: {$ref: "#/components/schemas/Singer"}}
        default: *failure
  /singers.setVoice:
    post:
      operationId: singers_setVoice
      summary: Sets the voice of a singer.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [singer, voice]
              properties:
                singer: {type: string, description: The singer's ID.}
                voice: {$ref: "#/components/schemas/Voice"}
      responses: *singer
components:
  schemas:
    Voice: {type: string, enum: [soprano, alto, tenor, bass]}
    Singer:
      type: object
      required: [id, name, voice]
      properties: {id: {type: string}, name: {type: string}, voice: {$ref: "#/components/schemas/Voice"}}

openapi: 3.1.0
info: {title: A college's registry, version: '1'}
paths:
  /courses:
    get:
      operationId: search_courses
      summary: Search for courses.
      parameters:
      - {name: subject, in: query, required: true, schema: {type: string, description: The field of study., enum: [history, biology, statistics, philosophy, spanish]}}
      - {name: term, in: query, required: false, schema: {type: string, description: The term that it runs in., enum: [autumn, spring, summer]}}
      responses: {'200': {description: OK, content: {application/json: {schema: {type: array, items: {$ref: '#/components/schemas/Course'}}}}}}
  /enrolments:
    post:
      operationId: create_enrolment
      summary: Enrol a student on a course.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required:
              - course_id
              - student_email
              properties:
                course_id: {type: string, description: The course code., pattern: '^CRS[0-9]{3}$'}
                student_email: {type: string, format: email, description: The student's email address.}
      responses: {'200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Enrolment'}}}}}
  /enrolments/{enrolment_id}:
    get:
      operationId: get_enrolment
      summary: Get an enrolment.
      parameters:
      - {name: enrolment_id, in: path, required: true, schema: {type: string, description: The enrolment's id., pattern: '^EN-[0-9]{5}$'}}
      responses: {'200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Enrolment'}}}}}
  /enrolments/{enrolment_id}/drop:
    post:
      operationId: drop_enrolment
      summary: Drop a course.
      parameters:
      - {name: enrolment_id, in: path, required: true, schema: {type: string, description: The enrolment's id., pattern: '^EN-[0-9]{5}$'}}
      responses: {'200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Enrolment'}}}}}
  /enrolments/{enrolment_id}/extension:
    post:
      operationId: extend_deadline
      summary: Give a student longer for their coursework.
      parameters:
      - {name: enrolment_id, in: path, required: true, schema: {type: string, description: The enrolment's id., pattern: '^EN-[0-9]{5}$'}}
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required:
              - days
              properties:
                days: {type: integer, description: How many extra days they get., minimum: 1, maximum: 21}
      responses: {'200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Enrolment'}}}}}
  /transcripts:
    post:
      operationId: order_transcript
      summary: Order a printed transcript.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required:
              - student_email
              - copies
              properties:
                student_email: {type: string, format: email, description: The student's email address.}
                copies: {type: integer, description: How many copies to print., minimum: 1, maximum: 12}
                delivery: {type: string, description: How it is sent., enum: [post, courier, collect]}
      responses: {'200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Transcript'}}}}}
components:
  schemas:
    Course:
      type: object
      required:
      - course_id
      - subject
      - term
      - credits
      - open_seats
      properties:
        course_id: {type: string, description: The course code., pattern: '^CRS[0-9]{3}$'}
        subject: {type: string, description: The field of study., enum: [history, biology, statistics, philosophy, spanish]}
        term: {type: string, description: The term that it runs in., enum: [autumn, spring, summer]}
        credits: {type: integer, description: The credits that it earns., minimum: 2, maximum: 6}
        open_seats: {type: integer, description: The seats left., minimum: 0, maximum: 30}
    Enrolment:
      type: object
      required:
      - enrolment_id
      - course_id
      - student_email
      - weeks_attended
      - status
      properties:
        enrolment_id: {type: string, description: The enrolment's id., pattern: '^EN-[0-9]{5}$'}
        course_id: {type: string, description: The course code., pattern: '^CRS[0-9]{3}$'}
        student_email: {type: string, format: email, description: The student's email address.}
        weeks_attended: {type: integer, description: Weeks since it began., minimum: 0, maximum: 10}
        status: {type: string, description: Its state., enum: [enrolled, dropped]}
    Transcript:
      type: object
      required:
      - transcript_id
      - student_email
      - copies
      - delivery
      properties:
        transcript_id: {type: string, description: The order's id., pattern: '^TR-[0-9]{4}$'}
        student_email: {type: string, format: email, description: The student's email address.}
        copies: {type: integer, description: How many copies to print., minimum: 1, maximum: 12}
        delivery: {type: string, description: How it is sent., enum: [post, courier, collect]}

openapi: 3.1.0
info: {title: A public library, version: '1'}
paths:
  /books:
    get:
      operationId: search_books
      summary: Search the catalogue for books.
      parameters:
      - {name: title, in: query, required: true, schema: {type: string, description: The title of the book., examples: [The Salt Path, Middlemarch, Things Fall Apart, The Left Hand of Darkness, Silent Spring,
            Beloved, A Brief History of Time, The Hobbit, Persuasion, Kindred, Dune, The Remains of the Day]}}
      - {name: format, in: query, required: false, schema: {type: string, description: The form that the copy takes., enum: [hardback, paperback, audiobook, large_print]}}
      responses: {'200': {description: OK, content: {application/json: {schema: {type: array, items: {$ref: '#/components/schemas/Book'}}}}}}
  /loans:
    get:
      operationId: list_loans
      summary: List a borrower's loans.
      parameters:
      - {name: borrower_email, in: query, required: true, schema: {type: string, format: email, description: The borrower's email address.}}
      responses: {'200': {description: OK, content: {application/json: {schema: {type: array, items: {$ref: '#/components/schemas/Loan'}}}}}}
  /loans/{loan_id}:
    get:
      operationId: get_loan
      summary: Get a loan.
      parameters:
      - {name: loan_id, in: path, required: true, schema: {type: string, description: The loan's id., pattern: '^LN-[0-9]{5}$'}}
      responses: {'200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Loan'}}}}}
  /loans/{loan_id}/renew:
    post:
      operationId: renew_loan
      summary: Renew a loan.
      parameters:
      - {name: loan_id, in: path, required: true, schema: {type: string, description: The loan's id., pattern: '^LN-[0-9]{5}$'}}
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required:
              - weeks
              properties:
                weeks: {type: integer, description: How many more weeks to keep the book., minimum: 1, maximum: 8}
      responses: {'200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Loan'}}}}}
  /holds:
    post:
      operationId: place_hold
      summary: Place a hold on a book.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required:
              - book_id
              - branch
              properties:
                book_id: {type: string, description: The book's id., pattern: '^BK-[0-9]{4}$'}
                branch: {type: string, description: The branch to collect it from., enum: [central, harbour, northgate]}
      responses: {'200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Hold'}}}}}
  /holds/{hold_id}/cancel:
    post:
      operationId: cancel_hold
      summary: Cancel a hold.
      parameters:
      - {name: hold_id, in: path, required: true, schema: {type: string, description: The hold's id., pattern: '^HD-[0-9]{4}$'}}
      responses: {'200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Hold'}}}}}
components:
  schemas:
    Book:
      type: object
      required:
      - book_id
      - title
      - format
      - copies_on_shelf
      properties:
        book_id: {type: string, description: The book's id., pattern: '^BK-[0-9]{4}$'}
        title: {type: string, description: The title of the book., examples: [The Salt Path, Middlemarch, Things Fall Apart, The Left Hand of Darkness, Silent Spring, Beloved, A Brief History of Time, The
              Hobbit, Persuasion, Kindred, Dune, The Remains of the Day]}
        format: {type: string, description: The form that the copy takes., enum: [hardback, paperback, audiobook, large_print]}
        copies_on_shelf: {type: integer, description: How many copies are in., minimum: 0, maximum: 6}
    Loan:
      type: object
      required:
      - loan_id
      - book_id
      - borrower_email
      - days_overdue
      - renewals
      - fine
      properties:
        loan_id: {type: string, description: The loan's id., pattern: '^LN-[0-9]{5}$'}
        book_id: {type: string, description: The book's id., pattern: '^BK-[0-9]{4}$'}
        borrower_email: {type: string, format: email, description: The borrower's email address.}
        days_overdue: {type: integer, description: How many days late it is., minimum: 0, maximum: 28}
        renewals: {type: integer, description: How often it has been renewed., minimum: 0, maximum: 4}
        fine: {type: number, description: 'The unpaid fine, in dollars.', minimum: 0, maximum: 40}
    Hold:
      type: object
      required:
      - hold_id
      - book_id
      - branch
      - status
      properties:
        hold_id: {type: string, description: The hold's id., pattern: '^HD-[0-9]{4}$'}
        book_id: {type: string, description: The book's id., pattern: '^BK-[0-9]{4}$'}
        branch: {type: string, description: The branch to collect it from., enum: [central, harbour, northgate]}
        status: {type: string, description: Its state., enum: [waiting, ready, cancelled]}

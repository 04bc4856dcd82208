openapi: 3.0.3
info:
  title: vlmocr
  version: "1"
  description: Turns PDFs, images and Office files into Markdown and JSON. All requests share one pool of workers, one cache and one budget.
  license:
    name: AGPL-3.0
components:
  securitySchemes:
    token:
      type: http
      scheme: bearer
      description: The server's `VLMOCR_SERVE_TOKEN`, if it has one.
  parameters:
    format:
      name: format
      in: query
      description: >-
        By default the server's `--format`, or markdown. Several formats come from one conversion, as a multipart response.
        If the file can't be made searchable, `pdf` alone is an error, and a multipart response omits that part.
      explode: false
      schema:
        type: array
        minItems: 1
        items:
          type: string
          enum: [markdown, text, json, chunks, html, xlsx, csv, pdf]
    pages:
      name: pages
      in: query
      description: By default the server's `--pages`, or all.
      example: 1,3,10-20
      schema: { type: string }
    comments:
      name: comments
      in: query
      description: Include reviewers' comments. By default the server's `--comments`.
      schema: { type: boolean }
    math:
      name: math
      in: query
      description: How formulas are written. By default the server's `--math`.
      schema: { type: string, enum: [latex, plain] }
    password:
      name: Vlmocr-Password
      in: header
      description: The password of a locked document, in UTF-8.
      schema: { type: string, format: password }
    name:
      name: X-Filename
      in: header
      description: The percent-encoded name of a document that is the whole body.
      schema: { type: string }
    id:
      name: id
      in: path
      required: true
      schema: { type: string }
  requestBodies:
    Document:
      required: true
      description: Unless it is a form, the body is the document itself. Its type is detected from its content or, for CSV, Markdown and plain text, from its name or media type.
      content:
        application/octet-stream:
          schema: { $ref: "#/components/schemas/File" }
        multipart/form-data:
          schema:
            type: object
            required: [file]
            additionalProperties: false
            properties:
              file: { $ref: "#/components/schemas/File" }
              password: { type: string, format: password }
  responses:
    Result:
      description: The document, whole or in part. The body marks each page that is degraded or failed.
      headers: &summary
        Vlmocr-Status:
          required: true
          description: "`degraded` if any page is degraded or failed."
          schema:
            type: string
            enum: [ok, degraded]
        Vlmocr-Pages:
          required: true
          description: The selected pages by status.
          schema:
            type: string
            pattern: '^ok=\d+, blank=\d+, degraded=\d+, failed=\d+$'
        Vlmocr-No-Pdf:
          description: Why a multipart response has no part for the requested PDF.
          schema: { type: string }
        Vlmocr-Note:
          description: A remark about the output, such as that no table was found. The header may be repeated.
          schema: { type: string }
      content:
        application/pdf:
          schema: { type: string, format: binary }
        application/vnd.openxmlformats-officedocument.spreadsheetml.sheet:
          schema: { type: string, format: binary }
        text/csv:
          schema: { type: string, description: "The tables, with an empty line between two." }
        text/markdown:
          schema: { type: string }
        text/plain:
          schema: { type: string }
        text/html:
          schema: { type: string }
        application/jsonl:
          schema: { type: string }
        application/json:
          schema: { $ref: "#/components/schemas/Document" }
        multipart/form-data:
          schema:
            type: object
            additionalProperties: false
            properties:
              markdown: { $ref: "#/components/schemas/File" }
              text: { $ref: "#/components/schemas/File" }
              json: { $ref: "#/components/schemas/File" }
              chunks: { $ref: "#/components/schemas/File" }
              html: { $ref: "#/components/schemas/File" }
              xlsx: { $ref: "#/components/schemas/File" }
              csv: { $ref: "#/components/schemas/File" }
              pdf: { $ref: "#/components/schemas/File" }
    BadRequest:
      description: The query, the form or the JSON is invalid, or the upload is incomplete.
      content: &error
        application/json:
          schema: { $ref: "#/components/schemas/Error" }
    Unauthorized:
      description: The server has a token, and the request's is missing or wrong.
      headers:
        WWW-Authenticate:
          required: true
          schema: { type: string }
      content: *error
    Timeout:
      description: The upload stalled, or was too slow.
      content: *error
    TooLarge:
      description: The file is over the server's `--file-size-limit`.
      content: *error
    Unreadable:
      description: The file is not a document, or is damaged, locked or too long, or none of the selected pages could be read.
      content: *error
    Busy:
      description: The queue is full or, for a job, the server holds too many.
      headers:
        Retry-After:
          required: true
          description: Seconds.
          schema: { type: integer, minimum: 1 }
      content: *error
    Failed:
      description: The server failed, as when its disk is full.
      content: *error
    ModelFailed:
      description: No page could be read, because the requests to the model failed.
      content: *error
    Unavailable:
      description: The server is shutting down, or the document needs the model while it is disabled by a quota, a rejected key or the cost cap.
      headers:
        Retry-After:
          description: Seconds to wait. It is absent when the cost cap is reached, because that lasts until a restart.
          schema: { type: integer, minimum: 1 }
      content: *error
    NoJob:
      description: No job has this id. It was deleted or has expired, or the server was restarted.
      content: *error
    NotEnded:
      description: The job is queued or running.
      content: *error
    NoRoom:
      description: The result did not fit in the server's `--job-storage`.
      content: *error
    Forbidden:
      description: The request is a cross-origin POST, or the server has no token and the `Host` is not loopback.
      content: *error
  schemas:
    File:
      type: string
      format: binary
    Error:
      type: object
      required: [error]
      properties:
        error:
          type: string
          description: The cause and the remedy, for a person to read.
        code: { $ref: "#/components/schemas/ErrorCode" }
    ErrorCode:
      type: string
      description: Why a file could not be opened.
      enum: [locked, wrong_password, unsupported, damaged, limit]
    Status:
      type: string
      enum: [ok, blank, degraded, failed]
    Job:
      type: object
      required: [id, name, state, pages_done, pages_total]
      properties:
        id: { type: string }
        name: { type: string }
        state: { type: string, enum: [queued, running, done, failed] }
        pages_done: { type: integer }
        pages_total: { type: integer, description: "The selected pages; 0 until the file is open." }
        status: { type: string, enum: [ok, degraded], description: "When done, as the header `Vlmocr-Status`." }
        page_count: { type: integer, description: "When done, the pages of the file." }
        pages:
          type: object
          description: When done, the selected pages by status.
          additionalProperties: { type: integer }
        no_pdf: { type: string, description: "When done, as the header `Vlmocr-No-Pdf`." }
        error: { type: string, description: "When failed, the cause and the remedy." }
        code: { $ref: "#/components/schemas/ErrorCode" }
        expires_at: { type: string, format: date-time, description: "Once it has ended, when it will be deleted." }
    LoadedPage:
      type: object
      required: [page_content, metadata]
      properties:
        page_content: { type: string, description: Markdown. }
        metadata:
          type: object
          required: [page, page_label, total_pages, status]
          properties:
            page: { type: integer, description: From 0. }
            page_label: { type: string }
            total_pages: { type: integer }
            status: { $ref: "#/components/schemas/Status" }
            cause: { type: string }
    OCRRequest:
      type: object
      description: Annotations and confidence scores are rejected. Other keys, `model` among them, are ignored.
      required: [document]
      properties:
        document:
          type: object
          properties:
            type: { type: string, enum: [document_url, image_url] }
            document_url: { type: string, example: "data:application/pdf;base64,JVBERi0=" }
            document_name: { type: string, nullable: true }
            image_url:
              oneOf:
                - type: string
                - { type: object, properties: { url: { type: string } } }
        pages:
          description: From 0, as a list or as a string such as `0,2-4`.
          oneOf:
            - { type: array, items: { type: integer, minimum: 0 } }
            - type: string
        include_image_base64: { type: boolean }
        image_limit: { type: integer }
        image_min_size: { type: integer }
        table_format: { type: string, enum: [markdown, html] }
        extract_header: { type: boolean }
        extract_footer: { type: boolean }
        include_blocks: { type: boolean }
    OCRResponse:
      type: object
      required: [model, pages, usage_info]
      properties:
        model: { type: string }
        usage_info:
          type: object
          properties:
            pages_processed: { type: integer }
            doc_size_bytes: { type: integer }
        pages:
          type: array
          items: { $ref: "#/components/schemas/OCRPage" }
    OCRPage:
      type: object
      description: "`status`, `cause` and `warnings` are vlmocr's own."
      required: [index, markdown, dimensions, images, status]
      properties:
        index: { type: integer }
        markdown: { type: string }
        dimensions:
          type: object
          nullable: true
          description: Null for a format without drawn pages, such as DOCX.
          properties: { dpi: { type: integer }, width: { type: integer }, height: { type: integer } }
        images:
          type: array
          items:
            allOf:
              - $ref: "#/components/schemas/OCRBox"
              - properties: { id: { type: string }, image_base64: { type: string, nullable: true } }
        tables:
          type: array
          items:
            type: object
            properties: { id: { type: string }, content: { type: string }, format: { type: string, enum: [markdown, html] } }
        blocks:
          type: array
          items:
            allOf:
              - $ref: "#/components/schemas/OCRBox"
              - properties: { type: { type: string }, content: { type: string }, image_id: { type: string }, table_id: { type: string } }
        hyperlinks: { type: array, items: { type: string } }
        header: { type: string }
        footer: { type: string }
        status: { $ref: "#/components/schemas/Status" }
        cause: { type: string }
        warnings: { type: array, items: { type: string } }
    OCRBox:
      type: object
      description: In the pixels of the page's `dimensions`.
      properties:
        top_left_x: { type: integer }
        top_left_y: { type: integer }
        bottom_right_x: { type: integer }
        bottom_right_y: { type: integer }
    Document:
      type: object
      description: The main keys. docs/schema/document.v1.schema.json in the source has them all.
      required: [schema_version, name, page_count, pages]
      properties:
        schema_version: { type: integer, enum: [1] }
        name: { type: string, description: "The file's name, or `document`." }
        page_count: { type: integer }
        pages:
          type: array
          items: { $ref: "#/components/schemas/Page" }
    Page:
      type: object
      required: [number, width, height, status, warnings, blocks]
      properties:
        number: { type: integer }
        width: { type: number }
        height: { type: number }
        status: { $ref: "#/components/schemas/Status" }
        cause: { type: string }
        warnings:
          type: array
          items: { type: string }
        blocks:
          type: array
          items: { $ref: "#/components/schemas/Block" }
    Block:
      type: object
      required: [type, bbox, text, source]
      properties:
        type: { type: string }
        bbox:
          type: array
          description: "`[x0, y0, x1, y1]` in points, from the top left corner."
          minItems: 4
          maxItems: 4
          items: { type: number }
        text: { type: string }
        source: { type: string, enum: [text, ocr, vlm] }
paths:
  /v1/convert:
    post:
      operationId: convert
      summary: Convert one document
      description: The response comes when the document is finished. Disconnecting cancels the work.
      security: &token
        - token: []
        - {}
      parameters:
        - $ref: "#/components/parameters/format"
        - $ref: "#/components/parameters/pages"
        - $ref: "#/components/parameters/comments"
        - $ref: "#/components/parameters/math"
        - $ref: "#/components/parameters/password"
        - $ref: "#/components/parameters/name"
      requestBody: { $ref: "#/components/requestBodies/Document" }
      responses:
        "200": { $ref: "#/components/responses/Result" }
        "400": { $ref: "#/components/responses/BadRequest" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "408": { $ref: "#/components/responses/Timeout" }
        "413": { $ref: "#/components/responses/TooLarge" }
        "422": { $ref: "#/components/responses/Unreadable" }
        "429": { $ref: "#/components/responses/Busy" }
        "500": { $ref: "#/components/responses/Failed" }
        "502": { $ref: "#/components/responses/ModelFailed" }
        "503": { $ref: "#/components/responses/Unavailable" }
  /v1/jobs:
    post:
      operationId: submitJob
      summary: Convert one document in the background
      description: Accepts the same request as /v1/convert, and responds when the upload is complete.
      security: *token
      parameters:
        - $ref: "#/components/parameters/format"
        - $ref: "#/components/parameters/pages"
        - $ref: "#/components/parameters/comments"
        - $ref: "#/components/parameters/math"
        - $ref: "#/components/parameters/password"
        - $ref: "#/components/parameters/name"
      requestBody: { $ref: "#/components/requestBodies/Document" }
      responses:
        "202":
          description: The new job. Keep its id, because jobs cannot be listed.
          headers:
            Location:
              required: true
              description: The job's relative URL.
              schema: { type: string }
          content: &job
            application/json:
              schema: { $ref: "#/components/schemas/Job" }
        "400": { $ref: "#/components/responses/BadRequest" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "408": { $ref: "#/components/responses/Timeout" }
        "413": { $ref: "#/components/responses/TooLarge" }
        "429": { $ref: "#/components/responses/Busy" }
        "500": { $ref: "#/components/responses/Failed" }
        "503": { $ref: "#/components/responses/Unavailable" }
  /v1/jobs/{id}:
    parameters:
      - $ref: "#/components/parameters/id"
    get:
      operationId: getJob
      summary: A job's state and progress
      security: *token
      responses:
        "200":
          description: The job.
          content: *job
        "401": { $ref: "#/components/responses/Unauthorized" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NoJob" }
    delete:
      operationId: deleteJob
      summary: Cancel a job, or delete its result
      security: *token
      responses:
        "204":
          description: The job is gone.
        "401": { $ref: "#/components/responses/Unauthorized" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NoJob" }
  /v1/jobs/{id}/result:
    parameters:
      - $ref: "#/components/parameters/id"
    get:
      operationId: getJobResult
      summary: What /v1/convert would have sent, errors included
      description: It can be fetched more than once. `format` selects among the job's formats, and defaults to all of them.
      security: *token
      parameters:
        - $ref: "#/components/parameters/format"
      responses:
        "200": { $ref: "#/components/responses/Result" }
        "400": { $ref: "#/components/responses/BadRequest" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NoJob" }
        "409": { $ref: "#/components/responses/NotEnded" }
        "422": { $ref: "#/components/responses/Unreadable" }
        "500": { $ref: "#/components/responses/Failed" }
        "502": { $ref: "#/components/responses/ModelFailed" }
        "503": { $ref: "#/components/responses/Unavailable" }
        "507": { $ref: "#/components/responses/NoRoom" }
  /v1/ocr:
    post:
      operationId: mistralOCR
      summary: Mistral's OCR API
      description: The document must be a base64 data URL, as the server fetches nothing and stores no files.
      security: *token
      parameters:
        - $ref: "#/components/parameters/comments"
        - $ref: "#/components/parameters/math"
        - $ref: "#/components/parameters/password"
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/OCRRequest" }
      responses:
        "200":
          description: The selected pages.
          headers: *summary
          content:
            application/json:
              schema: { $ref: "#/components/schemas/OCRResponse" }
        "400": { $ref: "#/components/responses/BadRequest" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "408": { $ref: "#/components/responses/Timeout" }
        "413": { $ref: "#/components/responses/TooLarge" }
        "422": { $ref: "#/components/responses/Unreadable" }
        "429": { $ref: "#/components/responses/Busy" }
        "500": { $ref: "#/components/responses/Failed" }
        "502": { $ref: "#/components/responses/ModelFailed" }
        "503": { $ref: "#/components/responses/Unavailable" }
  /process:
    put:
      operationId: openWebUILoad
      summary: Open WebUI's external document loader
      security: *token
      parameters:
        - $ref: "#/components/parameters/comments"
        - $ref: "#/components/parameters/math"
        - $ref: "#/components/parameters/password"
        - $ref: "#/components/parameters/name"
      requestBody: { $ref: "#/components/requestBodies/Document" }
      responses:
        "200":
          description: One LangChain document for each page.
          headers: *summary
          content:
            application/json:
              schema:
                type: array
                minItems: 1
                items: { $ref: "#/components/schemas/LoadedPage" }
        "400": { $ref: "#/components/responses/BadRequest" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "408": { $ref: "#/components/responses/Timeout" }
        "413": { $ref: "#/components/responses/TooLarge" }
        "422": { $ref: "#/components/responses/Unreadable" }
        "429": { $ref: "#/components/responses/Busy" }
        "500": { $ref: "#/components/responses/Failed" }
        "502": { $ref: "#/components/responses/ModelFailed" }
        "503": { $ref: "#/components/responses/Unavailable" }
  /healthz:
    get:
      operationId: health
      summary: Have a worker read a test page
      responses:
        "200":
          description: The worker read the page. The model is not contacted.
          content:
            text/plain:
              schema: { type: string }
        "403": { $ref: "#/components/responses/Forbidden" }
        "503":
          description: The worker failed, or none was available within ten seconds.
          content: *error
  /metrics:
    get:
      operationId: metrics
      summary: Pages, latencies, requests, tokens, cost and cache hits
      responses:
        "200":
          description: Prometheus's text format.
          content:
            text/plain:
              schema: { type: string }
        "403": { $ref: "#/components/responses/Forbidden" }
  /openapi.yaml:
    get:
      operationId: describe
      summary: This description
      responses:
        "200":
          description: OpenAPI 3.0.
          content:
            application/yaml:
              schema: { type: object }
        "403": { $ref: "#/components/responses/Forbidden" }
  /:
    get:
      operationId: page
      summary: A page on which to drop files, review the results and download them
      responses:
        "200":
          description: The page, which needs no other file.
          content:
            text/html:
              schema: { type: string }
        "403": { $ref: "#/components/responses/Forbidden" }

openapi: 3.0.3
info:
  title: vlmocr
  version: "1"
  description: Turns PDFs and images into Markdown and JSON. All requests share one pool of workers, one cache and one budget.
  license:
    name: AGPL-3.0
paths:
  /v1/convert:
    post:
      operationId: convert
      summary: Convert one document
      description: The answer comes when the document is finished. Hanging up cancels the work.
      security:
        - token: []
        - {}
      parameters:
        - name: format
          in: query
          description: By default the server's `--format`, or markdown. Several come from one conversion, as a form.
          explode: false
          schema:
            type: array
            minItems: 1
            items:
              type: string
              enum: [markdown, text, json, chunks, html]
        - name: pages
          in: query
          description: By default the server's `--pages`, or all.
          example: 1,3,10-20
          schema:
            type: string
      requestBody:
        required: true
        description: The type of the document is told from its content. A body of any media type but a form is the document itself.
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
      responses:
        "200":
          description: The document, whole or in part. The body marks each page that is degraded or failed.
          headers:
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
          content:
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
        "400":
          description: The query or the form is wrong, or the upload is cut short.
          content: &error
            application/json:
              schema: { $ref: "#/components/schemas/Error" }
        "401":
          description: The server has a token, and the request's is missing or wrong.
          headers:
            WWW-Authenticate:
              required: true
              schema: { type: string }
          content: *error
        "403": { $ref: "#/components/responses/Forbidden" }
        "408":
          description: The upload stalled, or was too slow.
          content: *error
        "413":
          description: The file is over the server's `--file-size-limit`.
          content: *error
        "422":
          description: The file is no document, or is damaged, locked or too long, or none of the selected pages could be read.
          content: *error
        "429":
          description: The queue is full.
          headers:
            Retry-After:
              required: true
              description: Seconds.
              schema: { type: integer, minimum: 1 }
          content: *error
        "500":
          description: The server failed, as when its disk is full.
          content: *error
        "502":
          description: No page could be read, and the model was asked and failed.
          content: *error
        "503":
          description: The document needs the model, which a quota, a refused key or the cost cap has stopped; or the server is shutting down.
          headers:
            Retry-After:
              description: Seconds. The cost cap has none, as it lasts until the server is started again.
              schema: { type: integer, minimum: 1 }
          content: *error
  /healthz:
    get:
      operationId: health
      summary: Have a worker read a test page
      responses:
        "200":
          description: It did. No model is asked.
          content:
            text/plain:
              schema: { type: string }
        "403": { $ref: "#/components/responses/Forbidden" }
        "503":
          description: It failed, or no worker came free in ten seconds.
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
      summary: A page on which to drop a file, review the result and download its Markdown
      responses:
        "200":
          description: The page, which needs no other file.
          content:
            text/html:
              schema: { type: string }
        "403": { $ref: "#/components/responses/Forbidden" }
components:
  securitySchemes:
    token:
      type: http
      scheme: bearer
      description: The server's `VLMOCR_SERVE_TOKEN`, if it has one.
  responses:
    Forbidden:
      description: A post from a page of another origin; or, on a server without a token, a `Host` that is not loopback.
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
    Document:
      type: object
      description: The main keys. docs/schema/document.v1.schema.json in the source has them all.
      required: [schema_version, name, page_count, pages]
      properties:
        schema_version: { type: integer, enum: [1] }
        name: { type: string, description: "The form's file name, or `document`." }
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
        status: { type: string, enum: [ok, blank, degraded, failed] }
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

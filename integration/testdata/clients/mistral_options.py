"""Asks Mistral's SDK for every part of a response, so that its models validate them all."""

import base64
import os
import sys
from pathlib import Path

from mistralai.client import Mistral

client = Mistral(
    api_key=os.environ["VLMOCR_SERVE_TOKEN"], server_url=os.environ["SERVER_URL"]
)
data = base64.b64encode(Path(sys.argv[1]).read_bytes()).decode()
response = client.ocr.process(
    model="mistral-ocr-latest",
    document={
        "type": "document_url",
        "document_url": f"data:application/pdf;base64,{data}",
    },
    pages="0",
    include_image_base64=True,
    table_format="html",
    extract_header=True,
    http_headers={"Vlmocr-Password": "anchor"},
)
(page,) = response.pages
print("blocks:", *(block.type for block in page.blocks))
print("images:", *(image.image_base64[:22] for image in page.images))
print("tables:", *(table.content[:7] for table in page.tables))

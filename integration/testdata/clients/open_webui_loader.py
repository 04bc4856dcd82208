"""Loads a file with Open WebUI's own external loader."""

import mimetypes
import os
import sys

from open_webui.retrieval.loaders.external_document import ExternalDocumentLoader

path = sys.argv[1]
loader = ExternalDocumentLoader(
    path,
    url=os.environ["EXTERNAL_DOCUMENT_LOADER_URL"],
    api_key=os.environ["VLMOCR_SERVE_TOKEN"],
    mime_type=mimetypes.guess_type(path)[0],
)
for document in loader.load():
    print(document.metadata["page"], document.metadata["status"], document.page_content)

"""Converts files with a peer that is a Python library: drive.py PEER OUTPUT_DIR FILE...

Each peer is imported only when it is chosen, so that none is timed for another's import.
"""

import os
import sys
from collections.abc import Callable

Converter = Callable[[str], str]

# RapidOCR shrinks a page to 2,000 pixels, which a Letter page has at about this resolution.
RAPIDOCR_DPI = 180


def pdf_inspector() -> Converter:
    from pdf_inspector import process_pdf

    return lambda path: process_pdf(path).markdown or ""


def pymupdf4llm() -> Converter:
    from pymupdf4llm import to_markdown

    return lambda path: str(to_markdown(path, use_ocr=False))


def rapidocr() -> Converter:
    import numpy
    import pymupdf
    from rapidocr import RapidOCR

    engine = RapidOCR(params={"Global.log_level": "error"})

    def convert(path: str) -> str:
        lines: list[str] = []
        for page in pymupdf.open(path):
            picture = page.get_pixmap(dpi=RAPIDOCR_DPI)
            rgb = numpy.frombuffer(picture.samples, numpy.uint8).reshape(picture.h, picture.w, 3)
            lines.extend(engine(rgb[:, :, ::-1].copy()).txts or ())
        return "\n".join(lines)

    return convert


def anydoc() -> Converter:
    from anydoc import to_markdown

    # "reject" keeps it from sending anything to its hosted OCR.
    return lambda path: str(to_markdown(path, ocr="reject"))


def markitdown() -> Converter:
    from markitdown import FileConversionException, MarkItDown

    converter = MarkItDown()

    def convert(path: str) -> str:
        try:
            return str(converter.convert(path).markdown)
        except FileConversionException:
            return ""  # the file counts against its score

    return convert


PEERS = {
    "pdf-inspector": pdf_inspector,
    "pymupdf4llm": pymupdf4llm,
    "rapidocr": rapidocr,
    "anydoc": anydoc,
    "markitdown": markitdown,
}


def main(peer: str, output: str, *paths: str) -> None:
    convert = PEERS[peer]()
    for path in paths:
        name = os.path.splitext(os.path.basename(path))[0] + ".md"
        with open(os.path.join(output, name), "w", encoding="utf-8", errors="replace") as file:
            file.write(convert(path))


if __name__ == "__main__":
    main(*sys.argv[1:])

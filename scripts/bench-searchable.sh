#!/usr/bin/env bash
# Installs OCRmyPDF into the user's cache folder, and measures bin/vlmocr's searchable PDFs
# beside its own. Further arguments go to benchmarks/searchable, such as -every 4.
#
#   scripts/bench-searchable.sh CORPUS [FLAG...]
set -euo pipefail

corpus=$(cd "${1:?usage: scripts/bench-searchable.sh CORPUS [FLAG...]}" && pwd)
shift
cd "$(dirname "$0")/.."
venv="${XDG_CACHE_HOME:-$HOME/.cache}/vlmocr-ocrmypdf"
ocrmypdf_version=17.13.0

for program in pdftotext qpdf tesseract; do
  if ! command -v "$program" >/dev/null; then
    echo "bench-searchable: $program is missing; install poppler-utils, qpdf and tesseract-ocr" >&2
    exit 2
  fi
done
if [[ $("$venv/bin/ocrmypdf" --version 2>&1) != "$ocrmypdf_version" ]]; then
  python3 -m venv "$venv"
  "$venv/bin/python" -m pip install --quiet "ocrmypdf==$ocrmypdf_version"
fi
go build -o bin/ ./cmd/vlmocr ./benchmarks/searchable
bin/searchable -corpus "$corpus" -ocrmypdf "$venv/bin/ocrmypdf" "$@"

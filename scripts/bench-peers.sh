#!/usr/bin/env bash
# Installs other converters into the user's cache folder, and times bin/vlmocr beside
# them. Further arguments go to benchmarks/peers, such as -ocr or -runs 9.
#
#   scripts/bench-peers.sh CORPUS [FLAG...]
set -euo pipefail

corpus=$(cd "${1:?usage: make bench-peers CORPUS=DIR}" && pwd)
shift
cd "$(dirname "$0")/.."
venv="${XDG_CACHE_HOME:-$HOME/.cache}/vlmocr-peers"

if ! command -v pdftotext >/dev/null; then
  echo "bench-peers: pdftotext is missing; install poppler-utils, or poppler on macOS" >&2
  exit 2
fi
if ! cmp -s benchmarks/peers/requirements.txt "$venv/installed.txt"; then
  python3 -m venv "$venv"
  "$venv/bin/python" -m pip install --quiet --requirement benchmarks/peers/requirements.txt
  cp benchmarks/peers/requirements.txt "$venv/installed.txt"
fi
go build -o bin/ ./benchmarks/floor ./benchmarks/peers
bin/peers -corpus "$corpus" -venv "$venv" "$@"

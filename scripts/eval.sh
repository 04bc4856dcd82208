#!/usr/bin/env bash
# Scores the text-layer path on every set of a corpus: each folder that has docs/
# and some truth. docs/eval.md describes the layout.
set -euo pipefail

corpus=${1:?usage: make eval CORPUS=DIR}
vlmocr=${VLMOCR:-"$(dirname "$0")/../bin/vlmocr"}
out=$(mktemp -d)
trap 'rm -rf "$out"' EXIT

scored=0
for set in "$corpus"/*/; do
  [ -d "$set/docs" ] || continue
  [ -d "$set/truth" ] || [ -d "$set/tables" ] || [ -f "$set/facts.jsonl" ] || [ -f "$set/tests.jsonl" ] || continue
  name=$(basename "$set")
  flags=(--recognizer text --images none)
  # Whole-page truth includes the running heads.
  if [ -d "$set/truth" ]; then flags+=(--keep-headers); fi
  # Pages that need a model fail here, and are scored as they come out.
  status=0
  "$vlmocr" convert "$set/docs" -o "$out/$name" "${flags[@]}" 2>"$out/log" || status=$?
  case $status in 0 | 1 | 3) ;; *) cat "$out/log" >&2; exit "$status" ;; esac
  mkdir -p "$out/$name"
  echo "$name"
  "$vlmocr" eval "$set" "$out/$name" | sed 's/^/  /'
  scored=$((scored + 1))
done
if [ "$scored" -eq 0 ]; then
  echo "eval.sh: $corpus holds no set with truth" >&2
  exit 2
fi

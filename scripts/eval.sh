#!/usr/bin/env bash
# Converts and scores every set of a corpus, whole and its held-out fifth. The flags are
# convert's, and replace --offline. docs/eval.md describes the layout and the method.
#
#   [OUT=FOLDER] scripts/eval.sh CORPUS [FLAG...]
set -euo pipefail
shopt -s nullglob

corpus=${1:?usage: make eval CORPUS=DIR}
shift
root=$(dirname "$0")/..
vlmocr=${VLMOCR:-$root/bin/vlmocr}
scorer=$root/benchmarks/olmbench
venv=${XDG_CACHE_HOME:-$HOME/.cache}/vlmocr-eval
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
out=${OUT:-$work/out}
export PYTHONDONTWRITEBYTECODE=1

fail() {
  echo "eval: $1" >&2
  exit 2
}

has_truth() { [[ -d $1/docs && (-d $1/truth || -d $1/tables || -f $1/facts.jsonl) ]]; }

# The benchmark is published as pdfs/ beside a file of tests for each category.
is_olmocr_bench() {
  local tests=("$1"/*.jsonl)
  ! has_truth "$1" && [[ -d $1/docs && -f $1/tests.jsonl || -d $1/pdfs && ${#tests[@]} -gt 0 ]]
}

set_up_olmocr() {
  chromium=$(command -v "${CHROMIUM:-chromium}") ||
    fail "olmOCR-Bench renders formulas in Chromium, which is not on PATH; install it, or name a Chrome with CHROMIUM=FILE"
  cmp -s "$scorer/requirements.txt" "$venv/installed.txt" && return
  if ! { python3 -m venv "$venv" && "$venv/bin/python" -m pip install --quiet --disable-pip-version-check --no-deps --requirement "$scorer/requirements.txt"; }; then
    fail "the olmocr package could not be installed; it needs Python 3.11 or later, with venv and pip"
  fi
  cp "$scorer/requirements.txt" "$venv/installed.txt"
}

# Find what is missing before the conversions, which take minutes.
command -v python3 >/dev/null || fail "python3 is missing; install Python 3.11 or later"
sets=() unscored=()
for set in "$corpus"/*/; do
  set=${set%/}
  if has_truth "$set"; then
    sets+=("$set")
  elif is_olmocr_bench "$set"; then
    sets+=("$set")
    set_up_olmocr
  else
    unscored+=("${set##*/}")
  fi
done
[[ ${#sets[@]} -gt 0 ]] || fail "$corpus has no set with ground truth; docs/eval.md describes the layout"

warning=
if [[ $# == 0 ]]; then
  set -- --offline
  checks=$("$vlmocr" doctor --offline || true)
  if ! grep -q '^ppocr  *ready' <<<"$checks"; then
    warning="no local OCR is set up, so scans and pictures are not read"
    if grep -q '^tesseract  *ready' <<<"$checks"; then warning="PP-OCR is not set up, so Tesseract reads the scans"; fi
    warning="eval: $warning, and the scores will differ from docs/scores.md; run make setup-ocr"
    echo "$warning" >&2
  fi
fi

for set in "${sets[@]}"; do
  name=${set##*/}
  echo "$name"
  documents=$set/docs
  [[ -d $documents ]] || documents=$set/pdfs
  # Without --force, a second run into OUT would score the outputs of an earlier build.
  flags=(--images none --force)
  # The truth for a whole page includes its headers and footers.
  if [[ -d $set/truth ]]; then flags+=(--keep-headers); fi
  mkdir -p "$out/$name"
  # Documents that fail are scored as they come out.
  status=0
  "$vlmocr" convert "$documents" -o "$out/$name" "${flags[@]}" "$@" 2>"$work/log" || status=$?
  case $status in 0 | 1 | 3) ;; *) cat "$work/log" >&2; exit "$status" ;; esac

  if is_olmocr_bench "$set"; then
    "$venv/bin/python" "$scorer/score.py" "$set" "$out/$name" --chromium "$chromium" | sed 's/^/  /'
    continue
  fi
  "$vlmocr" eval "$set" "$out/$name" | sed 's/^/  all:      /'
  python3 "$scorer/heldout.py" "$set" "$work/held/$name"
  if [[ -d $work/held/$name ]]; then
    "$vlmocr" eval "$work/held/$name" "$out/$name" | sed 's/^/  held out: /'
  fi
done
if [[ ${#unscored[@]} -gt 0 ]]; then echo "not scored, as they have no ground truth: ${unscored[*]}"; fi
if [[ -n $warning ]]; then echo "$warning" >&2; fi

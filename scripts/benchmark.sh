#!/usr/bin/env bash
# Benchmarks one input with 1, 2, 4... workers, up to one per core, and keeps each
# run's results as JSON.
#
#   scripts/benchmark.sh INPUT [RESULTS_DIR] [FLAG...]
#
# The flags go to vlmocr benchmark. No model is used unless they say otherwise.
set -euo pipefail

input=${1:?usage: benchmark.sh INPUT [RESULTS_DIR] [FLAG...]}
shift
results=out/benchmark
if [ $# -gt 0 ] && [ "${1#-}" = "$1" ]; then
  results=$1
  shift
fi
vlmocr=${VLMOCR:-$(command -v vlmocr || echo "$(dirname "$0")/../bin/vlmocr")}
cores=$(getconf _NPROCESSORS_ONLN)

for ((workers = 1; workers <= cores; workers *= 2)); do
  echo "== $workers of $cores cores"
  # Exit 3 means that some pages were not read; the others were still timed.
  "$vlmocr" benchmark --recognizer text --workers "$workers" --output "$results/workers-$workers.json" "$@" -- "$input" || [ $? -eq 3 ]
  echo
done
echo "results are in $results"

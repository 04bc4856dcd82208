#!/usr/bin/env bash
# Converts a folder unattended, under a cost cap, and says what to do next.
#
#   MAX_COST=2 scripts/batch.sh INPUT_DIR OUTPUT_DIR [FLAG...]
#
# Only new and changed files are converted, so it suits a nightly job:
#
#   30 2 * * * MAX_COST=2 /path/to/batch.sh /srv/inbox /srv/markdown --quiet >/dev/null
#
# Cron then sends mail only when something needs attention. The flags go to vlmocr
# convert. The run's report is OUTPUT_DIR/run.report.json, and the exit code is vlmocr's.
set -euo pipefail

usage='usage: batch.sh INPUT_DIR OUTPUT_DIR [FLAG...]'
input=${1:?$usage}
output=${2:?$usage}
shift 2
vlmocr=${VLMOCR:-$(command -v vlmocr || echo "$(dirname "$0")/../bin/vlmocr")}
report=$output/run.report.json

flags=(--output "$output/" --report "$report")
if [ -n "${MAX_COST:-}" ]; then flags+=(--max-cost "$MAX_COST"); fi

status=0
"$vlmocr" convert "${flags[@]}" "$@" -- "$input" || status=$?
case $status in
  0) echo "every page was read" ;;
  1) echo "nothing could be converted; see the messages above" >&2 ;;
  2) echo "fix the flags or the API key; running again won't help" >&2 ;;
  3) echo "some pages were not read; $report lists the documents" >&2 ;;
  4) echo "stopped by the cost cap or a quota; run again to resume, with nothing paid for twice" >&2 ;;
  *) echo "interrupted; run again to resume" >&2 ;;
esac
exit "$status"

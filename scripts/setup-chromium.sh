#!/usr/bin/env bash
# Installs Debian's Chromium, in which the slow tier tests the review page.
# It does nothing if chromium is on PATH already.
set -euo pipefail

if command -v chromium >/dev/null; then
  exit
fi
if [[ $(id -u) != 0 ]] || ! command -v apt-get >/dev/null; then
  echo "setup-chromium: chromium is not on PATH; install it with your package manager" >&2
  exit 1
fi
apt-get update -qq
DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends chromium fonts-dejavu-core

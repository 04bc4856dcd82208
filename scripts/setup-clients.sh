#!/usr/bin/env bash
# Installs the real clients with which the slow tier tests serve and mcp into a Python
# virtual environment at $1. It keeps one that has the same requirements.
set -euo pipefail

venv=${1:?usage: setup-clients.sh DIR}
requirements="$(dirname "$0")/../integration/testdata/clients/requirements.txt"
# Its own dependencies are gigabytes. The requirements have those that its loader imports.
open_webui=open-webui==0.12.4

wanted=$(cat "$requirements" && echo "$open_webui")
if [[ -f "$venv/installed" && $(<"$venv/installed") == "$wanted" ]]; then
  exit
fi
python3 -m venv "$venv"
"$venv/bin/pip" install --quiet --no-compile --requirement "$requirements"
"$venv/bin/pip" install --quiet --no-compile --no-deps "$open_webui"
echo "$wanted" >"$venv/installed"

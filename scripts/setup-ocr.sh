#!/usr/bin/env bash
# Installs Microsoft's build of ONNX Runtime where vlmocr looks for it.
# pip only fetches the package: Python is not needed afterwards.
#
#   scripts/setup-ocr.sh [cpu|cuda] [FOLDER]
set -euo pipefail

version=1.32.0
device=${1:-cpu}

fail() {
  echo "setup-ocr: $1" >&2
  exit 1
}

case $device in
  cpu) package=onnxruntime ;;
  cuda) package=onnxruntime-gpu ;;
  *) fail "there is no device \"$device\"; use cpu or cuda" ;;
esac
case $(uname -s) in
  Darwin) cache=$HOME/Library/Caches library=libonnxruntime.dylib built=libonnxruntime.$version.dylib ;;
  *) cache=${XDG_CACHE_HOME:-$HOME/.cache} library=libonnxruntime.so built=libonnxruntime.so.$version ;;
esac
folder=${2:-$cache/vlmocr/onnxruntime}

# The stamp has the library's checksum, so that a damaged one is replaced.
stamp() { echo "$package $version $(cksum <"$folder/$library")"; }
if [[ -f $folder/$library && -f $folder/stamp && $(cat "$folder/stamp") == "$(stamp)" ]]; then
  echo "ONNX Runtime $version is in $folder already"
  exit
fi

# Microsoft's last build for Intel Macs is 1.23, which is too old for vlmocr.
[[ $(uname -sm) != "Darwin x86_64" ]] ||
  fail "ONNX Runtime $version has no build for Intel Macs; install tesseract, or build ONNX Runtime and give vlmocr --onnxruntime FILE"
python3 -m pip --version >/dev/null 2>&1 ||
  fail "pip is missing; install python3-pip, or unpack an ONNX Runtime release and give vlmocr --onnxruntime FILE"

# Work next to the target folder, so that each move is an atomic rename.
mkdir -p "$folder"
work=$(mktemp -d "$folder.XXXXXX")
trap 'rm -rf "$work"' EXIT
# The library is the same in the wheel for every Python version.
python3 -m pip download --quiet --no-deps --only-binary :all: --python-version 3.12 --dest "$work" "$package==$version"
python3 -m zipfile -e "$work"/*.whl "$work"
[[ -f $work/onnxruntime/capi/$built ]] || fail "$package $version has no $built; unpack an ONNX Runtime release and give vlmocr --onnxruntime FILE"

find "$work/onnxruntime/capi" -name 'libonnxruntime_providers_*' -exec mv -f {} "$folder" \;
mv -f "$work/onnxruntime/LICENSE" "$folder"
mv -f "$work/onnxruntime/capi/$built" "$folder/$library"
stamp >"$folder/stamp"
echo "ONNX Runtime $version is in $folder"

#!/usr/bin/env bash
# Runs go for a target system, with Debian's C cross-compiler if that is not this machine's.
#
#   scripts/cross-go.sh windows/amd64 build ./cmd/...
set -euo pipefail

target=${1:?usage: cross-go.sh OS/ARCH ARGUMENT...}
shift

fail() {
  echo "cross-go: $1" >&2
  exit 2
}

case $target in
  "$(go env GOHOSTOS)/$(go env GOHOSTARCH)") exec go "$@" ;;
  windows/amd64) compiler=x86_64-w64-mingw32-gcc packages=gcc-mingw-w64-x86-64-posix ;;
  linux/arm64) compiler=aarch64-linux-gnu-gcc packages="gcc-aarch64-linux-gnu libc6-dev-arm64-cross" ;;
  *) fail "there is no target $target; use windows/amd64 or linux/arm64" ;;
esac
command -v "$compiler" >/dev/null || fail "$compiler is missing; install $packages"

if [[ $target == windows/* ]]; then
  # go-fitz's MuPDF needs libssp and the Universal C Runtime. Debian's compiler defaults to the older msvcrt.
  specs=${XDG_CACHE_HOME:-$HOME/.cache}/vlmocr-cross/ucrt.specs
  mkdir -p "${specs%/*}"
  "$compiler" -dumpspecs | sed 's/-lmsvcrt/-lssp -lucrt/' >"$specs"
  compiler="$compiler -specs=$specs -D_UCRT -static"
fi
CGO_ENABLED=1 GOOS=${target%/*} GOARCH=${target#*/} CC=$compiler exec go "$@"

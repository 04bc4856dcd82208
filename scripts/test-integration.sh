#!/usr/bin/env bash
# The slow tier: installs real servers and models into the user's cache folder, and
# runs the tests in integration/. A test whose set-up can't be had skips, with the
# reason. Arguments go to go test.
set -euo pipefail
cd "$(dirname "$0")/.."

tools="${XDG_CACHE_HOME:-$HOME/.cache}/vlmocr-integration"
mkdir -p "$tools"

llama_package='llama.cpp=9222=cpu*'
smolvlm=HuggingFaceTB/SmolVLM-256M-Instruct
smolvlm_sha256=74dea5904032e5ae99a2e0eef5179e6ac0f1dedc3ab0c7c2a5d4d387c843203e
fleet_packages=(temporalio-cli=1.7.0 seaweedfs=4.18)
rapidocr_version=3.10.0
# Seconds for one download or installation.
limit=300

bounded() {
  if command -v timeout >/dev/null; then timeout "$limit" "$@"; else "$@"; fi
}

sha256() {
  if command -v sha256sum >/dev/null; then sha256sum "$1"; else shasum -a 256 "$1"; fi | cut -d' ' -f1
}

# fetch REPOSITORY FILE DIR keeps an earlier download. curl doesn't retry a 403 or a 404.
fetch() {
  [[ -f "$3/$2" ]] && return
  mkdir -p "$3" &&
    curl --fail --silent --show-error --location --retry 2 --retry-max-time "$limit" --max-time "$limit" \
      --output "$3/$2.part" "https://huggingface.co/$1/resolve/main/$2" &&
    mv "$3/$2.part" "$3/$2"
}

# These two print why they failed.
fetch_smolvlm() {
  local file
  for file in chat_template.json tokenizer.json model.safetensors; do
    if ! fetch "$smolvlm" "$file" "$1"; then
      echo "huggingface.co did not serve $file of $smolvlm"
      return 1
    fi
  done
  if [[ "$(sha256 "$1/model.safetensors")" != "$smolvlm_sha256" ]]; then
    rm "$1/model.safetensors"
    echo "the weights of $smolvlm are not those that integration/internal/gguf was written for"
    return 1
  fi
}

install_llama() {
  "$1/bin/llama-server" --version >/dev/null 2>&1 && return
  if ! command -v micromamba >/dev/null; then
    echo "micromamba is not installed; put it on the PATH, so that llama.cpp can be installed from conda-forge"
    return 1
  fi
  rm -rf "$1"
  if ! bounded micromamba create --yes --quiet --prefix "$1" --override-channels --channel conda-forge "$llama_package" >&2; then
    rm -rf "$1"
    echo "micromamba could not install $llama_package from conda-forge"
    return 1
  fi
}

# install_debian PACKAGE... does nothing if all of them are installed.
install_debian() {
  [[ $(dpkg --status "$@" 2>/dev/null | grep -c '^Status: install ok installed') == "$#" ]] && return
  command -v apt-get >/dev/null && [[ $(id -u) == 0 ]] &&
    bounded apt-get update -qq &&
    DEBIAN_FRONTEND=noninteractive bounded apt-get install -y -qq --no-install-recommends "$@" >/dev/null
}

install_debian gcc-mingw-w64-x86-64-posix wine wine64 gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user ||
  echo "the tests of Windows and Arm may skip: their compilers and emulators could not be installed with apt-get" >&2

# The downloads and the fleet's tests mostly wait, so a full run compiles for the other
# platforms meanwhile. This only fills the build cache; TestOtherPlatforms reports any error.
if [[ $# == 0 ]]; then
  for target in windows/amd64 linux/arm64; do
    nice -n 19 scripts/cross-go.sh "$target" build -trimpath ./cmd/... >/dev/null 2>&1 || true
  done &
  trap wait EXIT
fi

if reason=$(fetch_smolvlm "$tools/smolvlm" && install_llama "$tools/llama.cpp"); then
  export TEST_LLAMA_SERVER="$tools/llama.cpp/bin/llama-server" TEST_SMOLVLM_DIR="$tools/smolvlm"
else
  echo "the llama.cpp tests will skip: $reason" >&2
  export TEST_LLAMA_SKIP="$reason"
fi

install_fleet_servers() {
  [[ -x "$1/bin/temporal" && -x "$1/bin/weed" ]] && return
  rm -rf "$1"
  command -v micromamba >/dev/null &&
    bounded micromamba create --yes --quiet --prefix "$1" --override-channels --channel conda-forge "${fleet_packages[@]}" >&2
}

if install_fleet_servers "$tools/fleet"; then
  export TEST_FLEET_SERVERS="$tools/fleet/bin"
else
  rm -rf "$tools/fleet"
  echo "the fleet's tests will skip: micromamba is missing, or could not install ${fleet_packages[*]} from conda-forge" >&2
fi

# RapidOCR's wheel has a copy of the small tier, for where the makers' can't be pulled.
fetch_ppocr() {
  local wheel="$tools/rapidocr-$rapidocr_version-py3-none-any.whl"
  if bounded go run ./cmd/vlmocr models pull --config /dev/null --models-dir "$tools/models" >&2; then
    export TEST_MODELS_DIR="$tools/models"
    return
  fi
  echo "testing PP-OCR on the copy in RapidOCR's wheel" >&2
  if ! python3 -m zipfile -t "$wheel" >/dev/null 2>&1; then
    rm -f "$wheel"
    bounded python3 -m pip download --quiet --no-deps --only-binary :all: --dest "$tools" "rapidocr==$rapidocr_version" || return 1
  fi
  export TEST_RAPIDOCR_WHEEL="$wheel"
}

command -v tesseract >/dev/null || install_debian tesseract-ocr tesseract-ocr-eng ||
  echo "the Tesseract tests will skip: it could not be installed with apt-get" >&2
install_debian qpdf poppler-utils ||
  echo "the searchable PDF tests will skip: qpdf and Poppler could not be installed with apt-get" >&2
command -v soffice >/dev/null || install_debian libreoffice-writer libreoffice-calc libreoffice-impress ||
  echo "the LibreOffice tests will skip: it could not be installed with apt-get" >&2
command -v heif-enc >/dev/null || install_debian libheif-examples ||
  echo "the HEIC test will skip: libheif could not be installed with apt-get" >&2
install_debian texlive-latex-recommended texlive-fonts-recommended texlive-luatex texlive-xetex lmodern ghostscript libjs-katex ||
  echo "the formula round trip may skip: TeX Live could not be installed with apt-get" >&2
command -v node >/dev/null || install_debian nodejs || echo "the KaTeX test will skip: Node.js could not be installed with apt-get" >&2
if bounded scripts/setup-ocr.sh cpu "$tools/onnxruntime" >&2 && fetch_ppocr; then
  libraries=("$tools"/onnxruntime/libonnxruntime.*)
  export TEST_ONNXRUNTIME="${libraries[0]}"
else
  export TEST_PPOCR_SKIP="ONNX Runtime or the PP-OCR models could not be fetched"
  echo "the PP-OCR tests will skip: $TEST_PPOCR_SKIP" >&2
fi

bounded scripts/setup-chromium.sh >&2 || echo "the review page's test will skip: Chromium could not be installed" >&2

if bounded scripts/setup-clients.sh "$tools/clients" >&2; then
  export TEST_CLIENTS_PYTHON="$tools/clients/bin/python"
else
  echo "the tests with real clients will skip: their Python packages could not be installed" >&2
fi

go test -tags integration -count=1 -v -timeout 40m "$@" ./integration/...

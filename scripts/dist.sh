#!/usr/bin/env bash
# Builds a release archive, and its checksum. TARGET is this machine's system by default,
# or one of those in scripts/cross-go.sh.
#
#   scripts/dist.sh [FOLDER [TARGET]]
set -euo pipefail

mkdir -p "${1:-$(dirname "$0")/../dist}"
folder=$(cd "${1:-$(dirname "$0")/../dist}" && pwd)
target=${2:-$(go env GOOS)/$(go env GOARCH)}
cd "$(dirname "$0")/.."
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

checksums() {
  if command -v sha256sum >/dev/null; then sha256sum "$@"; else shasum -a 256 "$@"; fi
}

root=$work/root
scripts/cross-go.sh "$target" build -trimpath -ldflags '-s -w' -o "$root/bin/" ./cmd/...
# The version and the completions come from commands that run here.
go build -trimpath -ldflags '-s -w' -o "$work/native/" ./cmd/...
cp -R LICENSE README.md CHANGELOG.md docs "$root"
if [[ $target != windows/* ]]; then
  mkdir -p "$root"/share/{man/man1,bash-completion/completions,zsh/site-functions,fish/vendor_completions.d}
  go run -trimpath ./internal/cli/gendocs -man "$root/share/man/man1"
  for command in vlmocr vlmocr-fleet; do
    "$work/native/$command" completion bash >"$root/share/bash-completion/completions/$command"
    "$work/native/$command" completion zsh >"$root/share/zsh/site-functions/_$command"
    "$work/native/$command" completion fish >"$root/share/fish/vendor_completions.d/$command.fish"
  done
  cp scripts/setup-ocr.sh "$root/bin/vlmocr-setup-ocr"
fi

# The libraries' licences must be distributed with the binaries.
scripts/cross-go.sh "$target" list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}' ./cmd/... | sort -u |
  while read -r module dir; do
    find "$dir" -maxdepth 1 -type f \( -iname 'licen[cs]e*' -o -iname 'copying*' -o -iname 'notice*' \) | sort |
      while read -r file; do
        printf '===== %s: %s\n\n%s\n\n' "$module" "${file##*/}" "$(cat "$file")"
      done
  done >"$root/THIRD-PARTY-LICENSES"
(cd "$root" && checksums bin/* >SHA256SUMS)

read -r _ _ version _ < <("$work/native/vlmocr" --version)
name=vlmocr-$version-${target/\//-}
mv "$root" "$work/$name"
if [[ $target == windows/* ]]; then
  archive=$name.zip
  (cd "$work" && python3 -m zipfile -c "$folder/$archive" "$name")
else
  archive=$name.tar.gz
  tar -C "$work" -czf "$folder/$archive" "$name"
fi
(cd "$folder" && checksums vlmocr-*.* >SHA256SUMS)
echo "$folder/$archive"

#!/usr/bin/env bash
# Builds the release archive for this machine, and its checksum.
#
#   scripts/dist.sh [FOLDER]
set -euo pipefail

mkdir -p "${1:-$(dirname "$0")/../dist}"
folder=$(cd "${1:-$(dirname "$0")/../dist}" && pwd)
cd "$(dirname "$0")/.."
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

checksums() {
  if command -v sha256sum >/dev/null; then sha256sum "$@"; else shasum -a 256 "$@"; fi
}

root=$work/root
mkdir -p "$root"/{bin,share/man/man1,share/bash-completion/completions,share/zsh/site-functions,share/fish/vendor_completions.d}
go build -trimpath -ldflags '-s -w' -o "$root/bin/" ./cmd/...
go run -trimpath ./internal/cli/gendocs -man "$root/share/man/man1"
for command in vlmocr vlmocr-fleet; do
  "$root/bin/$command" completion bash >"$root/share/bash-completion/completions/$command"
  "$root/bin/$command" completion zsh >"$root/share/zsh/site-functions/_$command"
  "$root/bin/$command" completion fish >"$root/share/fish/vendor_completions.d/$command.fish"
done
cp -R LICENSE README.md docs "$root"
cp scripts/setup-ocr.sh "$root/bin/vlmocr-setup-ocr"

# The libraries' licences must be distributed with the binaries.
go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}' ./cmd/... | sort -u |
  while read -r module dir; do
    find "$dir" -maxdepth 1 -type f \( -iname 'licen[cs]e*' -o -iname 'copying*' -o -iname 'notice*' \) | sort |
      while read -r file; do
        printf '===== %s: %s\n\n%s\n\n' "$module" "${file##*/}" "$(cat "$file")"
      done
  done >"$root/THIRD-PARTY-LICENSES"
(cd "$root" && checksums bin/* >SHA256SUMS)

read -r _ _ version _ < <("$root/bin/vlmocr" --version)
name=vlmocr-$version-$(go env GOOS)-$(go env GOARCH)
mv "$root" "$work/$name"
tar -C "$work" -czf "$folder/$name.tar.gz" "$name"
(cd "$folder" && checksums "$name.tar.gz" >SHA256SUMS)
echo "$folder/$name.tar.gz"

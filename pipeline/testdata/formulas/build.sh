#!/usr/bin/env bash
# Makes the PDFs in this folder again. It needs TeX Live, Ghostscript and LibreOffice.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# run_tex PROGRAM NAME PREAMBLE
run_tex() {
  TEXINPUTS="$here:" "$1" -interaction=batchmode -jobname="$2" "\\def\\fonts{$3}\\input sample" >/dev/null
}

run_tex latex dvips '\usepackage{amssymb}'
dvips -q dvips.dvi
ps2pdf dvips.ps
run_tex pdflatex times '\usepackage{amssymb,mathptmx}'
run_tex lualatex lualatex '\usepackage{unicode-math}'
# Only by way of Word's format do the formulas get their natural size.
for step in "docx $here/libreoffice.fodt" "pdf libreoffice.docx"; do
  soffice "-env:UserInstallation=file://$work/profile" --headless --convert-to "${step%% *}" "${step#* }" >/dev/null
done
cp ./*.pdf "$here"

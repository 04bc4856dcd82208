// Package searchabletest writes searchable PDFs with known words, for tests that read them back.
package searchabletest

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"vlmocr/document"
	"vlmocr/input"
	"vlmocr/internal/testutil/pdftest"
)

// Line lays one line of text over a blank scan, and returns the file's path.
func Line(t testing.TB, text string, rightToLeft bool) string {
	t.Helper()
	scan := pdftest.New()
	scan.ScanPage(20)
	opener := input.NewOpener(input.Options{Workers: 1})
	defer opener.Close()
	file, err := opener.Open(t.Context(), scan.File(t))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	overlay := &document.Overlay{}
	for i, word := range strings.Fields(text) {
		x := 100 + 44*float64(i)
		if rightToLeft {
			x = 500 - x
		}
		overlay.Words = append(overlay.Words, document.PlacedWord{Text: word, Box: document.Box{X0: x, Y0: 300, X1: x + 40, Y1: 310}})
	}
	var pdf bytes.Buffer
	if _, err := file.WritePDF(t.Context(), &pdf, []*document.Page{{Number: 1, Overlay: overlay}}); err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "searchable.pdf")
	if err := os.WriteFile(path, pdf.Bytes(), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

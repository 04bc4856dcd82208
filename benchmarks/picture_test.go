package benchmarks

import (
	"image/jpeg"
	"io"
	"testing"

	"github.com/gen2brain/go-fitz"

	"vlmocr/document"
	"vlmocr/input"
	"vlmocr/internal/imaging/imageenc"
	"vlmocr/internal/testutil/pdftest"
)

// BenchmarkPicture renders and encodes a page at 200 DPI, as for a model request. The baseline
// is go-fitz with image/jpeg.
func BenchmarkPicture(b *testing.B) {
	const dpi = 200
	for _, kind := range []string{"black", "colour"} {
		pdf := pdftest.New()
		page := pdf.Page().Lines(72, 90, pdftest.Sentences(0, 50)...)
		if kind == "colour" {
			page.Fill("0.8 0.1 0.1", 72, 40, 540, 70)
		}
		path := pdf.File(b)
		b.Run(kind+"/vlmocr", func(b *testing.B) {
			opener := input.NewOpener(input.Options{Workers: 1})
			defer opener.Close()
			file, err := opener.Open(b.Context(), path)
			check(b, err)
			defer file.Close()
			page := document.NewPage(1)
			check(b, file.ReadPage(b.Context(), page))
			for b.Loop() {
				img, err := page.Pixels.Render(b.Context(), page.View(page.Bounds(), dpi, 1<<24))
				check(b, err)
				_, _, err = imageenc.Encode(img)
				check(b, err)
			}
		})
		b.Run(kind+"/go-fitz", func(b *testing.B) {
			doc, err := fitz.New(path)
			check(b, err)
			defer doc.Close()
			for b.Loop() {
				img, err := doc.ImageDPI(0, dpi)
				check(b, err)
				check(b, jpeg.Encode(io.Discard, img, nil))
			}
		})
	}
}

func check(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

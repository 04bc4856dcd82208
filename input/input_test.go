package input_test

import (
	"archive/zip"
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"image"
	"image/color"
	"image/png"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"vlmocr/document"
	"vlmocr/input"
	"vlmocr/internal/testutil/pdftest"
)

func write(t *testing.T, name string, data []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func tryPages(t *testing.T, path string) (pages []*document.Page, err error) {
	opener := input.NewOpener(input.Options{Workers: 1})
	t.Cleanup(opener.Close)
	file, err := opener.Open(context.Background(), path)
	if err != nil {
		return nil, err
	}
	t.Cleanup(file.Close)
	for n := range file.Pages() {
		page := document.NewPage(n + 1)
		if err := file.ReadPage(context.Background(), page); err != nil {
			return nil, err
		}
		pages = append(pages, page)
	}
	return pages, nil
}

func readPages(t *testing.T, path string) []*document.Page {
	t.Helper()
	pages, err := tryPages(t, path)
	if err != nil {
		t.Fatal(err)
	}
	return pages
}

func render(t *testing.T, page *document.Page, view document.View) image.Image {
	t.Helper()
	img, err := page.Pixels.Render(context.Background(), view)
	if err != nil {
		t.Fatal(err)
	}
	return img
}

func isDark(img image.Image, x, y int) bool {
	return color.GrayModel.Convert(img.At(x, y)).(color.Gray).Y < 128
}

func TestImagesAreDarkOnLight(t *testing.T) {
	for name, count := range map[string]int{"three-page-fax.tif": 3, "exif-photo.JPG": 1, "cmyk.jpg": 1, "transparent.png": 1} {
		pages := readPages(t, filepath.Join("testdata", name))
		if len(pages) != count {
			t.Fatalf("%s has %d pages", name, len(pages))
		}
		for _, page := range pages {
			img := render(t, page, page.View(page.Bounds(), 100, 1<<20))
			size := img.Bounds().Size()
			// Upright lines of text leave whole rows empty, but hardly any columns between them.
			dark, rowEdges, wasInked := 0, 0, false
			for y := range size.Y {
				inked := false
				for x := range size.X {
					if isDark(img, x, y) {
						dark, inked = dark+1, true
					}
				}
				if inked != wasInked {
					rowEdges++
				}
				wasInked = inked
			}
			if !page.Layer.Scan || dark == 0 || dark > size.X*size.Y/5 || rowEdges < 6 {
				t.Errorf("%s, page %d: scan %v, %d dark pixels of %v, %d edges of lines", name, page.Number, page.Layer.Scan, dark, size, rowEdges)
			}
		}
	}
}

func TestWebPIsFlattenedOnWhite(t *testing.T) {
	page := readPages(t, "testdata/half-black.webp")[0]
	img := render(t, page, page.View(page.Bounds(), 600, 1<<20))
	if img.Bounds().Size() != image.Pt(64, 32) || !isDark(img, 10, 10) || isDark(img, 50, 10) {
		t.Errorf("the picture is %v, dark on the left %v and on the right %v", img.Bounds(), isDark(img, 10, 10), isDark(img, 50, 10))
	}
}

func TestViewsAreRotatedAndSized(t *testing.T) {
	pdf := pdftest.New()
	pdf.Page().Fill("1 0 0", 100, 100, 150, 125)
	page := readPages(t, pdf.File(t))[0]
	// The mark fills the region's top left quarter.
	region := document.Box{X0: 100, Y0: 100, X1: 200, Y1: 150}
	for turn, corner := range []image.Point{{5, 5}, {5, 35}, {35, 35}, {35, 5}} {
		img := render(t, page, document.View{Region: region, Turn: document.Turn(turn), Width: 40, Height: 40})
		if img.At(corner.X, corner.Y) != (color.RGBA{R: 255, A: 255}) || isDark(img, 40-corner.X, corner.Y) || isDark(img, corner.X, 40-corner.Y) {
			t.Errorf("turn %d doesn't put the mark at %v alone", turn, corner)
		}
	}
}

func TestPixelsAreBounded(t *testing.T) {
	pdf := pdftest.New()
	pdf.ScanPage(50, "coarse")
	pdf.Page().Lines(72, 100, "poster").Entries = "/MediaBox[0 0 14400 14400]"
	pages := readPages(t, pdf.File(t))
	if v := pages[0].View(pages[0].Bounds(), 300, 1<<30); v.Width != 425 || v.Height != 550 || !v.Gray {
		t.Errorf("a 50 DPI scan is planned as %+v", v)
	}
	if v := pages[1].View(pages[1].Bounds(), 300, 1_000_000); v.Width != 1000 || v.Height != 1000 {
		t.Errorf("a 200-inch page is planned as %+v", v)
	}
}

func TestIDFollowsTheContent(t *testing.T) {
	id := func(name, text string) string {
		pdf := pdftest.New()
		pdf.Page().Lines(72, 100, text)
		id, err := readPages(t, write(t, name, pdf.Bytes()))[0].Pixels.ID()
		if err != nil {
			t.Fatal(err)
		}
		return id
	}
	if a, b, c := id("a.pdf", "one"), id("b.pdf", "one"), id("a.pdf", "two"); a != b || a == c {
		t.Errorf("the IDs are %s, %s and %s", a, b, c)
	}
}

func epub(t *testing.T) []byte {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for _, entry := range [][2]string{
		{"mimetype", "application/epub+zip"},
		{"META-INF/container.xml", `<container><rootfiles><rootfile full-path="book.opf"/></rootfiles></container>`},
		{"book.opf", `<package><manifest><item id="a" href="a.xhtml"/></manifest><spine><itemref idref="a"/></spine></package>`},
		{"a.xhtml", `<html><body><p>tide</p></body></html>`},
	} {
		w, _ := archive.Create(entry[0])
		_, _ = w.Write([]byte(entry[1]))
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func TestTypeIsSniffed(t *testing.T) {
	pdf := pdftest.New()
	pdf.Page().Lines(72, 100, "tide")
	data := pdf.Bytes()
	for name, content := range map[string][]byte{
		"photo.png": data, "no-extension": data, "mailed.pdf": append([]byte("Content-Type: application/pdf\r\n\r\n"), data...),
		"caf\xe9.pdf": data,
	} {
		if words := readPages(t, write(t, name, content))[0].Layer.Words; len(words) != 1 || words[0].Text != "tide" {
			t.Errorf("%s has the words %v", name, words)
		}
	}
	for name, content := range map[string][]byte{"book.pdf": epub(t), "page": []byte("<html><body>tide</body></html>")} {
		if blocks := readPages(t, write(t, name, content))[0].Blocks; len(blocks) != 1 || blocks[0].PlainText() != "tide" {
			t.Errorf("%s has the blocks %v", name, blocks)
		}
	}
}

func TestBadFiles(t *testing.T) {
	pdf := pdftest.New()
	pdf.Page().Lines(72, 100, "tide")
	whole := pdf.Bytes()
	var picture bytes.Buffer
	if err := png.Encode(&picture, pdftest.Scan(50, "tide")); err != nil {
		t.Fatal(err)
	}
	for name, test := range map[string]struct {
		content []byte
		cause   string
	}{
		"empty.pdf": {nil, "empty"}, "notes.pdf": {[]byte("BMW parts list"), "not a document"},
		"cut.pdf": {whole[:len(whole)/3], "cut short"}, "cut.png": {picture.Bytes()[:60], "cut short"},
		"download.pdf": {[]byte("<!DOCTYPE html><html>404</html>"), "web page"},
		"photo.heic":   {[]byte("\x00\x00\x00\x18ftypheic\x00\x00\x00\x00"), "HEIC"},
		"files.zip":    {[]byte("PK\x03\x04 and no more"), "archive"},
	} {
		if _, err := tryPages(t, write(t, name, test.content)); err == nil || !strings.Contains(err.Error(), test.cause) {
			t.Errorf("%s gives %v, want %q", name, err, test.cause)
		}
	}
}

func TestDamagedPageIsNeverBlank(t *testing.T) {
	pdf := pdftest.New()
	pdf.Page().Raw("/Lost Do")
	if _, err := tryPages(t, pdf.File(t)); err == nil || !strings.Contains(err.Error(), "damaged") {
		t.Errorf("a page whose content is missing gives %v", err)
	}

	pdf = pdftest.New()
	pdf.Page().Lines(72, 100, "tide")
	whole := pdf.Bytes()
	if page := readPages(t, write(t, "cut.pdf", whole[:bytes.Index(whole, []byte("xref"))]))[0]; page.Status != document.StatusDegraded {
		t.Errorf("a page of a file that is cut short is %s", page.Status)
	}
	if page := readPages(t, write(t, "xref.pdf", bytes.Replace(whole, []byte("startxref\n"), []byte("startxref\n1"), 1)))[0]; page.Status != document.StatusOK {
		t.Errorf("a page of a file with a broken index is %s: %s", page.Status, page.Cause)
	}
}

func TestTruncatedJPEG(t *testing.T) {
	whole, err := os.ReadFile("testdata/cmyk.jpg")
	if err != nil {
		t.Fatal(err)
	}
	page := readPages(t, write(t, "cut.jpg", whole[:len(whole)/2]))[0]
	if _, err := page.Pixels.Render(context.Background(), page.View(page.Bounds(), 50, 1<<20)); err == nil || !strings.Contains(err.Error(), "cut short") {
		t.Errorf("half a picture gives %v", err)
	}
	page = readPages(t, write(t, "motion.jpg", append(whole, make([]byte, 10000)...)))[0]
	render(t, page, page.View(page.Bounds(), 50, 1<<20))
}

func TestPaddingAfterTheEndIsNoDamage(t *testing.T) {
	pdf := pdftest.New()
	pdf.Page().Lines(72, 100, "tide")
	whole, padding := pdf.Bytes(), make([]byte, 20000)
	for want, content := range map[document.Status][]byte{document.StatusOK: whole, document.StatusDegraded: whole[:bytes.Index(whole, []byte("xref"))]} {
		if page := readPages(t, write(t, "padded.pdf", slices.Concat(content, padding)))[0]; page.Status != want {
			t.Errorf("the page is %s, want %s", page.Status, want)
		}
	}
}

func TestHugeTIFFIsRefusedUndecoded(t *testing.T) {
	// Its data is missing, so decoding it would give another error.
	tiff := []byte("II*\x00\x08\x00\x00\x00\x06\x00")
	for _, tag := range [][2]uint32{{256, 30000}, {257, 30000}, {262, 0}, {273, 8}, {278, 30000}, {279, 1}} {
		tiff = binary.LittleEndian.AppendUint32(append(binary.LittleEndian.AppendUint16(tiff, uint16(tag[0])), 4, 0, 1, 0, 0, 0), tag[1])
	}
	if _, err := tryPages(t, write(t, "huge.tif", append(tiff, 0, 0, 0, 0))); !errors.Is(err, input.ErrLimit) || !strings.Contains(err.Error(), "--pixel-limit") {
		t.Errorf("got %v", err)
	}
}

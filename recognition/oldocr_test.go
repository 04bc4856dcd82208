package recognition

import (
	"context"
	"image"
	"image/draw"
	"strings"
	"testing"

	"golang.org/x/image/font"
	"golang.org/x/image/font/basicfont"
	"golang.org/x/image/math/fixed"

	"vlmocr/document"
	"vlmocr/internal/imaging/preprocess"
	"vlmocr/internal/imaging/raster"
	"vlmocr/internal/ocr"
)

// sureEngine reads the same lines in any image, and counts its readings.
type sureEngine struct {
	lines []ocr.Line
	reads int
}

func (*sureEngine) Name() string { return "sure" }
func (*sureEngine) Close()       {}
func (*sureEngine) ScoresWords() {}
func (e *sureEngine) Read(context.Context, raster.Plane) ([]ocr.Line, error) {
	e.reads++
	return e.lines, nil
}

// scanWithLayer prints a line ten times, and lays an old reading of it over each.
func scanWithLayer(printed, old string) (*document.Page, *sureEngine) {
	img, engine := image.NewGray(image.Rect(0, 0, 500, 300)), &sureEngine{}
	draw.Draw(img, img.Rect, image.White, image.Point{}, draw.Src)
	var words []document.Word
	for y := 50; y < 250; y += 20 {
		line := ocr.Line{Score: 1}
		for i, text := range strings.Fields(printed) {
			x := 30 + 70*i
			(&font.Drawer{Dst: img, Src: image.Black, Face: basicfont.Face7x13, Dot: fixed.P(x, y)}).DrawString(text)
			box := document.Box{X0: float64(x), Y0: float64(y - 12), X1: float64(x + 7*len(text)), Y1: float64(y + 4)}
			line.Words = append(line.Words, ocr.Word{Text: text, Box: box, Score: 1})
			words = append(words, document.Word{Text: strings.Fields(old)[i], Box: box, Size: 16, Font: &document.Font{}, Spaced: true, OldOCR: true})
		}
		engine.lines = append(engine.lines, line)
	}
	page, _ := preprocess.Prepared{Pixels: raster.PlaneOf(img), FromPage: raster.Shift(0, 0)}.AsPage(1, 1)
	page.Layer.Words, page.Layer.OldOCR = words, true
	return page, engine
}

// recognizeWith makes one block of a page's first line, and recognizes it with the engine.
func recognizeWith(t *testing.T, page *document.Page, engine ocr.Engine) {
	t.Helper()
	arrange := func(_ context.Context, page *document.Page) error {
		page.Blocks = []*document.Block{{Type: document.Paragraph, Box: page.Bounds(), Lines: []document.Line{{Words: page.Layer.Words[:5]}}}}
		return nil
	}
	local := &Local{reader: &ocr.Reader{Engine: func() (ocr.Engine, error) { return engine, nil }}}
	_ = arrange(t.Context(), page)
	if err := New(Options{Local: local, Arrange: arrange}).Recognize(t.Context(), page); err != nil {
		t.Fatal(err)
	}
}

func TestOnlyAnOldLayerWithErrorsIsReadAgain(t *testing.T) {
	const printed = "the harbour board met again"
	for old, source := range map[string]document.Source{"the har^our board met again": document.SourceOCR, printed: document.SourceText} {
		page, engine := scanWithLayer(printed, old)
		recognizeWith(t, page, engine)
		if b := page.Blocks[0]; b.PlainText() != printed || b.Source != source || (engine.reads > 0) != (old != printed) {
			t.Errorf("%q became %q, from %s, after %d readings", old, b.PlainText(), b.Source, engine.reads)
		}
	}
}

func TestReplacedNumberGetsAWarning(t *testing.T) {
	for year, warns := range map[string]bool{"1984": true, "1934": false, "19e4": false} {
		page, engine := scanWithLayer("the harbour board met 1934", "the har^our board met "+year)
		recognizeWith(t, page, engine)
		if got := strings.Join(page.Warnings, "; "); strings.Contains(got, `has "`+year+`" where local OCR read "1934"`) != warns {
			t.Errorf("%s: the warnings are %q", year, got)
		}
	}
}

package ocr

import (
	"context"
	"image"
	"image/draw"
	"math"
	"strings"
	"testing"

	xfont "golang.org/x/image/font"
	"golang.org/x/image/font/gofont/gobold"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"

	"vlmocr/document"
	"vlmocr/internal/imaging/preprocess"
	"vlmocr/internal/imaging/raster"
)

const pixelsPerPoint = 3

// fakeEngine draws a page, and returns the lines that it drew as the OCR result.
type fakeEngine struct {
	img   *image.Gray
	lines []Line
	reads int
}

func newFakeEngine() *fakeEngine {
	e := &fakeEngine{img: image.NewGray(image.Rect(0, 0, 400*pixelsPerPoint, 260*pixelsPerPoint))}
	draw.Draw(e.img, e.img.Rect, image.White, image.Point{}, draw.Src)
	return e
}

func (e *fakeEngine) drawText(ttf []byte, size, x, baseline, score float64, text string) {
	typeface, _ := opentype.Parse(ttf)
	face, _ := opentype.NewFace(typeface, &opentype.FaceOptions{Size: size, DPI: 72 * pixelsPerPoint})
	pen := xfont.Drawer{Dst: e.img, Src: image.Black, Face: face, Dot: fixed.P(int(x*pixelsPerPoint), int(baseline*pixelsPerPoint))}
	line := Line{Score: score}
	for word := range strings.FieldsSeq(text) {
		left := pen.Dot.X.Floor()
		pen.DrawString(word)
		line.Words = append(line.Words, Word{Text: word, Box: document.Box{X0: float64(left), Y0: (baseline - size) * pixelsPerPoint, X1: float64(pen.Dot.X.Ceil()), Y1: (baseline + size/3) * pixelsPerPoint}})
		pen.DrawString(" ")
	}
	e.lines = append(e.lines, line)
}

func (e *fakeEngine) drawRule(x0, y0, x1, y1 int) {
	draw.Draw(e.img, image.Rect(x0*pixelsPerPoint, y0*pixelsPerPoint, x1*pixelsPerPoint+2, y1*pixelsPerPoint+2), image.Black, image.Point{}, draw.Src)
}

func (*fakeEngine) Name() string { return "fake" }
func (*fakeEngine) Close()       {}
func (e *fakeEngine) Read(context.Context, raster.Plane) ([]Line, error) {
	e.reads++
	return e.lines, nil
}

func (e *fakeEngine) read(t *testing.T, times int) (result *Result) {
	t.Helper()
	reader := Reader{Engine: func() (Engine, error) { return e, nil }, MinScore: DefaultMinScore, MinPunctuationScore: DefaultMinPunctuationScore}
	for number := range times {
		page, _ := preprocess.Prepared{Pixels: raster.PlaneOf(e.img), FromPage: raster.Shift(0, 0)}.AsPage(number, pixelsPerPoint)
		var err error
		if result, err = reader.Page(t.Context(), page); err != nil {
			t.Fatal(err)
		}
	}
	return result
}

func (s *Result) word(text string) document.Word {
	for _, w := range s.Page.Layer.Words {
		if w.Text == text {
			return w
		}
	}
	return document.Word{}
}

func TestFontSizeAndWeightAreMeasured(t *testing.T) {
	e := newFakeEngine()
	e.drawText(goregular.TTF, 18, 20, 40, 1, "Annual Report")
	e.drawText(gobold.TTF, 10, 20, 70, 1, "Harbour dues")
	e.drawText(goregular.TTF, 10, 20, 85, 1, "Ships paying by weight gave up their berths in May,")
	e.drawText(goregular.TTF, 10, 20, 97, 1, "and the old mill that stood behind them closed in 1859.")
	result := e.read(t, 1)
	title, head, first, second := result.word("Annual"), result.word("Harbour"), result.word("Ships"), result.word("mill")
	if math.Abs(title.Size-18) > 1.8 || math.Abs(first.Size-10) > 1 || second.Size != first.Size {
		t.Errorf("sizes %g, %g and %g", title.Size, first.Size, second.Size)
	}
	if title.Bold || !head.Bold || first.Bold || second.Bold {
		t.Errorf("bold: %v %v %v %v", title.Bold, head.Bold, first.Bold, second.Bold)
	}
	if baseline := first.Box.Y0 + document.Ascent*first.Size; math.Abs(baseline-85) > 0.5 || math.Abs(first.Box.Height()-first.Size) > 1e-6 {
		t.Errorf("baseline %g of %v", baseline, first.Box)
	}
}

func TestRulesAreFoundAndUnderlinesAreNot(t *testing.T) {
	e := newFakeEngine()
	e.drawText(goregular.TTF, 10, 20, 40, 1, "Underlined words")
	e.drawRule(20, 41, 98, 41)
	e.drawText(goregular.TTF, 10, 20, 60, 1, "IIIIIIII EEEEEEEE TTTTTTTT ——")
	e.drawRule(20, 100, 300, 100)
	e.drawRule(150, 100, 150, 160)
	rules := e.read(t, 1).Page.Layer.Rules
	if len(rules) != 2 || math.Abs(rules[0].Y0-100) > 1 || math.Abs(rules[0].Width()-280) > 2 || math.Abs(rules[1].X0-150) > 1 || math.Abs(rules[1].Height()-60) > 2 {
		t.Errorf("%v", rules)
	}
}

func TestLinesAreOrderedByColumn(t *testing.T) {
	e := newFakeEngine()
	for i, row := range [][2]string{{"one", "three"}, {"two", "four"}} {
		e.drawText(goregular.TTF, 10, 20, 60+12*float64(i), 1, row[0]+" lines of the left-hand column")
		e.drawText(goregular.TTF, 10, 210, 60+12*float64(i), 1, row[1]+" lines of the right-hand column")
	}
	e.drawText(goregular.TTF, 10, 100, 40, 1, "title that spans the gutter completely")
	got := ""
	for i, words := 0, e.read(t, 1).Page.Layer.Words; i < len(words); i += 6 {
		got += words[i].Text + " "
	}
	if got != "title one two three four " {
		t.Error(got)
	}
}

func TestLowConfidenceLinesAreDropped(t *testing.T) {
	e := newFakeEngine()
	e.drawText(goregular.TTF, 10, 20, 40, 0.99, "A line that is long enough to outweigh all the others together")
	e.drawText(goregular.TTF, 10, 20, 60, 0.6, "kept")
	e.drawText(goregular.TTF, 10, 20, 80, 0.6, "?!")
	e.drawText(goregular.TTF, 10, 20, 100, 0.4, "lost")
	if s := e.read(t, 1); s.word("kept").Text == "" || s.word("?!").Text != "" || s.word("lost").Text != "" || s.Unsure || s.Confidence(s.word("kept").Box) != 0.6 {
		t.Errorf("unsure %v: %v", s.Unsure, s.Page.Layer.Words)
	}
	e.lines[0].Score = 0.3
	if !e.read(t, 1).Unsure {
		t.Error("Unsure is false, though the longest line was dropped")
	}
}

func TestRepeatedAndBlankImagesSkipTheEngine(t *testing.T) {
	e := newFakeEngine()
	if e.read(t, 1); e.reads != 0 {
		t.Error("a blank page was read")
	}
	e.drawText(goregular.TTF, 10, 20, 40, 1, "Cover sheet")
	if result := e.read(t, 3); e.reads != 1 || result.word("Cover").Box.X0 != 20 {
		t.Errorf("%d reads gave %v", e.reads, result.Page.Layer.Words)
	}
}

func TestIllegibleLinesShowAnotherScript(t *testing.T) {
	e := newFakeEngine()
	for i := range 4 {
		e.drawText(goregular.TTF, 10, 20, 40+15*float64(i), 0.99, "A line of the page, which was read")
	}
	e.lines[0].Illegible = 500
	if e.read(t, 1).OtherScript {
		t.Error("one line, which may be a signature, marks the page")
	}
	e.lines[1].Illegible = 500
	if result := e.read(t, 1); !result.OtherScript || result.Unsure {
		t.Errorf("OtherScript is %v, and Unsure %v", result.OtherScript, result.Unsure)
	}
}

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

// press prints a page, and is the engine that knows what is on it.
type press struct {
	img   *image.Gray
	lines []Line
	reads int
}

func newPress() *press {
	p := &press{img: image.NewGray(image.Rect(0, 0, 400*pixelsPerPoint, 260*pixelsPerPoint))}
	draw.Draw(p.img, p.img.Rect, image.White, image.Point{}, draw.Src)
	return p
}

func (p *press) print(ttf []byte, size, x, baseline, score float64, text string) {
	typeface, _ := opentype.Parse(ttf)
	face, _ := opentype.NewFace(typeface, &opentype.FaceOptions{Size: size, DPI: 72 * pixelsPerPoint})
	pen := xfont.Drawer{Dst: p.img, Src: image.Black, Face: face, Dot: fixed.P(int(x*pixelsPerPoint), int(baseline*pixelsPerPoint))}
	line := Line{Score: score}
	for word := range strings.FieldsSeq(text) {
		left := pen.Dot.X.Floor()
		pen.DrawString(word)
		line.Words = append(line.Words, Word{word, document.Box{X0: float64(left), Y0: (baseline - size) * pixelsPerPoint, X1: float64(pen.Dot.X.Ceil()), Y1: (baseline + size/3) * pixelsPerPoint}})
		pen.DrawString(" ")
	}
	p.lines = append(p.lines, line)
}

func (p *press) rule(x0, y0, x1, y1 int) {
	draw.Draw(p.img, image.Rect(x0*pixelsPerPoint, y0*pixelsPerPoint, x1*pixelsPerPoint+2, y1*pixelsPerPoint+2), image.Black, image.Point{}, draw.Src)
}

func (*press) Name() string { return "press" }
func (*press) Close()       {}
func (p *press) Read(context.Context, raster.Plane) ([]Line, error) {
	p.reads++
	return p.lines, nil
}

func (p *press) read(t *testing.T, times int) (sheet *Sheet) {
	t.Helper()
	reader := Reader{Engine: func() (Engine, error) { return p, nil }, MinScore: DefaultMinScore, MinPunctuationScore: DefaultMinPunctuationScore}
	for number := range times {
		page, _ := preprocess.Prepared{Pixels: raster.PlaneOf(p.img), FromPage: raster.Shift(0, 0)}.StandIn(number, pixelsPerPoint)
		var err error
		if sheet, err = reader.Page(t.Context(), page); err != nil {
			t.Fatal(err)
		}
	}
	return sheet
}

func (s *Sheet) word(text string) document.Word {
	for _, w := range s.Page.Layer.Words {
		if w.Text == text {
			return w
		}
	}
	return document.Word{}
}

func TestTypeIsMeasuredInThePixels(t *testing.T) {
	p := newPress()
	p.print(goregular.TTF, 18, 20, 40, 1, "Annual Report")
	p.print(gobold.TTF, 10, 20, 70, 1, "Harbour dues")
	p.print(goregular.TTF, 10, 20, 85, 1, "Ships paying by weight gave up their berths in May,")
	p.print(goregular.TTF, 10, 20, 97, 1, "and the old mill that stood behind them closed in 1859.")
	sheet := p.read(t, 1)
	title, head, first, second := sheet.word("Annual"), sheet.word("Harbour"), sheet.word("Ships"), sheet.word("mill")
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
	p := newPress()
	p.print(goregular.TTF, 10, 20, 40, 1, "Underlined words")
	p.rule(20, 41, 98, 41)
	p.print(goregular.TTF, 10, 20, 60, 1, "IIIIIIII EEEEEEEE TTTTTTTT ——")
	p.rule(20, 100, 300, 100)
	p.rule(150, 100, 150, 160)
	rules := p.read(t, 1).Page.Layer.Rules
	if len(rules) != 2 || math.Abs(rules[0].Y0-100) > 1 || math.Abs(rules[0].Width()-280) > 2 || math.Abs(rules[1].X0-150) > 1 || math.Abs(rules[1].Height()-60) > 2 {
		t.Errorf("%v", rules)
	}
}

func TestColumnsAreDrawnOneAfterTheOther(t *testing.T) {
	p := newPress()
	for i, row := range [][2]string{{"one", "three"}, {"two", "four"}} {
		p.print(goregular.TTF, 10, 20, 60+12*float64(i), 1, row[0]+" lines of the left-hand column")
		p.print(goregular.TTF, 10, 210, 60+12*float64(i), 1, row[1]+" lines of the right-hand column")
	}
	p.print(goregular.TTF, 10, 100, 40, 1, "title that spans the gutter completely")
	got := ""
	for i, words := 0, p.read(t, 1).Page.Layer.Words; i < len(words); i += 6 {
		got += words[i].Text + " "
	}
	if got != "title one two three four " {
		t.Error(got)
	}
}

func TestDoubtfulLinesAreDropped(t *testing.T) {
	p := newPress()
	p.print(goregular.TTF, 10, 20, 40, 0.99, "A line that is long enough to outweigh all the others together")
	p.print(goregular.TTF, 10, 20, 60, 0.6, "kept")
	p.print(goregular.TTF, 10, 20, 80, 0.6, "?!")
	p.print(goregular.TTF, 10, 20, 100, 0.4, "lost")
	if s := p.read(t, 1); s.word("kept").Text == "" || s.word("?!").Text != "" || s.word("lost").Text != "" || s.Unsure || s.Confidence(s.word("kept").Box) != 0.6 {
		t.Errorf("unsure %v: %v", s.Unsure, s.Page.Layer.Words)
	}
	p.lines[0].Score = 0.3
	if !p.read(t, 1).Unsure {
		t.Error("sure of a page whose longest line was dropped")
	}
}

func TestARepeatedPictureIsReadOnceAndABlankOneNever(t *testing.T) {
	p := newPress()
	if p.read(t, 1); p.reads != 0 {
		t.Error("a blank page was read")
	}
	p.print(goregular.TTF, 10, 20, 40, 1, "Cover sheet")
	if sheet := p.read(t, 3); p.reads != 1 || sheet.word("Cover").Box.X0 != 20 {
		t.Errorf("%d reads gave %v", p.reads, sheet.Page.Layer.Words)
	}
}

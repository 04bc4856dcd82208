package rules_test

import (
	"slices"
	"strings"
	"testing"

	"vlmocr/document"
)

// rule draws a thin horizontal line.
func (s sheet) rule(x0, x1, y float64) sheet {
	s.Layer.Rules = append(s.Layer.Rules, document.Box{X0: x0, Y0: y - 0.2, X1: x1, Y1: y + 0.2})
	return s
}

func TestDrawnUnderscores(t *testing.T) {
	base := 200 + 10*document.Ascent
	for name, test := range map[string]struct {
		rules [][3]float64
		want  string
	}{
		"between words":         {[][3]float64{{107.5, 111.5, base}}, "set max_size now"},
		"an underlined space":   {[][3]float64{{87, 92, base + 1}}, "set max size now"},
		"a hyphen's height":     {[][3]float64{{107.5, 111.5, base - 3}}, "set max size now"},
		"a part of a long rule": {[][3]float64{{72, 107, base + 1}, {107, 112, base + 1}, {112, 150, base + 1}}, "set max size now"},
	} {
		s := newSheet().paragraph(100, 5).write(plainType, 72, 200, "set max size now")
		s.Layer.Words[len(s.Layer.Words)-2].Spaced = false // TeX draws no spaces
		for _, r := range test.rules {
			s.rule(r[0], r[1], r[2])
		}
		if got := s.blockWith(t, "now").Text.String(); got != test.want {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestListingWithCommentsInTheTextFont(t *testing.T) {
	comment := typeface{size: 9, font: serifFont}
	s := newSheet().paragraph(200, 8).
		write(monoType, 90, 310, "> x <- 1 #").write(comment, 139.5, 310, "Set the first value").
		write(monoType, 90, 321, "> x").write(monoType, 90, 332, "[1] 1")
	if b := s.blockWith(t, "first value"); b.Type != document.Code || strings.Count(b.Text.String(), "\n") != 2 || !strings.HasPrefix(b.Text.String(), "> x <- 1") {
		t.Errorf("got the %s %q", b.Type, b.Text.String())
	}
	s = newSheet().paragraph(200, 8).write(monoType, 72, 330, "#").write(comment, 81, 330, "begins a comment in most shells.")
	if b := s.blockWith(t, "begins a comment"); b.Type != document.Paragraph {
		t.Errorf("prose about a sign is a %s", b.Type)
	}
}

func TestTickBoxEndsItsQuestion(t *testing.T) {
	tick := typeface{size: 12, font: &document.Font{Name: "Symbols"}}
	for x, joined := range map[float64]bool{200: true, 400: false} {
		s := newSheet().paragraph(200, 4).write(tick, x, 233, "☒")
		if got := strings.Contains(s.blockWith(t, "☒").Text.String(), "home again"); got != joined {
			t.Errorf("at %v: joined is %v", x, got)
		}
	}
}

func TestHeaderOverColumnsIsNoRunningHead(t *testing.T) {
	for width, stays := range map[float64]bool{140: true, 0: false} {
		s := newSheet().write(smallType, 420, 45, "Filed by Reference").write(smallType, 400, 62, "Form Number").paragraph(90, 20)
		if s.Number = 5; width > 0 {
			s.rule(456-width/2, 456+width/2, 56)
		}
		if got := s.blockWith(t, "Filed by").Omitted == ""; got != stays {
			t.Errorf("rule of %v: stays is %v", width, got)
		}
	}
}

func TestLegendIsAPartOfItsChart(t *testing.T) {
	for swatches, want := range map[bool]document.BlockType{true: document.Figure, false: document.TableBlock} {
		s := newSheet().paragraph(100, 6)
		s.Layer.Images = []document.Image{{Box: document.Box{X0: 100, Y0: 200, X1: 500, Y1: 400}, Photo: true}}
		for i, label := range []string{"North quay", "South quay", "Dry dock", "Fish dock", "Ferry berth", "Oil jetty"} {
			x, y := 150+200*float64(i%2), 415+13*float64(i/2)
			if s.write(smallType, x, y, label); swatches {
				s.Layer.Shapes = append(s.Layer.Shapes, document.Shape{Box: document.Box{X0: x - 10, Y0: y + 1, X1: x - 4, Y1: y + 7}, Rect: true, Filled: true})
			}
		}
		for i := range 4 {
			s.rule(130, 470, 412+13*float64(i))
		}
		for _, x := range []float64{130, 300, 470} {
			s.Layer.Rules = append(s.Layer.Rules, document.Box{X0: x, Y0: 412, X1: x + 0.4, Y1: 451})
		}
		if got := s.blockWith(t, "Dry dock").Type; got != want {
			t.Errorf("swatches %v: got a %s", swatches, got)
		}
	}
}

func TestAuthorsOverAffiliations(t *testing.T) {
	name := typeface{size: 13, font: serifFont}
	s := newSheet().centre(typeface{size: 20, font: serifFont}, 90, "Tides").paragraph(260, 12).
		write(name, 111, 140, "Mary Okafor").write(plainType, 102, 155, "University of Hull").
		write(name, 421, 140, "Jan Novak").write(plainType, 420, 155, "Delft Marine").
		write(name, 72, 430, "Education").write(plainType, 72, 445, "University of Leeds")
	for text, want := range map[string]document.BlockType{"Mary": document.Paragraph, "Jan": document.Paragraph, "Education": document.Heading} {
		if got := s.blockWith(t, text).Type; got != want {
			t.Errorf("%s is a %s", text, got)
		}
	}
}

func TestHeadingsAndTheirLookalikes(t *testing.T) {
	quote := typeface{size: 15, italic: true, font: slantType.font}
	for name, test := range map[string]struct {
		draw func(sheet)
		want document.BlockType
	}{
		"a total":               {func(s sheet) { s.write(boldType, 72, 288, "Berths due £1,542.00") }, document.Paragraph},
		"a headline with a sum": {func(s sheet) { s.write(boldType, 72, 288, "Berths for £1,500") }, document.Heading},
		"a theorem":             {func(s sheet) { s.write(boldType, 72, 288, "Theorem 2 (Berths)") }, document.Paragraph},
		"a section about one":   {func(s sheet) { s.write(boldType, 72, 288, "Theorem of Berths") }, document.Heading},
		"another font": {func(s sheet) {
			s.write(typeface{size: 10, font: &document.Font{Name: "Sans"}}, 72, 288, "Berths for small boats")
		}, document.Heading},
		"a pull quote": {func(s sheet) {
			s.write(quote, 72, 270, "“Berths were never so").write(quote, 72, 287, "hard to find”")
		}, document.Paragraph},
		"a statement that ends in U.S.": {func(s sheet) {
			s.write(boldType, 72, 278, "Berths that the company depends on are let by other firms and by towns, many of which are to be").write(boldType, 72, 290, "found a long way outside the U.S.")
		}, document.Heading},
	} {
		s := newSheet().paragraph(200, 5)
		test.draw(s)
		if got := s.paragraph(308, 5).blockWith(t, "Berths").Type; got != test.want {
			t.Errorf("%s: got a %s", name, got)
		}
	}
}

func TestSlideTitleUnderANavigationBar(t *testing.T) {
	for height, want := range map[float64]document.BlockType{272: document.Heading, 400: document.Paragraph} {
		s := newSheet()
		s.Width, s.Height = 364, height
		s.write(tinyType, 8, 17, "The Model").write(boldType, 8, 28, "Dues have risen.").write(plainType, 40, 130, "The walls are old and the trade of the port is growing")
		if got := s.blockWith(t, "Dues").Type; got != want {
			t.Errorf("height %v: got a %s", height, got)
		}
	}
}

func TestSlidesFooterIsNotItsBody(t *testing.T) {
	s := newSheet()
	s.Width, s.Height = 364, 272
	s.write(largeType, 8, 10, "Why now").write(plainType, 40, 100, "• Trade is growing").write(plainType, 40, 120, "Ships wait.").
		write(tinyType, 8, 264, "Mary Okafor of the Harbour Board on the plan for the north quay")
	if got := s.blockWith(t, "Trade").Type; got != document.List {
		t.Errorf("got a %s", got)
	}
}

func TestNumberOnADiscIsAMarker(t *testing.T) {
	for color, want := range map[uint32]string{0xFFFFFF: "1.", 0: ""} {
		s := newSheet().paragraph(200, 4).write(smallType, 80, 301.5, "1").write(plainType, 89, 300, "Dredge the channel first")
		s.Layer.Words[slices.IndexFunc(s.Layer.Words, func(w document.Word) bool { return w.Text == "1" })].Color = color
		if got := s.blockWith(t, "Dredge").Marker; got != want {
			t.Errorf("colour %x: marker %q", color, got)
		}
	}
}

func TestContactLinesKeepTheirBreaks(t *testing.T) {
	for text, breaks := range map[string]int{
		"12 Quay Road|Hull HU1 2AB|VAT GB 123 4567 89": 2,
		"Fax: 01482 555 010 99|mary@example.org":       1,
		"please write soon to|mary@example.org":        0,
	} {
		s := newSheet()
		for i, line := range strings.Split(text, "|") {
			s.write(plainType, 72, 300+12*float64(i), line)
		}
		got := 0
		for _, l := range s.detect(t)[0].Lines {
			if l.Break {
				got++
			}
		}
		if got != breaks {
			t.Errorf("%s: %d breaks", text, got)
		}
	}
}

func TestSmallMarkedTextIsAFootnoteOnlyUnderTheBody(t *testing.T) {
	s := newSheet().paragraph(200, 30).write(smallType, 72, 700, "⁴This is an example of what the board may ask for.")
	if b := s.blockWith(t, "an example"); b.Type != document.Footnote || b.Marker != "⁴" {
		t.Errorf("got a %s with the marker %q", b.Type, b.Marker)
	}
	s = newSheet().paragraph(200, 30).write(smallType, 72, 680, "** Filed with this report.").write(boldType, 72, 720, "Item 16. Summary of the Report")
	if b := s.blockWith(t, "Filed with"); b.Type == document.Footnote {
		t.Error("a note above a heading is a footnote")
	}
}

func TestShadedContentsAreNoFigure(t *testing.T) {
	s := newSheet()
	for i, title := range []string{"Business", "Risks", "Properties", "Lawsuits", "Markets", "Accounts", "Controls", "Officers"} {
		y := 200 + 12*float64(i)
		s.write(plainType, 74, y, "Item "+string(rune('1'+i))+".").write(plainType, 140, y, title).write(plainType, 528, y, string(rune('1'+i))+"0")
		s.Layer.Shapes = append(s.Layer.Shapes, document.Shape{Box: document.Box{X0: 70, Y0: y, X1: 544, Y1: y + 10}, Rect: true, Filled: true, Color: 0xEEEEEE})
	}
	if slices.ContainsFunc(s.detect(t), func(b *document.Block) bool { return b.Type == document.Figure }) {
		t.Error("the shading is a figure")
	}
}

package rules_test

import (
	"slices"
	"strings"
	"testing"

	"vlmocr/document"
)

// stack sets lines one under another.
func (s sheet) stack(x, y float64, texts ...string) sheet {
	for i, text := range texts {
		s.write(plainType, x, y+12*float64(i), text)
	}
	return s
}

func TestStarIsANoteOrABullet(t *testing.T) {
	for name, test := range map[string]struct {
		intro string
		items []string
		list  bool
	}{
		"alone":       {"Prices include tax.", []string{"* Except on the islands."}, false},
		"referred to": {"Prices include tax.*", []string{"* Except on the islands.", "* And at sea."}, false},
		"a list":      {"Bring these:", []string{"* Except on the islands.", "* And at sea."}, true},
	} {
		b := newSheet().paragraph(120, 5).stack(72, 200, test.intro).stack(72, 230, test.items...).blockWith(t, "* Except")
		if (b.Type == document.List) != test.list {
			t.Errorf("%s: it is a %s", name, b.Type)
		}
	}
}

func TestLineBreaks(t *testing.T) {
	for name, test := range map[string]struct {
		lines []string
		kept  bool
	}{
		"an address":            {[]string{"Mill Lane Stores", "14 Mill Lane", "Leith EH6 4QT"}, true},
		"fields":                {[]string{"Name: Ada van der Moss", "Title: clerk to the board"}, true},
		"references":            {[]string{"Harbour dues and tolls: a long history of them.", "Journal of the Coast: Series B, 12, 88"}, false},
		"a narrow sentence":     {[]string{"Ask the Harbour", "Board in Leith."}, false},
		"a name that runs over": {[]string{"Department of", "Harbour Works"}, false},
	} {
		b := newSheet().paragraph(120, 5).stack(72, 220, test.lines...).blockWith(t, test.lines[0]+" "+test.lines[1])
		if b.Lines[0].Break != test.kept {
			t.Errorf("%s: the break is %v", name, b.Lines[0].Break)
		}
	}
}

func TestValuesStayWithTheirLabels(t *testing.T) {
	rows := func(cells ...string) sheet {
		s := newSheet()
		for i, cell := range cells {
			s.write(plainType, 72+400*float64(i%2), 300+12*float64(i/2), cell)
		}
		return s
	}
	rows("Pilot, Leith Harbour Board", "2016 – 2020", "Mate, Forth Ferries", "Summer 2014").blockWith(t, "Board 2016 – 2020 Mate")
	rows("Berth:", "North quay", "Boat:", "Petrel").blockWith(t, "Berth: North quay")
	rows("Bill to:", "Ship to:", "Ada Moss", "Tom Reed").blockWith(t, "Bill to: Ada Moss")
}

func TestItemThatWrapsEarly(t *testing.T) {
	item := func(first, second string) []*document.Block {
		return newSheet().paragraph(120, 5).stack(72, 180, first).stack(82, 192, second).paragraph(204, 4).detect(t)
	}
	hasItem := func(blocks []*document.Block, text string) bool {
		return slices.ContainsFunc(blocks, func(b *document.Block) bool {
			return b.Type == document.List && strings.Join(strings.Fields(b.PlainText()), " ") == text
		})
	}
	if !hasItem(item("• Coil the rope on the", "upper deck."), "Coil the rope on the upper deck.") {
		t.Error("the item is cut in two")
	}
	if !hasItem(item("• Coil the rope.", "eBay sells more."), "Coil the rope.") {
		t.Error("a finished item takes the next line")
	}
}

func TestAreaCodeIsNoMarker(t *testing.T) {
	for text, list := range map[string]bool{"(408) 555-0100": false, "(12) 40 boats stayed": true} {
		if b := newSheet().paragraph(120, 5).stack(72, 220, text).blockWith(t, text); (b.Type == document.List) != list {
			t.Errorf("%q is a %s", text, b.Type)
		}
	}
}

func TestLetteredNotes(t *testing.T) {
	s := newSheet().paragraph(120, 5)
	for i, letter := range []string{"a", "b"} {
		s.write(tinyType, 72, 220+12*float64(i), letter).write(plainType, 90, 220+12*float64(i), "Weighed on the quay.")
	}
	s.blockWith(t, "b Weighed")
}

func TestFormIsNoFigure(t *testing.T) {
	for label, figure := range map[string]bool{"☐ Yes": false, "Pump": true} {
		s := newSheet().paragraph(120, 5)
		for i := range 6 {
			x, y := 72+13*float64(i), 220+30*float64(i)
			s.Layer.Shapes = append(s.Layer.Shapes, document.Shape{Box: document.Box{X0: x, Y0: y, X1: x + 90, Y1: y + 24}, Rect: true})
			s.write(plainType, x+10, y+6, label)
		}
		if got := slices.ContainsFunc(s.detect(t), func(b *document.Block) bool { return b.Type == document.Figure }); got != figure {
			t.Errorf("boxes with %q are a figure: %v", label, got)
		}
	}
}

func TestSlantedHeadings(t *testing.T) {
	slanted := func(s sheet, x, bottom float64, text string) {
		s.Layer.Words = append(s.Layer.Words, document.Word{Text: text, Box: document.Box{X0: x, Y0: bottom - 34, X1: x + 34, Y1: bottom}, Size: 10, Font: serifFont, Slanted: true})
	}
	headings, line := newSheet().paragraph(120, 5), newSheet().paragraph(120, 5)
	for i, word := range []string{"Landed", "Graded"} {
		slanted(headings, 200+30*float64(i), 300, word)
		slanted(line, 200+30*float64(i), 300-30*float64(i), word)
	}
	line.blockWith(t, "Landed Graded")
	if got := headings.blockWith(t, "Landed").PlainText(); got != "Landed" {
		t.Errorf("two headings are read as %q", got)
	}
}

func TestShadingOfCodeIsNoFigure(t *testing.T) {
	for top, figure := range map[float64]bool{219: false, 400: true} {
		s := newSheet().paragraph(120, 5)
		for i, line := range []string{"if tide > 3 {", "open(gate)", "ring(bell)", "}", "return nil"} {
			y := 11 * float64(i)
			s.write(monoType, 72, 220+y, line)
			s.Layer.Shapes = append(s.Layer.Shapes, document.Shape{Box: document.Box{X0: 70, Y0: top + y, X1: 540, Y1: top + y + 11}, Rect: true, Filled: true, Color: 0xEEEEEE})
		}
		if got := slices.ContainsFunc(s.detect(t), func(b *document.Block) bool { return b.Type == document.Figure }); got != figure {
			t.Errorf("stripes at %v are a figure: %v", top, got)
		}
	}
}

func TestNarrowColumnIsNoFigure(t *testing.T) {
	for line, figure := range map[string]bool{"and the tide came": false, "Pump House Three": true} {
		s := newSheet().paragraph(120, 5).stack(100, 230, slices.Repeat([]string{line}, 25)...)
		s.Layer.Images = append(s.Layer.Images, document.Image{Box: document.Box{X0: 72, Y0: 220, X1: 300, Y1: 560}})
		if got := s.blockWith(t, line).Type; (got == document.Figure) != figure {
			t.Errorf("%q is part of a %s", line, got)
		}
	}
}

func TestCodeBesideItsDescription(t *testing.T) {
	s := newSheet().paragraph(120, 5).write(monoType, 72, 220, "tide + 1").write(monoType, 72, 232, "tide - 1").
		stack(140, 232, "Both of these move the mark on the quay wall by one foot for", "the rest of the day.")
	if b := s.blockWith(t, "tide + 1"); b.Type != document.Code {
		t.Errorf("it is a %s", b.Type)
	}
}

func TestCodeInARuledRow(t *testing.T) {
	for wall, want := range map[float64]document.BlockType{250: document.TableBlock, 500: document.Code} {
		s := newSheet().paragraph(120, 5).write(monoType, 72, 224, "tide --all").write(monoType, 72, 235, "--quiet").write(monoType, 72, 284, "tide --one").write(monoType, 72, 295, "--loud")
		if wall < 500 {
			s.write(plainType, 260, 224, "All tides").write(plainType, 260, 284, "One tide")
		}
		for _, y := range []float64{220, 280, 310} {
			s.Layer.Rules = append(s.Layer.Rules, document.Box{X0: 70, Y0: y, X1: 500, Y1: y})
		}
		s.Layer.Rules = append(s.Layer.Rules, document.Box{X0: wall, Y0: 220, X1: wall, Y1: 310})
		if got := s.blockWith(t, "tide --all").Type; got != want {
			t.Errorf("with a wall at %v, it is a %s", wall, got)
		}
	}
}

func TestLineThatRunsIntoAPictureIsNoLabel(t *testing.T) {
	for second, joined := range map[string]bool{"are there?": true, "Pump": false} {
		s := newSheet().paragraph(120, 5).write(plainType, 72, 220, "What kinds of rope and chain").write(plainType, 72, 232, second)
		s.Layer.Images = append(s.Layer.Images, document.Image{Box: document.Box{X0: 60, Y0: 231, X1: 260, Y1: 400}})
		if got := s.blockWith(t, "What kinds").PlainText(); strings.Contains(got, second) != joined {
			t.Errorf("over %q, the line is %q", second, got)
		}
	}
}

func TestHouseNumberIsNoNoteMark(t *testing.T) {
	for mark, want := range map[string]document.BlockType{"*": document.Paragraph, "409": document.Footnote} {
		s := newSheet().paragraph(100, 20).write(plainType, 72, 400, "The dues are paid").write(tinyType, 158, 398, mark).
			write(smallType, 72, 700, mark+" Tax is not included in the dues").write(smallType, 400, 700, "410 Quay Street North")
		if got := s.blockWith(t, "Quay Street").Type; got != want {
			t.Errorf("beside the note %s, it is a %s", mark, got)
		}
	}
}

package assemble

import (
	"fmt"
	"strings"
	"testing"

	"vlmocr/document"
)

func TestLevels(t *testing.T) {
	// All are in one size, and bold unless they begin with an underscore, for italic. A caret centres one.
	for name, test := range map[string]struct{ titles, want string }{
		"numbers":                  {"Abstract|1 Tides|1.1 Springs|2 Dues|References", "1 1 2 1 1"},
		"Roman, letters, numbers":  {"I. Tides|A. Springs|1. May|B. Neaps|II. Dues|A. Boats", "1 2 3 2 1 2"},
		"the letter I":             {"I. Tides|II. Dues|H. Boats|I. Ships|III. Works", "1 1 2 2 1"},
		"parts and items":          {"Part I|Item 1. Trade|Ships|_Ferries|Cargo|Crews|Item 2. Works|Quays|Part II|Item 3. Dues", "1 2 3 4 3 3 2 3 1 2"},
		"centred":                  {"Item 1. Trade|^Accounts|Boats|Ships|^Audit|Opinion|Item 2. Works", "1 2 3 3 2 3 1"},
		"centred after a note":     {"Item 1. Trade|Note 1 Dues|Boats|Ships|Crews|Note 2 Works|^Audit|Item 2. Works", "1 2 3 3 3 2 2 1"},
		"a short word in capitals": {"NAME|SYNOPSIS|DESCRIPTION|Tides|BUGS", "1 1 1 2 1"},
		"an abbreviation":          {"OVERVIEW|Tides|VHF|Crews|APPENDIX", "1 2 2 2 1"},
		"chapters":                 {"Preface|Chapter 1 Tides|Chapter 2 Dues|Index", "1 1 1 1"},
		"plain under numbers":      {"1 Tides|Springs|Neaps|2 Dues|Boats|3 Works", "1 2 2 1 2 1"},
	} {
		var blocks []*document.Block
		for i, title := range strings.Split(test.titles, "|") {
			title, italic := strings.CutPrefix(title, "_")
			title, centred := strings.CutPrefix(title, "^")
			b := textBlock(document.Heading, 150+30*float64(i), 10, 1, title)
			if centred {
				b.Box.X0, b.Box.X1 = 256, 356
			}
			b.Look.Bold, b.Look.Italic = !italic, italic
			blocks = append(blocks, b)
		}
		assembleTwice(t, documentOf(blocks))
		var levels []string
		for _, b := range blocks {
			levels = append(levels, fmt.Sprint(b.Level))
		}
		if got := strings.Join(levels, " "); got != test.want {
			t.Errorf("%s: got %s, want %s", name, got, test.want)
		}
	}
}

func TestLevelsHaveNoNeedlessGaps(t *testing.T) {
	// The sizes 14 and 12 never meet in one section.
	var blocks []*document.Block
	for i, size := range []float64{20, 12, 10, 20, 14, 10} {
		blocks = append(blocks, textBlock(document.Heading, 150+40*float64(i), size, 1, "Tides"))
	}
	assembleTwice(t, documentOf(blocks))
	for i, want := range []int{1, 2, 3, 1, 2, 3} {
		if blocks[i].Level != want {
			t.Errorf("heading %d has level %d, want %d", i, blocks[i].Level, want)
		}
	}
}

func levelsOf(doc *document.Document) string {
	var levels []string
	for _, page := range doc.Pages {
		for _, b := range page.Blocks {
			if b.Type == document.Heading {
				levels = append(levels, fmt.Sprint(b.Level))
			}
		}
	}
	return strings.Join(levels, " ")
}

func TestLevelsAgainstTheType(t *testing.T) {
	for name, test := range map[string]struct {
		titles string
		sizes  []float64
		want   string
	}{
		"a numbered list in a subsection": {"2 Rules|2.1 Terms|1. Dues|2. Fines|2.2 Berths", []float64{17, 14, 10, 10, 14}, "1 2 3 3 2"},
		"a chapter's label":               {"Chapter 2|Dues|Boats|CHAPTER|THREE|Works", []float64{14, 20, 14, 10, 14, 20}, "1 1 2 1 1 1"},
		"a part over its chapter":         {"Part I|Dues|Boats", []float64{20, 14, 10}, "1 2 3"},
		"sections in one size":            {"2 Rules|2.1 Terms|3 Dues", []float64{10, 10, 10}, "1 2 1"},
		"a scaled page that continues":    {"Dues by port|Dues by port (continued)|Works", []float64{12, 10, 12}, "1 1 1"},
		"another title that continues":    {"Dues by port|Boats (continued)|Works", []float64{12, 10, 12}, "1 2 1"},
	} {
		var blocks []*document.Block
		for i, title := range strings.Split(test.titles, "|") {
			blocks = append(blocks, textBlock(document.Heading, 200+40*float64(i), test.sizes[i], 1, title))
		}
		doc := documentOf(blocks)
		if assembleTwice(t, doc); levelsOf(doc) != test.want {
			t.Errorf("%s: got %s, want %s", name, levelsOf(doc), test.want)
		}
	}
}

func TestSlideTitleIsAboveItsOtherHeadings(t *testing.T) {
	for width, want := range map[float64]string{1000: "1 2 3 2 3", 612: "1 2 2 2 2"} {
		doc := documentOf(
			[]*document.Block{textBlock(document.Heading, 300, 30, 1, "The harbour")},
			[]*document.Block{textBlock(document.Heading, 40, 20, 1, "Costs"), textBlock(document.Heading, 300, 20, 1, "Dredging")},
			[]*document.Block{textBlock(document.Heading, 40, 20, 1, "Income"), textBlock(document.Heading, 300, 20, 1, "Dues")},
		)
		for _, page := range doc.Pages {
			page.Width = width
		}
		if assembleTwice(t, doc); levelsOf(doc) != want {
			t.Errorf("width %v: got %s, want %s", width, levelsOf(doc), want)
		}
	}
}

func TestExhibitBeginsAtTheTopLevel(t *testing.T) {
	// At the left, the label is that of a chart.
	for x, want := range map[float64]string{500: "1 2 2 2 1 1", 72: "1 2 2 2 1 2"} {
		var first []*document.Block
		for i, title := range []string{"Item 1. Trade", "Boats", "Ships", "Crews", "Item 2. Works"} {
			first = append(first, textBlock(document.Heading, 200+40*float64(i), 10, 1, title))
		}
		label := textBlock(document.Caption, 40, 10, 1, "Exhibit 21")
		label.Box.X0 = x
		doc := documentOf(first, []*document.Block{label, textBlock(document.Heading, 200, 10, 1, "Subsidiaries")})
		if assembleTwice(t, doc); levelsOf(doc) != want {
			t.Errorf("label at %v: got %s, want %s", x, levelsOf(doc), want)
		}
	}
}

func TestNumberedSectionsInTheBodysType(t *testing.T) {
	for name, test := range map[string]struct {
		numbers string
		indent  float64
		want    string
	}{
		"sections":             {"123", 0, "1 1 1"},
		"too few":              {"12", 0, ""},
		"out of order":         {"132", 0, ""},
		"items with more text": {"123", 18, ""},
	} {
		var blocks []*document.Block
		for i, number := range test.numbers {
			item, text := textBlock(document.List, 200+100*float64(i), 10, 1, "Berths"), textBlock(document.Paragraph, 220+100*float64(i), 10, 4, "The tide came in.")
			item.Marker, item.Level = string(number)+".", 1
			text.Box.X0 += test.indent
			blocks = append(blocks, item, text)
		}
		doc := documentOf(blocks)
		if assembleTwice(t, doc); levelsOf(doc) != test.want || test.want != "" && blocks[2].Text.String() != "2. Berths" {
			t.Errorf("%s: got levels %q and the text %q", name, levelsOf(doc), blocks[2].Text.String())
		}
	}
}

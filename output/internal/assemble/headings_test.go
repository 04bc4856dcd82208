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
		"numbers":                 {"Abstract|1 Tides|1.1 Springs|2 Dues|References", "1 1 2 1 1"},
		"Roman, letters, numbers": {"I. Tides|A. Springs|1. May|B. Neaps|II. Dues|A. Boats", "1 2 3 2 1 2"},
		"the letter I":            {"I. Tides|II. Dues|H. Boats|I. Ships|III. Works", "1 1 2 2 1"},
		"parts and items":         {"Part I|Item 1. Trade|Ships|_Ferries|Cargo|Crews|Item 2. Works|Quays|Part II|Item 3. Dues", "1 2 3 4 3 3 2 3 1 2"},
		"centred":                 {"Item 1. Trade|^Accounts|Boats|Ships|^Audit|Opinion|Item 2. Works", "1 2 3 3 2 3 1"},
		"centred after a note":    {"Item 1. Trade|Note 1 Dues|Boats|Ships|Crews|Note 2 Works|^Audit|Item 2. Works", "1 2 3 3 3 2 2 1"},
		"chapters":                {"Preface|Chapter 1 Tides|Chapter 2 Dues|Index", "1 1 1 1"},
		"plain under numbers":     {"1 Tides|Springs|Neaps|2 Dues|Boats|3 Works", "1 2 2 1 2 1"},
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

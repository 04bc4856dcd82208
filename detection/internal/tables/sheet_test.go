package tables

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"vlmocr/detection/internal/lines"
	"vlmocr/document"
)

// Test text is 10 points high and 5 wide a character, on rows 14 apart.
const (
	size      = 10
	charWidth = 5
	pitch     = 14
)

// sheet is a page for a test to draw on.
type sheet struct {
	words  []document.Word
	rules  []document.Box
	shapes []document.Shape
	font   document.Font
	bounds document.Box
}

func newSheet() *sheet { return &sheet{bounds: document.Box{X1: 612, Y1: 792}} }

// text draws a line that begins at x. A leading "*" makes it bold.
func (s *sheet) text(x, base float64, text string) *sheet {
	text, bold := strings.CutPrefix(text, "*")
	for i, word := range strings.Fields(text) {
		width := charWidth * float64(len([]rune(word)))
		s.words = append(s.words, document.Word{
			Text: word, Size: size, Font: &s.font, Spaced: i > 0, Style: document.Style{Bold: bold},
			Box: document.Box{X0: x, Y0: base - document.Ascent*size, X1: x + width, Y1: base + (1-document.Ascent)*size},
		})
		x += width + 0.3*size
	}
	return s
}

// rows draws rows of cells, which "|" separates and "\n" wraps, a cell at a time.
func (s *sheet) rows(base float64, xs []float64, rows ...string) *sheet {
	const leading = 11.5
	for _, row := range rows {
		height := 0
		for c, cell := range strings.Split(row, "|") {
			for i, line := range strings.Split(cell, "\n") {
				s.text(xs[c], base+leading*float64(i), line)
				height = max(height, i)
			}
		}
		base += pitch + leading*float64(height)
	}
	return s
}

func (s *sheet) rule(x0, y0, x1, y1 float64) *sheet {
	s.rules = append(s.rules, document.Box{X0: x0, Y0: y0, X1: x1, Y1: y1})
	return s
}

// grid rules n rows, the first of which has the given baseline.
func (s *sheet) grid(base float64, n int, edges ...float64) *sheet {
	top := base - size
	for i := range n + 1 {
		s.rule(edges[0], top+pitch*float64(i), edges[len(edges)-1], top+pitch*float64(i))
	}
	for _, x := range edges {
		s.rule(x, top, x, top+pitch*float64(n))
	}
	return s
}

// shade fills the row that has the given baseline.
func (s *sheet) shade(base, from, to float64) *sheet {
	s.shapes = append(s.shapes, document.Shape{Box: document.Box{X0: from, Y0: base - size, X1: to, Y1: base - size + pitch}, Rect: true, Filled: true, Color: 0xCCDDFF})
	return s
}

func (s *sheet) paragraph(x, base float64, n int) *sheet {
	for i := range n {
		s.text(x, base+pitch*float64(i), "and so the harbour board met once again")
	}
	return s
}

func (s *sheet) page() Page {
	rules := NewRules(s.rules, s.shapes, s.bounds)
	var walls []document.Box
	for _, v := range rules.Vertical {
		walls = append(walls, document.Box{X0: v.At, Y0: v.From, X1: v.At, Y1: v.To})
	}
	return Page{Bounds: s.bounds, Lines: lines.Build(context.Background(), slices.Clone(s.words), walls, s.bounds), Rules: rules, Drawn: func(document.Box) bool { return false }}
}

// find runs both searches, and checks that every letter and digit is in a cell or a line that is left.
func (s *sheet) find(t *testing.T) []Found {
	t.Helper()
	page := s.page()
	found, rest := FindRuled(t.Context(), page)
	page.Lines = rest
	for _, f := range found {
		page.Taken = append(page.Taken, f.Box)
	}
	aligned, rest := FindAligned(t.Context(), page)
	found = append(found, aligned...)
	slices.SortStableFunc(found, func(a, b Found) int { return int(a.Box.Y0 - b.Box.Y0) })

	var kept []document.Word
	for _, f := range found {
		if f.Table == nil {
			rest = append(rest, f.Lines...)
		}
		for cell := range f.Table.Cells() {
			for _, l := range cell.Lines {
				kept = append(kept, l.Words...)
			}
		}
	}
	for _, l := range rest {
		kept = append(kept, l.Words...)
	}
	if got, want := characters(kept), characters(s.words); got != want {
		t.Errorf("characters are lost or doubled:\n got %s\nwant %s", got, want)
	}
	return found
}

// characters sorts the characters of some words, but for those of leaders and typed rules.
func characters(words []document.Word) string {
	var all []rune
	for _, w := range words {
		all = append(all, []rune(strings.NewReplacer(".", "", "-", "", "|", "", "+", "").Replace(w.Text))...)
	}
	slices.Sort(all)
	return string(all)
}

// describe gives a string for each row, with an empty one between tables. A cell's
// spans follow its text as <rows,columns>.
func describe(found []Found) (rows []string) {
	for i, f := range found {
		if i > 0 {
			rows = append(rows, "")
		}
		if f.Table == nil {
			rows = append(rows, map[bool]string{false: "contents", true: "doubtful"}[f.Doubtful])
			continue
		}
		for _, row := range f.Table.Rows {
			var cells []string
			for _, cell := range row {
				var text strings.Builder
				for _, l := range cell.Lines {
					for j, w := range l.Words {
						if text.Len() > 0 && (j == 0 || !w.Glued) {
							text.WriteByte(' ')
						}
						text.WriteString(w.Text)
					}
				}
				if cell.RowSpan*cell.ColSpan > 1 {
					fmt.Fprintf(&text, "<%d,%d>", cell.RowSpan, cell.ColSpan)
				}
				cells = append(cells, text.String())
			}
			rows = append(rows, strings.Join(cells, "|"))
		}
	}
	return rows
}

type example struct {
	name string
	page *sheet
	want []string
}

func check(t *testing.T, examples []example) {
	t.Helper()
	for _, e := range examples {
		t.Run(e.name, func(t *testing.T) {
			if got := describe(e.page.find(t)); !slices.Equal(got, e.want) {
				t.Errorf("got:\n%s\nwant:\n%s", strings.Join(got, "\n"), strings.Join(e.want, "\n"))
			}
		})
	}
}

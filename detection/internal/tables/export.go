package tables

import (
	"math"
	"slices"
	"strings"
	"unicode"

	"vlmocr/detection/internal/lines"
	"vlmocr/document"
	"vlmocr/internal/text/patterns"
	"vlmocr/internal/text/unicodes"
)

// table gives the grid as the document holds it.
func (g *grid) table(from evidence) *document.Table {
	t := &document.Table{Columns: g.width(), HeaderRows: g.headerRows(), Confidence: g.confidence(from), Rows: make([][]*document.Cell, g.height())}
	var all []*lines.Line
	spaced := g.keepsSpaces()
	for _, c := range g.cells {
		box := g.boxOf(c.top, c.left, c.bottom, c.right)
		var cellLines []*lines.Line
		if c.isOverprinted() {
			cellLines = slices.SortedStableFunc(slices.Values(c.lines), func(a, b *lines.Line) int { return a.First - b.First })
		} else {
			cellLines = lines.JoinRows(c.lines)
		}
		var exported []document.Line
		for i, l := range lines.Export(cellLines) {
			closeUpSigns(l.Words)
			if i == 0 {
				exported = append(exported, l)
				continue
			}
			last := &exported[len(exported)-1]
			if g.ruledColumns && fillsCell(cellLines[i-1], box) && continuesWord(cellLines[i-1], cellLines[i], spaced) {
				at := len(last.Words)
				last.Words = slices.Concat(last.Words, l.Words)
				last.Words[at].Glued = true
				continue
			}
			last.Break = patterns.IsBullet(cellLines[i].Lead())
			exported = append(exported, l)
		}
		t.Rows[c.top] = append(t.Rows[c.top], &document.Cell{RowSpan: c.bottom - c.top, ColSpan: c.right - c.left, Box: box, Lines: exported})
		all = append(all, c.lines...)
	}
	if lines.RightToLeft(all) {
		for _, row := range t.Rows {
			slices.Reverse(row)
		}
	}
	return t
}

// isOverprinted reports whether words lie on top of each other, as where the cell before
// overflows. Joined from left to right, they would fuse.
func (c *cell) isOverprinted() bool {
	return len(c.lines) > 1 && slices.ContainsFunc(lines.Rows(c.lines), func(row []*lines.Line) bool {
		for i := 1; i < len(row); i++ {
			a, b := row[i-1], row[i]
			if a.Box.OverlapX(b.Box) > a.Size && math.Abs(a.Base-b.Base) < a.Size/10 && isLabel(a) && isLabel(b) {
				return true
			}
		}
		return false
	})
}

// closeUpSigns takes out the space after a number's minus sign, and before a closing
// bracket that is set in a column of its own.
func closeUpSigns(words []document.Word) {
	if len(words) > 1 && words[0].Text == "−" && unicode.IsDigit(unicodes.First(words[1].Text)) && !slices.ContainsFunc(words, func(w document.Word) bool { return strings.ContainsFunc(w.Text, unicode.IsLetter) }) {
		words[1].Glued = true
	}
	for i := 1; i < len(words); i++ {
		if w := &words[i]; (w.Text == ")" || w.Text == ")%") && unicode.IsDigit(unicodes.Last(words[i-1].Text)) {
			w.Glued = true
		}
	}
}

// keepsSpaces reports whether the file has the spaces at which its cells' lines wrap.
func (g *grid) keepsSpaces() bool {
	return slices.ContainsFunc(g.cells, func(c *cell) bool {
		return len(c.lines) > 1 && c.lines[1].Words[0].Spaced && c.lines[1].Base > c.lines[0].Base+1
	})
}

// fillsCell reports whether a line is one word that leaves no room for another letter.
func fillsCell(l *lines.Line, cell document.Box) bool {
	const maxPadding = 6 // points; a word processor's default is 5.4
	padding := min(l.Box.X0-cell.X0, cell.X1-l.Box.X1, maxPadding)
	return l.Tokens() == 1 && l.Chars >= 4 && cell.Width()-2*padding-l.Box.Width() < 0.8*l.Size
}

// continuesWord reports whether next is the rest of a word that was too long for its
// cell. Filling the cell doesn't prove it: a column is often as wide as its longest word.
func continuesWord(l, next *lines.Line, keepsSpaces bool) bool {
	end, tail := unicodes.Last(l.Text), next.Lead()
	switch {
	case next.Words[0].Spaced || next.First != l.Last+1:
		return false
	case isAmount(l.Text):
		// The last group of thousands lacks just these digits.
		at := strings.LastIndexByte(l.Text, ',')
		digits := len(tail) - len(strings.TrimLeft(tail, "0123456789"))
		return at > 0 && digits > 0 && len(l.Text)-at-1+digits == 3 && isAmount(next.Text) && !strings.ContainsAny(l.Text[at:], ".%)") && (len(tail) == digits || tail[digits] != ',' || len(tail) > digits+3)
	}
	return keepsSpaces && unicode.IsLetter(end) && patterns.StartsLower(tail)
}

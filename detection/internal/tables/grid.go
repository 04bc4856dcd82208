package tables

import (
	"slices"
	"sort"
	"strings"

	"vlmocr/detection/internal/lines"
	"vlmocr/document"
	"vlmocr/internal/text/patterns"
)

// grid is a region cut into rows and columns.
type grid struct {
	box document.Box
	// columns and rows are the boundaries inside the box.
	columns, rows []boundary
	texts         []textRow
	// headerEnd is where the header stops; box.Y0 if there is no sign of one.
	headerEnd float64
	// ruledColumns says that vertical rules separate the columns.
	ruledColumns bool
	// scanned is as in [Page].
	scanned bool
	// spacedRows says that rows stand further apart than the lines in them.
	spacedRows bool
	// totals counts the last rows that are only a label and a sum, as on an invoice.
	totals int
	cells  []*cell
}

// piece is a line with the columns that it lies in, as they are before the cells are made.
type piece struct {
	*lines.Line
	first, last int
}

// textRow is the pieces on one baseline.
type textRow struct {
	pieces []piece
	box    document.Box
	base   float64
	size   float64
	// signed says that it is the name under a signature, and so in the same cell.
	signed bool
}

// cell covers the rows from top and the columns from left, up to but not
// including bottom and right.
type cell struct {
	top, left, bottom, right int
	lines                    []*lines.Line
}

// A grid with more places than this for each phrase is scattered text. Blank forms
// stay under minPlaces.
const (
	maxPlacesPerPhrase = 12
	minPlaces          = 4000
)

// recognize cuts a region into cells, by its rules where it has them and by its
// white space where it doesn't. It returns nil if the region is far from any table.
func (p *Page) recognize(box document.Box, rows [][]*lines.Line, rules Rules) *grid {
	if len(rows) == 0 {
		return nil
	}
	g := &grid{box: box, scanned: p.Scanned, columns: findColumns(box, rows, rules.Vertical)}
	across := boundaries(rules.Horizontal, box.Y0, box.Y1)
	if g.width()*max(len(rows), len(across)) > minPlaces+maxPlacesPerPhrase*len(slices.Concat(rows...)) {
		return nil
	}
	g.ruledColumns = 2*count(g.columns, func(b boundary) bool { return b.isWall(box) }) > len(g.columns)
	for _, row := range rows {
		text := textRow{box: lines.Bounds(row), base: row[0].Base, size: row[0].Size}
		for _, l := range row {
			text.pieces = g.appendPieces(text.pieces, l)
		}
		g.texts = append(g.texts, text)
	}
	across = g.dropEmptyBands(slices.DeleteFunc(across, g.isDecoration))
	g.findHeaderEnd(across)
	if len(g.texts) > 2 && g.isFieldList() && hasDigit(g.texts[1].pieces[1].Text) {
		g.headerEnd = min(g.headerEnd, g.texts[1].box.Y0) // a second line of headings would have no value
	}
	g.splitCrowdedHeadings()
	g.spanHeadings(across)
	g.placeTotals()
	g.findRows(across)
	g.makeCells()
	return g
}

func (g *grid) width() int  { return len(g.columns) + 1 }
func (g *grid) height() int { return len(g.rows) + 1 }

func indexAt(bs []boundary, at float64) int {
	return sort.Search(len(bs), func(i int) bool { return bs[i].at > at })
}

// extent gives the edges of the columns, or rows, from first up to but not including end.
func extent(bs []boundary, first, end int, low, high float64) (from, to float64) {
	if first > 0 {
		low = bs[first-1].at
	}
	if end <= len(bs) {
		high = bs[end-1].at
	}
	return low, high
}

func (g *grid) boxOf(top, left, bottom, right int) document.Box {
	x0, x1 := extent(g.columns, left, right, g.box.X0, g.box.X1)
	y0, y1 := extent(g.rows, top, bottom, g.box.Y0, g.box.Y1)
	return document.Box{X0: x0, Y0: y0, X1: x1, Y1: y1}
}

// appendPieces adds a line, cut where two cells stood so close that they were
// taken for one.
func (g *grid) appendPieces(pieces []piece, l *lines.Line) []piece {
	margin := min(l.Size/2, l.Box.Width()/3)
	first, last := indexAt(g.columns, l.Box.X0+margin), indexAt(g.columns, l.Box.X1-margin)
	for i := 1; first < last && i < len(l.Words); i++ {
		a, b := &l.Words[i-1], &l.Words[i]
		column := indexAt(g.columns, a.Box.CenterX())
		if b.Glued || column == indexAt(g.columns, b.Box.CenterX()) {
			continue
		}
		if b.Box.X0-a.Box.X1 > max(minCellGap*l.Size, 1.3*g.narrowestSpace(l)) || patterns.IsNumeric(a.Text) && patterns.IsNumeric(b.Text) && !patterns.EndsOpen(a.Text) && len(b.Text) > 1 && len(a.Text) > 1 {
			left, right := l.Split(i)
			return g.appendPieces(g.appendPieces(pieces, left), right)
		}
	}
	if n := len(pieces); n > 0 && first < last && pieces[n-1].last == first && len(l.Words) == 1 {
		first++ // a word that is wider than its column doesn't span the cell before it
	}
	return append(pieces, piece{l, first, last})
}

// narrowestSpace is the least gap between two of a line's words that lie in one column.
func (g *grid) narrowestSpace(l *lines.Line) float64 {
	narrowest := 0.0
	for i := 1; i < len(l.Words); i++ {
		a, b := l.Words[i-1].Box, l.Words[i].Box
		if gap := b.X0 - a.X1; !l.Words[i].Glued && (narrowest == 0 || gap < narrowest) && indexAt(g.columns, a.CenterX()) == indexAt(g.columns, b.CenterX()) {
			narrowest = gap
		}
	}
	if l.Mono {
		return max(narrowest, 0.6*l.Size)
	}
	return narrowest
}

// in returns the row's piece in a column, if it has one.
func (t textRow) in(column int) (piece, bool) {
	i := slices.IndexFunc(t.pieces, func(p piece) bool { return p.first <= column && column <= p.last })
	if i < 0 {
		return piece{}, false
	}
	return t.pieces[i], true
}

// isNumeric reports whether the row has a label and mostly numbers beside it.
func (t textRow) isNumeric() bool {
	return t.hasValues(func(text string) bool { return patterns.IsNumeric(text) && !isYear(text) && !isDate(text) })
}

// isAmounts is isNumeric for plain amounts only.
func (t textRow) isAmounts() bool { return t.hasValues(isAmount) }

func (t textRow) hasValues(match func(string) bool) bool {
	values := count(t.pieces[1:], func(p piece) bool { return match(p.Text) })
	return (t.pieces[0].first == 0 || isLabel(t.pieces[0].Line) && !match(t.pieces[0].Text) && t.pieces[0].last == 1 && values > 1) && values > 0 && 2*values >= len(t.pieces)-1
}

// isField reports whether the row is a form's label with its value.
func (t textRow) isField() bool {
	return len(t.pieces) > 1 && t.pieces[0].first == 0 && strings.HasSuffix(t.pieces[0].Text, ":") && !strings.HasSuffix(t.pieces[1].Text, ":")
}

func (t textRow) isSplit() bool     { return len(t.pieces) > 1 }
func (t textRow) isLabelOnly() bool { return len(t.pieces) == 1 && t.pieces[0].first == 0 }

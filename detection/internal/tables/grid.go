package tables

import (
	"math"
	"slices"
	"sort"
	"strings"
	"unicode"

	"vlmocr/detection/internal/lines"
	"vlmocr/document"
	"vlmocr/internal/text/patterns"
	"vlmocr/internal/text/unicodes"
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
	cells        []*cell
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
}

// cell covers the rows from top and the columns from left, up to but not
// including bottom and right.
type cell struct {
	top, left, bottom, right int
	lines                    []*lines.Line
}

// recognize cuts a region into cells, by its rules where it has them and by its
// white space where it doesn't.
func recognize(box document.Box, inside []*lines.Line, rules Rules) *grid {
	rows := lines.Rows(splitTight(inside))
	g := &grid{box: box, columns: findColumns(box, rows, rules.Vertical)}
	walls := 0
	for _, b := range g.columns {
		if b.ruledAlong(box.Y0, box.Y1) {
			walls++
		}
	}
	g.ruledColumns = 2*walls > len(g.columns)
	for _, row := range rows {
		text := textRow{box: lines.Bounds(row), base: row[0].Base, size: row[0].Size}
		for _, l := range row {
			text.pieces = g.appendPieces(text.pieces, l)
		}
		g.texts = append(g.texts, text)
	}
	g.findRows(boundaries(rules.Horizontal, box.Y0, box.Y1))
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

// minCellGap, in ems, is wider than the space between words.
const minCellGap = 0.38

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
		if b.Box.X0-a.Box.X1 > max(minCellGap*l.Size, 1.3*g.narrowestSpace(l)) || patterns.IsNumeric(a.Text) && patterns.IsNumeric(b.Text) && len(b.Text) > 1 && len(a.Text) > 1 {
			left, right := l.Split(i)
			return g.appendPieces(g.appendPieces(pieces, left), right)
		}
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

// splitTight cuts lines at a gap that is twice their spaces, and that no
// punctuation explains, or between two numbers: the padding of cells that are full.
func splitTight(ls []*lines.Line) []*lines.Line {
	out := make([]*lines.Line, 0, len(ls))
	for _, l := range ls {
		space := math.Inf(1)
		for i := 1; i < len(l.Words); i++ {
			if !l.Words[i].Glued {
				space = min(space, l.Words[i].Box.X0-l.Words[i-1].Box.X1)
			}
		}
		for i := 1; i < len(l.Words); i++ {
			before, w := &l.Words[i-1], &l.Words[i]
			gap := w.Box.X0 - before.Box.X1
			padded := gap > 2*space && (!w.Spaced || gap > 3*space) && unicode.IsLetter(unicodes.Last(before.Text)) && unicode.IsUpper(unicodes.First(w.Text))
			if gap > 1.3*minCellGap*l.Size && (padded || len(l.Words) == 2 && isWholeNumber(before.Text) && isWholeNumber(w.Text)) {
				var left *lines.Line
				left, l = l.Split(i)
				out, i = append(out, left), 0
			}
		}
		out = append(out, l)
	}
	return out
}

// isWholeNumber leaves out the groups of digits that some languages separate by spaces.
func isWholeNumber(text string) bool {
	return len(text) > 3 && strings.Trim(text, "0123456789,.") == "" && unicode.IsDigit(unicodes.Last(text))
}

// in returns the row's piece in a column, if it has one.
func (t textRow) in(column int) (piece, bool) {
	i := slices.IndexFunc(t.pieces, func(p piece) bool { return p.first <= column && column <= p.last })
	if i < 0 {
		return piece{}, false
	}
	return t.pieces[i], true
}

// table gives the grid as the document holds it.
func (g *grid) table(from evidence) *document.Table {
	t := &document.Table{Columns: g.width(), HeaderRows: g.headerRows(), Confidence: g.confidence(from), Rows: make([][]*document.Cell, g.height())}
	var all []*lines.Line
	for _, c := range g.cells {
		cellLines := lines.JoinRows(c.lines)
		exported := lines.Export(cellLines)
		for i := 1; i < len(cellLines); i++ {
			exported[i-1].Break = patterns.IsBullet(cellLines[i].Lead())
		}
		t.Rows[c.top] = append(t.Rows[c.top], &document.Cell{
			RowSpan: c.bottom - c.top, ColSpan: c.right - c.left, Box: g.boxOf(c.top, c.left, c.bottom, c.right), Lines: exported,
		})
		all = append(all, c.lines...)
	}
	if lines.RightToLeft(all) {
		for _, row := range t.Rows {
			slices.Reverse(row)
		}
	}
	return t
}

// headerRows is at least one, and takes in the rows that the first one's cells
// reach down to or stand over.
func (g *grid) headerRows() int {
	rows := max(1, indexAt(g.rows, g.headerEnd+1))
	for _, c := range g.cells {
		if c.top == 0 && 2*c.bottom <= g.height() {
			rows = max(rows, c.bottom)
		}
	}
	return min(rows, g.height())
}

package tables

import (
	"math"
	"slices"

	"vlmocr/detection/internal/lines"
	"vlmocr/document"
	"vlmocr/internal/text/patterns"
)

// A table of paragraphs with no rules looks like columns of text. It shows in the
// order drawn: a few lines down, then on to the right at the height where those began.

// textBlock is lines that are drawn one under another.
type textBlock struct {
	box   document.Box
	lines []*lines.Line
}

// minDrawnRows is a header and two rows.
const minDrawnRows = 3

// findDrawnByCells claims the tables of paragraphs that have a header.
func (f *finder) findDrawnByCells() {
	for _, run := range drawnRuns(f.Lines) {
		if start := slices.IndexFunc(run, f.isDrawnHeader); start >= 0 && len(run)-start >= minDrawnRows && !f.stopped() {
			f.tryDrawn(run[start:])
		}
	}
}

// unmarkCells takes out of prose the paragraphs that are drawn as cells, under a header
// or with rules between their rows, so that those rules can make a table of them.
func (f *finder) unmarkCells() {
	for _, run := range drawnRuns(f.Lines) {
		ruled := 0
		for i := 1; i < len(run); i++ {
			above, below := rowBounds(run[i-1]), rowBounds(run[i])
			if slices.ContainsFunc(f.Rules.Between(above.Y1-1, below.Y0+1), func(r Rule) bool { return r.From < above.CenterX() && r.To > above.CenterX() }) {
				ruled++
			}
		}
		if 2*ruled < len(run) && !f.isDrawnHeader(run[0]) {
			continue
		}
		for _, b := range slices.Concat(run...) {
			for _, l := range b.lines {
				delete(f.prose, l)
			}
		}
	}
}

// drawnRuns returns the runs of rows whose blocks line up.
func drawnRuns(ls []*lines.Line) (runs [][][]textBlock) {
	rows := drawnRows(ls)
	for start, end := 0, 1; start < len(rows); start, end = end, end+1 {
		for end < len(rows) && len(rows[start]) > 1 && linesUp(rows[end-1], rows[end]) {
			end++
		}
		if end-start >= minDrawnRows {
			runs = append(runs, rows[start:end])
		}
	}
	return runs
}

// drawnRows groups lines into blocks, and blocks into rows, in the order drawn.
func drawnRows(ls []*lines.Line) (rows [][]textBlock) {
	for _, l := range slices.SortedStableFunc(slices.Values(ls), func(a, b *lines.Line) int { return a.First - b.First }) {
		fresh := textBlock{l.Box, []*lines.Line{l}}
		if len(rows) == 0 {
			rows = append(rows, []textBlock{fresh})
			continue
		}
		row := &rows[len(rows)-1]
		b := &(*row)[len(*row)-1]
		pitch := (l.Base - b.lines[len(b.lines)-1].Base) / l.Size
		switch {
		case l.Box.X0 > b.box.X1 && (math.Abs(l.Box.Y0-b.box.Y0) < l.Size/2 || len(*row) < maxDrawnColumns && l.Box.Y0 < b.box.Y1 && l.Box.Y0 > b.box.Y0-maxLoneRows*l.Size):
			*row = append(*row, fresh)
		case pitch > 0.5 && pitch < maxProsePitch && l.Box.OverlapX(b.box) > 0 && (len(*row) > 1 || pitch < maxWrapPitch && l.Bold == b.lines[0].Bold) &&
			(len(*row) == 1 || l.Box.X0 > (*row)[len(*row)-2].box.X1):
			b.box, b.lines = b.box.Union(l.Box), append(b.lines, l)
		default:
			rows = append(rows, []textBlock{fresh})
		}
	}
	return rows
}

// maxDrawnColumns is as many columns of paragraphs as fit a page.
const maxDrawnColumns = 8

// isDrawnHeader accepts a row of short labels in bold, or with a rule under them.
func (f *finder) isDrawnHeader(row []textBlock) bool {
	if len(row) < 2 || len(row) > maxDrawnColumns || patterns.IsMarker(row[0].lines[0].Text) || patterns.SectionDepth(row[0].lines[0].Text) > 0 ||
		slices.ContainsFunc(row, func(b textBlock) bool { return len(b.lines) > 2 || b.lines[0].Tokens() > maxAlignedWords }) {
		return false
	}
	box := rowBounds(row)
	return count(row, func(b textBlock) bool { return b.lines[0].Bold }) == len(row) ||
		slices.ContainsFunc(f.Rules.Between(box.Y1-1, box.Y1+row[0].lines[0].Size), func(r Rule) bool { return r.From < box.X0+stackSlack && r.To > box.X1-stackSlack })
}

func rowBounds(row []textBlock) (box document.Box) {
	for _, b := range row {
		box = box.Union(b.box)
	}
	return box
}

// linesUp reports whether a row lies close under another, with a block in each of its columns.
func linesUp(above, row []textBlock) bool {
	distance := rowBounds(row).Y0 - rowBounds(above).Y1
	if em := row[0].lines[0].Size; len(row) != len(above) || distance < -em/2 || distance > maxRowGap*em {
		return false
	}
	for i := 1; i < len(row); i++ {
		if row[i].box.X0 < above[i-1].box.X1 || above[i].box.X0 < row[i-1].box.X1 {
			return false
		}
	}
	return true
}

func (f *finder) tryDrawn(rows [][]textBlock) {
	var box document.Box
	var rules Rules
	var all []*lines.Line
	widths := make([]float64, len(rows[0]))
	paragraphs := 0
	for i, row := range rows {
		if i > 0 {
			rules.Horizontal = append(rules.Horizontal, Rule{At: (box.Y1 + rowBounds(row).Y0) / 2, From: f.Bounds.X0, To: f.Bounds.X1})
		}
		box = box.Union(rowBounds(row))
		for c, b := range row {
			all, widths[c] = append(all, b.lines...), max(widths[c], b.box.Width())
			if len(b.lines) > 1 && b.lines[0].Tokens() >= minProseWords-1 {
				paragraphs++
			}
		}
	}
	// Alignment finds tables of short cells, and their sparse rows too. Two columns of
	// one width are a text and its translation.
	if 2*paragraphs < len(rows)-1 || slices.ContainsFunc(rows[1:], endsInAmounts) || len(widths) == 2 && widths[0] > 0.7*widths[1] || len(f.within(box)) != len(all) || f.blocked(box) {
		return
	}
	// Totals may follow, in fewer columns.
	if extended := f.extend(box, fromOrder); extended.Y1 > box.Y1 {
		rules.Horizontal = append(rules.Horizontal, Rule{At: box.Y1, From: f.Bounds.X0, To: f.Bounds.X1})
		box.Y1 = extended.Y1
		all = f.within(box)
	}
	if g := f.recognize(box, f.rows(all), rules); g != nil && g.width() == len(widths) {
		f.claim(Found{Box: box, Table: g.table(fromOrder), Lines: all})
	}
}

func endsInAmounts(row []textBlock) bool {
	return count(row[1:], func(b textBlock) bool { return isAmount(b.lines[0].Text) }) == len(row)-1
}

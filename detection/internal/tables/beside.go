package tables

import (
	"math"
	"slices"

	"vlmocr/detection/internal/lines"
	"vlmocr/document"
	"vlmocr/internal/text/patterns"
)

// splitBeside cuts a region in two where the file draws a table with labels of its own
// before or after all that stands beside it: another table, an address or a column of text. It returns
// nil for a single table.
func (f *finder) splitBeside(box document.Box) []document.Box {
	const minRows = 2
	rows := f.rows(f.within(box))
	for _, g := range columnGaps(rows) {
		if g.crossing > 0 || f.stopped() {
			continue
		}
		var left, right [][]*lines.Line
		for _, row := range rows {
			f.visits--
			at := count(row, func(l *lines.Line) bool { return l.Box.CenterX() < g.middle() })
			if at > 0 {
				left = append(left, row[:at])
			}
			if at < len(row) {
				right = append(right, row[at:])
			}
		}
		if len(right) < minRows || !drawnApart(left, right) || 2*count(right, func(row []*lines.Line) bool { return patterns.IsNumeric(row[0].Text) }) > len(right) {
			continue
		}
		// A column of labels may be drawn on its own, but each then has its row.
		if 2*labelledRows(left) >= max(len(left), 2*minRows) || 4*labelledRows(right) >= 3*len(right) && 4*(len(rows)-len(right)) >= len(left) {
			a, b := lines.Bounds(slices.Concat(left...)), lines.Bounds(slices.Concat(right...))
			if f.rulesRunOver(a, b) == 0 {
				f.gutters = append(f.gutters, Rule{At: g.middle(), From: box.Y0, To: box.Y1})
				a.X1, b.X0 = min(a.X1, g.middle()), max(b.X0, g.middle())
				return []document.Box{withoutTitles(a, left), withoutTitles(b, right)}
			}
		}
	}
	return nil
}

// drawnApart reports whether all of one set of rows is drawn before any of the other.
func drawnApart(a, b [][]*lines.Line) bool {
	p, q := (&region{rows: a}).profile(), (&region{rows: b}).profile()
	return max(p.first, q.first) < math.MaxInt && (p.last < q.first || q.last < p.first)
}

// labelledRows counts the rows that have a label and more, and are drawn after the row above.
func labelledRows(rows [][]*lines.Line) (labelled int) {
	for i, row := range rows {
		if len(row) > 1 && isLabel(row[0]) && (i == 0 || row[0].First > rows[i-1][len(rows[i-1])-1].First) {
			labelled++
		}
	}
	return labelled
}

// withoutTitles shortens a box to the rows that have several cells, and a header above them
// whose cells stand too close to tell apart.
func withoutTitles(box document.Box, rows [][]*lines.Line) document.Box {
	box = fullRowsOf(box, rows)
	if i := slices.IndexFunc(rows, func(row []*lines.Line) bool { return len(row) > 1 }); i > 0 {
		if l := rows[i-1][0]; lines.SameSize(l.Size, rows[i][0].Size) && l.Box.X1 > rows[i][len(rows[i])-1].Box.X0 {
			box.Y0 = l.Box.Y0
		}
	}
	return box
}

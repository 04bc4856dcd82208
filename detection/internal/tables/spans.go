package tables

import (
	"math"
	"slices"

	"vlmocr/detection/internal/lines"
	"vlmocr/internal/text/patterns"
)

// spanGroupLabels lets a label in the first column span the rows that it stands for:
// those between two rules, or those that it is centred on.
func (g *grid) spanGroupLabels(at layout) {
	first := max(1, indexAt(g.rows, g.headerEnd+1))
	if g.width() < 2 || first >= g.height() {
		return
	}
	groups := g.ruledGroups(at, first)
	if groups == nil {
		groups = g.centredGroups(at, first)
	}
	for _, group := range groups {
		for r := group.first + 1; r <= group.last; r++ {
			at.merge(at[group.first][0], at[r][0])
		}
	}
}

// rowGroup is the rows from first to last.
type rowGroup struct{ first, last int }

// ruledGroups returns the bands between rules that have one label and several full rows.
// It wants two: a single one may be a row and its unlabelled total.
func (g *grid) ruledGroups(at layout, first int) (groups []rowGroup) {
	for start, r := first, first; r < g.height(); r++ {
		if r < len(g.rows) && !g.rows[r].ruledAlong(extent(g.columns, 0, 1, g.box.X0, g.box.X1)) {
			continue
		}
		var labels []*cell
		for _, row := range at[start : r+1] {
			labels = append(labels, row[0])
		}
		if r > start && filled(slices.Compact(labels)) == 1 && hasSubLabels(at[start:r+1]) && standsForRows(at[start:r+1]) {
			groups = append(groups, rowGroup{start, r})
		}
		start = r + 1
	}
	if len(groups) < 2 {
		return nil
	}
	return groups
}

// hasSubLabels reports whether each row has text of its own in the second column, and
// not only the bracketed error of the number above.
func hasSubLabels(rows layout) bool {
	return !slices.ContainsFunc(rows, func(row []*cell) bool {
		return row[1] == row[0] || len(row[1].lines) == 0 || row[1].lines[0].Text[0] == '(' || row[1].lines[0].Text[0] == '['
	})
}

// standsForRows reports whether the text in the first column of some rows can be one label
// for them all. Level with an amount, a label is that amount's own, unless it is centred.
func standsForRows(rows layout) bool {
	var labels []*lines.Line
	own := 0
	for r, row := range rows {
		if r > 0 && row[0] == rows[r-1][0] || len(row[0].lines) == 0 {
			continue
		}
		labels = append(labels, row[0].lines...)
		if len(row) > 1 && row[1] != row[0] && len(row[1].lines) > 0 && holdsAmount(row[1].lines[0]) && (r == 0 || own > 0) &&
			!patterns.StartsLower(row[0].lines[0].Text) {
			own++
		}
	}
	if own == 0 || len(rows[len(rows)-1][1].lines) == 0 {
		return own <= 1
	}
	middle := lines.Bounds(slices.Concat(rows[0][1].lines, rows[len(rows)-1][1].lines)).CenterY()
	return own == 1 && math.Abs(lines.Bounds(labels).CenterY()-middle) < labels[0].Size/3
}

// centredGroups divides the body among its labels, if each lies at the middle of its
// share. A last row, the total, may have none.
func (g *grid) centredGroups(at layout, first int) (groups []rowGroup) {
	if !hasSubLabels(at[first:]) {
		return nil
	}
	middle := func(from, to int) float64 {
		return lines.Bounds(at[from][1].lines).Union(lines.Bounds(at[to][1].lines)).CenterY()
	}
	for start := first; start < g.height(); {
		r := start
		for r < g.height() && len(at[r][0].lines) == 0 {
			r++
		}
		if r == g.height() && r == start+1 && len(groups) > 1 {
			break
		}
		if r == g.height() {
			return nil
		}
		label := at[r][0]
		y, end := lines.Bounds(label.lines).CenterY(), label.bottom-1
		for end+1 < g.height() && len(at[end+1][0].lines) == 0 && math.Abs(middle(start, end+1)-y) < math.Abs(middle(start, end)-y) {
			end++
		}
		if math.Abs(middle(start, end)-y) > label.lines[0].Size/2 {
			return nil
		}
		groups, start = append(groups, rowGroup{start, end}), end+1
	}
	return groups
}

package tables

import (
	"slices"
	"strings"

	"vlmocr/detection/internal/lines"
	"vlmocr/internal/text/patterns"
)

// layout says which cell covers each place of the grid.
type layout [][]*cell

// makeCells puts the text in its places, and merges the places that nothing separates.
func (g *grid) makeCells() {
	at := make(layout, g.height())
	for r := range at {
		at[r] = make([]*cell, g.width())
		for c := range at[r] {
			at[r][c] = &cell{top: r, left: c, bottom: r + 1, right: c + 1}
		}
	}
	for _, t := range g.texts {
		for _, p := range t.pieces {
			r := indexAt(g.rows, p.Box.CenterY())
			first, last := g.claimColumns(p)
			for c := first; c < last; c++ {
				at.merge(at[r][c], at[r][c+1])
			}
			at[r][first].lines = append(at[r][first].lines, p.Line)
		}
	}
	for r := range at {
		g.mergeAcross(at, r)
	}
	for c := range g.width() {
		g.mergeDown(at, c)
	}
	g.spanGroupLabels(at)
	for r, row := range at {
		for c, cell := range row {
			if cell.top == r && cell.left == c {
				g.cells = append(g.cells, cell)
			}
		}
	}
	g.dropUnusedBoundaries()
}

// claimColumns gives the columns of a piece. Text that overflows a ruled cell stays in it.
func (g *grid) claimColumns(p piece) (first, last int) {
	for _, b := range g.columns[p.first:p.last] {
		if b.isDrawn() && b.ruledAlong(p.Box.Y0, p.Box.Y1) {
			c := indexAt(g.columns, p.Box.CenterX())
			return c, c
		}
	}
	return p.first, p.last
}

// merge joins two neighbours, if together they make a rectangle.
func (at layout) merge(a, b *cell) {
	sideBySide := a.top == b.top && a.bottom == b.bottom && a.right == b.left
	stacked := a.left == b.left && a.right == b.right && a.bottom == b.top
	if !sideBySide && !stacked {
		return
	}
	a.bottom, a.right, a.lines = b.bottom, b.right, append(a.lines, b.lines...)
	for r := b.top; r < b.bottom; r++ {
		for c := b.left; c < b.right; c++ {
			at[r][c] = a
		}
	}
}

// mergeAcross joins the cells of a row between which a column's rule is left out,
// unless each has text of its own.
func (g *grid) mergeAcross(at layout, r int) {
	top, bottom := extent(g.rows, r, r+1, g.box.Y0, g.box.Y1)
	open := func(c int) bool {
		b := g.columns[c]
		return g.ruledColumns && !b.ruledAlong(top, bottom) && (b.isDrawn() || len(b.rules) > 0 && g.isShaded(r))
	}
	for start, c := 0, 0; c < g.width(); c++ {
		if c < len(g.columns) && (at[r][c] == at[r][c+1] || open(c)) {
			continue
		}
		if run := slices.Compact(slices.Clone(at[r][start : c+1])); filled(run) <= 1 || isOnePhrase(run) {
			for _, next := range run[1:] {
				at.merge(run[0], next)
			}
		}
		start = c + 1
	}
}

// isOnePhrase reports whether the text of some cells stands no further apart than words do.
func isOnePhrase(cells []*cell) bool {
	var last *lines.Line
	for _, c := range cells {
		if len(c.lines) == 0 {
			continue
		}
		l := c.lines[0]
		if last != nil && (l.Box.X0-last.Box.X1 > l.Size || !isLabel(l)) {
			return false
		}
		last = l
	}
	return true
}

// isShaded reports whether a row lies between horizontal edges, and so has
// vertical ones wherever its cells end.
func (g *grid) isShaded(r int) bool {
	return r == 0 && len(g.rows) > 0 && len(g.rows[0].rules) > 0
}

func filled(cells []*cell) (n int) {
	for _, c := range cells {
		if len(c.lines) > 0 {
			n++
		}
	}
	return n
}

// mergeDown joins the cells of a column between which a row's rule is left out.
func (g *grid) mergeDown(at layout, c int) {
	left, right := extent(g.columns, c, c+1, g.box.X0, g.box.X1)
	open := func(r int) bool {
		b, above, below := g.rows[r], at[r][c], at[r+1][c]
		switch {
		case above.left != below.left || above.right != below.right || b.ruledAlong(left, right):
			return false
		case b.at < g.headerEnd-1:
			return true
		case g.ruledColumns:
			return b.isRuled()
		}
		return b.at > g.headerEnd+1 && c == 0 && slices.ContainsFunc(b.rules, func(r Rule) bool { return !r.Edge && r.To >= g.box.X1-stackSlack })
	}
	for start, r := 0, 0; r < g.height(); r++ {
		if r < len(g.rows) && open(r) {
			continue
		}
		var run []*cell
		for i := start; i <= r; i++ {
			run = append(run, at[i][c])
		}
		inHeader := r < len(g.rows) && g.rows[r].at <= g.headerEnd+1
		if run = slices.Compact(run); inHeader || (filled(run) <= 1 || flows(run)) && (c > 0 || standsForRows(at[start:r+1])) {
			for _, next := range run[1:] {
				at.merge(run[0], next)
			}
		}
		start = r + 1
	}
}

// flows reports whether the text of some cells reads on as one paragraph would.
func flows(cells []*cell) bool {
	var all []*lines.Line
	for _, c := range cells {
		all = append(all, c.lines...)
	}
	for i := 1; i < len(all); i++ {
		if patterns.IsNumeric(all[i].Text) && patterns.IsNumeric(all[i-1].Text) {
			return false
		}
	}
	// Text with about one line in each of the rows is as many cells.
	inEach := 10*filled(cells) >= 7*len(cells) && len(all) <= filled(cells)+len(cells)/4
	readsOn := len(all) > 1 && !patterns.StartsLower(all[0].Text) && patterns.StartsLower(all[len(all)-1].Text) &&
		!slices.ContainsFunc(all[1:], func(l *lines.Line) bool { return !patterns.StartsLower(strings.TrimPrefix(l.Text, "(")) })
	return !inEach || readsOn || len(cells) == 2 && all[1].Base-all[0].Base < maxWrapPitch*all[1].Size
}

// dropUnusedBoundaries removes the lines of the grid that every cell spans.
func (g *grid) dropUnusedBoundaries() {
	drop := func(bs []boundary, edges func(*cell) (from, to *int)) []boundary {
		used := make([]bool, len(bs)+2)
		for _, c := range g.cells {
			from, _ := edges(c)
			used[*from] = true
		}
		var kept []boundary
		renumbered := make([]int, len(bs)+2)
		for i, b := range bs {
			if used[i+1] {
				kept = append(kept, b)
			}
			renumbered[i+1] = len(kept)
		}
		renumbered[len(bs)+1] = len(kept) + 1
		for _, c := range g.cells {
			from, to := edges(c)
			*from, *to = renumbered[*from], renumbered[*to]
		}
		return kept
	}
	g.columns = drop(g.columns, func(c *cell) (*int, *int) { return &c.left, &c.right })
	g.rows = drop(g.rows, func(c *cell) (*int, *int) { return &c.top, &c.bottom })
}

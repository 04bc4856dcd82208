package reconcile

import (
	"cmp"
	"slices"
	"strings"

	"vlmocr/document"
	"vlmocr/internal/text/worddiff"
)

// maxWrongShare of a table's printed words may be missing or misread in the model's.
// Beyond that it is no reading of the table, and its grid says nothing.
const maxWrongShare = 0.35

// checkTable keeps the model's grid, and puts the printed words that its cells lack
// where they are printed.
func (c *comparison) checkTable(b *document.Block) {
	read := c.wordsOf(b)
	exact := slices.DeleteFunc(slices.Clone(read), func(i int) bool { return !c.isExact(i) })
	fromPicture := c.followsPicture(b) || slices.ContainsFunc(exact, func(i int) bool { return onPicture(c.layer[c.OfA[i]]) })
	isEstimate := slices.ContainsFunc(read, func(i int) bool { return strings.HasPrefix(c.read[i].Text.String(), "~") && !c.isExact(i) })
	if fromPicture && (2*len(exact) < len(read) || isEstimate) && !slices.ContainsFunc(exact, func(i int) bool { return c.layer[c.OfA[i]].Block.Table != nil }) {
		for _, i := range read { // a chart's data, or a picture of a table
			c.done[c.read[i].Container] = true
			if !c.isExact(i) || onPicture(c.layer[c.OfA[i]]) {
				c.Unpair(i)
			}
		}
		return
	}
	printed := c.printedIn(b, exact)
	if len(printed) == 0 {
		return
	}
	if tables := c.betterTables(b, printed); len(tables) > 0 {
		c.swap([]*document.Block{b}, tables, "the model's table lacks much of its text")
		return
	}
	newCellFiller(c, b, read, printed).fill()
}

// printedIn returns the layer's words that belong in a table of the model's: those
// that it has, and the free ones among them.
func (c *comparison) printedIn(b *document.Block, exact []int) (printed []int) {
	var area document.Box
	for _, i := range exact {
		area = area.Union(c.printed[c.OfA[i]].box)
	}
	lead := map[*document.Block]int{}
	for j, i := range c.OfB {
		if i != worddiff.None && c.read[i].Block == b {
			lead[c.layer[j].Block]++
		} else if i != worddiff.None {
			lead[c.layer[j].Block]--
		}
	}
	for j, w := range c.layer {
		box := c.printed[j].box
		votes, hasPairs := lead[w.Block]
		switch i := c.OfB[j]; {
		case box.Area() == 0:
		case i != worddiff.None && c.read[i].Block == b, c.isFree(j) && votes > 0 && (w.Block.Table != nil || area.OverlapY(box) > 0):
			printed = append(printed, j)
		case c.isFree(j) && !hasPairs && area.Contains(w.Block.Box.Grow(-box.Height()/2)):
			printed = append(printed, j)
		}
	}
	return printed
}

// betterTables returns the layer's tables for some words, if the model's table gets
// too many of those wrong and they hold most of them.
func (c *comparison) betterTables(b *document.Block, printed []int) (tables []*document.Block) {
	const minWrong = 5 // a small table's few slips are fixed in place
	wrong, inTables := 0, 0
	for _, j := range printed {
		w, i := c.layer[j], c.OfB[j]
		if isGarbled(w) {
			return nil
		}
		if w.Characters() != "" && (i == worddiff.None || !c.isExact(i)) {
			wrong++
		}
		if w.Block.Table != nil {
			inTables, tables = inTables+1, append(tables, w.Block)
		}
	}
	if wrong < minWrong || float64(wrong) <= maxWrongShare*float64(len(printed)) || float64(inTables) < (1-maxWrongShare)*float64(len(printed)) ||
		slices.ContainsFunc(worddiff.Words(b), isMath) {
		return nil
	}
	for j, i := range c.OfB {
		if i != worddiff.None && c.read[i].Block.Table != nil && c.read[i].Block != b && slices.Contains(tables, c.layer[j].Block) && isProse(c.layer[j]) {
			return nil // the model divided the layer's table, and another of its own has a part
		}
	}
	return slices.Compact(tables)
}

// grid is a table's cell at each position, while rows and columns are added.
type grid struct {
	rows []*row
	// columns has each column's usual left and right edge; zero if that is not known.
	columns []document.Box
}

type row struct {
	cells []*document.Cell
	// printed says that a printed line is known to be this row's.
	printed, header bool
}

func newGrid(table *document.Table) *grid {
	g := &grid{columns: make([]document.Box, table.Columns)}
	for r, cells := range table.Grid() {
		g.rows = append(g.rows, &row{cells: cells, header: r < table.HeaderRows})
	}
	return g
}

// between returns the cell that spans two neighbouring positions, or else a new one.
func between(a, b *document.Cell) *document.Cell {
	if a != nil && a == b {
		return a
	}
	return &document.Cell{}
}

func (g *grid) cell(r, c int) *document.Cell {
	if r < 0 || r >= len(g.rows) || c < 0 || c >= len(g.rows[r].cells) {
		return nil
	}
	return g.rows[r].cells[c]
}

func (g *grid) insertRow(at int) *row {
	added := &row{header: at < len(g.rows) && g.rows[at].header}
	for c := range g.columns {
		added.cells = append(added.cells, between(g.cell(at-1, c), g.cell(at, c)))
	}
	g.rows = slices.Insert(g.rows, at, added)
	return added
}

func (g *grid) insertColumn(at int, edges document.Box) {
	for r, row := range g.rows {
		row.cells = slices.Insert(row.cells, at, between(g.cell(r, at-1), g.cell(r, at)))
	}
	g.columns = slices.Insert(g.columns, at, edges)
}

// writeTo lays the cells out as a table again.
func (g *grid) writeTo(table *document.Table) {
	table.Columns, table.HeaderRows, table.Rows = len(g.columns), 0, make([][]*document.Cell, len(g.rows))
	for r, row := range g.rows {
		if row.header {
			table.HeaderRows++
		}
		table.Rows[r] = []*document.Cell{}
		for c, cell := range row.cells {
			if cell == g.cell(r-1, c) || cell == g.cell(r, c-1) {
				continue
			}
			for cell.RowSpan = 1; g.cell(r+cell.RowSpan, c) == cell; {
				cell.RowSpan++
			}
			for cell.ColSpan = 1; g.cell(r, c+cell.ColSpan) == cell; {
				cell.ColSpan++
			}
			table.Rows[r] = append(table.Rows[r], cell)
		}
	}
}

// medianEdges returns the usual left and right edge of some boxes.
func medianEdges(boxes []document.Box) (edges document.Box) {
	if len(boxes) == 0 {
		return edges
	}
	slices.SortFunc(boxes, func(a, b document.Box) int { return cmp.Compare(a.X0, b.X0) })
	edges.X0 = boxes[(len(boxes)-1)/2].X0
	slices.SortFunc(boxes, func(a, b document.Box) int { return cmp.Compare(a.X1, b.X1) })
	edges.X1 = boxes[len(boxes)/2].X1
	return edges
}

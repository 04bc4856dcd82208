package markup

import (
	"strconv"
	"strings"
)

// maxSpan is HTML's limit on colspan. It keeps a huge span in a model's output from exhausting memory.
const maxSpan = 1000

// A Cell is one td or th.
type Cell struct {
	Text             string // tags inside it are kept, without their attributes
	RowSpan, ColSpan int
	InnerTags        int
}

// A Table is rows of cells as they are written.
type Table [][]*Cell

// A Grid has, at each row and column, the cell that covers it, or nil.
type Grid [][]*Cell

// Tables returns the pipe and HTML tables of markdown, in order.
func Tables(markdown string) []Table {
	var b tableBuilder
	scanHTML(PipesToHTML(markdown), &b)
	b.closeCell()
	return b.tables
}

// Grid lays the table out. Where spans overlap, the later cell wins.
func (t Table) Grid() Grid {
	var g Grid
	for row, cells := range t {
		col := 0
		for _, cell := range cells {
			for g.At(row, col) != nil {
				col++
			}
			g = g.cover(row, col, cell)
		}
	}
	return g
}

// At returns the cell that covers a position, or nil.
func (g Grid) At(row, col int) *Cell {
	if row < 0 || row >= len(g) || col < 0 || col >= len(g[row]) {
		return nil
	}
	return g[row][col]
}

func (g Grid) cover(top, left int, cell *Cell) Grid {
	bottom, right := top+min(cell.RowSpan, maxSpan), left+min(cell.ColSpan, maxSpan)
	for len(g) < bottom {
		g = append(g, nil)
	}
	for row := top; row < bottom; row++ {
		for len(g[row]) < right {
			g[row] = append(g[row], nil)
		}
		for col := left; col < right; col++ {
			g[row][col] = cell
		}
	}
	return g
}

// tableBuilder collects tables from scanHTML. They don't nest: an inner table
// ends the outer one.
type tableBuilder struct {
	tables   []Table
	inTable  bool
	cell     *Cell
	cellText strings.Builder
}

func (b *tableBuilder) startTag(name string, attributes []attribute) {
	last := len(b.tables) - 1
	switch {
	case name == "table":
		b.closeCell()
		b.tables, b.inTable = append(b.tables, nil), true
	case !b.inTable:
	case name == "tr":
		b.tables[last] = append(b.tables[last], nil)
	case (name == "td" || name == "th") && len(b.tables[last]) > 0:
		b.closeCell()
		b.cell = &Cell{RowSpan: span(attributes, "rowspan"), ColSpan: span(attributes, "colspan")}
		row := &b.tables[last][len(b.tables[last])-1]
		*row = append(*row, b.cell)
	case b.cell != nil:
		b.cell.InnerTags++
		if name == "br" {
			b.text(" ")
		} else {
			b.text("<" + name + ">")
		}
	}
}

func (b *tableBuilder) endTag(name string) {
	switch name {
	case "table":
		b.inTable = false
		b.closeCell()
	case "td", "th":
		b.closeCell()
	case "br":
	default:
		b.text("</" + name + ">")
	}
}

func (b *tableBuilder) text(s string) {
	if b.cell != nil {
		b.cellText.WriteString(s)
	}
}

var lineBreak = lazyRegexp(lineBreakTag)

func (b *tableBuilder) closeCell() {
	if b.cell == nil {
		return
	}
	// A pipe cell's own entities and <br> were escaped on the way to HTML, so
	// they only come out in this second pass.
	b.cell.Text = CollapseSpace(lineBreak().ReplaceAllString(unescape(b.cellText.String()), " "))
	b.cell = nil
	b.cellText.Reset()
}

func span(attributes []attribute, name string) int {
	n := 1
	for _, a := range attributes {
		if a.name == name && a.value != "" && strings.Trim(a.value, "0123456789") == "" {
			n, _ = strconv.Atoi(a.value) // overflow gives the largest int
		}
	}
	return max(1, n)
}

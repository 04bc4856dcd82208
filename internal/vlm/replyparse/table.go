package replyparse

import (
	"slices"
	"strconv"

	"golang.org/x/net/html"

	"vlmocr/document"
)

const (
	// maxColumns is more than any page prints. The cells of a longer row go on in
	// the next, so that a grid stays in proportion to its answer.
	maxColumns = 128
	// raggedConfidence marks a table whose rows had to be padded to one length.
	raggedConfidence = 0.5
)

func (w *walker) addTable(n *html.Node, s scope) {
	w.flush()
	var rows [][]*document.Cell
	headerRows := 0
	for _, part := range tableParts(n) {
		if part.Data == "caption" {
			w.walk(part, s)
			continue
		}
		row, isHeader := w.readRow(part)
		if isHeader && headerRows == len(rows) {
			headerRows++
		}
		rows = append(rows, row)
	}
	// A pipe table cannot do without a head, so an empty one means none.
	if headerRows == 1 && !slices.ContainsFunc(rows[0], hasText) && !slices.ContainsFunc(rows[0], func(c *document.Cell) bool { return c.RowSpan > 1 }) {
		rows, headerRows = rows[1:], 0
	}
	if table := layOut(rows); table.Columns > 0 {
		if headerRows < len(table.Rows) {
			table.HeaderRows = headerRows
		}
		w.emit(&document.Block{Type: document.TableBlock, Table: table}, s)
	} else if s.box.Area() > 0 {
		w.reply.EmptyTables = append(w.reply.EmptyTables, EmptyTable{s.box, len(w.reply.Blocks)})
	}
}

func hasText(c *document.Cell) bool { return len(c.Text) > 0 }

// tableParts lists a table's caption and rows, but not those of tables inside it.
func tableParts(n *html.Node) (parts []*html.Node) {
	for child := range n.ChildNodes() {
		switch child.Data {
		case "caption", "tr":
			parts = append(parts, child)
		case "thead", "tbody", "tfoot":
			parts = append(parts, tableParts(child)...)
		}
	}
	return parts
}

func (w *walker) readRow(tr *html.Node) (row []*document.Cell, isHeader bool) {
	heads, values := 0, 0
	for n := range tr.ChildNodes() {
		if n.Type != html.ElementNode {
			continue
		}
		inner := walker{placeholders: w.placeholders}
		for child := range n.ChildNodes() {
			inner.walk(child, scope{inCell: true})
		}
		cell := &document.Cell{Text: trim(inner.text), RowSpan: spanOf(n, "rowspan"), ColSpan: spanOf(n, "colspan")}
		if n.Data == "th" {
			heads++
		} else if hasText(cell) {
			values++
		}
		row = append(row, cell)
	}
	return row, tr.Parent.Data == "thead" || heads > 0 && values == 0
}

func spanOf(cell *html.Node, name string) int {
	n, _ := strconv.Atoi(attribute(cell, name))
	return min(max(1, n), maxColumns)
}

// layOut makes rows of cells cover a grid exactly once: it cuts the spans that
// collide or reach outside, and fills the holes with empty cells.
func layOut(rows [][]*document.Cell) *document.Table {
	type placed struct {
		*document.Cell
		column int
	}
	var (
		starts [][]placed
		// covered gives, for each column, the first row that no cell so far covers.
		covered [maxColumns]int
		taken   [][maxColumns]bool
	)
	table := &document.Table{Confidence: 1}
	for _, row := range rows {
		for first := true; first || len(row) > 0; first = false {
			r := len(starts)
			starts, taken = append(starts, nil), append(taken, [maxColumns]bool{})
			for c := 0; c < maxColumns; c++ {
				if covered[c] <= r && len(row) > 0 {
					cell, width := row[0], 0
					for ; width < cell.ColSpan && c+width < maxColumns && covered[c+width] <= r; width++ {
						covered[c+width] = r + cell.RowSpan
					}
					cell.ColSpan, row = width, row[1:]
					starts[r] = append(starts[r], placed{cell, c})
					table.Columns = max(table.Columns, c+1) // a column in which no cell starts is none
				}
				taken[r][c] = covered[c] > r
			}
		}
	}
	for r, cells := range starts {
		row := []*document.Cell{}
		for c := range table.Columns {
			if len(cells) > 0 && cells[0].column == c {
				cell := cells[0].Cell
				cell.RowSpan, cell.ColSpan = min(cell.RowSpan, len(starts)-r), min(cell.ColSpan, table.Columns-c)
				row, cells = append(row, cell), cells[1:]
			} else if !taken[r][c] {
				row = append(row, &document.Cell{RowSpan: 1, ColSpan: 1})
				table.Confidence = raggedConfidence
			}
		}
		table.Rows = append(table.Rows, row)
	}
	return table
}

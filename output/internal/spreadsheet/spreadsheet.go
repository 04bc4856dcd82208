// Package spreadsheet writes a document's tables as CSV or as a workbook. Start with [Tables].
package spreadsheet

import (
	"fmt"
	"slices"
	"strings"

	"vlmocr/document"
	"vlmocr/internal/text/latex"
	"vlmocr/output/internal/serialize"
)

// Table is one of a document's tables, joined with its continuations.
type Table struct {
	*document.Table
	Caption string
	// Pages are those that it is printed on, in order.
	Pages []*document.Page
}

// Tables lists the tables that the Markdown has.
func Tables(doc *document.Document) (tables []Table) {
	for _, e := range serialize.Entries(doc, serialize.Options{Plain: true}) {
		if e.Block == nil || e.Block.Table == nil {
			continue
		}
		t := Table{Table: e.Block.Table, Caption: e.Block.Caption}
		for _, origin := range e.Origins {
			t.Pages = append(t.Pages, origin.Page)
		}
		t.Pages = slices.Compact(t.Pages)
		tables = append(tables, t)
	}
	return tables
}

// eachCell visits the cells with the row and the column in which each begins.
func (t Table) eachCell(visit func(row, column int, cell *document.Cell)) {
	grid := t.Grid()
	for r, row := range grid {
		for c, cell := range row {
			if cell != nil && (c == 0 || row[c-1] != cell) && (r == 0 || grid[r-1][c] != cell) {
				visit(r, c, cell)
			}
		}
	}
}

// cellText returns a cell as plain text. Raised and lowered text stays so, or 12 with
// footnote 3 would become 123.
func cellText(cell *document.Cell) string {
	var out strings.Builder
	for _, span := range cell.Text {
		switch {
		case span.Math:
			span.Text = latex.Linear(span.Text)
		case !strings.ContainsAny(span.Text, "0123456789"):
		case span.Sup, span.Note:
			span.Text = latex.Linear(fmt.Sprintf("{}^{%s}", latex.Text(span.Text)))
		case span.Sub:
			span.Text = latex.Linear(fmt.Sprintf("{}_{%s}", latex.Text(span.Text)))
		}
		out.WriteString(span.Text)
	}
	return out.String()
}

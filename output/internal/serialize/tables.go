package serialize

import (
	"slices"
	"strings"

	"vlmocr/document"
	"vlmocr/internal/text/dehyphen"
	"vlmocr/internal/text/patterns"
	"vlmocr/output/internal/assemble"
)

// appendRows carries the entry's table on with the part on the next page, and returns
// the row at which that part's own rows begin. It copies the document's table only
// once, as one may run over thousands of pages.
func (e *Entry) appendRows(tail *document.Table, lexicon func() *dehyphen.Lexicon) (start int) {
	if len(e.Origins) == 1 {
		table := *e.Block.Table
		table.Rows = slices.Clone(table.Rows)
		e.Block = edit(e.Block)
		e.Block.Table = &table
	}
	table := e.Block.Table
	rows, start := tail.Rows[assemble.RepeatedRows(table, tail):], len(table.Rows)
	if len(rows) > 0 && start > table.HeaderRows && isRestOfRow(table, rows[0]) {
		joined := slices.Clone(table.Rows[start-1])
		for i, rest := range rows[0] {
			if len(rest.Text) > 0 {
				cell := *joined[i]
				cell.Text = lexicon().Join(cell.Text, rest.Text)
				joined[i] = &cell
			}
		}
		table.Rows[start-1], rows = joined, rows[1:]
	}
	table.Rows = append(table.Rows, rows...)
	return start
}

const (
	// minWrappedWords is a cell of more than one line.
	minWrappedWords = 5
	// rowsCompared is enough of a table to tell whether it labels every row.
	rowsCompared = 20
)

// isRestOfRow reports whether row is what a page break cut off the table's last row: each
// of its cells carries on a text, and it has no label, or one that goes on in mid-sentence.
func isRestOfRow(table *document.Table, row []*document.Cell) bool {
	last := table.Rows[len(table.Rows)-1]
	if len(row) != table.Columns || len(last) != table.Columns {
		return false
	}
	long, midSentence := false, false
	for i, cell := range row {
		head, rest := last[i].Text.String(), cell.Text.String()
		if cell.RowSpan > 1 || rest != "" && (head == "" || patterns.IsNumeric(head) || patterns.IsNumeric(rest)) {
			return false
		}
		if rest == "" {
			continue
		}
		goesOn := patterns.StartsLower(rest) && !patterns.StartsLower(head) && !patterns.EndsSentence(head)
		if i == 0 && !goesOn {
			return false
		}
		long, midSentence = long || len(strings.Fields(head)) >= minWrappedWords, midSentence || goesOn
	}
	recent := table.Rows[max(table.HeaderRows, len(table.Rows)-rowsCompared):]
	labelled := !slices.ContainsFunc(recent, func(r []*document.Cell) bool { return len(r) < table.Columns || len(r[0].Text) == 0 })
	return long && (midSentence || labelled && len(recent) > 1)
}

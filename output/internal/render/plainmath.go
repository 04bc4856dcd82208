package render

import (
	"slices"

	"vlmocr/document"
	"vlmocr/internal/text/latex"
)

// WithoutLaTeX returns a copy of a block with its formulas as linear text, or the block
// itself if it has none.
func WithoutLaTeX(b *document.Block) *document.Block {
	inCells := false
	for cell := range b.Table.Cells() {
		inCells = inCells || hasMath(cell.Text)
	}
	if !inCells && !hasMath(b.Text) {
		return b
	}
	plain := *b
	plain.Text, plain.Fragment = linearText(b.Text), nil
	if inCells {
		table := *b.Table
		table.Rows = slices.Clone(table.Rows)
		for i, row := range table.Rows {
			table.Rows[i] = slices.Clone(row)
			for j, original := range row {
				cell := *original
				cell.Text = linearText(cell.Text)
				table.Rows[i][j] = &cell
			}
		}
		plain.Table = &table
	}
	return &plain
}

func hasMath(text document.Text) bool {
	return slices.ContainsFunc(text, func(s document.Span) bool { return s.Math })
}

func linearText(text document.Text) (plain document.Text) {
	for _, s := range text {
		if s.Math {
			s.Text, s.Math = latex.Linear(s.Text), false
		}
		plain = plain.Append(s)
	}
	return plain
}

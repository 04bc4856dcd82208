package document

import (
	"encoding/json"
	"iter"
	"strings"
)

// Table is a grid of cells, laid out as in HTML: a row lists the cells that
// start in it, and together the cells cover the grid exactly once.
type Table struct {
	Columns    int `json:"columns"`
	HeaderRows int `json:"header_rows"`
	// Confidence, from 0 to 1, is how sure the rules are of the structure.
	Confidence float64   `json:"confidence"`
	Rows       [][]*Cell `json:"rows"`
}

// Cell is one cell of a table.
type Cell struct {
	Text Text `json:"-"`
	// RowSpan and ColSpan are at least 1.
	RowSpan int `json:"rowspan"`
	ColSpan int `json:"colspan"`
	Box     Box `json:"bbox,omitzero"`

	Lines []Line `json:"-"`
}

// Cells yields every cell, row by row. A nil table has none.
func (t *Table) Cells() iter.Seq[*Cell] {
	return func(yield func(*Cell) bool) {
		if t == nil {
			return
		}
		for _, row := range t.Rows {
			for _, cell := range row {
				if !yield(cell) {
					return
				}
			}
		}
	}
}

// Grid gives the cell that covers each position; nil where none does.
func (t *Table) Grid() [][]*Cell {
	grid := make([][]*Cell, len(t.Rows))
	for r := range grid {
		grid[r] = make([]*Cell, t.Columns)
	}
	for r, row := range t.Rows {
		c := 0
		for _, cell := range row {
			for c < t.Columns && grid[r][c] != nil {
				c++
			}
			for y := r; y < min(r+cell.RowSpan, len(grid)); y++ {
				for x := c; x < min(c+cell.ColSpan, t.Columns); x++ {
					grid[y][x] = cell
				}
			}
		}
	}
	return grid
}

// String gives a line for each row, with tabs between the columns.
func (t *Table) String() string {
	var b strings.Builder
	grid := t.Grid()
	for r, row := range grid {
		if r > 0 {
			b.WriteByte('\n')
		}
		for c, cell := range row {
			if c > 0 {
				b.WriteByte('\t')
			}
			if cell != nil && (c == 0 || row[c-1] != cell) && (r == 0 || grid[r-1][c] != cell) {
				b.WriteString(strings.ReplaceAll(cell.Text.String(), "\n", " "))
			}
		}
	}
	return b.String()
}

// cellFields is a Cell without its JSON methods.
type cellFields Cell

type cellJSON struct {
	textJSON
	*cellFields
}

// MarshalJSON adds "text" and, where it has styles, "spans".
func (c *Cell) MarshalJSON() ([]byte, error) {
	return marshal(cellJSON{c.Text.toJSON(), (*cellFields)(c)})
}

// UnmarshalJSON reads what MarshalJSON wrote.
func (c *Cell) UnmarshalJSON(data []byte) error {
	j := cellJSON{cellFields: (*cellFields)(c)}
	err := json.Unmarshal(data, &j)
	c.Text = j.text()
	return err
}

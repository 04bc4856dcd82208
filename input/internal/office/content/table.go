package content

import (
	"maps"
	"slices"

	"vlmocr/document"
	"vlmocr/internal/sys/problem"
)

const (
	// MaxCells bounds a page's tables, empty cells included. It is a full-length sheet of 19 columns.
	MaxCells = 20_000_000
	// MaxColumns is the width of a worksheet.
	MaxColumns = 16384
	// maxCovered bounds the positions that merged cells cover, which cost memory but no bytes in the file.
	maxCovered = 1_000_000
	// maxTableBytes bounds the cells' text, since a file can repeat one long string in every cell.
	maxTableBytes = 1 << 30
)

// ErrTooManyCells says that a page's tables exceed MaxCells or MaxColumns.
var ErrTooManyCells = problem.Limit.Errorf("a sheet or table has more than %d cells or %d columns; split it", MaxCells, MaxColumns)

// Cell is a cell at a position. A span below 1 counts as 1.
type Cell struct {
	Row, Col         int32
	RowSpan, ColSpan int32
	Text             document.Text
	// Style is equal for a sheet's cells that are formatted alike. It is 0 where that is unknown.
	Style int32
}

// Bottom is the first row below the cell.
func (c Cell) Bottom() int { return int(c.Row) + max(int(c.RowSpan), 1) }

// Right is the first column after the cell.
func (c Cell) Right() int { return int(c.Col) + max(int(c.ColSpan), 1) }

// Grid collects the cells of a table whose cells hold blocks.
type Grid struct {
	Cells []Cell
	// HeaderRows counts the rows that the file marks as headers.
	HeaderRows int
	// first is the first cell's content, and rest what no cell could hold.
	first, rest []*document.Block
}

// Add appends a cell.
func (g *Grid) Add(row, col, rowSpan, colSpan int, blocks []*document.Block) {
	text, rest := Flatten(blocks)
	// A picture alone, such as a tick, is the cell's value.
	if len(text) == 0 && len(rest) == 1 && rest[0].Omitted == "" {
		text = Plain(rest[0].Description)
	}
	if len(g.Cells) == 0 {
		g.first = blocks
	}
	g.rest = append(g.rest, rest...)
	g.Cells = append(g.Cells, Cell{Row: int32(row), Col: int32(col), RowSpan: int32(min(rowSpan, MaxCells)), ColSpan: int32(min(colSpan, MaxColumns)), Text: text})
}

// Grid appends a table, and after it the pictures and comments from its cells. A table
// of one cell is only a frame, so its blocks are added instead.
func (b *Builder) Grid(g *Grid) {
	if len(g.Cells) == 1 {
		b.Add(g.first...)
		return
	}
	b.Table(g.Cells, g.HeaderRows)
	b.Add(g.rest...)
}

// Table appends a table, unless it has no text. Rows and columns in which no cell starts
// are left out, gaps get empty cells, and a span stops short of any other cell.
func (b *Builder) Table(cells []Cell, headerRows int) {
	if b.Stopped() || !slices.ContainsFunc(cells, func(c Cell) bool { return len(c.Text) > 0 }) {
		return
	}
	rows, cols := distinct(cells, func(c Cell) int32 { return c.Row }), distinct(cells, func(c Cell) int32 { return c.Col })
	if b.positions += len(rows) * len(cols); b.positions > MaxCells || len(cols) > MaxColumns {
		b.Failed(ErrTooManyCells)
		return
	}
	l := layout{rows: rows, cols: cols, cells: make([]document.Cell, len(rows)*len(cols))}
	for _, c := range cells {
		l.place(c)
		for _, s := range c.Text {
			b.tableBytes += len(s.Text)
		}
	}
	if b.tableBytes > maxTableBytes {
		b.Failed(problem.Limit.Errorf("a sheet or table has more than %d bytes of text; split it", maxTableBytes))
		return
	}
	for _, c := range cells {
		if c.RowSpan > 1 || c.ColSpan > 1 {
			b.covered += l.extend(c)
		}
	}
	if b.covered > maxCovered {
		b.Failed(problem.Limit.Errorf("merged cells cover more than %d positions; split the table", maxCovered))
		return
	}
	b.Add(&document.Block{Type: document.TableBlock, Table: l.table(headerRows)})
}

func distinct(cells []Cell, coordinate func(Cell) int32) []int {
	seen := map[int]bool{}
	for _, c := range cells {
		seen[int(coordinate(c))] = true
	}
	return slices.Sorted(maps.Keys(seen))
}

// layout is a table's positions, row by row. A position's RowSpan is 0 while it is
// free, and covered if it belongs to another cell.
type layout struct {
	rows, cols []int
	cells      []document.Cell
}

const covered = -1

// index returns the first row and column of the layout at or after the file's own.
func (l layout) index(row, col int) (r, c int) {
	r, _ = slices.BinarySearch(l.rows, row)
	c, _ = slices.BinarySearch(l.cols, col)
	return r, c
}

func (l layout) row(r int) []document.Cell { return l.cells[r*len(l.cols) : (r+1)*len(l.cols)] }

func (l layout) place(cell Cell) {
	r, c := l.index(int(cell.Row), int(cell.Col))
	// If the file gives a position twice, the last value is the one that is displayed.
	l.row(r)[c] = document.Cell{Text: cell.Text, RowSpan: 1, ColSpan: 1}
}

// extend lets a cell span as far as the positions are free, and returns how many it covers.
func (l layout) extend(cell Cell) (count int) {
	top, left := l.index(int(cell.Row), int(cell.Col))
	bottom, right := l.index(cell.Bottom(), cell.Right())
	at := &l.row(top)[left]
	if at.RowSpan*at.ColSpan > 1 {
		return 0
	}
	cover := func(positions []document.Cell) bool {
		if slices.ContainsFunc(positions, func(p document.Cell) bool { return p.RowSpan != 0 }) {
			return false
		}
		for i := range positions {
			positions[i].RowSpan = covered
		}
		return true
	}
	for next := left + 1; next < right && cover(l.row(top)[next:next+1]); next++ {
		at.ColSpan++
	}
	for next := top + 1; next < bottom && cover(l.row(next)[left:left+at.ColSpan]); next++ {
		at.RowSpan++
	}
	return at.RowSpan*at.ColSpan - 1
}

func (l layout) table(headerRows int) *document.Table {
	t := &document.Table{Columns: len(l.cols), Confidence: 1, Rows: make([][]*document.Cell, len(l.rows))}
	for r := range t.Rows {
		t.Rows[r] = make([]*document.Cell, 0, len(l.cols))
		for c := range l.cols {
			cell := &l.row(r)[c]
			if cell.RowSpan == covered {
				continue
			}
			cell.RowSpan, cell.ColSpan = max(cell.RowSpan, 1), max(cell.ColSpan, 1)
			t.Rows[r] = append(t.Rows[r], cell)
		}
	}
	// Beside a header over several columns, one that spans rows shows how deep the header is.
	if headerRows > 0 && slices.ContainsFunc(t.Rows[0], func(c *document.Cell) bool { return c.ColSpan > 1 }) {
		for _, cell := range t.Rows[0] {
			if cell.RowSpan < len(t.Rows) {
				headerRows = max(headerRows, cell.RowSpan)
			}
		}
	}
	t.HeaderRows = min(headerRows, len(l.rows))
	return t
}

package chunk

import (
	"slices"

	"vlmocr/document"
	"vlmocr/output/internal/render"
	"vlmocr/output/internal/serialize"
)

// tableSplitter splits between rows, and makes each part a table of its own.
type tableSplitter struct {
	whole piece
	table *document.Table
	grid  [][]*document.Cell
	html  bool
	// header is what each part but the first begins with.
	header [][]*document.Cell
	// allBreaks are the rows that a part may end before; no cell spans those of cleanBreaks.
	allBreaks, cleanBreaks []int
	from                   int
}

func newTableSplitter(whole piece) *tableSplitter {
	t := whole.block.Table
	s := &tableSplitter{whole: whole, table: t, grid: t.Grid(), html: render.HasSpans(t)}
	headerRows := t.HeaderRows
	if headerRows >= len(t.Rows) {
		headerRows = 0 // the table has no body
	}
	if s.header = s.rows(0, headerRows); length(s.render(s.header, headerRows)) > maxRepeated {
		s.header = nil
	}
	if len(s.header) == 0 && !s.html {
		// A pipe table needs a header row, and a data row must not become one.
		s.header = [][]*document.Cell{slices.Repeat([]*document.Cell{{RowSpan: 1, ColSpan: 1}}, t.Columns)}
	}
	spannedTo := 0
	for r, row := range t.Rows {
		for _, cell := range row {
			spannedTo = max(spannedTo, r+cell.RowSpan)
		}
		if r >= headerRows {
			s.allBreaks = append(s.allBreaks, r+1)
		}
		if r >= headerRows && spannedTo <= r+1 {
			s.cleanBreaks = append(s.cleanBreaks, r+1)
		}
	}
	return s
}

func (s *tableSplitter) next(room int, fits func(piece) bool) (piece, bool) {
	fitsTo := func(to int) bool { return to-s.from <= room && fits(s.part(to)) }
	to, found := lastThatFits(s.cleanBreaks, fitsTo)
	if !found {
		to, found = lastThatFits(s.allBreaks, fitsTo)
	}
	if !found {
		to = s.allBreaks[0]
	}
	next := s.part(to)
	next.origins = s.origins(to)
	s.from, s.allBreaks, s.cleanBreaks = to, after(s.allBreaks, to), after(s.cleanBreaks, to)
	return next, len(s.allBreaks) > 0
}

func after(breaks []int, cut int) []int {
	i, _ := slices.BinarySearch(breaks, cut+1)
	return breaks[i:]
}

func (s *tableSplitter) part(to int) piece {
	if s.from == 0 {
		return piece{block: s.whole.block, markdown: s.render(s.rows(0, to), s.table.HeaderRows)}
	}
	return piece{block: s.whole.block, markdown: s.render(slices.Concat(s.header, s.rows(s.from, to)), len(s.header))}
}

// render uses the syntax of the whole table.
func (s *tableSplitter) render(rows [][]*document.Cell, headerRows int) string {
	t := &document.Table{Columns: s.table.Columns, HeaderRows: headerRows, Rows: rows}
	if s.html {
		return render.HTMLTable(t)
	}
	return render.Markdown(&document.Block{Type: document.TableBlock, Table: t})
}

// rows copies a range of rows. A cell that spans into it from above is repeated,
// and one that spans out of it is shortened.
func (s *tableSplitter) rows(from, to int) [][]*document.Cell {
	rows := make([][]*document.Cell, to-from)
	copies := map[*document.Cell]*document.Cell{}
	for r := from; r < to; r++ {
		for c, cell := range s.grid[r] {
			switch {
			case cell == nil || c > 0 && s.grid[r][c-1] == cell:
			case copies[cell] != nil:
				copies[cell].RowSpan++
			default:
				copied := &document.Cell{Text: cell.Text, RowSpan: 1, ColSpan: cell.ColSpan}
				if r > 0 && s.grid[r-1][c] == cell && length(cell.Text.String()) > maxRepeated {
					copied.Text = nil
				}
				copies[cell], rows[r-from] = copied, append(rows[r-from], copied)
			}
		}
	}
	return rows
}

// origins narrows each page's box to the part's own rows, where cells have boxes.
func (s *tableSplitter) origins(to int) []serialize.Origin {
	origins := slices.Clone(originsBetween(s.whole.origins, s.from, to))
	for i := range origins {
		end := to
		if i+1 < len(origins) {
			end = origins[i+1].Start
		}
		var box document.Box
		for r := max(s.from, origins[i].Start); r < end; r++ {
			for _, cell := range s.table.Rows[r] {
				if r+cell.RowSpan <= end {
					box = box.Union(cell.Box)
				}
			}
		}
		if box.Area() > 0 {
			origins[i].Box = box
		}
	}
	return origins
}

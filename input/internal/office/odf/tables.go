package odf

import (
	"cmp"
	"hash/crc32"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"

	"vlmocr/document"
	"vlmocr/input/internal/office/content"
	"vlmocr/input/internal/office/numfmt"
	"vlmocr/input/internal/office/sheet"
	"vlmocr/input/internal/office/xmltree"
)

// repeats is how often a row or a cell stands for itself, which is how a sheet stores its empty space.
func repeats(n *xmltree.Node, what string) int {
	return min(max(n.Int("number-"+what+"-repeated", 1), 1), content.MaxCells)
}

// table appends a table of a text document, a slide or a chart.
func (r *reader) table(n *xmltree.Node) {
	// Empty cells are kept for a form's blank rows, but not when they fill a whole embedded sheet.
	const maxEmptyRepeats = 64
	grid := content.Grid{HeaderRows: max(len(slices.Collect(n.Child("table-header-rows").All("table-row"))), 1)}
	row := 0
	for tr := range n.Descendants("table-row") {
		col := 0
		for tc := range tr.Elements() {
			r.inCells++
			blocks := r.Capture(func() { r.blocks(tc) })
			r.inCells--
			if tc.Attr("value") == "NaN" { // a chart's missing value
				blocks = nil
			}
			rows, cols := repeats(tr, "rows"), repeats(tc, "columns")
			if len(blocks) > 0 || tc.Name == "table-cell" && rows*cols <= maxEmptyRepeats {
				if len(grid.Cells)+rows*cols > content.MaxCells || col+cols > content.MaxColumns {
					r.Failed(content.ErrTooManyCells)
					return
				}
				grid.Add(row, col, tc.Int("number-rows-spanned", 1), tc.Int("number-columns-spanned", 1), blocks)
				grid.Cells = repeatLast(grid.Cells, rows, cols)
			}
			col += cols
		}
		row = min(row+repeats(tr, "rows"), content.MaxCells)
	}
	r.Grid(&grid)
}

// repeatLast fills a rectangle with copies of the last cell, which is its first.
func repeatLast(cells []content.Cell, rows, cols int) []content.Cell {
	first := cells[len(cells)-1]
	for i := 1; i < rows*cols; i++ {
		cell := first
		cell.Row, cell.Col = first.Row+int32(i/cols), first.Col+int32(i%cols)
		cells = append(cells, cell)
	}
	return cells
}

// sheetReader reads the rows of all sheets while the file is parsed.
type sheetReader struct {
	// sheets is keyed by the table element.
	sheets  map[*xmltree.Node]*sheetRows
	current sheetRows
	cells   int
	// styles has the automatic styles, which come before the sheets.
	styles *styles
}

type sheetRows struct {
	cells []content.Cell
	// anchored has the comments and drawings in cells.
	anchored        []anchored
	row             int
	hasHidden       bool
	hasUncalculated bool
}

type anchored struct {
	node     *xmltree.Node
	row, col int
}

func (s *sheetReader) readRow(parent, n *xmltree.Node) (consumed bool, err error) {
	switch n.Name {
	case "automatic-styles":
		s.styles = newStyles(parent.Child("font-face-decls"), n)
	case "table":
		finished := s.current
		sheet.Sort(finished.cells)
		s.sheets[n], s.current = &finished, sheetRows{}
	case "table-column":
		s.current.hasHidden = s.current.hasHidden || isHidden(n)
	case "table-row":
		return true, s.addRow(n)
	}
	return false, nil
}

func isHidden(n *xmltree.Node) bool { return cmp.Or(n.Attr("visibility"), "visible") != "visible" }

func (s *sheetReader) addRow(tr *xmltree.Node) error {
	current, rows, col := &s.current, repeats(tr, "rows"), 0
	for tc := range tr.Elements() {
		cols := repeats(tc, "columns")
		if text := current.cellText(tc, col, s.styles); len(text) > 0 {
			if s.cells += rows * cols; s.cells > content.MaxCells || col+cols > content.MaxColumns {
				return content.ErrTooManyCells
			}
			current.hasHidden = current.hasHidden || isHidden(tr)
			current.cells = repeatLast(append(current.cells, content.Cell{
				Row: int32(current.row), Col: int32(col), Text: text, Style: int32(crc32.ChecksumIEEE([]byte(tc.Attr("style-name")))),
				RowSpan: int32(tc.Int("number-rows-spanned", 1)), ColSpan: int32(tc.Int("number-columns-spanned", 1)),
			}), rows, cols)
		}
		col += cols
	}
	current.row = min(current.row+rows, content.MaxCells)
	return nil
}

// cellText returns what a cell displays, which the file stores beside its value.
func (s *sheetRows) cellText(tc *xmltree.Node, col int, styles *styles) document.Text {
	text := inline{styles: styles}
	style := textStyle{Style: document.Style{Struck: styles.apply(textStyle{}, "table-cell", tc.Attr("style-name")).Struck}}
	for n := range tc.Elements() {
		if n.Name == "p" || n.Name == "h" {
			text.shown.Break()
			text.read(n, style)
		} else {
			s.anchored = append(s.anchored, anchored{n, s.row, col})
		}
	}
	if shown := text.shown.Take(); len(shown) > 0 {
		if strings.HasPrefix(tc.Attr("value"), "-") && isUnsigned(shown.String()) { // only its colour shows the sign
			shown[0].Text = "-" + shown[0].Text
		}
		return shown
	}
	// Libraries write the value alone.
	value := cmp.Or(numfmt.General(tc.Attr("value")),
		tc.Attr("string-value"), tc.Attr("date-value"), tc.Attr("time-value"), tc.Attr("boolean-value"))
	if value == "" && tc.Attr("formula") != "" && tc.Child("p") == nil {
		value, s.hasUncalculated = tc.Attr("formula"), true
	}
	return content.Plain(value)
}

// isUnsigned reports whether text is an amount other than zero, with nothing that could be its sign.
func isUnsigned(text string) bool {
	return strings.ContainsAny(text, "123456789") && strings.Trim(text, "0123456789.,'% \u00a0\u202f$€£¥") == ""
}

func (r *reader) sheet(table *xmltree.Node, rows *sheetRows) {
	hidden := r.styles.property("table", table.Attr("style-name"), "table-properties", "display") == "false"
	r.Omit(content.HiddenIf(hidden), func() {
		r.Heading(1, content.Plain(table.Attr("name")))
		sheet.Add(r.Builder, rows.cells)
		r.blocks(table.Child("shapes"))
		for _, a := range rows.anchored {
			if name, _ := excelize.CoordinatesToCellName(a.col+1, a.row+1); a.node.Name == "annotation" {
				r.comment(a.node, name+":")
			} else {
				r.block(a.node)
			}
		}
	})
	if rows.hasHidden {
		r.Warn(sheet.HiddenWarning)
	}
	if rows.hasUncalculated {
		r.Degrade(sheet.UncalculatedCause)
	}
}

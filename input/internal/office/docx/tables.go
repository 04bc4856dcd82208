package docx

import (
	"cmp"

	"vlmocr/document"
	"vlmocr/input/internal/office/content"
	"vlmocr/input/internal/office/xmltree"
)

func (r reader) table(tbl *xmltree.Node) {
	grid := content.Grid{HeaderRows: 1}
	// above has, for each column, the index of the last cell that started in it.
	above := map[int]int{}
	row := 0
	r.inCell = true
	for tr := range tbl.Descendants("tr") {
		properties := tr.Child("trPr")
		if properties.Child("del") != nil {
			continue
		}
		if properties.Child("tblHeader").On() && row == grid.HeaderRows {
			grid.HeaderRows++
		}
		col := span(properties.Child("gridBefore").Int("val", 0), 0)
		for tc := range tr.Descendants("tc") {
			cell := tc.Child("tcPr")
			width := span(cell.Child("gridSpan").Int("val", 1), 1)
			var blocks []*document.Block
			// The empty paragraph of a merged cell is not shown, so it takes no list number.
			if !continuesMerge(cmp.Or(cell.Child("vMerge"), cell.Child("hMerge")), nil) || tc.Find("r") != nil {
				blocks = r.Capture(func() { r.blocks(tc) })
			}
			upper, hasUpper := above[col]
			switch last := len(grid.Cells) - 1; {
			case continuesMerge(cell.Child("vMerge"), blocks) && hasUpper && grid.Cells[upper].Bottom() == row:
				grid.Cells[upper].RowSpan++
			case continuesMerge(cell.Child("hMerge"), blocks) && last >= 0 && int(grid.Cells[last].Row) == row:
				grid.Cells[last].ColSpan += int32(width)
			default:
				above[col] = len(grid.Cells)
				grid.Add(row, col, 1, width, blocks)
			}
			if col += width; col > content.MaxColumns {
				r.Failed(content.ErrTooManyCells)
				return
			}
		}
		row++
	}
	r.Grid(&grid)
}

func span(columns, least int) int { return min(max(columns, least), content.MaxColumns) }

// continuesMerge reports whether a cell belongs to the one before it. One with text of its own is kept.
func continuesMerge(merge *xmltree.Node, blocks []*document.Block) bool {
	return merge != nil && merge.Attr("val") != "restart" && len(blocks) == 0
}

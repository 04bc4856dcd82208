package webpage

import (
	"slices"

	"vlmocr/document"
	"vlmocr/input/internal/office/content"
	"vlmocr/input/internal/office/xmltree"
)

// maxColSpan is HTML's own limit.
const maxColSpan = 1000

func (w *walker) table(n *xmltree.Node, style document.Style) {
	if isLayout(n) {
		w.children(n, style)
		w.endParagraph()
		return
	}
	for caption := range n.All("caption") {
		w.element(caption, style)
	}
	t := table{walker: w, style: style}
	for _, name := range []string{"thead", "tbody", "tfoot"} {
		for section := range n.All(name) {
			t.section(section)
		}
	}
	// Text in cells that are not marked as headers still heads the columns of most tables.
	t.grid.HeaderRows = max(t.grid.HeaderRows, 1)
	w.Grid(&t.grid)
	w.endParagraph()
}

// isLayout reports whether a table only arranges the page, as in mail and on old sites.
func isLayout(n *xmltree.Node) bool {
	if role := n.Attr("role"); role == "presentation" || role == "none" {
		return true
	}
	if n.Child("caption") != nil || n.Child("thead") != nil {
		return false
	}
	rows, widest, holdsPage := 0, 0, false
	for tr := range n.Descendants("tr") {
		if tr.Child("th") != nil {
			return false
		}
		rows, widest = rows+1, max(widest, len(cellsOf(tr)))
		holdsPage = holdsPage || slices.ContainsFunc([]string{"table", "h1", "h2", "h3", "pre"}, func(name string) bool { return tr.Find(name) != nil })
	}
	return widest <= 1 && n.Attr("border") == "" || holdsPage && (rows == 1 || widest <= 1 || !isRegular(n, widest))
}

// isRegular reports whether each row has as many cells, as in a table of data with another inside it.
func isRegular(n *xmltree.Node, columns int) bool {
	for tr := range n.Descendants("tr") {
		if len(cellsOf(tr)) != columns || tr.Find("h1") != nil {
			return false
		}
	}
	return true
}

func cellsOf(tr *xmltree.Node) []*xmltree.Node {
	return slices.DeleteFunc(slices.Collect(tr.Elements()), func(n *xmltree.Node) bool { return n.Name != "td" && n.Name != "th" })
}

type table struct {
	*walker
	style document.Style
	grid  content.Grid
	row   int
}

func (t *table) section(section *xmltree.Node) {
	rows := slices.Collect(section.All("tr"))
	// freeFrom has, for each column, the first row that no cell above reaches into.
	var freeFrom []int
	for i, tr := range rows {
		// A row that is hidden or collapsed is kept, as a sheet's is.
		cells := cellsOf(tr)
		if t.row == t.grid.HeaderRows && (section.Name == "thead" || len(cells) > 0 && tr.Child("td") == nil && (t.row == 0 || cells[0].Int("rowspan", 1) == 1)) {
			t.grid.HeaderRows++
		}
		col := 0
		for _, td := range cells {
			for col < len(freeFrom) && freeFrom[col] > t.row {
				col++
			}
			rowSpan, colSpan := td.Int("rowspan", 1), min(max(td.Int("colspan", 1), 1), maxColSpan)
			if rowSpan == 0 || rowSpan > len(rows)-i {
				rowSpan = len(rows) - i
			}
			if col+colSpan > content.MaxColumns {
				t.Failed(content.ErrTooManyCells)
			}
			if t.Stopped() {
				return
			}
			t.grid.Add(t.row, col, rowSpan, colSpan, t.capture(td, t.style))
			for end := col + colSpan; col < end; col++ {
				if col == len(freeFrom) {
					freeFrom = append(freeFrom, 0)
				}
				freeFrom[col] = max(freeFrom[col], t.row+rowSpan)
			}
		}
		t.row++
	}
}

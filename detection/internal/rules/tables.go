package rules

import (
	"vlmocr/detection/internal/lines"
	"vlmocr/detection/internal/tables"
	"vlmocr/document"
)

// minTableConfidence is where a model's reading is more often right than ours.
const minTableConfidence = 0.6

func (f *frame) takeTables(find func(tables.Page) ([]tables.Found, []*lines.Line)) {
	page := tables.Page{Bounds: f.bounds, Lines: f.free, Rules: f.rules, Drawn: f.holdsDrawing}
	for _, b := range f.blocks {
		if b.Type == document.Code || b.Type == document.Figure || b.Table != nil {
			page.Taken = append(page.Taken, b.Box)
		}
	}
	var found []tables.Found
	found, f.free = find(page)
	for _, t := range found {
		if t.Table == nil {
			f.addContents(t.Lines)
			continue
		}
		b := f.add(document.TableBlock, t.Lines)
		b.Box, b.Table = t.Box, t.Table
		if t.Table.Confidence < minTableConfidence {
			b.Doubt = document.DoubtTable
		}
		for cell := range t.Table.Cells() {
			cell.Box = f.displayed(cell.Box)
			plainCell(cell)
		}
	}
}

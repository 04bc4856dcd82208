package recognition

import (
	"context"
	"slices"
	"strings"

	"vlmocr/document"
	"vlmocr/internal/imaging/ink"
	"vlmocr/internal/ocr"
	"vlmocr/internal/sys/cpulimit"
	"vlmocr/internal/text/blockkind"
	"vlmocr/internal/text/blocktext"
	"vlmocr/profiling"
)

const (
	// minProseWords make a line one of prose, and not a label.
	minProseWords = 6
	minProseLines = 3
	// minFilledCells is the share of a table's cells that have text. A chart's grid has less.
	minFilledCells = 0.5
	// minTextShare of a picture's characters are in prose or tables, if it is a picture of text.
	minTextShare = 0.7
	// ruledTable is the confidence of a table whose every cell is drawn, and so seen, not guessed.
	ruledTable = 0.9
	// minLabelScore is reached by print, and seldom by what only looks like it in a drawing.
	minLabelScore = 0.8
)

// isWorthReading tells from a picture's ink, for a few percent of OCR's cost, whether it may hold text.
func isWorthReading(ctx context.Context, page *document.Page, b *document.Block) bool {
	// Five-point letters are still five pixels tall.
	const dpi, maxPixels = 150, 6 << 20
	if len(b.Lines) > 0 {
		return false // the text layer has words there, which would come twice
	}
	if page.Pixels == nil {
		return true
	}
	view, worth := page.View(b.Box, dpi, maxPixels), true
	view.Gray = true
	// OCR meets the same error, and reports it.
	_ = cpulimit.Do(ctx, func(ctx context.Context) error {
		img, err := page.Pixels.Render(ctx, view)
		if err == nil {
			defer profiling.Span(ctx, "text check")()
			worth = ink.MayHoldText(img)
		}
		return err
	})
	return worth
}

// setLabels gives a figure the words that OCR read clearly in it, and that the text layer lacks.
// It reports whether there are any.
func setLabels(page *document.Page, figure *document.Block, sheet *ocr.Result) bool {
	var labels []string
	for i, w := range sheet.Page.Layer.Words {
		inLayer := page.Layer != nil && slices.ContainsFunc(page.Layer.Words, func(own document.Word) bool { return own.Hidden == "" && own.Box.Holds(w.Box) })
		if sheet.Scores[i] >= minLabelScore && !inLayer {
			labels = append(labels, w.Text)
		}
	}
	if len(labels) == 0 || figure.Type != document.Figure {
		return false
	}
	figure.Text, figure.Confidence = document.Plain(strings.Join(labels, " ")), sheet.Confidence(figure.Box)
	return true
}

func proseLines(b *document.Block) (n int) {
	for _, l := range b.Lines {
		if len(l.Words) >= minProseWords {
			n++
		}
	}
	return n
}

func isFilledTable(b *document.Block) bool {
	cells, filled := 0.0, 0.0
	for cell := range b.Table.Cells() {
		if cells++; len(cell.Lines) > 0 {
			filled++
		}
	}
	return filled > minFilledCells*cells || b.Table != nil && fullRows(b.Table) >= minFullRows
}

// holdsText tells a picture of prose or of a table from a drawing with labels.
func holdsText(blocks []*document.Block) bool {
	var text, all float64
	lines := 0
	for _, b := range blocks {
		length := float64(len(b.PlainText()))
		if all, lines = all+length, lines+proseLines(b); proseLines(b) > 0 || isFilledTable(b) {
			text += length
		}
	}
	return text >= minTextShare*all && (lines >= minProseLines || slices.ContainsFunc(blocks, isFilledTable))
}

// linesOf gives a block's lines; for a table, a line for each row.
func linesOf(b *document.Block) []document.Line {
	if b.Table == nil {
		return b.Lines
	}
	var rows []document.Line
	for _, cells := range b.Table.Rows {
		row := document.Line{Break: true}
		for _, cell := range cells {
			for _, l := range cell.Lines {
				row.Words, row.Box = append(row.Words, l.Words...), row.Box.Union(l.Box)
			}
		}
		if len(row.Words) > 0 {
			rows = append(rows, row)
		}
	}
	return rows
}

// A table with minFullRows rows of minRowCells cells is larger than a legend.
const minFullRows, minRowCells = 5, 3

func fullRows(table *document.Table) (n int) {
	for _, row := range table.Rows {
		filled := 0
		for _, cell := range row {
			if len(cell.Lines) > 0 {
				filled++
			}
		}
		if filled >= minRowCells {
			n++
		}
	}
	return n
}

// keepRowsOnly turns a figure's table into its rows of text, unless its cells are
// drawn or it is large: a few aligned words in a figure are as often a legend or an axis.
func keepRowsOnly(b *document.Block) {
	if b.Table != nil && b.Table.Confidence < ruledTable && fullRows(b.Table) < minFullRows {
		b.Lines, b.Type, b.Table, b.Doubt = linesOf(b), document.Paragraph, nil, ""
		blocktext.Fill(b)
		b.Source = document.SourceOCR
	}
}

// addFigure makes a figure of a picture on a scan, with the labels in it as its text.
// What is around prose or a table is their frame or their ground, and stays out.
func addFigure(page *document.Page, box document.Box) {
	figure := &document.Block{Type: document.Figure, Box: box}
	isLabel := func(b *document.Block) bool {
		return blockkind.IsContent(b) && b.Type != document.Caption && box.Holds(b.Box)
	}
	prose, at := 0, 0
	for i, b := range page.Blocks {
		shared := b.Box.Intersect(box).Area()
		if shared > 0 && b.Type == document.Figure || shared > box.Area()/2 && (b.Table == nil || isFilledTable(b)) {
			return
		}
		if isLabel(b) {
			prose += proseLines(b)
			if b.Marker != "" {
				figure.Lines = append(figure.Lines, document.Line{Words: []document.Word{{Text: b.Marker}}})
			}
			figure.Lines = append(figure.Lines, linesOf(b)...)
		}
		if upright := page.Layer.Turn.Upright; blockkind.IsContent(b) {
			if above, own := upright(b.Box, page.Width, page.Height), upright(box, page.Width, page.Height); above.OverlapX(own) > 0 && above.CenterY() < own.Y0 {
				at = i + 1
			}
		}
	}
	if prose >= minProseLines {
		return
	}
	page.Blocks = slices.Insert(page.Blocks, at, figure)
	page.Blocks = slices.DeleteFunc(page.Blocks, func(b *document.Block) bool { return b != figure && isLabel(b) })
}

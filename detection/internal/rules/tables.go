package rules

import (
	"context"
	"slices"
	"strings"

	"vlmocr/detection/internal/lines"
	"vlmocr/detection/internal/tables"
	"vlmocr/document"
	"vlmocr/internal/geometry"
	"vlmocr/internal/text/patterns"
)

// minTableConfidence is where a model's reading is more often right than ours.
const minTableConfidence = 0.6

type tableFinder func(context.Context, tables.Page) ([]tables.Found, []*lines.Line)

func (f *frame) takeTables(find tableFinder) {
	page := f.tablePage(f.free)
	for _, b := range f.blocks {
		if b.Type == document.Code || b.Type == document.Figure || b.Table != nil {
			page.Taken = append(page.Taken, b.Box)
		}
	}
	var found []tables.Found
	found, f.free = find(f.ctx, page)
	for _, t := range found {
		switch {
		case t.Table != nil:
			f.setTable(f.add(document.TableBlock, t.Lines), t)
		case t.Doubtful:
			b := f.add(document.Paragraph, lines.JoinRows(t.Lines))
			b.Doubt = document.DoubtTable
			for i := range len(b.lines) - 1 {
				b.breakAfter(i)
			}
		default:
			f.addContents(t.Lines)
		}
	}
}

func (f *frame) tablePage(ls []*lines.Line) tables.Page {
	var shapes *geometry.Index
	return tables.Page{Bounds: f.bounds, Lines: ls, Rules: f.rules, Scanned: f.page.Layer.Scan || f.page.Layer.OldOCR, Drawn: func(box document.Box) bool {
		if shapes == nil {
			shapes = geometry.NewIndex(f.bounds, len(f.shapes), func(i int) document.Box { return f.shapes[i].Box })
		}
		var near []document.Shape
		for i := range shapes.Touching(box) {
			near = append(near, f.shapes[i])
		}
		return f.isDrawing(near, box)
	}}
}

func (f *frame) setTable(b *block, t tables.Found) {
	b.Type, b.Box, b.Table = document.TableBlock, t.Box, t.Table
	if t.Table.Confidence < minTableConfidence {
		b.Doubt = document.DoubtTable
	}
	// After a long label, little is left of the leader that the other rows have.
	minDots := minLeaderDots
	if slices.ContainsFunc(t.Lines, func(l *lines.Line) bool { return patterns.HasLeader(l.Text) }) {
		minDots = len("..")
	}
	for cell := range t.Table.Cells() {
		cell.Box = f.displayed(cell.Box)
		plainCell(cell, minDots)
	}
}

// takeAlignedTables finds the last of the tables, and then looks for what they missed.
func (f *frame) takeAlignedTables() {
	f.takeTables(tables.FindAligned)
	text := geometry.NewIndex(f.bounds, len(f.free), func(i int) document.Box { return f.free[i].Box })
	near := func(box document.Box) (ls []*lines.Line) {
		for i := range text.Touching(box) {
			ls = append(ls, f.free[i])
		}
		return ls
	}
	captioned := func(b *block) bool {
		above := b.Box
		above.Y0, above.Y1 = above.Y0-captionReach*f.body.size, above.Y0
		return slices.ContainsFunc(near(above), func(l *lines.Line) bool {
			// Some documents put the caption under its table.
			return patterns.Caption(l.Text) == patterns.TableCaption && !slices.ContainsFunc(f.blocks, func(o *block) bool {
				gap := l.Box.Y0 - o.Box.Y1
				return o.Table != nil && o.Box.OverlapX(l.Box) > 0 && gap > 0 && gap < b.Box.Y0-l.Box.Y1
			})
		})
	}
	for _, b := range f.blocks {
		switch {
		case f.stopped():
			return
		case b.Table != nil && tables.HasStrays(b.Box, near(b.Box.Grow(strayReach*f.body.size))):
			b.Table.Confidence, b.Doubt = min(b.Table.Confidence, minTableConfidence-0.05), document.DoubtTable
		case b.Type == document.Code && (captioned(b) || slices.ContainsFunc(b.lines, isTypedRule)):
			f.readListingAsTable(b)
		case b.Type == document.Figure && b.Doubt == "" && captioned(b):
			if b.Doubt = document.DoubtTable; len(b.lines) == 0 {
				b.Doubt = document.DoubtPicture
			}
		}
	}
}

// In ems.
const (
	// captionReach is a caption of two lines, and the space under it.
	captionReach = 3.5
	// strayReach is the next row of a table.
	strayReach = 1.5
)

func isTypedRule(l *lines.Line) bool { return l.Chars >= 10 && strings.Trim(l.Text, "-=+| ") == "" }

// readListingAsTable makes a table of fixed-width text, if all of it is one.
func (f *frame) readListingAsTable(b *block) {
	var words []document.Word
	for _, l := range b.lines {
		words = append(words, l.Words...)
	}
	found, rest := tables.FindAligned(f.ctx, f.tablePage(lines.Build(f.ctx, words, nil, f.bounds)))
	if len(found) == 1 && found[0].Table != nil && found[0].Table.Confidence >= minTableConfidence &&
		!slices.ContainsFunc(rest, func(l *lines.Line) bool { return strings.Trim(l.Text, "-=+| ") != "" }) {
		f.setTable(b, found[0])
	}
}

// Package ordering sorts a page's blocks for reading. Start with [XYCut].
package ordering

import (
	"context"
	"slices"

	"vlmocr/document"
	"vlmocr/internal/text/blockkind"
	"vlmocr/internal/text/unicodes"
	"vlmocr/ordering/internal/xycut"
)

// Sorter permutes a page's Blocks into reading order. It is called for several
// pages at once. An error fails the page.
type Sorter interface {
	Sort(ctx context.Context, page *document.Page) error
}

// XYCut returns the sorter that cuts the page along its white space, reading each
// set of columns to its end before what lies under it. Running heads come first;
// footnotes, footers and hidden text last.
func XYCut() Sorter { return byCuts{} }

// AsDetected returns the sorter for a detector that knows the reading order. It only
// moves running heads to the start, and footnotes, footers and hidden text to the end.
func AsDetected() Sorter { return byPart{} }

type byPart struct{}

func (byPart) Sort(_ context.Context, page *document.Page) error {
	slices.SortStableFunc(page.Blocks, func(a, b *document.Block) int { return partOf(a) - partOf(b) })
	return nil
}

type byCuts struct{}

// The parts of a page, in the order read.
const (
	headers = iota
	body
	notes
	footers
	hidden
	parts
)

func partOf(b *document.Block) int {
	switch {
	case b.Type == document.Header:
		return headers
	case b.Type == document.Footer:
		return footers
	case b.Omitted != "":
		return hidden
	case b.Type == document.Footnote:
		return notes
	}
	return body
}

func (byCuts) Sort(ctx context.Context, page *document.Page) error {
	var turn document.Turn
	if page.Layer != nil {
		turn = page.Layer.Turn
	}
	mirrored := readsFromRight(page.Blocks)
	var items [parts][]xycut.Item
	for i, b := range page.Blocks {
		box := turn.Upright(b.Box, page.Width, page.Height)
		if mirrored {
			box.X0, box.X1 = -box.X1, -box.X0
		}
		part := partOf(b)
		item := xycut.Item{Box: box, Drawn: i, Lines: len(b.Lines), Picture: blockkind.IsPicture(b)}
		if b.Look != nil {
			item.Size = b.Look.Size
		}
		items[part] = append(items[part], item)
	}
	unsorted := slices.Clone(page.Blocks)
	page.Blocks = page.Blocks[:0]
	for _, part := range items {
		for _, item := range xycut.Sort(ctx, part) {
			page.Blocks = append(page.Blocks, unsorted[item.Drawn])
		}
	}
	return context.Cause(ctx)
}

// readsFromRight samples the first word of each line.
func readsFromRight(blocks []*document.Block) bool {
	balance := 0
	for _, b := range blocks {
		for _, l := range b.Lines {
			if len(l.Words) > 0 && b.Omitted == "" {
				rtl, ltr := unicodes.Direction(l.Words[0].Text)
				balance += (min(rtl, 1) - min(ltr, 1)) * len(l.Words)
			}
		}
	}
	return balance > 0
}

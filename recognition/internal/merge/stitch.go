package merge

import (
	"slices"

	"vlmocr/document"
	"vlmocr/internal/text/worddiff"
)

const (
	// maxOverlapWords is more than the few lines that two tiles share.
	maxOverlapWords = 80
	// minOverlapWords in a row don't end one tile and begin the next by chance.
	minOverlapWords = 3
	// maxOverlapRows is as many rows as fit in the overlap; more are the table's own.
	maxOverlapRows = 3
)

// Stitch joins the readings of tiles that overlap, with what two of them share
// given once.
func Stitch(parts [][]*document.Block) (blocks []*document.Block) {
	for i, part := range parts {
		// What stands at an inner edge only looks like a running head.
		for _, b := range part {
			if b.Type == document.Header && i > 0 && b == part[0] || b.Type == document.Footer && i < len(parts)-1 && b == part[len(part)-1] {
				b.Type, b.Omitted = document.Paragraph, ""
			}
		}
		if len(blocks) > 0 && len(part) > 0 {
			part = afterOverlap(blocks, part)
		}
		blocks = append(blocks, part...)
	}
	return blocks
}

// afterOverlap gives the blocks of next that are new. The rest of a paragraph or a
// table that the tile boundary cut is added to the last of blocks.
func afterOverlap(blocks, next []*document.Block) []*document.Block {
	last := blocks[len(blocks)-1]
	if last.Table != nil && next[0].Table != nil && last.Table.Columns == next[0].Table.Columns && last.Table.String() != next[0].Table.String() {
		joinTables(last.Table, next[0].Table)
		last.Box = last.Box.Union(next[0].Box)
		return next[1:]
	}
	before, after := worddiff.Words(blocks...), worddiff.Words(next...)
	shared := sharedWords(before, after)
	if shared == 0 {
		return next
	}
	cut := after[shared-1].Block
	rest := after[shared:]
	if end := slices.IndexFunc(rest, func(w worddiff.Word) bool { return w.Block != cut }); end >= 0 {
		rest = rest[:end]
	}
	if len(rest) > 0 {
		if cut.Table != nil || last.Table != nil || last.Type == document.Figure {
			return next[slices.Index(next, cut):]
		}
		last.Text = last.Text.Append(document.Span{Text: rest[0].Space}).Append(worddiff.Join(rest)...)
		last.Box = last.Box.Union(cut.Box)
	}
	return next[slices.Index(next, cut)+1:]
}

// sharedWords counts the words that end before and begin after.
func sharedWords(before, after []worddiff.Word) int {
	for n := min(len(before), len(after)); n > 0; n-- {
		wholeBlock := n == len(after) || after[n].Block != after[n-1].Block
		plausible := n == len(after) || n <= maxOverlapWords && (n >= minOverlapWords || wholeBlock)
		if plausible && slices.EqualFunc(before[len(before)-n:], after[:n], func(x, y worddiff.Word) bool { return x.Key == y.Key }) {
			return n
		}
	}
	return 0
}

func joinTables(top, bottom *document.Table) {
	sameRow := func(x, y []*document.Cell) bool {
		return slices.EqualFunc(x, y, func(x, y *document.Cell) bool { return y.RowSpan == 1 && x.Text.String() == y.Text.String() })
	}
	n := min(maxOverlapRows, len(top.Rows), len(bottom.Rows))
	for n > 0 && !slices.EqualFunc(top.Rows[len(top.Rows)-n:], bottom.Rows[:n], sameRow) {
		n--
	}
	top.Rows = append(top.Rows, bottom.Rows[n:]...)
}

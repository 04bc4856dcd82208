// Package garbled separates the words of a garbled font from the readable ones beside
// them. Start with [Split].
package garbled

import (
	"slices"

	"vlmocr/document"
	"vlmocr/internal/text/blocktext"
)

// Split gives a block's readable words, if it has any, and then its garbled ones as
// a block that is omitted. A block without garbled words comes back alone. Words that
// are only incomplete count as readable.
func Split(b *document.Block) []*document.Block {
	inDoubt := finder(b)
	if inDoubt == nil || OnlyIncomplete(b) {
		return []*document.Block{b}
	}
	isGarbled := func(w document.Word) bool { return inDoubt(w) && (w.Font == nil || !w.Font.Incomplete) }
	lost := &document.Block{Type: document.Paragraph, Box: b.Box, Doubt: document.DoubtGarbled, Route: b.Route, Omitted: document.OmitGarbled}
	lost.Lines = rewriteLines(allLines(b), func(w *document.Word) bool { return isGarbled(*w) })
	blocktext.Fill(lost)
	trusted := rewrite(b, func(w *document.Word) bool { return !isGarbled(*w) })
	if len(allLines(trusted)) == 0 && b.Type != document.Figure {
		return []*document.Block{lost}
	}
	*b = *trusted
	return []*document.Block{b, lost}
}

// Masked gives a copy of a block in which each garbled word is
// [document.Unreadable]; or the block itself, if it has none or is a figure.
func Masked(b *document.Block) *document.Block {
	isGarbled := finder(b)
	if isGarbled == nil || b.Type == document.Figure {
		return b
	}
	return rewrite(b, func(w *document.Word) bool {
		if isGarbled(*w) {
			w.Text = document.Unreadable
		}
		return true
	})
}

// OnlyIncomplete reports whether a block has garbled words, and all of them lack only
// some of their characters.
func OnlyIncomplete(b *document.Block) (only bool) {
	for _, l := range allLines(b) {
		for _, w := range l.Words {
			if w.Font != nil && w.Font.Garbled {
				if only = w.Font.Incomplete; !only {
					return false
				}
			}
		}
	}
	return only
}

// In reports whether a block has any garbled words.
func In(b *document.Block) bool { return finder(b) != nil }

// finder tells a block's garbled words, and is nil if it has none.
func finder(b *document.Block) func(document.Word) bool {
	byFont := func(w document.Word) bool { return w.Font != nil && w.Font.Garbled }
	switch {
	case slices.ContainsFunc(allLines(b), func(l document.Line) bool { return slices.ContainsFunc(l.Words, byFont) }):
		return byFont
	case b.Doubt == document.DoubtGarbled && b.Omitted != document.OmitGarbled:
		return func(document.Word) bool { return true }
	}
	return nil
}

func allLines(b *document.Block) []document.Line {
	if b.Table == nil {
		return b.Lines
	}
	var lines []document.Line
	for cell := range b.Table.Cells() {
		lines = append(lines, cell.Lines...)
	}
	return lines
}

// rewrite copies a block, with the words that keep keeps and as it leaves them.
func rewrite(b *document.Block, keep func(*document.Word) bool) *document.Block {
	out := *b
	out.Lines = rewriteLines(b.Lines, keep)
	if b.Table != nil {
		out.Table = new(*b.Table)
		out.Table.Rows = make([][]*document.Cell, len(b.Table.Rows))
		for r, row := range b.Table.Rows {
			for _, cell := range row {
				cell = new(*cell)
				cell.Lines = rewriteLines(cell.Lines, keep)
				out.Table.Rows[r] = append(out.Table.Rows[r], cell)
			}
		}
	}
	blocktext.Fill(&out)
	return &out
}

func rewriteLines(lines []document.Line, keep func(*document.Word) bool) (out []document.Line) {
	for _, line := range lines {
		var words []document.Word
		gap := false
		for _, w := range line.Words {
			w.Glued = w.Glued && !gap
			if gap = !keep(&w); !gap {
				words = append(words, w)
			}
		}
		if line.Words = words; len(words) > 0 {
			out = append(out, line)
		}
	}
	return out
}

package reconcile

import (
	"slices"

	"vlmocr/document"
	"vlmocr/internal/text/blockkind"
	"vlmocr/internal/text/patterns"
	"vlmocr/internal/text/worddiff"
)

// restoreMissing brings back the layer's text that nothing in the answer accounts
// for, each block after the text that came before it.
func (c *comparison) restoreMissing() {
	var after *document.Block
	for start, end := 0, 0; start < len(c.layer); start = end {
		b, whole := c.layer[start].Block, true
		var free []int
		for end = start; end < len(c.layer) && c.layer[end].Block == b; end++ {
			i := c.OfB[end]
			switch {
			case c.layer[end].Container == nil: // a marker alone is not the block
			case i != worddiff.None && c.read[i].Container != nil:
				after, whole = c.read[i].Block, false
			case c.used[end]:
				whole = false
			case i == worddiff.None:
				free = append(free, end)
			default: // the model made a marker of it
				whole = false
			}
		}
		switch {
		case blockkind.IsPicture(b) && !whole:
			// The labels that the model wrote out are in its blocks now.
			b.Edit(func(b *document.Block) { b.Text = worddiff.Join(appendSpaced(nil, pick(c.layer, free)...)) })
		case slices.Contains(c.blocks, b):
			after = b
		case !blockkind.IsPicture(b) && len(free) > 0 && !c.isAnswered(free):
			if restored := c.restore(b, free, whole); restored != nil {
				c.insert(restored, after)
				after = restored
			}
		}
	}
}

// restore returns the block in which some words come back, or nil if they say nothing.
func (c *comparison) restore(b *document.Block, free []int, whole bool) *document.Block {
	if !whole {
		b = &document.Block{Type: document.Paragraph, Box: b.Box, Source: b.Source, Text: worddiff.Join(appendSpaced(nil, pick(c.layer, free)...))}
	}
	if slices.ContainsFunc(pick(c.layer, free), isGarbled) {
		c.page.Degrade(lostGarbled)
		for _, text := range worddiff.Texts(b) {
			*text = worddiff.Join(slices.DeleteFunc(worddiff.Words(&document.Block{Text: *text}), isGarbled))
		}
	}
	if !worddiff.IsAlphanumeric(b.PlainText()) {
		return nil // a dotted rule or an ornament
	}
	record(b, "", b.PlainText())
	b.Route = "left out by the model: text layer restored"
	if whole && c.isPageNumber(b) {
		b.Type, b.Level, b.Omitted = document.Footer, 0, document.OmitPageNumber
	}
	return b
}

// isAnswered reports whether the model has, for some of the layer's words, what could
// not pair with them: letters for a garbled font, or LaTeX with their glyphs.
func (c *comparison) isAnswered(free []int) bool {
	words := pick(c.layer, free)
	if slices.ContainsFunc(words, isGarbled) {
		return len(c.Swapped().Across(free[0], free[0]+1)) > 0
	}
	want := glyphsOf(words)
	if words[0].Block.Type != document.Formula && hasProse(words) && count(words, isProse) >= minProseWords || want.shareIn(c.spare) < minHeldShare {
		return false
	}
	c.spare = c.spare.without(want)
	return true
}

// isPageNumber reports whether a block of the layer is a lone number above or below
// all the other text. With the model's leaving it out, that is evidence enough.
func (c *comparison) isPageNumber(b *document.Block) bool {
	if b.Table != nil || b.Type == document.Formula || !patterns.IsPageNumber(b.Text.String()) {
		return false
	}
	gap := b.Box.Height()
	if b.Box.Y0 > (1-marginShare)*c.page.Height {
		gap = 0
	}
	above, below, others := true, true, 0
	for _, w := range c.layer {
		if other := w.Block; other != b {
			above, below, others = above && b.Box.Y1 <= other.Box.Y0, below && b.Box.Y0 >= other.Box.Y1+gap, others+1
		}
	}
	const minPageWords = 20
	return (above || below) && others >= minPageWords
}

package reconcile

import (
	"slices"

	"vlmocr/document"
	"vlmocr/internal/text/worddiff"
)

// minLabelShare of a block's words on one figure make it a copy of the labels, a
// few misreadings allowed.
const minLabelShare = 0.7

// dropLabels takes out the model's copies of the words on a figure, which the
// figure has from the layer. A chart's data stays.
func (c *comparison) dropLabels(layer []*document.Block) (dropped bool) {
	for _, figure := range layer {
		if figure.Type != document.Figure || len(figure.Text) == 0 || !slices.Contains(c.blocks, figure) {
			continue
		}
		labels := worddiff.NewBag(worddiff.Words(figure))
		for _, b := range slices.Clone(c.blocks) {
			words := worddiff.Words(b)
			if b.Source != document.SourceVLM || b.Table != nil || slices.ContainsFunc(words, isMath) ||
				worddiff.NewBag(words).ShareIn(labels) < minLabelShare || c.isBodyText(b) {
				continue
			}
			record(figure, b.PlainText(), "")
			isCopy := func(other *document.Block) bool { return other == b }
			c.page.Blocks, c.blocks = slices.DeleteFunc(c.page.Blocks, isCopy), slices.DeleteFunc(c.blocks, isCopy)
			dropped = true
		}
	}
	return dropped
}

// isBodyText reports whether most of a block's words are in the layer outside its figures.
func (c *comparison) isBodyText(b *document.Block) bool {
	lead := 0
	for i, w := range c.read {
		if w.Block == b && c.OfA[i] != worddiff.None {
			lead++
		} else if w.Block == b {
			lead--
		}
	}
	return lead > 0
}

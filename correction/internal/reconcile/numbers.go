package reconcile

import (
	"slices"
	"strings"

	"vlmocr/document"
	"vlmocr/internal/text/worddiff"
)

// keepNumbers gives the model's formulas the numbers that they have in the layer,
// where it dropped or misread one.
func (c *comparison) keepNumbers(layer []*document.Block) {
	printed, read := formulas(layer), formulas(c.blocks)
	for i, old := range printed {
		if old.Marker == "" || hasNumber(read, old.Marker) {
			continue
		}
		isFree := func(b *document.Block) bool { return b.Type != document.Formula || !hasNumber(printed, b.Marker) }
		candidates := c.counterparts(old)
		if len(printed) == len(read) {
			candidates = append([]*document.Block{read[i]}, candidates...)
		}
		at := slices.IndexFunc(candidates, isFree)
		if at < 0 {
			continue
		}
		switch b := candidates[at]; {
		case b.Type == document.Formula:
			record(b, b.Marker, old.Marker)
			b.Marker = old.Marker
		case b.Table == nil && !strings.HasSuffix(b.Text.String(), old.Marker):
			record(b, "", old.Marker)
			b.Text = b.Text.Append(document.Span{Text: " " + old.Marker})
		}
	}
}

// counterparts lists the model's blocks that have a formula's words, or maths in its place.
func (c *comparison) counterparts(formula *document.Block) (blocks []*document.Block) {
	for j, w := range c.layer {
		if w.Block != formula {
			continue
		}
		if i := c.OfB[j]; i != worddiff.None {
			blocks = append(blocks, c.read[i].Block)
			continue
		}
		for _, there := range pick(c.read, c.Swapped().Across(j, j+1)) {
			if there.Math {
				blocks = append(blocks, there.Block)
			}
		}
	}
	return blocks
}

func formulas(blocks []*document.Block) []*document.Block {
	return slices.DeleteFunc(slices.Clone(blocks), func(b *document.Block) bool { return b.Type != document.Formula })
}

func hasNumber(formulas []*document.Block, number string) bool {
	bare := func(s string) string { return strings.Trim(s, "()[] ") }
	return number != "" && slices.ContainsFunc(formulas, func(b *document.Block) bool { return bare(b.Marker) == bare(number) })
}

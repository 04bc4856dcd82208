package reconcile

import (
	"cmp"
	"slices"
	"strings"

	"vlmocr/document"
	"vlmocr/internal/text/worddiff"
)

// keepLayerBlocks keeps the layer's blocks whose spacing the model flattened to
// prose: a listing or pseudo-code, whose indents are exact, and a table of numbers.
// Neither changes the model's order, nor replaces a table or a formula of its.
func (c *comparison) keepLayerBlocks(layer []*document.Block) {
	for _, old := range layer {
		if old.Doubt != "" || old.Type != document.Code && !isPseudoCode(old) && !isDataTable(old) {
			continue
		}
		copies, inOrder := c.copiesOf(old)
		hasStructure := func(b *document.Block) bool { return b.Table != nil || b.Type == document.Formula }
		switch {
		case len(copies) == 0 || slices.ContainsFunc(copies, hasStructure):
		case old.Table == nil:
			old.Language = cmp.Or(old.Language, copies[0].Language)
			c.swap(copies, []*document.Block{old}, "a listing's spaces are exact there")
		case inOrder:
			c.swap(copies, []*document.Block{old}, "the model wrote the table's rows as prose")
		}
	}
}

// isPseudoCode reports whether a block has lines that detection indented with em spaces.
func isPseudoCode(b *document.Block) bool {
	text := b.Text.String()
	return b.Type == document.Paragraph && strings.Contains(text, "\n") && strings.Contains(text, "\u2003")
}

// isDataTable reports whether a block is a table of short cells, many of them numbers.
func isDataTable(b *document.Block) bool {
	const maxWordsPerCell, minNumberShare = 3, 0.25
	if b.Table == nil {
		return false
	}
	words := worddiff.Words(b)
	return len(words) <= maxWordsPerCell*len(worddiff.Texts(b)) && float64(count(words, isNumber)) >= minNumberShare*float64(len(words)) &&
		!slices.ContainsFunc(words, isGarbled)
}

// copiesOf lists the model's blocks whose words are mostly old's, and reports whether
// they have nearly all of those in old's order.
func (c *comparison) copiesOf(old *document.Block) (copies []*document.Block, inOrder bool) {
	const minForwardPerBack = 10
	lead := map[*document.Block]int{}
	forward, back, last := 0, 0, worddiff.None
	for i, j := range c.OfA {
		switch b := c.read[i].Block; {
		case j == worddiff.None:
		case c.layer[j].Block != old:
			lead[b]--
		default:
			if lead[b]++; j < last {
				back++
			} else {
				forward++
			}
			copies, last = append(copies, b), j
		}
	}
	return slices.DeleteFunc(slices.Compact(copies), func(b *document.Block) bool { return lead[b] <= 0 }), forward >= minForwardPerBack*back
}

package reconcile

import (
	"slices"
	"strings"
	"unicode"

	"vlmocr/document"
	"vlmocr/internal/align"
)

// keepOurTables puts back the layer's tables that the model did not improve on,
// and lists them. A table made by rules has exact text, so the model's takes its
// place only if it has another shape and all of that text; or if it read maths or
// a garbled font.
func (c *comparison) keepOurTables(layer []*document.Block) (kept []*document.Block) {
	for _, ours := range layer {
		if ours.Table == nil {
			continue
		}
		rivals := c.madeFrom(ours)
		if len(rivals) == 0 {
			continue // it comes back with the other blocks that were dropped
		}
		reason := c.whyOurs(ours, rivals)
		if reason == "" {
			continue
		}
		ours.Route = "text layer kept: " + reason
		var theirs []string
		for _, b := range rivals {
			theirs = append(theirs, b.PlainText())
		}
		record(ours, strings.Join(theirs, "\n"), ours.PlainText())
		c.insert(ours, rivals[0])
		isRival := func(b *document.Block) bool { return slices.Contains(rivals, b) }
		c.page.Blocks, c.blocks = slices.DeleteFunc(c.page.Blocks, isRival), slices.DeleteFunc(c.blocks, isRival)
		kept = append(kept, ours)
	}
	return kept
}

// madeFrom lists the model's blocks most of whose paired words are old's.
func (c *comparison) madeFrom(old *document.Block) []*document.Block {
	lead := map[*document.Block]int{}
	for i, j := range c.OfA {
		if j != align.None && c.layer[j].Block == old {
			lead[c.read[i].Block]++
		} else if j != align.None {
			lead[c.read[i].Block]--
		}
	}
	return slices.DeleteFunc(slices.Clone(c.blocks), func(b *document.Block) bool { return lead[b] <= 0 })
}

// whyOurs gives the reason to keep our table, or "" if there is none.
func (c *comparison) whyOurs(ours *document.Block, rivals []*document.Block) string {
	var formulas strings.Builder
	for _, w := range align.Words(rivals...) {
		if w.Math {
			formulas.WriteString(w.Key + " ")
		}
	}
	hasMath, lacksText := formulas.Len() > 0, false
	for j, w := range c.layer {
		switch {
		case w.Block != ours || c.OfB[j] != align.None || !align.IsAlphanumeric(w.Key) && !isGarbled(w):
		case isGarbled(w):
			return ""
		case hasMath && (strings.Contains(formulas.String(), w.Key) || !isProse(w) && !strings.ContainsFunc(w.Key, unicode.IsDigit)):
		default:
			lacksText = true
		}
	}
	switch {
	case lacksText:
		return "the model's table lacks some of its text"
	case ours.Doubt == "" && !slices.ContainsFunc(rivals, func(b *document.Block) bool { return b.Table != nil }):
		return "the model saw no table"
	case len(rivals) == 1 && sameShape(ours.Table, rivals[0].Table) && !hasMath:
		return "the model's table has the same shape"
	}
	return ""
}

func sameShape(x, y *document.Table) bool {
	return y != nil && x.Columns == y.Columns && slices.EqualFunc(x.Rows, y.Rows, func(x, y []*document.Cell) bool {
		return slices.EqualFunc(x, y, func(x, y *document.Cell) bool { return x.RowSpan == y.RowSpan && x.ColSpan == y.ColSpan })
	})
}

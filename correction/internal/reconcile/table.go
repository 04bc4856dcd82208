package reconcile

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"vlmocr/document"
	"vlmocr/internal/text/worddiff"
)

// keepLayerBlocks puts back the layer's tables and listings that the model did not improve
// on, and lists them. A table made by rules has exact text, so the model's takes
// its place only if it has another shape and all of that text; or if it read maths
// or a garbled font. A listing has exact indents too, so it always stays.
func (c *comparison) keepLayerBlocks(layer []*document.Block) (kept []*document.Block) {
	for _, ours := range layer {
		if ours.Table == nil && (ours.Type != document.Code || ours.Doubt != "") {
			continue
		}
		holders, rivals := c.madeFrom(ours)
		if len(holders) == 0 {
			continue // it comes back with the other blocks that were dropped
		}
		reason := "a listing's spaces are exact there"
		if ours.Table == nil {
			ours.Language = cmp.Or(ours.Language, holders[0].Language)
		} else if reason = c.reasonToKeepLayer(ours, holders); reason == "" {
			continue
		}
		ours.Route = "text layer kept: " + reason
		var theirs []string
		for _, b := range rivals {
			theirs = append(theirs, b.PlainText())
		}
		record(ours, strings.Join(theirs, "\n"), ours.PlainText())
		c.insert(ours, holders[0])
		isRival := func(b *document.Block) bool { return slices.Contains(rivals, b) }
		c.page.Blocks, c.blocks = slices.DeleteFunc(c.page.Blocks, isRival), slices.DeleteFunc(c.blocks, isRival)
		kept = append(kept, ours)
	}
	return kept
}

// madeFrom lists the model's blocks that have some of old's words, and those of
// them that have mostly old's.
func (c *comparison) madeFrom(old *document.Block) (holders, rivals []*document.Block) {
	lead := map[*document.Block]int{}
	for i, j := range c.OfA {
		if b := c.read[i].Block; j != worddiff.None && c.layer[j].Block == old {
			lead[b]++
			holders = append(holders, b)
		} else if j != worddiff.None {
			lead[b]--
		}
	}
	holders = slices.Compact(holders)
	return holders, slices.DeleteFunc(slices.Clone(holders), func(b *document.Block) bool { return lead[b] <= 0 })
}

// reasonToKeepLayer gives the reason to keep our table, or "" if there is none.
func (c *comparison) reasonToKeepLayer(ours *document.Block, holders []*document.Block) string {
	var formulas strings.Builder
	for _, w := range worddiff.Words(holders...) {
		if w.Math {
			formulas.WriteString(w.Key + " ")
		}
	}
	hasMath, hasGarbled, lacksText := formulas.Len() > 0, false, false
	for j, w := range c.layer {
		switch {
		case w.Block != ours || c.OfB[j] != worddiff.None || !worddiff.IsAlphanumeric(w.Key) && !isGarbled(w):
		case isGarbled(w):
			hasGarbled = true
			lacksText = lacksText || len(unmatchedAcross(j, j+1, c.OfB, c.OfA, c.read)) == 0
		case hasMath && (strings.Contains(formulas.String(), w.Key) || !isProse(w) && !strings.ContainsFunc(w.Key, unicode.IsDigit)):
		default:
			lacksText = true
		}
	}
	switch {
	case hasGarbled && lacksText: // neither is whole, and the model's has more
		c.page.Degrade("the model's reading of a table in a garbled font lacks some of its text")
	case hasGarbled:
	case lacksText:
		return "the model's table lacks some of its text"
	case ours.Doubt == "" && !slices.ContainsFunc(holders, func(b *document.Block) bool { return b.Table != nil }):
		return "the model saw no table"
	case len(holders) == 1 && sameShape(ours.Table, holders[0].Table) && !hasMath:
		return "the model's table has the same shape"
	}
	return ""
}

func sameShape(x, y *document.Table) bool {
	return y != nil && x.Columns == y.Columns && slices.EqualFunc(x.Rows, y.Rows, func(x, y []*document.Cell) bool {
		return slices.EqualFunc(x, y, func(x, y *document.Cell) bool { return x.RowSpan == y.RowSpan && x.ColSpan == y.ColSpan })
	})
}

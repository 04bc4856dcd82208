// Package reconcile checks a model's output against the PDF's text layer.
//
// The layer is the authority on which characters are printed, and on nothing else.
// The model's blocks, tables, order and LaTeX stay. Inside them, changed words are
// fixed, dropped text is restored, and invented text is removed. Start with [Answer].
package reconcile

import (
	"slices"

	"vlmocr/document"
	"vlmocr/internal/text/worddiff"
)

// By is the author of this package's corrections.
const By = "text layer"

const lostGarbled = "text in a garbled font is left out: the model's answer lacks it"

// comparison is the words of both sides, and which of them are the same.
type comparison struct {
	page *document.Page
	// blocks are the answer's, as they now are on the page.
	blocks      []*document.Block
	read, layer []worddiff.Word
	// printed describes each word of layer.
	printed []printedWord
	// vocabulary counts the layer's words.
	vocabulary worddiff.Bag
	// OfA is for read, and OfB for layer.
	worddiff.Pairs
	// used marks the layer's unpaired words that have been dealt with.
	used []bool
	// done marks the model's texts that are final.
	done map[*document.Text]bool
	// spare is what the model's formulas print beyond the layer's words in their place.
	spare glyphs
	// surplus is what the whole answer prints beyond the whole layer.
	surplus glyphs
	// overScan says that the layer is only a stamp or a note, and so disproves nothing.
	overScan bool
}

// Answer fixes an answer's blocks, whose layer has had its lines joined.
func Answer(page *document.Page, answer *document.Answer) {
	c := compare(page, answer.Blocks, answer.Layer)
	c.keepLayerBlocks(answer.Layer)
	displays := c.checkDisplays()
	for _, b := range slices.Clone(c.blocks) {
		if b.Table != nil && b.Source == document.SourceVLM {
			c.checkTable(b)
		}
	}
	for start, end := range texts(c.read) {
		switch {
		case c.read[start].Container == nil:
			c.fixMarker(start)
		case c.done[c.read[start].Container]:
		case c.hasPair(start, end):
			c.fixText(start, end)
		default:
			c.dropInvented(start, end)
		}
	}
	c.restoreMissing()
	c.dropContradictedDisplays(displays)
	c.keepNumbers(answer.Layer)
	answer.Blocks = c.blocks
}

func compare(page *document.Page, blocks, layer []*document.Block) *comparison {
	c := &comparison{page: page, blocks: slices.Clone(blocks), done: map[*document.Text]bool{}, spare: glyphs{}}
	for _, b := range blocks {
		if b.Source == document.SourceVLM {
			c.read = append(c.read, worddiff.Words(b)...)
		}
	}
	for _, b := range layer {
		c.addLayerBlock(b)
	}
	c.alignSpaces()
	c.surplus = glyphsOf(c.read).without(glyphsOf(c.layer))
	c.Pairs = worddiff.Match(c.read, c.layer)
	c.used = make([]bool, len(c.layer))
	for j, w := range c.layer {
		i := c.OfB[j]
		if i == worddiff.None {
			continue
		}
		// A marker can be a misreading only of a marker, or of a text's first word.
		inText := j > 0 && w.Container != nil && c.layer[j-1].Container == w.Container
		if isGarbled(w) || c.read[i].Container == nil && inText && c.read[i].Key != w.Key {
			c.Unpair(i)
		}
	}
	return c
}

// texts yields the range of each block's, cell's or marker's words.
func texts(words []worddiff.Word) func(yield func(start, end int) bool) {
	return func(yield func(start, end int) bool) {
		for start, end := 0, 0; start < len(words); start = end {
			if end = worddiff.TextEnd(words, start); !yield(start, end) {
				return
			}
		}
	}
}

func (c *comparison) hasPair(start, end int) bool {
	return slices.Max(c.OfA[start:end]) != worddiff.None
}

// isExact reports whether the model's word i has a partner with the same letters and digits.
func (c *comparison) isExact(i int) bool {
	return c.OfA[i] != worddiff.None && c.read[i].Key == c.layer[c.OfA[i]].Key
}

// isFree reports whether nothing accounts for the layer's word j yet.
func (c *comparison) isFree(j int) bool { return c.OfB[j] == worddiff.None && !c.used[j] }

// wordsOf returns the indexes of a block's words in the answer.
func (c *comparison) wordsOf(b *document.Block) (indexes []int) {
	for i := slices.IndexFunc(c.read, func(w worddiff.Word) bool { return w.Block == b }); i >= 0 && i < len(c.read) && c.read[i].Block == b; i++ {
		indexes = append(indexes, i)
	}
	return indexes
}

func pick(words []worddiff.Word, indexes []int) []worddiff.Word {
	picked := make([]worddiff.Word, len(indexes))
	for i, at := range indexes {
		picked[i] = words[at]
	}
	return picked
}

// fixMarker gives an item or a note the number that it has in the layer.
func (c *comparison) fixMarker(i int) {
	if j := c.OfA[i]; j != worddiff.None && !c.isExact(i) {
		b, printed := c.read[i].Block, c.layer[j].Text.String()
		record(b, b.Marker, printed)
		b.Marker = printed
	}
}

// insert puts b on the page after one of the answer's blocks, or before them all.
func (c *comparison) insert(b, after *document.Block) {
	at := slices.IndexFunc(c.page.Blocks, func(other *document.Block) bool { return slices.Contains(c.blocks, other) })
	if after != nil {
		at = slices.Index(c.page.Blocks, after) + 1
	} else if at < 0 {
		at = len(c.page.Blocks)
	}
	c.page.Blocks = slices.Insert(c.page.Blocks, at, b)
	c.blocks = append(c.blocks, b)
}

// swap puts blocks of the layer in the place of some of the model's.
func (c *comparison) swap(read, layer []*document.Block, reason string) {
	before := ""
	for _, b := range read {
		before += b.PlainText()
		for _, i := range c.wordsOf(b) {
			c.Unpair(i)
			c.done[c.read[i].Container] = true
		}
	}
	after := read[0]
	for _, b := range layer {
		b.Route = "text layer kept: " + reason
		record(b, before, b.PlainText())
		c.insert(b, after)
		after, before = b, ""
	}
	for j, w := range c.layer {
		if slices.Contains(layer, w.Block) {
			c.Swapped().Unpair(j) // any other copy of these words now goes
			c.used[j] = true
		}
	}
	isRead := func(b *document.Block) bool { return slices.Contains(read, b) }
	c.page.Blocks, c.blocks = slices.DeleteFunc(c.page.Blocks, isRead), slices.DeleteFunc(c.blocks, isRead)
}

func record(b *document.Block, before, after string) {
	if before != after {
		b.Edit(func(b *document.Block) {
			b.Corrections = append(b.Corrections, document.Correction{By: By, Before: before, After: after})
		})
	}
}

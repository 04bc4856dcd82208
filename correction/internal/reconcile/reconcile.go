// Package reconcile checks a model's output against the PDF's text layer.
//
// The model keeps its say on structure, on maths, and on what only pixels show.
// On everything else the layer's characters win: changed words are put right,
// dropped text comes back, and invented text goes. Start with [Answer].
package reconcile

import (
	"slices"
	"strings"

	"vlmocr/document"
	"vlmocr/internal/text/blockkind"
	"vlmocr/internal/text/worddiff"
)

// By is the author of this package's corrections.
const By = "text layer"

const lostGarbled = "text in a garbled font is left out: the model's answer lacks it"

// comparison is the words of both sides, and which of them are the same.
type comparison struct {
	page *document.Page
	// blocks are the answer's, as they now stand on the page.
	blocks      []*document.Block
	read, layer []worddiff.Word
	// OfA is for read, and OfB for layer.
	worddiff.Pairs
	// used marks the layer's unpaired words that have been dealt with.
	used []bool
	// overScan says that the layer is only a stamp or a note, and so disproves nothing.
	overScan bool
}

// Answer fixes an answer's blocks, whose layer has had its lines joined.
func Answer(page *document.Page, answer *document.Answer) {
	c := compare(page, answer.Blocks, answer.Layer)
	if c.dropLabels(answer.Layer) {
		c = compare(page, c.blocks, answer.Layer)
	}
	if kept := c.keepLayerBlocks(answer.Layer); len(kept) > 0 {
		rest := slices.DeleteFunc(slices.Clone(answer.Layer), func(b *document.Block) bool { return slices.Contains(kept, b) })
		c = compare(page, c.blocks, rest)
	}
	for start, end := 0, 0; start < len(c.read); start = end {
		end = worddiff.TextEnd(c.read, start)
		switch {
		case c.read[start].Container == nil:
			c.fixMarker(start)
		case slices.Max(c.OfA[start:end]) != worddiff.None:
			c.fixText(start, end)
		default:
			c.dropHallucinated(start, end)
		}
	}
	c.restoreBlocks()
	c.keepNumbers(answer.Layer)
	answer.Blocks = c.blocks
}

func compare(page *document.Page, blocks, layer []*document.Block) *comparison {
	c := &comparison{page: page, blocks: slices.Clone(blocks)}
	for _, b := range blocks {
		if b.Source == document.SourceVLM {
			c.read = append(c.read, worddiff.Words(b)...)
		}
	}
	for _, b := range layer {
		if blockkind.IsPicture(b) {
			c.layer = append(c.layer, worddiff.Word{Key: "\x00picture", Math: true, Block: b}) // matches nothing
			c.overScan = c.overScan || b.Type == document.Unread
		} else {
			c.layer = append(c.layer, worddiff.Words(b)...)
		}
	}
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
			c.OfA[i], c.OfB[j] = worddiff.None, worddiff.None
		}
	}
	return c
}

func isGarbled(w worddiff.Word) bool { return strings.Contains(w.Text.String(), document.Unreadable) }

func isMath(w worddiff.Word) bool { return w.Math }

// needsPixels reports whether only the picture says what stands at a layer's word.
func needsPixels(w worddiff.Word) bool { return blockkind.IsPicture(w.Block) || isGarbled(w) }

// unmatchedAcross gives the unpaired words of the other side that lie where the unpaired
// words from start to end do. ours and theirs are the two sides' partners.
func unmatchedAcross(start, end int, ours, theirs []int, words []worddiff.Word) (found []worddiff.Word) {
	for start > 0 && ours[start-1] == worddiff.None {
		start--
	}
	for end < len(ours) && ours[end] == worddiff.None {
		end++
	}
	from, to := 0, len(theirs)
	if start > 0 {
		from = ours[start-1] + 1
	}
	if end < len(ours) {
		to = ours[end]
	}
	for k := from; k < len(theirs) && theirs[k] == worddiff.None; k++ {
		found = append(found, words[k])
	}
	for k := to - 1; k >= 0 && theirs[k] == worddiff.None; k-- {
		found = append(found, words[k])
	}
	return found
}

// fromPixels reports whether the model may have read some unpaired words off a
// picture or a garbled font.
func (c *comparison) fromPixels(start, end int) bool {
	return c.overScan || slices.ContainsFunc(unmatchedAcross(start, end, c.OfA, c.OfB, c.layer), needsPixels)
}

// dropHallucinated deals with a block or a cell that has nothing of the layer's.
func (c *comparison) dropHallucinated(start, end int) {
	words := c.read[start:end]
	b, prose := words[0].Block, len(slices.DeleteFunc(slices.Clone(words), isMath))
	if 2*prose <= len(words) || b.Omitted != "" || c.isChartData(b) || c.fromPixels(start, end) {
		return
	}
	record(b, words[0].Container.String(), "")
	if b.Table != nil && c.hasPairs(b) {
		*words[0].Container = nil
	} else {
		b.Omitted = document.OmitInvented
	}
}

// isChartData reports whether b is a table after a figure, or after its caption.
func (c *comparison) isChartData(b *document.Block) bool {
	at := slices.Index(c.blocks, b)
	return b.Table != nil && slices.ContainsFunc(c.blocks[max(0, at-2):at], blockkind.IsPicture) && !c.hasPairs(b)
}

func (c *comparison) hasPairs(b *document.Block) bool {
	for i, w := range c.read {
		if w.Block == b && c.OfA[i] != worddiff.None {
			return true
		}
	}
	return false
}

// fixMarker gives an item or a note the number that it has in the layer.
func (c *comparison) fixMarker(i int) {
	if j := c.OfA[i]; j != worddiff.None && c.read[i].Key != c.layer[j].Key {
		b, printed := c.read[i].Block, c.layer[j].Text.String()
		record(b, b.Marker, printed)
		b.Marker = printed
	}
}

// restoreBlocks brings back the layer's blocks that the model left out, each after
// the text that came before it.
func (c *comparison) restoreBlocks() {
	var after *document.Block
	for start, end := 0, 0; start < len(c.layer); start = end {
		b, paired := c.layer[start].Block, false
		for end = start; end < len(c.layer) && c.layer[end].Block == b; end++ {
			if i := c.OfB[end]; i != worddiff.None && c.read[i].Container != nil && c.layer[end].Container != nil { // a marker alone is not the block
				after, paired = c.read[i].Block, true
			}
		}
		if b.Type == document.Figure && slices.Contains(c.blocks, b) {
			after = b
		}
		if paired || blockkind.IsPicture(b) || c.isAnswered(start, end) {
			continue
		}
		if slices.ContainsFunc(c.layer[start:end], isGarbled) {
			c.page.Degrade(lostGarbled)
			for _, text := range worddiff.Texts(b) {
				*text = worddiff.Join(slices.DeleteFunc(worddiff.Words(&document.Block{Text: *text}), isGarbled))
			}
		}
		if text := b.PlainText(); strings.TrimSpace(text) != "" {
			record(b, "", text)
			b.Route = "left out by the model: text layer restored"
			c.insert(b, after)
			after = b
		}
	}
}

// isAnswered reports whether the model has, in the place of an unpaired block,
// what could not pair with it: LaTeX for its maths, or letters for its garble.
func (c *comparison) isAnswered(start, end int) bool {
	words, there := c.layer[start:end], unmatchedAcross(start, end, c.OfB, c.OfA, c.read)
	if slices.ContainsFunc(words, isGarbled) {
		return len(there) > 0
	}
	return slices.ContainsFunc(there, isMath) && (words[0].Block.Type == document.Formula || !hasProse(words))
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

func record(b *document.Block, before, after string) {
	if before != after {
		b.Edit(func(b *document.Block) {
			b.Corrections = append(b.Corrections, document.Correction{By: By, Before: before, After: after})
		})
	}
}

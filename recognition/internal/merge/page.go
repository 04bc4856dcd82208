package merge

import (
	"slices"

	"vlmocr/document"
	"vlmocr/internal/text/worddiff"
	"vlmocr/recognition/internal/garbled"
)

// minCopyShare of a block's words in what the page omits make it a copy of that.
const minCopyShare = 0.8

// Page swaps a page's content for a model's reading of all of it, and gives the
// blocks that now are the content. The page's figures and omitted blocks stay, as
// they have true boxes; but unless its text is exact, the model's running heads
// take the place of its own.
func Page(page *document.Page, read []*document.Block, exact bool) []*document.Block {
	var content, above, below []*document.Block
	for _, b := range page.Blocks {
		switch isHead := b.Type == document.Header || b.Type == document.Footer; {
		case b.Omitted == "":
			content = append(content, b)
		case isHead && !exact:
		case len(content) == 0:
			above = append(above, b)
		default:
			below = append(below, b)
		}
	}
	read = dropMarginCopies(read, slices.Concat(above, below))
	found := sources(content, read)
	for i, b := range read {
		if len(found[i].blocks) == 1 && content[found[i].blocks[0]].Type == b.Type {
			old := content[found[i].blocks[0]]
			b.Look, b.Caption = old.Look, old.Caption
		}
		if b.Box == (document.Box{}) {
			for _, o := range found[i].blocks {
				b.Box = b.Box.Union(content[o].Box)
			}
		}
	}
	placed := withFigures(read, found, content)
	for _, b := range placed {
		if b.Box == (document.Box{}) {
			b.Box = page.Bounds()
		}
	}
	page.Blocks = append(append(append([]*document.Block{}, above...), placed...), below...)
	return placed
}

// dropMarginCopies takes out the model's copies of running heads and watermarks, each
// once: a title may well have the words of the running head.
func dropMarginCopies(read, omitted []*document.Block) []*document.Block {
	var shown []*document.Block
	for _, b := range omitted {
		switch b.Omitted {
		case document.OmitRunningHead, document.OmitPageNumber, document.OmitLineNumber, document.OmitWatermark:
			shown = append(shown, garbled.Masked(b))
		}
	}
	bag := worddiff.NewBag(worddiff.Words(shown...))
	read = slices.Clone(read)
	for _, markedAsHead := range []bool{true, false} {
		read = slices.DeleteFunc(read, func(b *document.Block) bool {
			if (b.Omitted != "") != markedAsHead || b.Table != nil {
				return false
			}
			words := worddiff.NewBag(worddiff.Words(b))
			if words.ShareIn(bag) < minCopyShare {
				return false
			}
			bag.Remove(words)
			return true
		})
	}
	return read
}

// withFigures puts the page's own figures in the place of the model's. One that
// the model passed over goes after the text that came before it.
func withFigures(read []*document.Block, found []source, content []*document.Block) []*document.Block {
	isFigure := func(b *document.Block) bool { return b.Type == document.Figure }
	var left []int
	for i, b := range content {
		if isFigure(b) {
			left = append(left, i)
		}
	}
	own := make([]*document.Block, len(read))
	for i, b := range read {
		at := slices.IndexFunc(left, func(o int) bool {
			return b.Box == (document.Box{}) || b.Box.Touches(content[o].Box)
		})
		if isFigure(b) && at >= 0 {
			own[i] = content[left[at]]
			own[i].Description = b.Description
			left = slices.Delete(left, at, at+1)
		}
	}
	var placed []*document.Block
	for i, b := range read {
		for len(left) > 0 && len(found[i].blocks) > 0 && left[0] < found[i].blocks[0] {
			placed, left = append(placed, content[left[0]]), left[1:]
		}
		switch {
		case own[i] != nil:
			placed = append(placed, own[i])
		// Without a box, a figure could only be shown as the whole page.
		case !isFigure(b) || b.Box != (document.Box{}) || b.Description != "" || len(read) == 1:
			placed = append(placed, b)
		}
	}
	for _, o := range left {
		placed = append(placed, content[o])
	}
	return placed
}

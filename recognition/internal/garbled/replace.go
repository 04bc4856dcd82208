package garbled

import (
	"cmp"
	"slices"

	"vlmocr/document"
	"vlmocr/internal/text/blocktext"
	"vlmocr/internal/text/unicodes"
)

// Throughout reports whether blocks have garbled words, and hardly any others.
func Throughout(blocks []*document.Block) bool {
	const minShare = 0.8
	garbled, all := 0.0, 0.0
	for _, b := range blocks {
		isGarbled := finder(b)
		for _, l := range allLines(b) {
			for _, w := range l.Words {
				if all++; isGarbled != nil && isGarbled(w) {
					garbled++
				}
			}
		}
	}
	return garbled > minShare*all
}

// Replace puts words that were read from pixels, with boxes as displayed on a page of
// the given size, in the place of a block's garbled ones. It changes nothing, and
// reports false, unless they cover them all.
func Replace(b *document.Block, read []document.Word, width, height float64) bool {
	isGarbled := finder(b)
	if isGarbled == nil {
		return false
	}
	read = slices.Clone(read)
	for i, w := range read {
		read[i].Box = w.Turn.Upright(w.Box, width, height)
	}
	fixed := rewrite(b, func(*document.Word) bool { return true })
	groups := [][]document.Line{fixed.Lines}
	for cell := range fixed.Table.Cells() {
		groups = append(groups, cell.Lines)
	}
	for _, lines := range groups {
		for i, l := range lines {
			var whole bool
			if lines[i].Words, whole = replaceInLine(l.Words, read, isGarbled); !whole {
				return false
			}
		}
	}
	blocktext.Fill(fixed)
	*b = *fixed
	return true
}

func replaceInLine(words, read []document.Word, isGarbled func(document.Word) bool) (fixed []document.Word, whole bool) {
	// A word lies on another if they share half the height, and a third of the narrower.
	meet := func(a, b document.Word) bool {
		return a.Box.OverlapY(b.Box) > min(a.Box.Height(), b.Box.Height())/2 && a.Box.OverlapX(b.Box) > min(a.Box.Width(), b.Box.Width())/3
	}
	if !slices.ContainsFunc(words, isGarbled) {
		return words, true
	}
	for _, r := range read {
		if at := slices.IndexFunc(words, func(w document.Word) bool { return isGarbled(w) && meet(w, r) }); at >= 0 {
			r.Style = words[at].Style
			fixed = append(fixed, r)
		}
	}
	taken, balance := len(fixed), 0
	for _, w := range words {
		// A readable word that was read along with a garbled one is not kept twice.
		if covered := slices.ContainsFunc(fixed[:taken], func(r document.Word) bool { return meet(w, r) }); !covered && isGarbled(w) {
			return nil, false
		} else if !covered {
			fixed = append(fixed, w)
		}
	}
	for _, w := range fixed {
		rtl, ltr := unicodes.Direction(w.Text)
		balance += rtl - ltr
	}
	slices.SortStableFunc(fixed, func(a, b document.Word) int { return cmp.Compare(a.Box.X0, b.Box.X0) })
	if balance > 0 {
		slices.Reverse(fixed)
	}
	return fixed, true
}

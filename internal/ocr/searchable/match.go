package searchable

import (
	"slices"

	"vlmocr/document"
	"vlmocr/internal/geometry"
	"vlmocr/internal/text/worddiff"
)

// matchText pairs tokens with the free slots that have the same text. Blocks and cells
// with a true box look inside it first, which tells equal amounts in a table apart.
func (a *aligner) matchText() {
	index := geometry.NewIndex(a.page.Bounds(), len(a.slots), func(i int) document.Box { return bounds(a.slots[i].PlacedWord) })
	for start, end := 0, 0; start < len(a.tokens); start = end {
		first := a.tokens[start]
		for end = start + 1; end < len(a.tokens) && a.tokens[end].Container == first.Container; {
			end++
		}
		if first.source.Source != document.SourceVLM {
			inside := slices.DeleteFunc(slices.Sorted(index.Touching(first.area)), func(i int) bool { return !first.area.Holds(a.slots[i].Box) })
			a.pair(a.tokens[start:end], inside)
		}
	}
	all := make([]int, len(a.slots))
	for i := range all {
		all[i] = i
	}
	a.pair(a.tokens, all)
}

func (a *aligner) pair(tokens []token, slots []int) {
	var (
		left           []*token
		words, printed []worddiff.Word
	)
	for i := range tokens {
		if t := &tokens[i]; t.slots == nil {
			left, words = append(left, t), append(words, t.Word)
		}
	}
	slots = slices.DeleteFunc(slots, func(i int) bool { return a.slots[i].taken || a.slots[i].word.Key == "" })
	for _, i := range slots {
		printed = append(printed, a.slots[i].word)
	}
	if len(words) == 0 || len(printed) == 0 {
		return
	}
	for i, j := range worddiff.Match(words, printed).OfA {
		// A near spelling may be part of a hyphenated word, which its width will show.
		if j != worddiff.None && words[i].Key == printed[j].Key {
			left[i].slots, a.slots[slots[j]].taken = []int{slots[j]}, true
		}
	}
}

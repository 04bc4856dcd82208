package chunk

import (
	"slices"
	"sort"
	"strings"

	"vlmocr/document"
	"vlmocr/output/internal/render"
	"vlmocr/output/internal/serialize"
)

// A taker returns the next part of a block: the longest that fits, or else the
// shortest there is. No part of more than room characters fits.
type taker func(room int, fits func(piece) bool) (next piece, more bool)

func splitter(whole piece) taker {
	switch b := whole.block; {
	case b.Table != nil:
		return newTableSplitter(whole).take
	case b.Type == document.Code:
		return splitCode(whole)
	case b.Type == document.Formula || len(b.Text) == 0 && b.Description == "":
		return func(int, func(piece) bool) (piece, bool) { return whole, false }
	}
	return newTextSplitter(whole).take
}

// lastThatFits returns the last of some rising cuts that fits. It tries near cuts
// first, so that its work is in proportion to the part and not to the block.
func lastThatFits(cuts []int, fits func(cut int) bool) (cut int, found bool) {
	limit := 1
	for limit < len(cuts) && fits(cuts[limit-1]) {
		limit *= 2
	}
	n := sort.Search(min(limit, len(cuts)), func(i int) bool { return !fits(cuts[i]) })
	if n == 0 {
		return 0, false
	}
	return cuts[n-1], true
}

func splitCode(whole piece) taker {
	text, from := whole.block.Text.String(), 0
	var ends []int
	for i := range len(text) {
		if text[i] == '\n' {
			ends = append(ends, i)
		}
	}
	ends = append(ends, len(text))
	part := func(to int) piece {
		b := &document.Block{Type: document.Code, Language: clip(whole.block.Language), Text: document.Plain(text[from:to])}
		return piece{block: b, markdown: render.Markdown(b), origins: originsBetween(whole.origins, from, to+1)}
	}
	return func(_ int, fits func(piece) bool) (piece, bool) {
		to, found := lastThatFits(ends, func(to int) bool { return fits(part(to)) })
		if !found {
			to = ends[0]
		}
		next := part(to)
		from, ends = to+1, ends[slices.Index(ends, to)+1:]
		return next, len(ends) > 0 && strings.TrimSpace(text[from:]) != ""
	}
}

// originsBetween picks the origins of the bytes or rows from from up to to.
func originsBetween(origins []serialize.Origin, from, to int) []serialize.Origin {
	first := max(0, sort.Search(len(origins), func(i int) bool { return origins[i].Start > from })-1)
	end := sort.Search(len(origins), func(i int) bool { return origins[i].Start >= to })
	return origins[first:max(end, first+1)]
}

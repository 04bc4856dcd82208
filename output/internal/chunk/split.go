package chunk

import (
	"slices"
	"sort"
	"strings"

	"vlmocr/document"
	"vlmocr/output/internal/render"
	"vlmocr/output/internal/serialize"
)

// A splitFunc returns the next part of a block: the longest that fits, or else the
// shortest there is. No part of more than room characters fits.
type splitFunc func(room int, fits func(piece) bool) (next piece, more bool)

func splitter(whole piece) splitFunc {
	switch b := whole.block; {
	case b.Table != nil:
		return newTableSplitter(whole).next
	case b.Type == document.Code:
		return splitCode(whole)
	case b.Type == document.Formula || len(b.Text) == 0 && b.Description == "":
		return func(int, func(piece) bool) (piece, bool) { return whole, false }
	}
	return newTextSplitter(whole).next
}

// lastThatFits returns the last of the ascending break positions that fits. It searches
// exponentially, so that its cost depends on the size of the part and not of the block.
func lastThatFits(breaks []int, fits func(cut int) bool) (cut int, found bool) {
	limit := 1
	for limit < len(breaks) && fits(breaks[limit-1]) {
		limit *= 2
	}
	n := sort.Search(min(limit, len(breaks)), func(i int) bool { return !fits(breaks[i]) })
	if n == 0 {
		return 0, false
	}
	return breaks[n-1], true
}

func splitCode(whole piece) splitFunc {
	text, from := whole.block.Text.String(), 0
	var ends []int
	for i := range len(text) {
		if text[i] == '\n' {
			ends = append(ends, i)
		}
	}
	ends = append(ends, len(text))
	part := func(to int) piece {
		b := &document.Block{Type: document.Code, Language: truncate(whole.block.Language), Text: document.Plain(text[from:to])}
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

// originsBetween returns the origins of the bytes or rows in [from, to).
func originsBetween(origins []serialize.Origin, from, to int) []serialize.Origin {
	first := max(0, sort.Search(len(origins), func(i int) bool { return origins[i].Start > from })-1)
	end := sort.Search(len(origins), func(i int) bool { return origins[i].Start >= to })
	return origins[first:max(end, first+1)]
}

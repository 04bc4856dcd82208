package textlayer

import (
	"math"

	"vlmocr/document"
	"vlmocr/internal/geometry"
)

const (
	// minOverflow, in ems, is more than a rounding error.
	minOverflow = 0.05
	// Some producers leave out the glyphs that don't fit. Their text then fills a cell of
	// minFullCell ems or more, to within maxCellSlack of each side.
	minFullCell, maxCellSlack = 4, 0.6
	// cellGutter, in ems, is a gap that no later stage takes for a space between words.
	cellGutter = 1.5
	// minCellScale bounds how far a short cell is narrowed for that gap.
	minCellScale = 0.6
)

// overflows reports whether a glyph is cut off by the right edge of its clip.
func (b *builder) overflows(g *glyph) bool {
	r := &b.runs[g.run]
	return g.x+g.advance > r.clip.X1+minOverflow*r.size && g.flags&repeated == 0 && r.turn == 0
}

// reachesClip reports whether there is no room for another glyph between g and the right edge of its clip.
func (b *builder) reachesClip(g *glyph) bool {
	r := &b.runs[g.run]
	return g.x+g.advance > r.clip.X1-maxCellSlack*r.size && r.clip.X1 < b.page.X1 && g.flags&repeated == 0 && r.turn == 0
}

// cutWord is a word that is hidden from edge on, wholly or in part.
type cutWord struct {
	word int
	edge float64
}

// separateOverflow handles a spreadsheet cell whose text is too long for it, and is cut off
// by a clip or by the next cell's fill. A word that shows in part is kept whole, as half a
// number would be another number. The boxes of the cell's words are narrowed, to leave a
// gap before the next cell.
func (b *builder) separateOverflow() {
	if len(b.cutWords) == 0 {
		return
	}
	words := b.layer.Words
	index := geometry.NewIndex(b.page, len(words), func(i int) document.Box { return words[i].Box })
	done := map[int]bool{}
	for _, cut := range b.cutWords {
		last := cut.word
		if words[last].Hidden != "" {
			last--
		}
		if last < 0 || done[last] || words[last].Hidden != "" || !follows(&words[last], &words[cut.word]) && last != cut.word {
			continue
		}
		w := &words[last]
		next := wordAfter(words, index, last, cut.edge)
		if w.Box.X0 >= cut.edge || next == nil {
			continue
		}
		first, clip := last, b.runs[b.sources[last]].clip
		for first > 0 && !done[first-1] && words[first-1].Hidden == "" && follows(&words[first-1], &words[first]) && words[first-1].Box.X0 >= clip.X0-1 {
			first--
		}
		isCut := last != cut.word || w.Box.X1 > cut.edge+minOverflow*w.Size
		isFull := words[first].Box.X0 < clip.X0+maxCellSlack*w.Size && clip.Width() >= minFullCell*w.Size && next.Box.X0-w.Box.X1 < segmentGap*w.Size &&
			next.Font == w.Font && next.Style == w.Style && next.Color == w.Color && !next.Spaced
		if !isCut && !isFull {
			continue
		}
		done[last], next.Spaced, w.Box.X1 = true, true, min(w.Box.X1, cut.edge)
		narrow(words[first:last+1], cut.edge-cellGutter*w.Size)
	}
}

// follows reports whether w comes next after prev on a line, at most a space away.
func follows(prev, w *document.Word) bool {
	gap := w.Box.X0 - prev.Box.X1
	return math.Abs(w.Box.Y0-prev.Box.Y0) < baselineDrift*w.Size && gap > -wordGap*w.Size && gap < segmentGap*w.Size
}

// wordAfter finds the first visible word that begins just after the edge that cuts word i.
func wordAfter(words []document.Word, index *geometry.Index, i int, edge float64) (first *document.Word) {
	w := &words[i]
	for j := range index.Touching(document.Box{X0: edge, X1: edge + cellGutter*w.Size, Y0: w.Box.CenterY(), Y1: w.Box.CenterY()}) {
		if next := &words[j]; j != i && next.Hidden == "" && next.Box.X0 > edge-w.Size/2 && (first == nil || next.Box.X0 < first.Box.X0) {
			first = next
		}
	}
	return first
}

// narrow scales the boxes of a line's words so that they end at right.
func narrow(line []document.Word, right float64) {
	left := line[0].Box.X0
	scale := min(max((right-left)/max(line[len(line)-1].Box.X1-left, 1), minCellScale), 1)
	for i := len(line) - 1; i >= 0; i-- {
		w := &line[i]
		w.Spaced = w.Spaced || i > 0 && w.Box.X0-line[i-1].Box.X1 > wordGap*w.Size
		w.Box.X0, w.Box.X1 = left+(w.Box.X0-left)*scale, left+(w.Box.X1-left)*scale
	}
}

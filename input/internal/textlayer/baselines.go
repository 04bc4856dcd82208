package textlayer

import (
	"iter"
	"math"

	"vlmocr/internal/mupdf/display"
)

// baselines yields the ranges of glyphs that were drawn in turn on one baseline, in any style.
func (b *builder) baselines() iter.Seq2[int, int] {
	return func(yield func(from, to int) bool) {
		for from, to := 0, 0; from < len(b.glyphs); from = to {
			first := &b.glyphs[from]
			r := &b.runs[first.run]
			for to = from + 1; to < len(b.glyphs); to++ {
				g := &b.glyphs[to]
				if g.run != b.glyphs[to-1].run && b.runs[g.run].dir != r.dir || math.Abs(across(first.point, g.point, r.dir)) > baselineDrift*r.size && !isMark(g.char) {
					break
				}
			}
			if !yield(from, to) {
				return
			}
		}
	}
}

// gapBetween is the distance along the baseline from the end of prev to the start of g, in points.
func (b *builder) gapBetween(prev, g *glyph) float64 {
	return along(prev.point, g.point, b.runs[prev.run].dir) - prev.advance
}

// glyphEnd is the index after the last character of the glyph at i, and after its marks.
func glyphEnd(glyphs []glyph, i int) int {
	for i++; i < len(glyphs) && (glyphs[i].flags&display.Continues != 0 || isMark(glyphs[i].char)); i++ {
	}
	return i
}

// widen adds to the advance of a glyph and of its further characters.
func widen(glyphs []glyph, by float64) {
	for i := range glyphs {
		if !isMark(glyphs[i].char) {
			glyphs[i].advance += by
		}
	}
}

// copyRun adds a changed copy of run i, and returns its number.
func (b *builder) copyRun(i int32, change func(*run)) int32 {
	r := b.runs[i]
	change(&r)
	b.runs = append(b.runs, r)
	return int32(len(b.runs) - 1)
}

// isUpright reports whether a run is visible and is written from left to right.
func (r *run) isUpright() bool { return r.turn == 0 && !r.slanted && r.flags&display.Invisible == 0 }

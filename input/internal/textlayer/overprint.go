package textlayer

import (
	"iter"
	"math"
	"math/bits"
	"slices"

	"vlmocr/internal/mupdf/display"
	"vlmocr/internal/text/unicodes"
)

const (
	// overprintShift, in ems, covers fake bold, and is half the width of the
	// narrowest letter, so that a real "ll" survives.
	overprintShift = 0.11
	// shadowShift, in ems, covers a drop shadow. At that distance only whole words count as copies.
	shadowShift = 0.35
	// In points.
	maxOverprintShift = 4
	maxShadowShift    = 8
	overprintCell     = 2 * maxShadowShift
	// maxProbes bounds the search on pages that pile glyphs on one spot.
	maxProbes = 64
)

// overprintIndex is a hash table of the glyphs that were kept, by character and place.
type overprintIndex struct {
	heads []int32 // 1 + the latest glyph in each bucket
	next  []int32
}

func cellOf(v float64) int { return int(math.Floor(v / overprintCell)) }

func (x *overprintIndex) head(c rune, column, row int) *int32 {
	return &x.heads[(int(c)*40503+column*7919+row*613)&(len(x.heads)-1)]
}

// dropOverprints keeps one copy of text that is drawn again in place, and takes the
// repetition for bold.
func (b *builder) dropOverprints() {
	index := &b.overprint
	buckets := 1 << bits.Len(uint(len(b.glyphs)))
	index.heads = slices.Grow(index.heads[:0], buckets)[:buckets]
	clear(index.heads)
	index.next = slices.Grow(index.next[:0], len(b.glyphs))[:len(b.glyphs)]
	repeating := false
	for i := range b.glyphs {
		g := &b.glyphs[i]
		if g.flags&display.Continues != 0 && i > 0 {
			g.flags |= b.glyphs[i-1].flags & dropped
		}
		if g.char == ' ' || g.flags&(display.Continues|dropped) != 0 {
			continue
		}
		// Text that moves straight on can't be a repeat, unless it follows one.
		if r := &b.runs[g.run]; i > 0 && (repeating || !advancesFrom(&b.glyphs[i-1], g, r)) {
			if repeating = b.dropShadow(i) || b.dropOverprint(g); repeating {
				continue
			}
		}
		head := index.head(g.char, cellOf(g.x), cellOf(g.y))
		index.next[i], *head = *head, int32(i+1)
	}
	b.deleteDropped()
}

func (b *builder) deleteDropped() {
	for i := range b.glyphs { // most pages have none, and DeleteFunc would copy each glyph to test it
		if b.glyphs[i].flags&dropped != 0 {
			b.glyphs = b.glyphs[:i+len(slices.DeleteFunc(b.glyphs[i:], func(g glyph) bool { return g.flags&dropped != 0 }))]
			return
		}
	}
}

func advancesFrom(prev, g *glyph, r *run) bool {
	return along(prev.point, g.point, r.dir) > overprintShift*r.size && math.Abs(across(prev.point, g.point, r.dir)) < overprintShift*r.size
}

// earlierCopies yields the kept glyphs that have g's character and size, within reach of it.
func (b *builder) earlierCopies(g *glyph, reach float64) iter.Seq[int] {
	return func(yield func(int) bool) {
		for row := cellOf(g.y - reach); row <= cellOf(g.y+reach); row++ {
			for column := cellOf(g.x - reach); column <= cellOf(g.x+reach); column++ {
				at := *b.overprint.head(g.char, column, row)
				for probes := 0; at != 0 && probes < maxProbes; at, probes = b.overprint.next[at-1], probes+1 {
					if b.isCopy(&b.glyphs[at-1], g, reach) && !yield(int(at-1)) {
						return
					}
				}
			}
		}
	}
}

func (b *builder) isCopy(first, again *glyph, reach float64) bool {
	size := b.runs[again.run].size
	return first.char == again.char && math.Abs(first.x-again.x) < reach && math.Abs(first.y-again.y) < reach &&
		math.Abs(b.runs[first.run].size-size) < min(overprintShift*size, maxOverprintShift)
}

func (b *builder) dropOverprint(g *glyph) bool {
	for j := range b.earlierCopies(g, min(overprintShift*b.runs[g.run].size, maxOverprintShift)) {
		if first := &b.glyphs[j]; math.Abs(first.x-g.x) < g.advance/2+0.01 {
			b.mergeOverprint(first, g)
			return true
		}
	}
	return false
}

// dropShadow drops the words from glyph i on that repeat earlier words a little to one side.
func (b *builder) dropShadow(i int) bool {
	g := &b.glyphs[i]
	r := &b.runs[g.run]
	reach := min(shadowShift*r.size, maxShadowShift)
	for j := range b.earlierCopies(g, reach) {
		first := &b.glyphs[j]
		under := &b.runs[first.run]
		if (under.flags|r.flags)&display.Invisible != 0 || r.font.Math || b.isCopy(first, g, overprintShift*r.size/2) {
			continue
		}
		n := b.repeatedWords(j, i, reach, under.color != r.color)
		for k := range n {
			b.mergeOverprint(&b.glyphs[j+k], &b.glyphs[i+k])
			if under.color != r.color {
				b.glyphs[j+k].point = b.glyphs[i+k].point // the shadow is drawn first
			}
		}
		if n > 0 {
			return true
		}
	}
	return false
}

// repeatedWords counts the glyphs of the whole words that are the same from j and from i.
// In one colour they must have two different letters or digits, as "1 1" and "..." are no copies.
func (b *builder) repeatedWords(j, i int, reach float64, recolored bool) (n int) {
	var letter rune
	varied := false
	for k := 0; j+k < i && i+k < len(b.glyphs) && b.glyphs[j+k].flags&dropped == 0 && b.isCopy(&b.glyphs[j+k], &b.glyphs[i+k], reach); k++ {
		if c := b.glyphs[i+k].char; unicodes.Alphanumeric(c) {
			varied, letter = varied || recolored || letter != 0 && c != letter, c
		}
		if varied && b.endsWord(i+k) && b.endsWord(j+k) {
			n = k + 1
		}
		if k > maxProbes && n == 0 {
			break
		}
	}
	return n
}

// endsWord reports whether glyph i is a space, or no glyph follows it closely.
func (b *builder) endsWord(i int) bool {
	g := &b.glyphs[i]
	if i+1 == len(b.glyphs) || g.char == ' ' || b.glyphs[i+1].char == ' ' {
		return true
	}
	next, r := &b.glyphs[i+1], &b.runs[g.run]
	return next.flags&display.Continues == 0 && (!advancesFrom(g, next, r) || b.gapBetween(g, next) > wordGap*r.size)
}

func (b *builder) mergeOverprint(first, again *glyph) {
	under, over := &b.runs[first.run], &b.runs[again.run]
	again.flags |= dropped
	if over.flags&display.Invisible != 0 {
		return
	}
	first.flags |= repeated
	switch {
	case under.flags&display.Invisible != 0:
	case under.color != over.color:
		first.flags |= outlined
	case over.flags&display.Stroked != 0 || first.point != again.point:
		first.flags |= overprinted
	}
	// The later copy is the one that shows, unless it is clipped away.
	if over.clip.Area() > 0 && again.x >= over.clip.X0-1 && again.x <= over.clip.X1 && again.y >= over.clip.Y0 && again.y <= over.clip.Y1+1 {
		first.run = again.run
	}
}

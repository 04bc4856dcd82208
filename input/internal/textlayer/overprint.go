package textlayer

import (
	"math"
	"slices"

	"vlmocr/internal/mupdf/display"
)

const (
	// overprintShift, in ems, covers fake bold and drop shadows, and is half the
	// width of the narrowest letter, so that a real "ll" survives.
	overprintShift = 0.11
	bucketCount    = 512
	// maxProbes bounds the search on pages that pile glyphs on one line.
	maxProbes = 2000
)

// overprintIndex chains the glyphs that were kept, by their distance down the page.
type overprintIndex struct {
	heads [bucketCount]int32 // 1 + the latest glyph in each bucket
	next  []int32
}

func bucket(y float64) int { return int(y/2) & (bucketCount - 1) }

// dropOverprints keeps one copy of a character that is drawn again in place, and
// takes the repetition for bold.
func (b *builder) dropOverprints() {
	index := &b.overprint
	clear(index.heads[:])
	index.next = slices.Grow(index.next[:0], len(b.glyphs))[:len(b.glyphs)]
	repeating := false
	for i := range b.glyphs {
		g := &b.glyphs[i]
		if g.flags&display.Continues != 0 {
			if i > 0 {
				g.flags |= b.glyphs[i-1].flags & dropped
			}
			continue
		}
		if g.char == ' ' {
			continue
		}
		// Text that moves straight on can't be a repeat, unless it follows one.
		if r := &b.runs[g.run]; i > 0 && (repeating || !advancesFrom(&b.glyphs[i-1], g, r)) {
			first := b.findOverprinted(g)
			if repeating = first != nil; repeating {
				b.mergeOverprint(first, g)
				continue
			}
		}
		slot := &index.heads[bucket(g.y)]
		index.next[i], *slot = *slot, int32(i+1)
	}
	b.glyphs = slices.DeleteFunc(b.glyphs, func(g glyph) bool { return g.flags&dropped != 0 })
}

func advancesFrom(prev, g *glyph, r *run) bool {
	return along(prev.point, g.point, r.dir) > overprintShift*r.size && math.Abs(across(prev.point, g.point, r.dir)) < overprintShift*r.size
}

func (b *builder) findOverprinted(g *glyph) *glyph {
	r := &b.runs[g.run]
	reach := min(overprintShift*r.size, 4)
	probes := 0
	for k := int((g.y - reach) / 2); k <= int((g.y+reach)/2); k++ {
		for at := b.overprint.heads[k&(bucketCount-1)]; at != 0 && probes < maxProbes; at = b.overprint.next[at-1] {
			probes++
			first := &b.glyphs[at-1]
			if first.char == g.char && math.Abs(first.x-g.x) < min(reach, g.advance/2+0.01) && math.Abs(first.y-g.y) < reach &&
				math.Abs(b.runs[first.run].size-r.size) < reach {
				return first
			}
		}
	}
	return nil
}

func (b *builder) mergeOverprint(first, again *glyph) {
	under, over := &b.runs[first.run], &b.runs[again.run]
	again.flags |= dropped
	if over.flags&display.Invisible != 0 {
		return
	}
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

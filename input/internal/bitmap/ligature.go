package bitmap

import (
	"image"
	"math/bits"
)

// Letter is a glyph's bitmap, with its advance in pixels.
type Letter struct {
	*Bitmap
	Advance float64
}

// maxLetterShift, in pixels, is how far a letter of a ligature may be from its even place.
const maxLetterShift = 4

// window is the area around a glyph's origin in which glyphs are compared.
var window = image.Rect(-24, -64, 104, 24)

// packed has the pixels of the window, a bit for each, in two words for each row.
type packed [88][2]uint64

func (b *Bitmap) pack() *packed {
	if b.packed == nil {
		b.packed = new(packed)
		for p := range points(b.bounds.Intersect(window)) {
			if q := p.Sub(window.Min); b.at(p) {
				b.packed[q.Y][q.X/64] |= 1 << (q.X % 64)
			}
		}
	}
	return b.packed
}

// shifted moves the pixels to the right.
func (p *packed) shifted(dx int) (out packed) {
	for y, row := range p {
		switch {
		case dx >= 64:
			out[y][1] = row[0] << (dx - 64)
		case dx >= 0:
			out[y] = [2]uint64{row[0] << dx, row[1]<<dx | row[0]>>(64-dx)}
		case dx > -64:
			out[y] = [2]uint64{row[0]>>-dx | row[1]<<(64+dx), row[1] >> -dx}
		}
	}
	return out
}

func (p *packed) add(other *packed) {
	for y := range p {
		p[y] = [2]uint64{p[y][0] | other[y][0], p[y][1] | other[y][1]}
	}
}

// grown adds a pixel on every side.
func (p *packed) grown() packed {
	wide, right := p.shifted(-1), p.shifted(1)
	wide.add(p)
	wide.add(&right)
	out := wide
	for y := 1; y+1 < len(out); y++ {
		for i := range out[y] {
			out[y][i] |= wide[y-1][i] | wide[y+1][i]
		}
	}
	return out
}

// outside counts the pixels that other lacks.
func (p *packed) outside(other *packed) (n int) {
	for y := range p {
		n += bits.OnesCount64(p[y][0]&^other[y][0]) + bits.OnesCount64(p[y][1]&^other[y][1])
	}
	return n
}

// Mismatch is the share of the ink in which a glyph differs from the letters set side by
// side in the same advance: 0 if it shows just those letters.
func (b *Bitmap) Mismatch(advance float64, letters ...Letter) float64 {
	excess := -advance
	for _, l := range letters {
		excess += l.Advance
	}
	glyph := b.pack()
	var composed, blank packed
	var x float64
	for _, l := range letters {
		var best packed
		least := -1
		for dx := -maxLetterShift; dx <= maxLetterShift; dx++ {
			moved := l.pack().shifted(int(x) + dx)
			if n := moved.outside(glyph); least < 0 || n < least {
				best, least = moved, n
			}
		}
		composed.add(&best)
		x += l.Advance - excess/float64(max(len(letters)-1, 1))
	}
	if glyph.outside(&blank) == 0 {
		return 1
	}
	nearGlyph, nearLetters := glyph.grown(), composed.grown()
	return float64(composed.outside(&nearGlyph)+glyph.outside(&nearLetters)) / float64(composed.outside(&blank)+glyph.outside(&blank))
}

// HasAscender reports whether a glyph reaches from the baseline to the height of a t, as every ligature does.
func (b *Bitmap) HasAscender() bool {
	const minHeight = 34 // pixels
	return b != nil && b.bounds.Min.Y <= -minHeight && b.bounds.Max.Y >= -1
}

// EndsInAscender reports whether a glyph has, right of some x, an upright stroke that
// is unbroken from near its top to the baseline, as an l is and an i is not.
func (b *Bitmap) EndsInAscender(from float64) bool {
	r := boundsOf(b.ink(b.bounds))
	top, bottom := r.Min.Y*4/5, r.Min.Y/8 // y is negative above the baseline
	// Each slope is tried, in twentieths, for italics.
	for slope := range 8 {
		for x := int(from) + 1; x < r.Max.X; x++ {
			y := bottom
			for y >= top && b.at(image.Pt(x-slope*(y-r.Min.Y/2)/20, y)) {
				y--
			}
			if y < top {
				return true
			}
		}
	}
	return false
}

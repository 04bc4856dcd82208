// Package bitmap recognizes ticks, boxes and ligatures by their shape, for glyphs and
// drawings that have no character. Start with [Bitmap.Mark] and [Bitmap.Mismatch].
package bitmap

import (
	"image"
	"iter"
)

// Bitmap is a small black and white picture.
type Bitmap struct {
	bounds image.Rectangle
	pixels []bool
	// packed is made on first use.
	packed *packed
}

func newBitmap(bounds image.Rectangle) *Bitmap {
	return &Bitmap{bounds: bounds, pixels: make([]bool, bounds.Dx()*bounds.Dy())}
}

// maxSide is twice that of any glyph.
const maxSide = 256

// Unpack reads rows of pixels, a bit for each, lowest bit first. It returns nil if
// they don't fill the bounds.
func Unpack(bounds image.Rectangle, bits string) *Bitmap {
	if bounds.Empty() || !bounds.In(image.Rect(-maxSide, -maxSide, maxSide, maxSide)) || 8*len(bits) < bounds.Dx()*bounds.Dy() {
		return nil
	}
	b := newBitmap(bounds)
	for i := range b.pixels {
		b.pixels[i] = bits[i/8]>>(i%8)&1 != 0
	}
	return b
}

func (b *Bitmap) offset(p image.Point) int {
	return (p.Y-b.bounds.Min.Y)*b.bounds.Dx() + p.X - b.bounds.Min.X
}

func (b *Bitmap) at(p image.Point) bool { return p.In(b.bounds) && b.pixels[b.offset(p)] }

func (b *Bitmap) set(p image.Point, ink bool) {
	if p.In(b.bounds) {
		b.pixels[b.offset(p)] = ink
	}
}

func (b *Bitmap) hasInkNear(p image.Point, reach int) bool {
	for q := range points(image.Rect(p.X-reach, p.Y-reach, p.X+reach+1, p.Y+reach+1)) {
		if b.at(q) {
			return true
		}
	}
	return false
}

// row is the pixels at y of an area that lies within the bounds.
func (b *Bitmap) row(area image.Rectangle, y int) []bool {
	return b.pixels[b.offset(image.Pt(area.Min.X, y)):][:area.Dx()]
}

func (b *Bitmap) countInk(area image.Rectangle) (n int) {
	area = area.Intersect(b.bounds)
	for y := area.Min.Y; y < area.Max.Y; y++ {
		for _, ink := range b.row(area, y) {
			if ink {
				n++
			}
		}
	}
	return n
}

// ink lists the black pixels in an area, from the top.
func (b *Bitmap) ink(area image.Rectangle) []image.Point {
	area = area.Intersect(b.bounds)
	all := make([]image.Point, 0, b.countInk(area))
	for y := area.Min.Y; y < area.Max.Y; y++ {
		for x, ink := range b.row(area, y) {
			if ink {
				all = append(all, image.Pt(area.Min.X+x, y))
			}
		}
	}
	return all
}

func points(r image.Rectangle) iter.Seq[image.Point] {
	return func(yield func(image.Point) bool) {
		for y := r.Min.Y; y < r.Max.Y; y++ {
			for x := r.Min.X; x < r.Max.X; x++ {
				if !yield(image.Pt(x, y)) {
					return
				}
			}
		}
	}
}

// boundsOf is the bounding box of pixels that are listed from the top.
func boundsOf(ink []image.Point) (r image.Rectangle) {
	if len(ink) > 0 {
		r.Min, r.Max.X, r.Max.Y = ink[0], ink[0].X, ink[len(ink)-1].Y+1
	}
	for _, p := range ink {
		r.Min.X, r.Max.X = min(r.Min.X, p.X), max(r.Max.X, p.X+1)
	}
	return r
}

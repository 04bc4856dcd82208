package bitmap

import (
	"cmp"
	"image"
	"math"
	"slices"

	"vlmocr/document"
)

// Point is a position on the page, in points.
type Point struct{ X, Y float64 }

// Path is one subpath of a drawing.
type Path struct {
	Points []Point
	// LineWidth is that of its stroke, unless it is Filled.
	LineWidth       float64
	Filled, EvenOdd bool
	// Continues says that it is filled together with the path before, which may leave a hole.
	Continues bool
	// Ink is false for a path in the background's colour, which erases.
	Ink bool
}

const (
	// drawingSide, in pixels, keeps a box's sides apart from what is in it.
	drawingSide = 40
	// minHalfWidth, in pixels, keeps a hairline unbroken.
	minHalfWidth = 0.6
)

// Draw paints the paths, in order, on a bitmap of the area.
func Draw(area document.Box, paths []Path) *Bitmap {
	b := newBitmap(image.Rect(-1, -1, drawingSide+1, drawingSide+1))
	scale := drawingSide / max(area.Width(), area.Height(), 1)
	for len(paths) > 0 {
		first, n := paths[0], 1
		for n < len(paths) && paths[n].Continues {
			n++
		}
		var edges [][2]Point
		for _, path := range paths[:n] {
			place := func(i int) Point {
				p := path.Points[i%len(path.Points)]
				return Point{(p.X - area.X0) * scale, (p.Y - area.Y0) * scale}
			}
			for i := range path.Points {
				if first.Filled || i+1 < len(path.Points) {
					edges = append(edges, [2]Point{place(i), place(i + 1)})
				}
			}
		}
		if first.Filled {
			b.fill(edges, first.EvenOdd, first.Ink)
		}
		if !first.Filled || first.Ink {
			b.stroke(edges, max(first.LineWidth*scale/2, minHalfWidth), first.Ink)
		}
		paths = paths[n:]
	}
	return b
}

func (b *Bitmap) fill(edges [][2]Point, evenOdd, ink bool) {
	type crossing struct {
		x       float64
		winding int
	}
	var crossings []crossing
	for row := range drawingSide {
		y := float64(row) + 0.5
		crossings = crossings[:0]
		for _, e := range edges {
			if p, q := e[0], e[1]; (p.Y <= y) != (q.Y <= y) {
				crossings = append(crossings, crossing{p.X + (y-p.Y)/(q.Y-p.Y)*(q.X-p.X), cmp.Compare(p.Y, q.Y)})
			}
		}
		slices.SortFunc(crossings, func(a, b crossing) int { return cmp.Compare(a.x, b.x) })
		winding := 0
		for i := 1; i < len(crossings); i++ {
			if winding += crossings[i-1].winding; winding == 0 || evenOdd && i%2 == 0 {
				continue
			}
			for x := int(math.Round(max(crossings[i-1].x, 0))); float64(x)+0.5 < min(crossings[i].x, drawingSide); x++ {
				b.set(image.Pt(x, row), ink)
			}
		}
	}
}

func (b *Bitmap) stroke(edges [][2]Point, halfWidth float64, ink bool) {
	for _, e := range edges {
		around := image.Rect(int(e[0].X), int(e[0].Y), int(e[1].X), int(e[1].Y)).Inset(-int(halfWidth) - 2)
		line := newSegment(e[0], e[1])
		for p := range points(around.Intersect(b.bounds)) {
			if pixel := &b.pixels[b.offset(p)]; *pixel != ink && line.isNear(center(p), halfWidth) {
				*pixel = ink
			}
		}
	}
}

func center(p image.Point) Point { return Point{float64(p.X) + 0.5, float64(p.Y) + 0.5} }

// segment is a straight line, prepared for measuring distances to it.
type segment struct {
	from, step Point
	// scale is 1 over the square of its length.
	scale float64
}

func newSegment(from, to Point) segment {
	dx, dy := to.X-from.X, to.Y-from.Y
	return segment{from, Point{dx, dy}, 1 / (dx*dx + dy*dy + 1e-9)}
}

func (s *segment) at(t float64) Point { return Point{s.from.X + t*s.step.X, s.from.Y + t*s.step.Y} }

// isNear reports whether p is within reach of some point of the segment.
func (s *segment) isNear(p Point, reach float64) bool {
	t := ((p.X-s.from.X)*s.step.X + (p.Y-s.from.Y)*s.step.Y) * s.scale
	if t < 0 {
		t = 0
	} else if t > 1 {
		t = 1
	}
	return s.at(t).isNear(p, reach)
}

func (p Point) isNear(q Point, reach float64) bool {
	dx, dy := p.X-q.X, p.Y-q.Y
	return dx*dx+dy*dy <= reach*reach
}

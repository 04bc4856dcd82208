package bitmap

import (
	"image"
	"math"
	"slices"
)

// Mark is what a bitmap shows.
type Mark uint8

// The marks.
const (
	Other Mark = iota
	Tick
	Cross
	EmptyBox
	TickedBox
	CrossedBox
	// FilledBox is a box with a blot, a slash or the like in it.
	FilledBox
	// Ring and DottedRing are the two states of a radio button.
	Ring
	DottedRing
	// Solid is a filled square or disc.
	Solid
)

const (
	// minMarkSide, in pixels, is the least that has a shape.
	minMarkSide = 8
	// maxFrameAspect is the long side of a box over the short one.
	maxFrameAspect = 1.35
	// maxStrokesAspect is the same for a tick, which is often wide or tall.
	maxStrokesAspect = 1.9
	// frameInset is the share of each side that a heavy border takes.
	frameInset = 0.2
	// minBorder of a box's border is ink. A tick may leave a gap in it.
	minBorder, minTickedBorder = 0.95, 0.65
	// minInsideInk is the share of a frame's inside that a thin stroke covers.
	minInsideInk = 0.04
	// solidInk is the share of an area that is ink if it is filled.
	solidInk = 0.93
	// minOnStrokes of the ink must lie on the strokes of a tick or a cross.
	minOnStrokes = 0.95
	// strokeReach, as a share of a mark's size, is half the width of the boldest stroke.
	strokeReach = 0.2
)

// Mark recognizes the bitmap's shape.
func (b *Bitmap) Mark() Mark {
	if b == nil {
		return Other
	}
	ink := b.ink(b.bounds)
	area := boundsOf(ink)
	if min(area.Dx(), area.Dy()) < minMarkSide || aspect(area) > maxStrokesAspect {
		return Other
	}
	if b.isRound(area) {
		return b.roundMark(area)
	}
	if frame, border := b.findFrame(area); border >= minTickedBorder {
		if mark := b.boxMark(frame, area); mark == TickedBox || mark != Other && border >= minBorder {
			return mark
		}
	}
	return b.strokes(ink)
}

func aspect(r image.Rectangle) float64 {
	return float64(max(r.Dx(), r.Dy())) / float64(max(min(r.Dx(), r.Dy()), 1))
}

func inset(r image.Rectangle, share float64) image.Rectangle {
	return r.Inset(int(math.Ceil(share * float64(min(r.Dx(), r.Dy())))))
}

func (b *Bitmap) inkShare(r image.Rectangle) float64 {
	return float64(b.countInk(r)) / float64(max(r.Dx()*r.Dy(), 1))
}

// circleShare is the share of a circle that is ink. radius is 1 at the area's sides.
func (b *Bitmap) circleShare(area image.Rectangle, radius float64, reach int) float64 {
	const samples = 32
	inked := 0
	for i := range samples {
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / samples)
		x, y := float64(area.Dx())*(1+radius*cos)/2, float64(area.Dy())*(1+radius*sin)/2
		if b.hasInkNear(area.Min.Add(image.Pt(int(x), int(y))), reach) {
			inked++
		}
	}
	return float64(inked) / samples
}

func (b *Bitmap) isRound(area image.Rectangle) bool {
	return aspect(area) < 1.12 && b.circleShare(area, 0.95, 1) > 0.9 && b.circleShare(area, 1.13, 0) == 0 && b.circleShare(area, 1.25, 0) == 0
}

func (b *Bitmap) roundMark(area image.Rectangle) Mark {
	const gapRadius = 0.72 // between a radio button's ring and its dot
	inside := inset(area, 0.25)
	hasGap := slices.ContainsFunc([]float64{gapRadius - 0.16, gapRadius - 0.08, gapRadius, gapRadius + 0.08}, func(r float64) bool { return b.circleShare(area, r, 0) < 0.15 })
	switch {
	case b.inkShare(inside) < minInsideInk:
		return Ring
	case hasGap && b.inkShare(inset(area, 0.38)) > solidInk && b.circleShare(area, 0.3, 0) == 1:
		return DottedRing
	}
	// A tick or a cross may be cut out of a disc, or drawn in a ring.
	solid := b.circleShare(area, gapRadius+0.05, 0) > 0.6
	content := newBitmap(area)
	for p := range points(area) {
		offset := p.Mul(2).Sub(area.Min).Sub(area.Max).Add(image.Pt(1, 1))
		content.set(p, b.at(p) != solid && math.Hypot(float64(offset.X), float64(offset.Y)) < gapRadius*float64(area.Dx()))
	}
	ink := content.ink(area)
	if len(ink) == 0 {
		return Solid
	}
	return content.strokes(ink)
}

// findFrame finds the outermost long lines, which a tick may overshoot, and the share of
// their rectangle's border that is ink.
func (b *Bitmap) findFrame(area image.Rectangle) (frame image.Rectangle, border float64) {
	minLength := min(area.Dx(), area.Dy()) / 2
	outermost := func(start, step, along image.Point) (image.Point, bool) {
		for p := start; p.In(area); p = p.Add(step) {
			length := 0
			for q := p; q.In(area); q = q.Add(along) {
				if length++; !b.at(q) {
					length = 0
				} else if length >= minLength {
					return p, true
				}
			}
		}
		return image.Point{}, false
	}
	right, down := image.Pt(1, 0), image.Pt(0, 1)
	top, hasRow := outermost(area.Min, down, right)
	left, hasColumn := outermost(area.Min, right, down)
	bottom, _ := outermost(image.Pt(area.Min.X, area.Max.Y-1), down.Mul(-1), right)
	end, _ := outermost(image.Pt(area.Max.X-1, area.Min.Y), right.Mul(-1), down)
	frame = image.Rect(left.X, top.Y, end.X+1, bottom.Y+1)
	if !hasRow || !hasColumn || aspect(frame) > maxFrameAspect || 2*frame.Dx() < area.Dx() || 2*frame.Dy() < area.Dy() {
		return frame, 0
	}
	// The corners may be rounded.
	middle, inked, total := inset(frame, frameInset), 0, 0
	for p := range points(frame) {
		onRow := (p.Y == frame.Min.Y || p.Y == frame.Max.Y-1) && p.X >= middle.Min.X && p.X < middle.Max.X
		onColumn := (p.X == frame.Min.X || p.X == frame.Max.X-1) && p.Y >= middle.Min.Y && p.Y < middle.Max.Y
		if onRow || onColumn {
			if total++; b.hasInkNear(p, 1) {
				inked++
			}
		}
	}
	return frame, float64(inked) / float64(max(total, 1))
}

func (b *Bitmap) boxMark(frame, area image.Rectangle) Mark {
	inside, within := inset(frame, frameInset), inset(frame, 0.1)
	share := b.inkShare(inside)
	switch {
	case share < minInsideInk:
		// Lines that stick out make it a part of something else, such as a plot's legend.
		if max(area.Dx()-frame.Dx(), area.Dy()-frame.Dy()) > frame.Dx()/5 {
			return Other
		}
		return EmptyBox
	case b.inkShare(within) > 0.98:
		return Solid
	}
	switch b.strokes(b.ink(inside)) {
	case Tick:
		return TickedBox
	case Cross:
		return CrossedBox
	}
	cutOut := newBitmap(within)
	for p := range points(within) {
		cutOut.set(p, !b.at(p))
	}
	switch cutOut.strokes(cutOut.ink(within)) {
	case Tick:
		return TickedBox
	case Cross:
		return CrossedBox
	}
	if b.hasUprightStrokesOnly(inside) {
		return Other // a plus, a minus or a small grid
	}
	return FilledBox
}

func (b *Bitmap) hasUprightStrokesOnly(r image.Rectangle) bool {
	middle := inset(r, 0.3)
	return !slices.ContainsFunc(b.ink(r), func(p image.Point) bool {
		return (p.X < middle.Min.X || p.X >= middle.Max.X) && (p.Y < middle.Min.Y || p.Y >= middle.Max.Y)
	}) && b.inkShare(middle) < solidInk
}

// strokes recognizes a tick or a cross by the strokes between its outermost points.
func (b *Bitmap) strokes(ink []image.Point) Mark {
	area := boundsOf(ink)
	if min(area.Dx(), area.Dy()) < minMarkSide || aspect(area) > maxStrokesAspect {
		return Other
	}
	width, height := float64(area.Dx()), float64(area.Dy())
	// farthest is the middle of the ink that lies farthest in a direction.
	farthest := func(dx, dy float64) (mean Point) {
		dx, dy = dx/width, dy/height
		extent := func(p image.Point) float64 { return dx*float64(p.X) + dy*float64(p.Y) }
		most, n := math.Inf(-1), 0.0
		for _, p := range ink {
			if e := extent(p); e > most {
				most = e
			}
		}
		for _, p := range ink {
			if extent(p) > most-0.12 {
				mean.X, mean.Y, n = mean.X+center(p).X, mean.Y+center(p).Y, n+1
			}
		}
		return Point{mean.X / n, mean.Y / n}
	}
	relative := func(p Point) Point {
		return Point{(p.X - float64(area.Min.X)) / width, (p.Y - float64(area.Min.Y)) / height}
	}
	inCorner := func(p Point, x, y float64) bool { return math.Hypot(relative(p).X-x, relative(p).Y-y) < 0.4 }
	reach := strokeReach * (width + height) / 2
	// stroke runs between the middles of the ink around two of those points.
	stroke := func(from, to Point) segment {
		return newSegment(middleOfInk(ink, from, reach), middleOfInk(ink, to, reach))
	}
	topRight := farthest(1, -1)
	if !inCorner(topRight, 1, 0) {
		return Other
	}
	topLeft, bottomLeft, bottomRight := farthest(-1, -1), farthest(-1, 1), farthest(1, 1)
	if inCorner(topLeft, 0, 0) && inCorner(bottomLeft, 0, 1) && inCorner(bottomRight, 1, 1) &&
		min(topRight.X-topLeft.X, bottomRight.X-bottomLeft.X) > width/2 && min(bottomLeft.Y-topLeft.Y, bottomRight.Y-topRight.Y) > height/2 {
		if b.follows(ink, reach, stroke(topLeft, bottomRight), stroke(bottomLeft, topRight)) {
			return Cross
		}
	}
	// The short arm of a tick ends well below its long one, unlike that of a v or a chevron.
	start, vertex := farthest(-1, -0.4), farthest(0, 1)
	if s, v := relative(start), relative(vertex); s.Y > 0.28 && s.Y < v.Y-0.1 && v.X > s.X+0.08 && v.X < 0.55 &&
		b.follows(ink, reach, stroke(start, vertex), stroke(vertex, topRight)) {
		return Tick
	}
	return Other
}

func middleOfInk(ink []image.Point, around Point, reach float64) Point {
	sum, n := around, 1.0
	for _, p := range ink {
		if c := center(p); c.isNear(around, reach) {
			sum, n = Point{sum.X + c.X, sum.Y + c.Y}, n+1
		}
	}
	return Point{sum.X / n, sum.Y / n}
}

// follows reports whether the ink is the strokes: all of it near one, and each inked
// along its length. Strokes may be a little curved, as if written by hand.
func (b *Bitmap) follows(ink []image.Point, reach float64, first, second segment) bool {
	const samples = 12
	for _, s := range [...]segment{first, second} {
		for i := range samples {
			p := s.at((float64(i) + 0.5) / samples)
			if !b.hasInkNear(image.Pt(int(math.Floor(p.X)), int(math.Floor(p.Y))), int(math.Ceil(reach/3))) {
				return false
			}
		}
	}
	near := 0
	for _, p := range ink {
		if first.isNear(center(p), reach) || second.isNear(center(p), reach) {
			near++
		}
	}
	return float64(near) >= minOnStrokes*float64(len(ink))
}

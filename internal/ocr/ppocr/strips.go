package ppocr

import (
	"image"
	"math"

	"vlmocr/document"
	"vlmocr/internal/geometry"
	"vlmocr/internal/imaging/raster"
)

// strip is the place of a line in a picture, which it is read from without a copy
// being cut out.
type strip struct {
	// x and y are its centre.
	x, y, length, height float64
	turn                 document.Turn
	// slant is in degrees, clockwise, beyond the turn.
	slant float64
}

const (
	// The makers' thresholds for a pixel and for a line's mean, out of 255.
	minHeat, minMeanHeat = 51, 115
	// minCore, in pixels, is the least that is not noise.
	minCore = 3
	// minAspect makes a strip long enough to show which way it runs.
	minAspect = 1.5
	// shortAspect is the tallest that a single upright character can be.
	shortAspect = 3
	// slantAspect makes a strip long enough for its slant to be more than the shape of its letters.
	slantAspect = 4
)

// toLine maps the picture onto the strip, upright and lineHeight pixels high.
func (s strip) toLine() raster.Affine {
	zoom := lineHeight / s.height
	return raster.Shift(-s.x, -s.y).Then(raster.Rotation(-90*float64(s.turn) - s.slant)).
		Then(raster.Shift(s.length/2, s.height/2)).Then(raster.Scale(float64(s.width())/s.length, zoom))
}

// width is that of the strip as the recogniser sees it.
func (s strip) width() int { return min(max(1, int(s.length*lineHeight/s.height)), maxWidth) }

// findStrips makes a strip of each patch of heat, which it uses up.
func findStrips(heat raster.Plane, border, merge float64) []strip {
	var patches [][]image.Point
	var strips []strip
	for y := range heat.Height {
		for x, h := range heat.Row(y) {
			if h < minHeat {
				continue
			}
			patch, sum := takePatch(heat, image.Pt(x, y))
			if s := fitStrip(patch, 0); sum >= minMeanHeat*len(patch) && max(s.length, s.height) >= minCore && min(s.length, s.height) >= minCore-1 {
				patches, strips = append(patches, patch), append(strips, fitStrip(patch, border))
			}
		}
	}
	groups := geometry.Group(rowsOf(strips, merge, heat), patches)
	strips = strips[:0]
	for _, group := range groups {
		for _, more := range group[1:] {
			group[0] = append(group[0], more...)
		}
		strips = append(strips, fitStrip(group[0], border))
	}
	return strips
}

func takePatch(heat raster.Plane, start image.Point) (patch []image.Point, sum int) {
	take := func(x, y int) {
		if x >= 0 && y >= 0 && x < heat.Width && y < heat.Height && heat.Pix[y*heat.Stride+x] >= minHeat {
			patch, sum = append(patch, image.Pt(x, y)), sum+int(heat.Pix[y*heat.Stride+x])
			heat.Pix[y*heat.Stride+x] = 0
		}
	}
	take(start.X, start.Y)
	for i := 0; i < len(patch); i++ {
		p := patch[i]
		take(p.X-1, p.Y)
		take(p.X+1, p.Y)
		take(p.X, p.Y-1)
		take(p.X, p.Y+1)
	}
	return patch, sum
}

// fitStrip lays a rectangle along a patch's main axis, and adds the border.
func fitStrip(patch []image.Point, border float64) strip {
	var x, y, xx, xy, yy float64
	n := float64(len(patch))
	for _, p := range patch {
		x, y = x+float64(p.X)/n, y+float64(p.Y)/n
	}
	for _, p := range patch {
		dx, dy := float64(p.X)-x, float64(p.Y)-y
		xx, xy, yy = xx+dx*dx, xy+dx*dy, yy+dy*dy
	}
	var s strip
	spread := math.Hypot(xx-yy, 2*xy)
	if major, minor := xx+yy+spread, xx+yy-spread; major > slantAspect*slantAspect*minor {
		axis := math.Atan2(2*xy, xx-yy) * 90 / math.Pi
		s.slant = axis - 90*math.Round(axis/90)
	}
	straight := raster.Rotation(-s.slant)
	box := document.Box{X0: math.Inf(1), Y0: math.Inf(1), X1: math.Inf(-1), Y1: math.Inf(-1)}
	for _, p := range patch {
		x, y := straight.Point(float64(p.X)+0.5, float64(p.Y)+0.5)
		box = document.Box{X0: min(box.X0, x), Y0: min(box.Y0, y), X1: max(box.X1, x), Y1: max(box.Y1, y)}
	}
	box = box.Grow(0.5)
	box = box.Grow(border * box.Area() / (box.Width() + box.Height()))
	s.x, s.y = straight.Inverse().Point(box.CenterX(), box.CenterY())
	if s.length, s.height = box.Width(), box.Height(); s.height >= minAspect*s.length {
		s.length, s.height, s.turn = s.height, s.length, 1
	}
	return s
}

// rowsOf joins the strips that carry on each other's line.
func rowsOf(strips []strip, merge float64, heat raster.Plane) geometry.Sets {
	const maxOffset, maxHeightRatio = 0.2, 1.35 // in line heights
	boxOf := func(i int) document.Box {
		s := strips[i]
		return s.toLine().Inverse().Box(document.Box{X1: float64(s.width()), Y1: lineHeight})
	}
	index := geometry.NewIndex(document.Box{X1: float64(heat.Width), Y1: float64(heat.Height)}, len(strips), boxOf)
	sets := geometry.NewSets(len(strips))
	for i, a := range strips {
		along := raster.Shift(-a.x, -a.y).Then(raster.Rotation(-90*float64(a.turn) - a.slant))
		for j := range index.Touching(boxOf(i).Grow(merge * a.height)) {
			b := strips[j]
			x, y := along.Point(b.x, b.y)
			if b.turn == a.turn && b.length <= a.length && math.Abs(y) < maxOffset*a.height &&
				max(a.height, b.height) < maxHeightRatio*min(a.height, b.height) && math.Abs(x)-(a.length+b.length)/2 < merge*a.height {
				sets.Join(i, j)
			}
		}
	}
	return sets
}

package preprocess

import (
	"image"
	"math"
	"slices"

	"vlmocr/document"
	"vlmocr/internal/geometry"
	"vlmocr/internal/imaging/raster"
)

// letters are the components of an image that stand beside another of like size.
type letters struct {
	boxes []document.Box
	// size is that of a typical one, in pixels.
	size float64
	// toCentred puts their middle at the origin, and turns them so that their lines run across.
	toCentred raster.Transform
	// sample has the centres of some of them. starts and ends have those that begin or end a phrase.
	sample, starts, ends []raster.Point
}

const (
	// maxSample letters show the lines of any page, and bound the time of a search.
	maxSample = 900
	// phraseGap, in letter sizes, is wider than a space.
	phraseGap = 2
)

func findLetters(components []image.Rectangle) (t letters) {
	t.size, t.toCentred = float64(raster.LetterSize(components)), raster.Shift(0, 0)
	var candidates []document.Box
	for _, r := range components {
		if side := float64(max(r.Dx(), r.Dy())); side >= minLetter*t.size && side <= maxLetter*t.size {
			candidates = append(candidates, document.Box{X0: float64(r.Min.X), Y0: float64(r.Min.Y), X1: float64(r.Max.X), Y1: float64(r.Max.Y)})
		}
	}
	var bounds document.Box
	for _, b := range candidates {
		bounds = bounds.Union(b)
	}
	index := geometry.NewIndex(bounds, len(candidates), func(i int) document.Box { return candidates[i] })
	// hasNeighbour looks from a letter's centre in a direction, up to some letter sizes beyond its edge.
	hasNeighbour := func(b document.Box, dx, dy, gap float64) bool {
		x, y := b.CenterX()+dx*(b.Width()/2+gap*t.size), b.CenterY()+dy*(b.Height()/2+gap*t.size)
		for j := range index.Touching(document.Box{X0: min(x, b.CenterX()), Y0: min(y, b.CenterY()), X1: max(x, b.CenterX()), Y1: max(y, b.CenterY())}.Grow(t.size / 8)) {
			if candidates[j] != b {
				return true
			}
		}
		return false
	}
	var across, down []document.Box
	for _, b := range candidates {
		if hasNeighbour(b, 1, 0, letterGap) || hasNeighbour(b, -1, 0, letterGap) {
			across = append(across, b)
		}
		if hasNeighbour(b, 0, 1, letterGap) || hasNeighbour(b, 0, -1, letterGap) {
			down = append(down, b)
		}
	}
	t.boxes, t.toCentred = across, raster.Shift(-bounds.CenterX(), -bounds.CenterY())
	dx, dy := 1.0, 0.0
	if len(down) > len(across) {
		t.boxes, t.toCentred, dx, dy = down, t.toCentred.Then(raster.Rotation(-90)), 0, 1
	}
	for i, b := range t.boxes {
		if i%(len(t.boxes)/maxSample+1) == 0 {
			t.sample = append(t.sample, raster.Point{X: b.CenterX(), Y: b.CenterY()})
		}
		if !hasNeighbour(b, -dx, -dy, phraseGap) {
			t.starts = append(t.starts, raster.Point{X: b.CenterX() - dx*b.Width()/2, Y: b.CenterY() - dy*b.Height()/2})
		}
		if !hasNeighbour(b, dx, dy, phraseGap) {
			t.ends = append(t.ends, raster.Point{X: b.CenterX() + dx*b.Width()/2, Y: b.CenterY() + dy*b.Height()/2})
		}
	}
	return t
}

// levelness measures how well the letters line up after a transform, in rows or in columns.
func (t letters) levelness(m raster.Transform) float64 {
	x, y := t.toCentred.Inverse().Point(0, 0)
	points := mapPoints(t.sample, m)
	profile := newProfile(t.size * m.Near(x, y).Zoom())
	return max(profile.sharpness(points, raster.Shift(0, 0)), profile.sharpness(points, raster.Rotation(90)))
}

// bestRotation returns the rotation that makes the lines most level.
func (t letters) bestRotation() raster.Transform {
	points, profile := mapPoints(t.sample, t.toCentred), newProfile(t.size)
	best, _ := search(maxSkew, 0, func(degrees, _ float64) float64 { return profile.sharpness(points, raster.Rotation(degrees)) })
	return t.toCentred.Then(raster.Rotation(best)).Then(t.toCentred.Inverse())
}

const (
	// The angle, in degrees, between the first line and the last. Under minConvergence rows stay apart.
	minConvergence, maxConvergence = 1, 16
	// minPerspectiveGain over a rotation, and minMarginGain over none, don't come about by chance.
	minPerspectiveGain, minMarginGain = 1.3, 1.5
	// minLetters are a few lines, and minPhrases enough to show a margin.
	minLetters, minPhrases = 150, 8
)

// perspective returns the transform that makes converging lines of text parallel and level, and
// their margins upright.
func (t letters) perspective() (m raster.Transform, found bool) {
	if len(t.boxes) < minLetters {
		return m, false
	}
	points, profile := mapPoints(t.sample, t.toCentred), newProfile(t.size)
	var extent document.Box
	for _, p := range points {
		extent = extent.Union(document.Box{X0: p.X, Y0: p.Y, X1: p.X + 1, Y1: p.Y + 1})
	}
	if hasParallelLines(points, extent, profile) {
		return m, false
	}
	const radians = math.Pi / 180
	level := func(degrees, convergence float64) raster.Transform {
		return raster.Rotation(degrees).Then(raster.Transform{A: 1, D: 1, P: convergence * radians / extent.Height()})
	}
	degrees, convergence := search(maxSkew, maxConvergence, func(a, b float64) float64 { return profile.sharpness(points, level(a, b)) })
	m = t.toCentred.Then(level(degrees, convergence))
	if math.Abs(convergence) < minConvergence || t.levelness(m) < minPerspectiveGain*t.levelness(t.bestRotation()) {
		return m, false
	}
	starts, ends := mapPoints(t.starts, m), mapPoints(t.ends, m)
	upright := func(degrees, convergence float64) raster.Transform {
		return raster.Transform{A: 1, B: math.Tan(degrees * radians), D: 1, Q: convergence * radians / extent.Width()}
	}
	margins := func(a, b float64) float64 {
		// One margin alone allows any convergence, so the least is preferred.
		const penalty = 0.005
		toRows := upright(a, b).Then(raster.Rotation(90))
		return (profile.sharpness(starts, toRows) + profile.sharpness(ends, toRows)) * (1 - penalty*math.Abs(b))
	}
	if len(starts) >= minPhrases {
		if a, b := search(maxSkew, maxConvergence, margins); margins(a, b) >= minMarginGain*margins(0, 0) {
			m = m.Then(upright(a, b))
		}
	}
	return m.Then(t.toCentred.Inverse()), true
}

// hasParallelLines reports whether the top and the bottom third of the text have the same
// slope, as on any flat scan. That takes a thirtieth of the time of the search for convergence.
func hasParallelLines(points []raster.Point, extent document.Box, p profile) bool {
	var slopes [2]float64
	for i, top := range [...]float64{extent.Y0, extent.Y1 - extent.Height()/3} {
		third := slices.DeleteFunc(slices.Clone(points), func(p raster.Point) bool { return p.Y < top || p.Y > top+extent.Height()/3 })
		if len(third) < minLetters/3 {
			return false
		}
		slopes[i], _ = search(maxSkew, 0, func(degrees, _ float64) float64 { return p.sharpness(third, raster.Rotation(degrees)) })
	}
	return math.Abs(slopes[0]-slopes[1]) < minConvergence/3.0
}

// search returns the angle and the convergence, within the limits either way, that score highest.
func search(maxAngle, maxConvergence float64, score func(angle, convergence float64) float64) (angle, convergence float64) {
	const angleStep, convergenceStep, refinement = 0.4, 1, 5
	best := score(0, 0)
	grid := func(a0, c0, reachA, reachC, fineness float64) {
		for a := a0 - reachA; a <= a0+reachA; a += angleStep / fineness {
			for c := c0 - reachC; c <= c0+reachC; c += convergenceStep / fineness {
				if s := score(a, c); s > best {
					best, angle, convergence = s, a, c
				}
			}
		}
	}
	grid(0, 0, maxAngle, maxConvergence, 1)
	grid(angle, convergence, angleStep, min(maxConvergence, convergenceStep), refinement)
	return angle, convergence
}

func mapPoints(points []raster.Point, m raster.Transform) []raster.Point {
	mapped := slices.Clone(points)
	for i, p := range mapped {
		mapped[i].X, mapped[i].Y = m.Point(p.X, p.Y)
	}
	return mapped
}

// profile counts points by their height, in rows of a third of a letter.
type profile struct {
	rowsPerPixel float64
	rows         *[profileRows]float64
}

// profileRows is more than the tallest page has. Any beyond wrap around.
const profileRows = 2048

func newProfile(letterSize float64) profile {
	const rowsPerLetter = 3
	return profile{rowsPerLetter / max(letterSize, 1), new([profileRows]float64)}
}

// sharpness is the higher, the fewer rows the transformed points fall into.
func (p profile) sharpness(points []raster.Point, m raster.Transform) (sum float64) {
	clear(p.rows[:])
	for _, point := range points {
		_, y := m.Point(point.X, point.Y)
		at := math.Floor(y * p.rowsPerPixel)
		row, share := uint(int(at)), y*p.rowsPerPixel-at
		p.rows[row%profileRows] += 1 - share
		p.rows[(row+1)%profileRows] += share
	}
	// Sum adjacent rows, so that the result doesn't depend on where their boundaries fall.
	for i := 1; i < profileRows; i++ {
		sum += (p.rows[i-1] + p.rows[i]) * (p.rows[i-1] + p.rows[i])
	}
	return sum
}

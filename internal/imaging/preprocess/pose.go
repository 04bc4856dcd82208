package preprocess

import (
	"image"
	"math"

	"vlmocr/document"
	"vlmocr/internal/geometry"
	"vlmocr/internal/imaging/raster"
)

// pose is how the text in a picture lies. Either part is 0 when in doubt, as
// moving a page that was right does more harm than leaving one that is wrong.
type pose struct {
	turn document.Turn
	// skew is in degrees, clockwise.
	skew float64
}

const (
	// enoughMarks is a dozen lines, and more than maxMarks add nothing but time.
	enoughMarks, maxMarks = 700, 2500
	// minLinks between neighbouring letters is a few words.
	minLinks = 20
	// The following are in letter sizes.
	letterGap            = 0.35
	minLetter, maxLetter = 0.7, 3
	maxDot               = 0.45
	// level is how much the feet of two letters on one line may differ, and jut
	// the least by which an ascender or a descender sticks out.
	level, jut = 0.12, 0.22
)

func measurePose(rects []image.Rectangle) pose {
	size := float64(raster.LetterSize(rects))
	if size == 0 {
		return pose{}
	}
	var marks []document.Box
	for _, r := range rects {
		// A single pixel is noise.
		if side := float64(max(r.Dx(), r.Dy())); side > 1 && side <= maxLetter*size {
			marks = append(marks, document.Box{X0: float64(r.Min.X) / size, Y0: float64(r.Min.Y) / size, X1: float64(r.Max.X) / size, Y1: float64(r.Max.Y) / size})
		}
	}
	if extra := len(marks) - maxMarks; extra > 0 {
		marks = marks[extra/2:][:maxMarks]
	}
	var turn document.Turn
	sideways := mapped(marks, raster.Rotation(-90).Box)
	along, across := countCues(marks).links, countCues(sideways).links
	if max(along, across) < minLinks {
		return pose{}
	}
	if across > along {
		marks, turn = sideways, 1
	}
	p := pose{skew: measureSkew(marks)}
	slope := math.Tan(p.skew * math.Pi / 180)
	marks = mapped(marks, func(b document.Box) document.Box {
		return raster.Shift(0, -slope*b.CenterX()).Box(b)
	})
	if max(along, across) < 2*min(along, across) {
		return p
	}
	upright, inverted := countCues(marks), countCues(mapped(marks, raster.Rotation(180).Box))
	switch {
	case upright.outweigh(inverted):
		p.turn = turn
	case inverted.outweigh(upright):
		p.turn = turn + 2
	}
	return p
}

func mapped(marks []document.Box, move func(document.Box) document.Box) []document.Box {
	out := make([]document.Box, len(marks))
	for i, m := range marks {
		out[i] = move(m)
	}
	return out
}

// cues are the signs that marks are upright lines of text.
type cues struct {
	// links are letters with a close neighbour to their right.
	links int
	// ascenders are links whose feet are level and whose heads are not.
	ascenders int
	// stops are dots that follow a letter's foot.
	stops int
}

// outweigh needs both signs. Ascenders alone would turn Cyrillic over, which has
// more descenders; stops alone, a page full of quotation marks. Bits of broken
// letters pass for stops either way up, so where the ascenders are as many as only
// Latin letters have, any majority of stops will do.
func (c cues) outweigh(other cues) bool {
	const sigmas, minStops, latinRatio = 3, 2, 3
	lead := float64(c.ascenders - other.ascenders)
	stopsAgree := c.stops >= 2*other.stops+minStops || c.stops > other.stops && c.ascenders >= latinRatio*other.ascenders
	return lead > sigmas*math.Sqrt(float64(c.ascenders+other.ascenders)) && stopsAgree
}

func countCues(marks []document.Box) (c cues) {
	var bounds document.Box
	for _, m := range marks {
		bounds = bounds.Union(m)
	}
	index := geometry.NewIndex(bounds, len(marks), func(i int) document.Box { return marks[i] })
	// The dot of an i has its stem right above or below it.
	standsAlone := func(i int) bool {
		m := marks[i]
		for j := range index.Touching(document.Box{X0: m.CenterX(), Y0: m.Y0 - letterGap, X1: m.CenterX(), Y1: m.Y1 + letterGap}) {
			if j != i {
				return false
			}
		}
		return true
	}
	for _, a := range marks {
		if a.Height() < minLetter {
			continue
		}
		for j := range index.Touching(document.Box{X0: a.X1, Y0: a.Y0, X1: a.X1 + letterGap, Y1: a.Y1}) {
			switch b := marks[j]; {
			case b.CenterX() <= a.X1:
			case b.Height() >= minLetter && a.OverlapY(b) > minLetter/2:
				c.links++
				if math.Abs(a.Y1-b.Y1) < level && math.Abs(a.Y0-b.Y0) > jut {
					c.ascenders++
				}
			case b.Width() < maxDot && b.Height() < minLetter && math.Abs(b.CenterY()-a.Y1) < jut && standsAlone(j):
				c.stops++
			}
		}
	}
	return c
}

const (
	// In degrees. A page that lies further askew was not scanned but dropped;
	// under minSkew, resampling blurs more than it mends.
	maxSkew, minSkew     = 15, 0.25
	coarseStep, fineStep = 0.3, 0.03
	// minSkewGain tells lines that run askew from marks that happen to line up.
	minSkewGain = 1.1
)

// measureSkew finds the angle at which the letters' feet fall into the fewest rows.
func measureSkew(marks []document.Box) float64 {
	var bounds document.Box
	var feet [][2]float64
	for _, m := range marks {
		if m.Height() >= minLetter {
			bounds, feet = bounds.Union(m), append(feet, [2]float64{m.CenterX(), m.Y1})
		}
	}
	const rowsPerLetter = 4
	// No angle tried has a slope of a half.
	top := bounds.Y0 - bounds.Width()/2
	rows := make([]float64, int(rowsPerLetter*(bounds.Height()+bounds.Width()))+2)
	sharpness := func(degrees float64) (sum float64) {
		clear(rows)
		slope := math.Tan(degrees * math.Pi / 180)
		for _, foot := range feet {
			at := rowsPerLetter * (foot[1] - slope*(foot[0]-bounds.X0) - top)
			row := int(at)
			rows[row] += 1 - (at - float64(row))
			rows[row+1] += at - float64(row)
		}
		// In pairs, so that it doesn't matter where the rows' borders fall.
		for i := 1; i < len(rows); i++ {
			sum += (rows[i-1] + rows[i]) * (rows[i-1] + rows[i])
		}
		return sum
	}
	straight := sharpness(0)
	best, sharpest := 0.0, straight
	search := func(from, to, step float64) {
		for degrees := from; degrees <= to; degrees += step {
			if s := sharpness(degrees); s > sharpest {
				best, sharpest = degrees, s
			}
		}
	}
	search(-maxSkew, maxSkew, coarseStep)
	search(best-coarseStep, best+coarseStep, fineStep)
	if math.Abs(best) < minSkew || sharpest < minSkewGain*straight {
		return 0
	}
	return best
}

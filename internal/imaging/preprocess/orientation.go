package preprocess

import (
	"image"
	"math"

	"vlmocr/document"
	"vlmocr/internal/geometry"
	"vlmocr/internal/imaging/raster"
)

// orientation is the rotation and skew of an image's text. Each is 0 when uncertain, because
// rotating a correct page does more harm than leaving a wrong one.
type orientation struct {
	turn document.Turn
	// skew is in degrees, clockwise.
	skew float64
}

const (
	// enoughComponents is about a dozen lines. More than maxComponents only cost time.
	enoughComponents, maxComponents = 700, 2500
	// minPairs of adjacent letters is a few words.
	minPairs = 20
	// The following are in letter sizes.
	letterGap            = 0.35
	minLetter, maxLetter = 0.7, 3
	maxDot               = 0.45
	// baselineTolerance is how much the bottoms of two letters on one line may differ.
	// minOverhang is the least that an ascender or a descender extends.
	baselineTolerance, minOverhang = 0.12, 0.22
)

func detectOrientation(rects []image.Rectangle) orientation {
	size := float64(raster.LetterSize(rects))
	if size == 0 {
		return orientation{}
	}
	var components []document.Box
	for _, r := range rects {
		// A single pixel is noise.
		if side := float64(max(r.Dx(), r.Dy())); side > 1 && side <= maxLetter*size {
			components = append(components, document.Box{X0: float64(r.Min.X) / size, Y0: float64(r.Min.Y) / size, X1: float64(r.Max.X) / size, Y1: float64(r.Max.Y) / size})
		}
	}
	if extra := len(components) - maxComponents; extra > 0 {
		components = components[extra/2:][:maxComponents]
	}
	var turn document.Turn
	sideways := mapBoxes(components, raster.Rotation(-90).Box)
	horizontal, vertical := countEvidence(components).pairs, countEvidence(sideways).pairs
	if max(horizontal, vertical) < minPairs {
		return orientation{}
	}
	if vertical > horizontal {
		components, turn = sideways, 1
	}
	p := orientation{skew: detectSkew(components)}
	slope := math.Tan(p.skew * math.Pi / 180)
	components = mapBoxes(components, func(b document.Box) document.Box {
		return raster.Shift(0, -slope*b.CenterX()).Box(b)
	})
	if max(horizontal, vertical) < 2*min(horizontal, vertical) {
		return p
	}
	upright, inverted := countEvidence(components), countEvidence(mapBoxes(components, raster.Rotation(180).Box))
	switch {
	case upright.outweighs(inverted):
		p.turn = turn
	case inverted.outweighs(upright):
		p.turn = turn + 2
	}
	return p
}

func mapBoxes(components []document.Box, transform func(document.Box) document.Box) []document.Box {
	out := make([]document.Box, len(components))
	for i, m := range components {
		out[i] = transform(m)
	}
	return out
}

// uprightEvidence counts the signs that components form upright lines of text.
type uprightEvidence struct {
	// pairs counts letters with a close neighbour to their right.
	pairs int
	// ascenders counts pairs whose bottoms are aligned and whose tops are not.
	ascenders int
	// periods counts dots that follow a letter on the baseline.
	periods int
}

// outweighs requires both ascenders and periods to agree. Ascenders alone would flip Cyrillic,
// which has more descenders, and periods alone would flip a page full of quotation marks.
// Fragments of broken letters look like periods in both orientations, so when the ascender
// ratio is as high as only Latin text has, any majority of periods is enough.
func (c uprightEvidence) outweighs(other uprightEvidence) bool {
	const sigmas, minPeriods, latinRatio = 3, 2, 3
	margin := float64(c.ascenders - other.ascenders)
	periodsAgree := c.periods >= 2*other.periods+minPeriods || c.periods > other.periods && c.ascenders >= latinRatio*other.ascenders
	return margin > sigmas*math.Sqrt(float64(c.ascenders+other.ascenders)) && periodsAgree
}

func countEvidence(components []document.Box) (c uprightEvidence) {
	var bounds document.Box
	for _, m := range components {
		bounds = bounds.Union(m)
	}
	index := geometry.NewIndex(bounds, len(components), func(i int) document.Box { return components[i] })
	// The dot of an i has its stem right above or below it.
	isIsolated := func(i int) bool {
		m := components[i]
		for j := range index.Touching(document.Box{X0: m.CenterX(), Y0: m.Y0 - letterGap, X1: m.CenterX(), Y1: m.Y1 + letterGap}) {
			if j != i {
				return false
			}
		}
		return true
	}
	for _, a := range components {
		if a.Height() < minLetter {
			continue
		}
		for j := range index.Touching(document.Box{X0: a.X1, Y0: a.Y0, X1: a.X1 + letterGap, Y1: a.Y1}) {
			switch b := components[j]; {
			case b.CenterX() <= a.X1:
			case b.Height() >= minLetter && a.OverlapY(b) > minLetter/2:
				c.pairs++
				if math.Abs(a.Y1-b.Y1) < baselineTolerance && math.Abs(a.Y0-b.Y0) > minOverhang {
					c.ascenders++
				}
			case b.Width() < maxDot && b.Height() < minLetter && math.Abs(b.CenterY()-a.Y1) < minOverhang && isIsolated(j):
				c.periods++
			}
		}
	}
	return c
}

const (
	// In degrees. Scanning doesn't skew a page by more than maxSkew. Below minSkew, the blur
	// from resampling outweighs the correction.
	maxSkew, minSkew     = 15, 0.25
	coarseStep, fineStep = 0.3, 0.03
	// minSkewGain distinguishes skewed lines from components that align by chance.
	minSkewGain = 1.1
)

// detectSkew returns the angle with the sharpest projection profile: the one at which the
// letters' bottoms fall into the fewest rows.
func detectSkew(components []document.Box) float64 {
	var bounds document.Box
	var bottoms [][2]float64
	for _, m := range components {
		if m.Height() >= minLetter {
			bounds, bottoms = bounds.Union(m), append(bottoms, [2]float64{m.CenterX(), m.Y1})
		}
	}
	const rowsPerLetter = 4
	// Every slope tried is less than 0.5.
	top := bounds.Y0 - bounds.Width()/2
	rows := make([]float64, int(rowsPerLetter*(bounds.Height()+bounds.Width()))+2)
	sharpness := func(degrees float64) (sum float64) {
		clear(rows)
		slope := math.Tan(degrees * math.Pi / 180)
		for _, bottom := range bottoms {
			at := rowsPerLetter * (bottom[1] - slope*(bottom[0]-bounds.X0) - top)
			row := int(at)
			rows[row] += 1 - (at - float64(row))
			rows[row+1] += at - float64(row)
		}
		// Sum adjacent rows, so that the result doesn't depend on where their boundaries fall.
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

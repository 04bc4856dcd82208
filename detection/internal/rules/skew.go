package rules

import (
	"math"
	"slices"

	"vlmocr/document"
)

const (
	// minSlope, a quarter of a degree, drops a line by a third of its height across a page.
	minSlope = 0.004
	// minSlopeSamples is a few lines of words.
	minSlopeSamples = 20
)

// deskew rotates the words of an OCR layer that follows a crooked scan, so that its
// baselines are level.
func (f *frame) deskew(words []document.Word) {
	var slopes []float64
	for i := 2; i < len(words); i++ {
		a, b := words[i-2].Box, words[i].Box
		run, drop := b.CenterX()-a.CenterX(), b.Y1-a.Y1
		if run > 2*a.Height() && math.Abs(drop) < run/6 && a.Height() == b.Height() {
			slopes = append(slopes, drop/run)
		}
	}
	if len(slopes) < minSlopeSamples {
		return
	}
	slices.Sort(slopes)
	if slope := slopes[len(slopes)/2]; math.Abs(slope) >= minSlope {
		f.slope = slope
		for i := range words {
			words[i].Box = f.rotateCenter(words[i].Box, -slope)
		}
	}
}

// rotateCenter moves a box as a small turn about the page's middle moves its centre.
func (f *frame) rotateCenter(b document.Box, slope float64) document.Box {
	dx, dy := -slope*(b.CenterY()-f.bounds.CenterY()), slope*(b.CenterX()-f.bounds.CenterX())
	return document.Box{X0: b.X0 + dx, Y0: b.Y0 + dy, X1: b.X1 + dx, Y1: b.Y1 + dy}
}

// tilt gives the box around a deskewed one as it lies on the scan.
func (f *frame) tilt(b document.Box) document.Box {
	if f.slope == 0 {
		return b
	}
	dx, dy := math.Abs(f.slope)*b.Height()/2, math.Abs(f.slope)*b.Width()/2
	b = f.rotateCenter(b, f.slope)
	return document.Box{X0: b.X0 - dx, Y0: b.Y0 - dy, X1: b.X1 + dx, Y1: b.Y1 + dy}
}

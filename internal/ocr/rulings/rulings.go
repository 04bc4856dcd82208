// Package rulings finds a page's horizontal and vertical rules in its pixels, and
// the edges of its shaded cells. Start with [Find].
package rulings

import (
	"slices"

	"vlmocr/document"
	"vlmocr/internal/geometry"
	"vlmocr/internal/imaging/raster"
)

const (
	// minStep, in grey levels, is that from white paper to the palest shading of a row.
	minStep = 12
	// The following are in ems of the body text.
	// minAcross is longer than a dash, and minDown than a letter's stem.
	minAcross, minDown = 2, 1.1
	// maxThickness makes one rule of the two edges of a thick line.
	maxThickness = 0.25
	// maxBreak is a flaw in the print, or another rule that crosses.
	maxBreak = 0.15
	// samples along each em are enough to tell a rule from a row of serifs.
	samples = 16
	// maxUnderWords is the share of a rule that may lie in words' boxes. With more
	// it is an underline, or part of a letter.
	maxUnderWords = 0.6
)

// Find gives the rules of a straight, grey picture whose text is em pixels high.
func Find(img raster.Plane, em float64, words []document.Box) []document.Box {
	bounds := document.Box{X1: float64(img.Width), Y1: float64(img.Height)}
	across := axis{img.Pix, img.Width, img.Height, 1, img.Stride}.lines(em, minAcross*em)
	down := axis{img.Pix, img.Height, img.Width, img.Stride, 1}.lines(em, minDown*em)
	for i, b := range down {
		down[i] = document.Box{X0: b.Y0, Y0: b.X0, X1: b.Y1, Y1: b.X1}
	}
	index := geometry.NewIndex(bounds, len(words), func(i int) document.Box { return words[i] })
	return slices.DeleteFunc(append(across, down...), func(rule document.Box) bool {
		covered := 0.0
		for i := range index.Touching(rule.Grow(maxThickness * em)) {
			// The stem of a large letter may lie on the very edge of its word.
			if words[i].Grow(maxThickness * em).Contains(rule) {
				return true
			}
			if shared := words[i].Intersect(rule); words[i].Touches(rule) {
				covered += max(shared.Width(), shared.Height())
			}
		}
		// What runs along the picture's border is the paper's edge.
		return covered > maxUnderWords*max(rule.Width(), rule.Height()) || !bounds.Grow(-em/2).Holds(rule)
	})
}

// axis reads a picture in rows that run either way.
type axis struct {
	pix           []byte
	length, rows  int
	along, across int // strides
}

// lines gives each rule as a box of no height.
func (a axis) lines(em, minLength float64) []document.Box {
	step, reach := max(1, int(em/samples)), max(1, int(em/(2*samples)))
	var edges []document.Box
	for y := reach; y < a.rows-reach; y += reach {
		edges = a.appendEdges(edges, y, reach, step, maxBreak*em+float64(step), minLength)
	}
	bounds := document.Box{X1: float64(a.length), Y1: float64(a.rows)}
	index, sets := geometry.NewIndex(bounds, len(edges), func(i int) document.Box { return edges[i] }), geometry.NewSets(len(edges))
	for i, edge := range edges {
		for j := range index.Touching(edge.Grow(maxThickness * em)) {
			sets.Join(i, j)
		}
	}
	var rules []document.Box
	for _, group := range geometry.Group(sets, edges) {
		var box document.Box
		for _, edge := range group {
			box = box.Union(edge)
		}
		// A wide band of edges is the texture of a picture.
		if box.Height() < em && box.Width() > 4*box.Height() {
			rules = append(rules, document.Box{X0: box.X0, Y0: box.CenterY(), X1: box.X1, Y1: box.CenterY()})
		}
	}
	return rules
}

// appendEdges adds the long stretches of row y along which the shade steps the same way.
func (a axis) appendEdges(edges []document.Box, y, reach, step int, maxGap, minLength float64) []document.Box {
	// minFill tells an edge with flaws from the tops of letters with gaps between them.
	const minFill = 0.9
	var start, last, hits, sign int
	end := func() {
		if length := float64(last - start); length >= minLength && float64(hits*step) >= minFill*length {
			edges = append(edges, document.Box{X0: float64(start), Y0: float64(y), X1: float64(last + step), Y1: float64(y)})
		}
	}
	before, after := a.pix[(y-reach)*a.across:], a.pix[(y+reach)*a.across:]
	for x := 0; x < a.length; x += step {
		change := (int(after[x*a.along]) - int(before[x*a.along])) / minStep
		if change == 0 {
			continue
		}
		if near := float64(x-last) <= maxGap; near && change*sign > 0 {
			last, hits = x, hits+1
		} else if !near || hits < 2 {
			end()
			start, last, hits, sign = x, x, 1, change
		}
	}
	end()
	return edges
}

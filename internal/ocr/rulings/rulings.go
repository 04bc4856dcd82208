// Package rulings detects horizontal and vertical ruling lines, and the edges of shaded cells,
// in a page's image. Start with [Find].
package rulings

import (
	"cmp"
	"slices"

	"vlmocr/document"
	"vlmocr/internal/geometry"
	"vlmocr/internal/imaging/raster"
)

const (
	// minContrast, in gray levels, is the difference between white paper and the lightest row shading.
	minContrast = 12
	// The following are in ems of the body text.
	// minHorizontal is longer than a dash, and minVertical than a letter's stem.
	minHorizontal, minVertical = 2, 1.1
	// maxThickness is the distance up to which two edges are merged as one thick line.
	maxThickness = 0.25
	// maxBreak allows for a printing defect or a crossing line.
	maxBreak = 0.15
	// samplesPerEm is enough to distinguish a ruling line from a row of serifs.
	samplesPerEm = 16
	// maxWordOverlap is the fraction of a ruling line that may lie inside word boxes. A line
	// with more is an underline or part of a letter.
	maxWordOverlap = 0.6
	// minBare, in ems, is a stretch with no word beside it that a table's rule has, and an underline doesn't.
	minBare = 1.5
	// maxStems, in ems, is the length of the stems of letters that line up on adjacent lines. A
	// vertical rule as short as that, beside a word, must meet a horizontal one.
	maxStems = 3.5
)

// Find returns the ruling lines of a deskewed grayscale image whose text is em pixels tall.
func Find(img raster.Plane, em float64, words []document.Box) []document.Box {
	bounds := document.Box{X1: float64(img.Width), Y1: float64(img.Height)}
	horizontal := axis{img.Pix, img.Width, img.Height, 1, img.Stride}.lines(em, minHorizontal*em)
	vertical := axis{img.Pix, img.Height, img.Width, img.Stride, 1}.lines(em, minVertical*em)
	for i, b := range vertical {
		vertical[i] = document.Box{X0: b.Y0, Y0: b.X0, X1: b.Y1, Y1: b.X1}
	}
	index := geometry.NewIndex(bounds, len(words), func(i int) document.Box { return words[i] })
	near := func(rule document.Box) (touching []document.Box) {
		for i := range index.Touching(rule.Grow(maxThickness * em)) {
			touching = append(touching, words[i])
		}
		return touching
	}
	isNoRule := func(rule document.Box) bool {
		// A line along the image's border is the edge of the paper.
		return isPartOfText(rule, near(rule), em) || !bounds.Grow(-em/2).Holds(rule)
	}
	horizontal = slices.DeleteFunc(horizontal, isNoRule)
	across := geometry.NewIndex(bounds, len(horizontal), func(i int) document.Box { return horizontal[i] })
	vertical = slices.DeleteFunc(vertical, func(rule document.Box) bool {
		if isNoRule(rule) {
			return true
		}
		for range across.Touching(rule.Grow(2 * maxThickness * em)) {
			return false
		}
		return rule.Height() < maxStems*em && len(near(rule)) > 0
	})
	return append(horizontal, vertical...)
}

// isPartOfText reports whether a line is an underline or part of a letter of the words near it.
func isPartOfText(rule document.Box, near []document.Box, em float64) bool {
	slices.SortFunc(near, func(a, b document.Box) int { return cmp.Compare(a.X0, b.X0) })
	covered, bare, reached := 0.0, 0.0, rule.X0
	for _, word := range near {
		// The stem of a large letter may lie on the very edge of its word.
		if word.Grow(maxThickness * em).Contains(rule) {
			return true
		}
		if shared := word.Intersect(rule); word.Touches(rule) {
			covered += max(shared.Width(), shared.Height())
		}
		bare, reached = max(bare, word.X0-reached), max(reached, word.X1)
	}
	return covered > maxWordOverlap*max(rule.Width(), rule.Height()) && max(bare, rule.X1-reached) < minBare*em
}

// axis scans an image by rows or, with the strides swapped, by columns.
type axis struct {
	pix           []byte
	length, rows  int
	along, across int // strides
}

// lines returns each ruling line as a box of zero height.
func (a axis) lines(em, minLength float64) []document.Box {
	step, radius := max(1, int(em/samplesPerEm)), max(1, int(em/(2*samplesPerEm)))
	var edges []document.Box
	for y := radius; y < a.rows-radius; y += radius {
		edges = a.appendEdges(edges, y, radius, step, maxBreak*em+float64(step), minLength)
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

// appendEdges appends the long runs of row y in which the gradient has the same sign.
func (a axis) appendEdges(edges []document.Box, y, radius, step int, maxGap, minLength float64) []document.Box {
	// minFill distinguishes an edge with small breaks from the tops of letters with gaps between them.
	const minFill = 0.9
	var start, last, hits, sign int
	end := func() {
		if length := float64(last - start); length >= minLength && float64(hits*step) >= minFill*length {
			edges = append(edges, document.Box{X0: float64(start), Y0: float64(y), X1: float64(last + step), Y1: float64(y)})
		}
	}
	before, after := a.pix[(y-radius)*a.across:], a.pix[(y+radius)*a.across:]
	for x := 0; x < a.length; x += step {
		change := (int(after[x*a.along]) - int(before[x*a.along])) / minContrast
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

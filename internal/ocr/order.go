package ocr

import (
	"cmp"
	"math"
	"slices"

	"vlmocr/document"
)

// In ems.
const (
	// minGutter is wider than a stretched space that an engine has split a line at.
	minGutter = 0.6
	// minColumn is the width of the narrowest column of prose. What is narrower is
	// a list's markers or a table's column, and is drawn row by row.
	minColumn = 10
)

// placed is a line with its box in the frame where most of the text is upright.
type placed struct {
	setLine
	box document.Box
}

// drawingOrder puts lines in the order that a typesetter would draw them, a column
// at a time, which detection and ordering take as a hint.
func drawingOrder(lines []setLine, turn document.Turn, width, height float64) []placed {
	var all []placed
	for _, l := range lines {
		all = append(all, placed{l, turn.Upright(Line{Words: l.words}.Box(), width, height)})
	}
	sortRegion(all, bodySize(lines))
	return all
}

// sortRegion cuts at a gutter if there is one, and else at the widest gap across.
func sortRegion(lines []placed, em float64) {
	if len(lines) < 2 {
		return
	}
	at := gutter(lines, em)
	if at == 0 {
		at = widestGap(lines, em)
	}
	if at == 0 {
		slices.SortStableFunc(lines, func(a, b placed) int { return cmp.Compare(a.box.X0, b.box.X0) })
		return
	}
	sortRegion(lines[:at], em)
	sortRegion(lines[at:], em)
}

// gutter sorts from the left, and counts the lines before the first gutter.
func gutter(lines []placed, em float64) int {
	slices.SortStableFunc(lines, func(a, b placed) int { return cmp.Compare(a.box.X0, b.box.X0) })
	isWide := func(l placed) bool { return l.box.Width() >= minColumn*em }
	reach := lines[0].box.X1
	for i := 1; i < len(lines); i++ {
		if lines[i].box.X0-reach >= minGutter*em && slices.ContainsFunc(lines[:i], isWide) && slices.ContainsFunc(lines[i:], isWide) {
			return i
		}
		reach = max(reach, lines[i].box.X1)
	}
	return 0
}

// widestGap sorts from the top, and counts the lines above the widest gap between
// rows. Of gaps that are about as wide, it takes the one next to the widest line, or
// where lines stop spanning the middle, which keeps the columns from being cut apart.
func widestGap(lines []placed, em float64) (at int) {
	slices.SortStableFunc(lines, func(a, b placed) int { return cmp.Compare(a.box.CenterY(), b.box.CenterY()) })
	var all document.Box
	for _, l := range lines {
		all = all.Union(l.box)
	}
	spans := func(b document.Box) bool { return b.X0 < all.CenterX()-em && b.X1 > all.CenterX()+em }
	best := math.Inf(-1)
	for i := 1; i < len(lines); i++ {
		above, below := lines[i-1].box, lines[i].box
		if below.CenterY()-above.CenterY() < min(above.Height(), below.Height())/2 {
			continue
		}
		score := -above.OverlapY(below)/em + 2*max(above.Width(), below.Width())/all.Width()
		if spans(above) != spans(below) {
			score++
		}
		if score > best {
			at, best = i, score
		}
	}
	return at
}

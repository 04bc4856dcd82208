package ocr

import (
	"cmp"
	"math"
	"slices"

	"vlmocr/document"
)

// In ems.
const (
	// minGutter is wider than a justified space at which an engine has split a line.
	minGutter = 0.6
	// minColumn is the width of the narrowest column of prose. Anything narrower is list
	// markers or a table column, and is ordered row by row.
	minColumn = 10
)

// uprightLine is a line with its bounding box rotated so that most of the page's text is upright.
type uprightLine struct {
	measuredLine
	box document.Box
}

// columnOrder sorts lines one column at a time, as a PDF's content stream usually does. The
// detection and ordering stages use this order as a hint.
func columnOrder(lines []measuredLine, turn document.Turn, width, height float64) []uprightLine {
	var all []uprightLine
	for _, l := range lines {
		all = append(all, uprightLine{l, turn.Upright(Line{Words: l.words}.Box(), width, height)})
	}
	sortRegion(all, bodySize(lines))
	return all
}

// sortRegion is a recursive XY-cut: it splits at a gutter if there is one, and otherwise at
// the widest gap between rows.
func sortRegion(lines []uprightLine, em float64) {
	if len(lines) < 2 {
		return
	}
	at := splitAtGutter(lines, em)
	if at == 0 {
		at = splitAtWidestGap(lines, em)
	}
	if at == 0 {
		slices.SortStableFunc(lines, func(a, b uprightLine) int { return cmp.Compare(a.box.X0, b.box.X0) })
		return
	}
	sortRegion(lines[:at], em)
	sortRegion(lines[at:], em)
}

// splitAtGutter sorts lines from left to right, and returns how many precede the first gutter,
// or 0 if there is none.
func splitAtGutter(lines []uprightLine, em float64) int {
	slices.SortStableFunc(lines, func(a, b uprightLine) int { return cmp.Compare(a.box.X0, b.box.X0) })
	isWide := func(l uprightLine) bool { return l.box.Width() >= minColumn*em }
	// A table has a few wide lines too, in its header, but most of its text is in short cells.
	isProse := func(column []uprightLine) bool {
		balance := 0.0
		for _, l := range column {
			if isWide(l) {
				balance += l.box.Width()
			} else {
				balance -= l.box.Width()
			}
		}
		return balance > 0
	}
	right := lines[0].box.X1
	for i := 1; i < len(lines); i++ {
		if lines[i].box.X0-right >= minGutter*em && slices.ContainsFunc(lines[:i], isWide) && slices.ContainsFunc(lines[i:], isWide) &&
			(isProse(lines[:i]) || isProse(lines[i:])) {
			return i
		}
		right = max(right, lines[i].box.X1)
	}
	return 0
}

// splitAtWidestGap sorts lines from top to bottom, and returns how many are above the widest
// gap between rows. Among similar gaps it prefers one next to the widest line, or one where
// lines stop crossing the centre, so that columns aren't split.
func splitAtWidestGap(lines []uprightLine, em float64) (at int) {
	slices.SortStableFunc(lines, func(a, b uprightLine) int { return cmp.Compare(a.box.CenterY(), b.box.CenterY()) })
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

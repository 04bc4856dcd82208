package rules

import (
	"math"
	"slices"

	"vlmocr/detection/internal/lines"
	"vlmocr/document"
	"vlmocr/internal/geometry"
	"vlmocr/internal/text/patterns"
)

// labelReach, in ems, is how far outside a chart its labels stand.
const labelReach = 1.6

// figureText hands out a frame's free lines to its figures.
type figureText struct {
	*frame
	index *geometry.Index
	taken map[*lines.Line]bool
	// endingAt finds a line by its last word's place in the order drawn.
	endingAt map[int]*lines.Line
}

func (f *frame) newFigureText() *figureText {
	t := &figureText{frame: f, taken: map[*lines.Line]bool{}, endingAt: make(map[int]*lines.Line, len(f.free))}
	t.index = geometry.NewIndex(f.bounds, len(f.free), func(i int) document.Box { return f.boxOf(f.free[i]) })
	for _, l := range f.free {
		t.endingAt[l.Last] = l
	}
	return t
}

// near returns the lines that touch box and that no figure has taken.
func (t *figureText) near(box document.Box) (ls []*lines.Line) {
	for _, i := range slices.Sorted(t.index.Touching(box)) {
		if !t.taken[t.free[i]] {
			ls = append(ls, t.free[i])
		}
	}
	return ls
}

// labels takes the lines that belong to a figure, and returns them and its box with
// them. The box is zero if the region is mostly prose, and so no figure.
func (t *figureText) labels(box document.Box, drawing bool) (document.Box, []*lines.Line) {
	var labels []*lines.Line
	var prose float64
	for _, l := range t.near(box) {
		switch {
		case !box.Holds(l.Box) || patterns.Caption(l.Text) != patterns.NoCaption || patterns.IsSourceNote(l.Text):
		case t.continuesFromOutside(l, box):
		case l.Tokens() > maxLabelWords+2 && !isScale(l) || l.Size > 1.3*t.body.size && !patterns.IsNumeric(l.Text) && l.Chars > 3:
			prose += l.Box.Area()
		default:
			labels = append(labels, l)
		}
	}
	if prose > 0.12*box.Area() || t.areNarrowColumns(labels) {
		return document.Box{}, nil
	}
	for _, l := range labels {
		t.taken[l] = true
	}
	for round := 0; drawing && round < maxLabelRounds; round++ {
		reach := box
		for _, l := range t.near(reach.Grow(labelReach * t.body.size)) {
			place := t.boxOf(l)
			if reach.Grow(labelReach*min(l.Size, t.body.size)).Touches(place) && place.Width() < 1.2*reach.Width() && t.isLabel(l) {
				labels, t.taken[l], box = append(labels, l), true, box.Union(place)
			}
		}
	}
	return box, labels
}

// areNarrowColumns reports whether short lines are mostly the running text of a newspaper's
// columns: each begins in lower case, right under the one that was drawn before it.
func (t *figureText) areNarrowColumns(ls []*lines.Line) bool {
	const minLines, minWords = 20, 3
	running := 0
	for _, l := range ls {
		o := t.endingAt[l.First-1]
		if o != nil && min(o.Tokens(), l.Tokens()) >= minWords && patterns.StartsLower(l.Text) &&
			math.Abs(o.Box.X0-l.Box.X0) < l.Size/2 && l.Base > o.Base && l.Base-o.Base < 1.6*l.Size {
			running++
		}
	}
	return running >= minLines && 3*running >= len(ls)
}

// continuesFromOutside reports whether a line goes on from the one above it, which is not in the box.
func (t *figureText) continuesFromOutside(l *lines.Line, box document.Box) bool {
	o := t.endingAt[l.First-1]
	return o != nil && !box.Holds(o.Box) && o.Tokens() >= 3 && patterns.StartsLower(l.Text) && math.Abs(o.Size-l.Size) < 0.05*l.Size &&
		math.Abs(o.Box.X0-l.Box.X0) < l.Size/2 && l.Base > o.Base && l.Base-o.Base < 1.6*l.Size
}

// isLabel reports whether a line beside a drawing is a part of it.
func (t *figureText) isLabel(l *lines.Line) bool {
	if t.isTurned(l) || isScale(l) && l.Size < 1.3*t.body.size {
		return true
	}
	if l.Tokens() > maxLabelWords || patterns.Caption(l.Text) != patterns.NoCaption || patterns.IsSourceNote(l.Text) || patterns.EndsSentence(l.Text) || patterns.IsMarker(l.Lead()) {
		return false
	}
	// The short last line of a paragraph or a caption is none.
	o := t.endingAt[l.First-1]
	continues := o != nil && o.Tokens() > maxLabelWords && o.Box.OverlapX(l.Box) > 0 && l.Base > o.Base && l.Base-o.Base < 1.6*l.Size && !isScale(o)
	return !continues && (l.Size < 0.95*t.body.size || l.Size < 1.05*t.body.size && !l.Bold)
}

// isScale reports whether a line is mostly the numbers along an axis.
func isScale(l *lines.Line) bool {
	numbers := 0
	for i := range l.Words {
		if patterns.IsNumeric(l.Words[i].Text) {
			numbers++
		}
	}
	return 2*numbers > len(l.Words)
}

package tables

import (
	"math"
	"slices"

	"vlmocr/detection/internal/lines"
	"vlmocr/document"
	"vlmocr/internal/text/patterns"
)

// A reference card or a list of properties has no rules, no header and no amounts. It shows in the
// order drawn: a label, its value at a tab stop on the same baseline, and then the next label.

const (
	// minPairs is more rows than line up by chance. minStyledPairs are enough if only one
	// column is in a fixed-width font, and two if a longer list on the page has the same tab stop.
	minPairs, minStyledPairs = 5, 3
	// tabSlack, in points, allows for rounding. A tab stop is exact, unlike a gap in justified text.
	tabSlack = 0.6
)

// pairList is rows of a label and a value.
type pairList struct {
	// rows are the lines as they were built, so a label and its value may be one line.
	rows [][]*lines.Line
	tab  float64
}

// findPairs proposes the lists of labels and values.
func (f *finder) findPairs() {
	lists := pairLists(f.Lines)
	var tabs []float64
	for _, list := range lists {
		if list.isTable(minPairs) {
			tabs = append(tabs, list.tab)
		}
	}
	for _, list := range lists {
		if slices.ContainsFunc(tabs, func(tab float64) bool { return math.Abs(tab-list.tab) < tabSlack }) && list.isTable(2) && !f.stopped() {
			f.proposePairs(list)
		}
	}
}

// pairLists returns the runs of rows that are drawn in turn, with one left edge and one tab stop.
func pairLists(ls []*lines.Line) (lists []pairList) {
	drawn := slices.SortedStableFunc(slices.Values(ls), func(a, b *lines.Line) int { return a.First - b.First })
	rows := make([][]*lines.Line, 0, len(drawn))
	for start, i := 0, 1; i <= len(drawn); i++ {
		if i == len(drawn) || math.Abs(drawn[i].Base-drawn[start].Base) > drawn[i].Size/4 || drawn[i].Box.X0 < drawn[i-1].Box.X0 {
			rows, start = append(rows, drawn[start:i]), i
		}
	}
	for i, taken := 0, 0; i < len(rows); i++ {
		if len(rows[i]) != 2 {
			continue
		}
		tab := rows[i][1].Box.X0
		follows := func(above, row []*lines.Line) bool {
			pitch := (row[0].Base - above[0].Base) / row[0].Size
			if pitch < interleavedPitch || pitch > maxProsePitch || math.Abs(row[0].Box.X0-above[0].Box.X0) > tabSlack {
				return false
			}
			_, a := valueAt(above, tab)
			_, b := valueAt(row, tab)
			return a >= 0 && b >= 0
		}
		start, end := i, i+1
		for start > taken && follows(rows[start-1], rows[start]) {
			start--
		}
		for end < len(rows) && follows(rows[end-1], rows[end]) {
			end++
		}
		if end-start > 1 {
			lists, i, taken = append(lists, pairList{rows[start:end], tab}), end-1, end
		}
	}
	return lists
}

// valueAt returns the line of a row, and the index of its word, that begin at a tab stop after a
// wide space. The index is -1 if there is none.
func valueAt(row []*lines.Line, tab float64) (*lines.Line, int) {
	for n, l := range row {
		for i := range l.Words {
			if x := l.Words[i].Box.X0; math.Abs(x-tab) < tabSlack && (i == 0 && n > 0 || i > 0 && x-l.Words[i-1].Box.X1 > minCellGap*l.Size) {
				return l, i
			}
		}
	}
	return nil, -1
}

// isTable tells labels and values from a list's markers, from two columns of text that are drawn
// across, and from tables that have other evidence: amounts, or more columns.
func (p pairList) isTable(minRows int) bool {
	var other, styled int
	var widths [2][]float64
	for _, row := range p.rows {
		label, last := row[0], row[len(row)-1]
		value, i := valueAt(row, p.tab)
		labelEnd := label.Box.X1
		if value == label {
			labelEnd = label.Words[i-1].Box.X1
		}
		if len(row) > 2 || patterns.IsMarker(label.Text) || patterns.SectionDepth(label.Text) > 0 || isBullet(label.Lead()) || patterns.IsNumeric(label.Text) ||
			hasDigit(last.Text) && patterns.IsNumeric(last.Text) || label.RightToLeft {
			other++
		}
		if label.Words[0].Font.Mono != value.Words[i].Font.Mono {
			styled++
		}
		widths[0], widths[1] = append(widths[0], labelEnd-label.Box.X0), append(widths[1], last.Box.X1-p.tab)
	}
	isParagraph := func(widths []float64) bool {
		widest := slices.Max(widths)
		return widest > minProseWidth*p.rows[0][0].Size && 3*count(widths, func(w float64) bool { return w > proseFill*widest }) >= 2*len(widths)
	}
	n := len(p.rows)
	if 2*styled > n {
		return 3*other < n && n >= min(minRows, minStyledPairs)
	}
	return 4*other < n && n >= minRows && !isParagraph(widths[0]) && !isParagraph(widths[1])
}

// proposePairs keeps a list apart from the text beside it, which is drawn at another time.
func (f *finder) proposePairs(list pairList) {
	all := slices.Concat(list.rows...)
	box := lines.Bounds(all)
	left, right := math.Inf(-1), math.Inf(1)
	for _, l := range f.within(document.Box{X0: f.Bounds.X0, Y0: box.Y0, X1: f.Bounds.X1, Y1: box.Y1}) {
		if l.Box.CenterX() < box.X0 {
			left = max(left, min(l.Box.X1, box.X0))
		} else if l.Box.CenterX() > box.X1 {
			right = min(right, l.Box.X0)
		}
	}
	// A long value may run into the page's next column.
	overflows := right < box.X1
	if box.X1 = min(box.X1, right); f.blocked(box) || len(f.within(box)) != len(all) {
		return
	}
	for _, row := range list.rows {
		if l, i := valueAt(row, list.tab); i > 0 {
			label, value := l.Split(i)
			f.phrases[l] = []*lines.Line{label, value}
		}
	}
	for _, l := range all {
		delete(f.prose, l)
	}
	if overflows {
		f.try(box, fromOrder)
		return
	}
	gutters := f.gutters
	f.gutters = append(slices.Clip(gutters), Rule{At: left, From: box.Y0, To: box.Y1}, Rule{At: right, From: box.Y0, To: box.Y1})
	f.propose(box, fromOrder)
	f.gutters = gutters
}

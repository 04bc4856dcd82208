package rules

import (
	"math"
	"slices"

	"vlmocr/detection/internal/lines"
	"vlmocr/document"
)

const (
	// In ems: a stack begins this close to the formula before it, and is centered this well on its baseline.
	maxStackGap, maxStackOffset = 1.5, 0.6
	// maxStackRows bounds the search. It is more than a printed matrix has.
	maxStackRows = 20
	// brokenDisplayConfidence is that of any formula with a part that found no place.
	brokenDisplayConfidence = 0.5
)

// takeBrokenDisplays keeps a display in one doubtful block if a stack of rows in it didn't
// parse, as a matrix with no delimiters doesn't. Its pieces would each look certain.
// It reports whether it took any lines.
func (f *frame) takeBrokenDisplays(rows []*mathRow) bool {
	var taken []*lines.Line
	for start := 0; start < len(rows); start++ {
		end := brokenDisplayEnd(rows, start)
		if end == start {
			continue
		}
		var ls []*lines.Line
		for _, r := range rows[start:end] {
			ls, taken = append(ls, lines.JoinRows(r.parts)...), append(taken, r.parts...)
		}
		f.add(document.Formula, ls).Confidence = brokenDisplayConfidence
		start = end - 1
	}
	f.remove(taken)
	return len(taken) > 0
}

// brokenDisplayEnd returns the end of the stacks that follow the formula at start, each with
// what continues that formula. It returns start if there is none.
func brokenDisplayEnd(rows []*mathRow, start int) (end int) {
	end = start
	for head := start; rows[head].hasFormula && rows[head].mathShare == 1 && rows[head].number == ""; head = end - 1 {
		n, box := stackAfter(rows[head], rows[head+1:])
		if n == 0 {
			break
		}
		end = head + 1 + n
		if end == len(rows) || !rows[end].isBeside(box) || math.Abs(rows[end].base-rows[head].base) > rows[head].size/3 {
			break
		}
		end++
	}
	return end
}

// stackAfter counts the rows without prose that are stacked right of head and centered on it.
func stackAfter(head *mathRow, rows []*mathRow) (count int, bounds document.Box) {
	var box document.Box
	for n, r := range rows[:min(len(rows), maxStackRows)] {
		if r.box.X0 < head.box.X1 || n > 0 && (r.base <= rows[n-1].base || r.box.OverlapX(box) <= 0) ||
			slices.ContainsFunc(r.parts, func(l *lines.Line) bool { return plainWords(l) > 0 }) {
			break
		}
		box = box.Union(r.box)
		if n > 0 && box.X0-head.box.X1 < maxStackGap*head.size && math.Abs((rows[0].base+r.base)/2-head.base) < maxStackOffset*head.size {
			count, bounds = n+1, box
		}
	}
	return count, bounds
}

func (r *mathRow) isBeside(left document.Box) bool {
	gap := r.box.X0 - left.X1
	return gap > -r.size/2 && gap < maxStackGap*r.size
}

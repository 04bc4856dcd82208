package rules

import (
	"math"
	"slices"
	"strconv"
	"unicode"

	"vlmocr/detection/internal/lines"
	"vlmocr/document"
	"vlmocr/internal/cue"
	"vlmocr/internal/script"
)

const (
	// minLineNumbers is more than a list without full stops usually has.
	minLineNumbers = 8
	// Where only every fifth line is numbered, a page has few.
	minFifthLineNumbers = 4
)

// takeLineNumbers finds a column of numbers that count up evenly in the margin,
// beside text that runs on from one to the next.
func (f *frame) takeLineNumbers() {
	var numbers []*lines.Line
	left, right := math.Inf(1), math.Inf(-1)
	for _, l := range f.free {
		if _, err := strconv.ParseUint(l.Text, 10, 16); err == nil {
			numbers = append(numbers, l)
		} else if l.Tokens() > 3 && l.Base > 0.1*f.bounds.Y1 && l.Base < 0.9*f.bounds.Y1 && !f.isTurned(l) {
			left, right = min(left, l.Box.X0), max(right, l.Box.X1)
		}
	}
	if len(numbers) < minFifthLineNumbers {
		return
	}
	slices.SortFunc(numbers, lines.ByBase)
	for _, inMargin := range []func(*lines.Line) bool{
		func(l *lines.Line) bool { return l.Box.X1 <= left },
		func(l *lines.Line) bool { return l.Box.X0 >= right },
	} {
		column := longestCount(slices.DeleteFunc(slices.Clone(numbers), func(l *lines.Line) bool { return !inMargin(l) }))
		if column != nil && f.numbersRunningText(column) {
			f.remove(column)
			f.add(document.Paragraph, column).Omitted = document.OmitLineNumber
		}
	}
}

// longestCount returns the longest run that goes up by one or by five, if it is long enough.
func longestCount(numbers []*lines.Line) (best []*lines.Line) {
	value := func(i int) int { n, _ := strconv.Atoi(numbers[i].Text); return n }
	for step, least := range map[int]int{1: minLineNumbers, 5: minFifthLineNumbers} {
		for start, i := 0, 1; i <= len(numbers); i++ {
			if i < len(numbers) && value(i) == value(i-1)+step && numbers[i].Box.OverlapX(numbers[i-1].Box) > 0 {
				continue
			}
			if i-start >= least && i-start > len(best) {
				best = numbers[start:i]
			}
			start = i
		}
	}
	return best
}

// numbersRunningText tells line numbers from those of a table's rows or a list's
// items, each of which begins anew.
func (f *frame) numbersRunningText(column []*lines.Line) bool {
	span := lines.Bounds(column)
	beside := slices.DeleteFunc(slices.Clone(f.free), func(l *lines.Line) bool { return l.Box.OverlapY(span) <= 0 || l.Box.OverlapX(span) > 0 })
	rows := lines.Rows(beside)
	var runsOn, split int
	for i, row := range rows {
		if cue.StartsLower(row[0].Text) || i > 0 && row[0].Tokens() > 7 && !cue.EndsSentence(rows[i-1][0].Text) {
			runsOn++
		}
		if len(row) > 1 {
			split++
		}
	}
	fillsPage := span.Height() > 0.65*f.bounds.Y1 && len(column) > 2*minLineNumbers && column[0].Text == "1"
	return 3*split < len(rows) && (4*runsOn >= len(rows) || fillsPage)
}

// minDropCap is the size, in ems of its text, of an initial that is two lines deep.
const minDropCap = 1.9

// attachDropCaps makes a large initial the first letter of the line beside its top.
func (f *frame) attachDropCaps() {
	for _, initial := range slices.Clone(f.free) {
		if initial.Chars > 2 || !unicode.IsUpper(script.Last(initial.Text)) || initial.Size < minDropCap*f.body.size*0.9 {
			continue
		}
		var beside []*lines.Line
		for _, l := range f.free {
			gap := l.Box.X0 - initial.Box.X1
			if initial.Size >= minDropCap*l.Size && gap > -l.Size && gap < 1.5*l.Size && l.Base > initial.Box.Y0+0.15*initial.Size && l.Base < initial.Base+0.7*l.Size {
				beside = append(beside, l)
			}
		}
		if len(beside) < 2 {
			continue
		}
		slices.SortFunc(beside, lines.ByBase)
		first := beside[0]
		letter := *first.Main
		letter.Text, letter.Style = initial.Text, first.Words[0].Style
		letter.Box.X0, letter.Box.X1 = initial.Box.X0, first.Box.X0
		first.Words[0].Spaced = first.Words[0].Spaced && (initial.Text == "A" || initial.Text == "I")
		*first = *lines.New(append([]document.Word{letter}, first.Words...), first.First, first.Last)
		for _, l := range beside {
			l.Box.X0 = initial.Box.X0
		}
		f.remove([]*lines.Line{initial})
	}
}

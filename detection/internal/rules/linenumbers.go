package rules

import (
	"math"
	"slices"
	"strconv"
	"unicode"

	"vlmocr/detection/internal/lines"
	"vlmocr/document"
	"vlmocr/internal/text/patterns"
	"vlmocr/internal/text/unicodes"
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
		if isSmallInteger(l.Text) {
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

func isSmallInteger(text string) bool {
	if !unicode.IsDigit(unicodes.Last(text)) { // an error costs an allocation
		return false
	}
	_, err := strconv.ParseUint(text, 10, 16)
	return err == nil
}

// splitFifthLineNumbers takes out the numbers 5, 10, 15... that stand five lines
// apart, wherever they are. Patents set them in the gutter, so close to the text
// that they must go before lines are made.
func splitFifthLineNumbers(words []document.Word) (rest, numbers []document.Word) {
	var fifths []int
	value := func(i int) int { n, _ := strconv.Atoi(words[i].Text); return n }
	for i := range words {
		if text := words[i].Text; len(text) <= 3 && text[0] != '0' && (text[len(text)-1] == '0' || text[len(text)-1] == '5') && value(i) > 0 {
			fifths = append(fifths, i)
		}
	}
	const maxCandidates = 200 // more is a table of round numbers
	if len(fifths) < 2*minFifthLineNumbers || len(fifths) > maxCandidates {
		return words, nil
	}
	var best []int
	for _, a := range fifths {
		for _, b := range fifths {
			first, second := words[a].Box, words[b].Box
			pitch := (second.Y1 - first.Y1) / 5
			if value(b) != value(a)+5 || first.OverlapX(second) <= 0 || pitch < first.Height() || pitch > 3*first.Height() {
				continue
			}
			column := slices.DeleteFunc(slices.Clone(fifths), func(i int) bool {
				lines := float64(value(i) - value(a))
				return words[i].Box.OverlapX(second) <= 0 || math.Abs(words[i].Box.Y1-first.Y1-lines*pitch) > pitch*(1+math.Abs(lines)/20)
			})
			if len(column) > len(best) {
				best = column
			}
		}
	}
	if len(best) < 2*minFifthLineNumbers {
		return words, nil
	}
	// In a table, the numbers between them stand in the same column.
	column, between := words[best[0]].Box.Union(words[best[len(best)-1]].Box), -len(best)
	for i := range words {
		if column.Holds(words[i].Box) {
			between++
		}
	}
	if between > len(best) {
		return words, nil
	}
	for i, w := range words {
		if slices.Contains(best, i) {
			numbers = append(numbers, w)
		} else {
			rest = append(rest, w)
		}
	}
	return rest, numbers
}

// longestCount returns the longest run that goes up by one or by five, if it is long enough.
func longestCount(numbers []*lines.Line) (best []*lines.Line) {
	value := func(i int) int { n, _ := strconv.Atoi(numbers[i].Text); return n }
	for step, least := range map[int]int{1: minLineNumbers, 5: minFifthLineNumbers} {
		for start, i := 0, 1; i <= len(numbers); i++ {
			// Numbers that go up by five stand five lines apart; closer together, they are values.
			if i < len(numbers) && value(i) == value(i-1)+step && numbers[i].Box.OverlapX(numbers[i-1].Box) > 0 &&
				numbers[i].Base-numbers[i-1].Base > 0.8*float64(step)*numbers[i].Size {
				continue
			}
			if i-start >= least && i-start > len(best) && (!patterns.IsYear(value(start)) || !patterns.IsYear(value(i-1))) {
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
	var runsOn, numberedRunsOn, split int
	for i, row := range rows {
		if patterns.StartsLower(row[0].Text) || i > 0 && row[0].Tokens() > 7 && !unicode.IsUpper(unicodes.First(row[0].Text)) && !patterns.EndsSentence(rows[i-1][0].Text) {
			runsOn++
			if slices.ContainsFunc(column, func(n *lines.Line) bool { return n.Box.OverlapY(row[0].Box) > n.Size/2 }) {
				numberedRunsOn++
			}
		}
		if len(row) > 1 {
			split++
		}
	}
	// Pleading paper numbers every line of the page, with text or without.
	fillsPage := (runsOn > 0 || 10*len(rows) < 9*len(column)) && span.Height() > 0.65*f.bounds.Y1 && len(column) > 2*minLineNumbers && column[0].Text == "1"
	// A list's items wrap too, but only onto lines without a number.
	isList := numberedRunsOn == 0 && len(column) >= minLineNumbers
	return 3*split < len(rows) && (4*runsOn >= len(rows) && !isList || fillsPage)
}

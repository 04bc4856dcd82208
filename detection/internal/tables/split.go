package tables

import (
	"math"
	"slices"
	"strings"

	"vlmocr/detection/internal/lines"
	"vlmocr/document"
	"vlmocr/internal/text/patterns"
)

// splitStacked cuts a region where a second table begins, and returns the parts. It
// returns none for a single table.
func (f *finder) splitStacked(box document.Box, from evidence) []document.Box {
	upper, lower := box, box
	rules := f.rulesWithin(box)
	isGrid := from == fromGrid && len(f.wallsOf(box)) > 0
	if isGrid {
		upper.Y1 = wallsChange(box, rules)
		lower.Y0 = upper.Y1
	}
	if !isGrid || upper.Y1 == 0 {
		rows := f.rows(f.within(box))
		if i := f.interruption(rows, box); i >= 0 && !isGrid {
			f.cuts = append(f.cuts, Rule{At: lines.Bounds(rows[i]).CenterY(), From: box.X0, To: box.X1})
			return []document.Box{fullRowsOf(box, rows[:i]), fullRowsOf(box, rows[i+1:])}
		}
		end, start := secondHeader(rows)
		if start == 0 && !isGrid {
			start = columnsChange(rows)
			end = start
		}
		if start == 0 {
			return nil
		}
		upper.Y1, lower.Y0 = lines.Bounds(rows[end-1]).Y1, lines.Bounds(rows[start]).Y0
		if isGrid && slices.ContainsFunc(boundaries(rules.Vertical, box.X0, box.X1), func(b boundary) bool {
			return b.isDrawn() && b.cover(upper.Y1-1, lower.Y0+1) > 0.9
		}) {
			return nil // the columns' rules run on
		}
		lower.Y0 = max(lower.Y0, upper.Y1)
	}
	f.cuts = append(f.cuts, Rule{At: upper.Y1, From: box.X0, To: box.X1})
	return []document.Box{upper, lower}
}

// fullRowsOf shortens a box to those of the rows that have several cells.
func fullRowsOf(box document.Box, rows [][]*lines.Line) (full document.Box) {
	for _, row := range rows {
		if len(row) > 1 && !isListItem(row) {
			full = full.Union(lines.Bounds(row))
			full.X0, full.X1 = box.X0, box.X1
		}
	}
	return full
}

// interruption returns the first row of a table of amounts that is a title, or a sentence
// across it without amounts on both sides. It returns -1 if there is none. Rules of
// one width may lie on either side of such text by chance.
func (f *finder) interruption(rows [][]*lines.Line, box document.Box) int {
	const minSentenceWords = 10
	if count(rows, isAmountRow) < 2 {
		return titleAmong(rows)
	}
	size := rows[slices.IndexFunc(rows, isAmountRow)][0].Size
	amountsBeside := func(i, step int) bool {
		for i += step; i >= 0 && i < len(rows); i += step {
			if len(rows[i]) > 1 && !isListItem(rows[i]) {
				return isAmountRow(rows[i]) || step < 0 && !slices.ContainsFunc(rows[:i], isAmountRow)
			}
		}
		return false
	}
	for i, row := range rows {
		last := row[len(row)-1]
		title := len(row) <= 2 && row[0].Size > 1.4*size && last.Size > 1.4*size && isLabel(last)
		sentence := (len(row) == 1 || isListItem(row)) && last.Tokens() >= minSentenceWords && last.Box.Width() > 0.6*box.Width() &&
			(f.prose[last] || patterns.EndsSentence(last.Text))
		if title || sentence && (!amountsBeside(i, -1) || !amountsBeside(i, 1)) {
			return i
		}
	}
	return -1
}

// titleAmong returns the first row that is one line in much larger type than the rows of
// cells on both sides, or -1.
func titleAmong(rows [][]*lines.Line) int {
	const larger = 1.25
	for i := 1; i+1 < len(rows); i++ {
		above, row, below := rows[i-1], rows[i], rows[i+1]
		if len(row) == 1 && len(above) > 1 && len(below) > 1 && isLabel(row[0]) && row[0].Bold && row[0].Size > larger*max(above[0].Size, below[0].Size) {
			return i
		}
	}
	return -1
}

// wallsChange returns the height at which all of a grid's vertical rules end and others
// begin, with two rows or more on each side. It returns 0 if there is none.
func wallsChange(box document.Box, rules Rules) float64 {
	across, walls := boundaries(rules.Horizontal, box.Y0, box.Y1), boundaries(rules.Vertical, box.X0, box.X1)
	for i := 1; i+1 < len(across); i++ {
		top, bottom := extent(across, i-1, i+3, box.Y0, box.Y1)
		var ending, beginning, through int
		for _, w := range walls {
			switch above, below := w.cover(top, across[i].at), w.cover(across[i].at, bottom); {
			case !w.isDrawn():
			case above > 0.2 && below > 0.2:
				through++
			case above > 0.9:
				ending++
			case below > 0.9:
				beginning++
			}
		}
		if ending > 0 && beginning > 0 && through == 0 {
			return across[i].at
		}
	}
	return 0
}

// secondHeader finds a header below the first rows of a table. It returns the number
// of rows that come before what lies between the tables, and the header's first row.
func secondHeader(rows [][]*lines.Line) (end, start int) {
	const minRows = 2
	first := slices.IndexFunc(rows, func(row []*lines.Line) bool { return len(row) > 1 })
	if first < 0 {
		return 0, 0
	}
	headings := map[string]bool{}
	for _, row := range rows[:min(len(rows), first+maxHeaderLines)] {
		if isAmountRow(row) {
			break
		}
		for _, l := range row {
			headings[l.Text] = true
		}
	}
	left, pitch := lines.Bounds(slices.Concat(rows...)).X0, medianPitch(rows)
	indented := func(row []*lines.Line, last []*lines.Line) bool {
		return row[0].Box.X0 > max(left+4*row[0].Size, last[0].Box.X1)
	}
	// end follows the last full row, and wrapped the lines that its cells wrap to.
	end = first + 1
	wrapped := end
	for i := first + 1; i < len(rows); i++ {
		row, last := rows[i], rows[end-1]
		if len(row) == 1 && i == wrapped && row[0].Base-rows[i-1][0].Base < maxWrapPitch*row[0].Size && patterns.StartsLower(row[0].Text) {
			wrapped++
			continue
		}
		if len(row) == 1 && !indented(row, last) {
			continue
		}
		apart := i > wrapped || row[0].Base-rows[i-1][0].Base > 1.4*pitch
		repeats := len(row) > 1 && apart && count(row, isLabel) > 1 && textOf(row) == textOf(rows[first])
		if end-first >= minRows && (repeats || isAmountRow(last) && isHeaderOfAmounts(rows[i:], len(last)-1, headings, apart) || apart && headsLastColumn(rows[i:], last)) {
			return wrapped, i
		}
		if len(row) > 1 {
			end, wrapped = i+1, i+1
		}
	}
	return 0, 0
}

func textOf(row []*lines.Line) string {
	texts := make([]string, len(row))
	for i, l := range row {
		texts[i] = l.Text
	}
	return strings.Join(texts, " ")
}

// headsLastColumn reports whether rows begin with a period that stands alone over the last
// amount of a row above, and go on with amounts. A panel's title stands further to the left.
func headsLastColumn(rows [][]*lines.Line, above []*lines.Line) bool {
	amount, dated := above[len(above)-1], false
	if !slices.ContainsFunc(above[1:], func(l *lines.Line) bool { return holdsAmount(l) || isAmount(l.Lead()) }) {
		return false
	}
	if len(above) > 2 && !hasDigit(amount.Text) {
		above = above[:len(above)-1] // a unit
		amount = above[len(above)-1]
	}
	for i, row := range rows[:min(len(rows), maxHeaderLines/2)] {
		l := row[0]
		if len(row) > 1 || l.Box.OverlapX(amount.Box) < -2*l.Size || l.Box.X0 < above[len(above)-2].Box.X1-3*l.Size || holdsAmount(l) {
			return dated && slices.ContainsFunc(rows[i:min(len(rows), i+maxLoneRows)], isAmountRow)
		}
		dated = dated || isDate(l.Text) || isYear(l.Words[len(l.Words)-1].Text)
	}
	return false
}

// columnsChange returns the first row under a blank line where the columns above it
// give way to others, or 0 if there is none.
func columnsChange(rows [][]*lines.Line) int {
	// These rows on each side show the columns.
	const minRows, maxRows = 2, 6
	isFull := func(row []*lines.Line) bool { return len(row) > 1 }
	pitch := medianPitch(rows)
	for i := minRows; i <= len(rows)-minRows; i++ {
		if first := rows[i][0]; first.Base-rows[i-1][0].Base < max(1.4*pitch, 2*first.Size) {
			continue
		}
		above, below := rows[max(0, i-maxRows):i], rows[i:min(len(rows), i+maxRows)]
		if count(above, isFull) < minRows || count(below, isFull) < minRows {
			continue
		}
		// A header is often set otherwise than its columns.
		left := lines.Bounds(slices.Concat(below...)).X0
		labelled := count(above, func(row []*lines.Line) bool { return isFull(row) && row[0].Box.X0 < left+2*row[0].Size })
		if i <= maxHeaderLines && !slices.ContainsFunc(above, isAmountRow) && (labelled < minRows || isAmountRow(below[slices.IndexFunc(below, isFull)])) {
			continue
		}
		if max(alignedShare(above, below), alignedShare(below, above)) < maxChanceAlignment {
			return i
		}
	}
	return 0
}

// maxChanceAlignment is the share of cells that two unrelated tables may have in line.
const maxChanceAlignment = 0.34

// alignedShare is the share of the phrases of some rows, but for the first of each, that
// have an edge or their centre in line with such a phrase of the other rows.
func alignedShare(rows, others [][]*lines.Line) float64 {
	aligned, total := 0, 0
	for _, row := range rows {
		for _, l := range row[1:] {
			inLine := func(o *lines.Line) bool {
				a, b := l.Box, o.Box
				slack := l.Size / 4
				if holdsAmount(l) && holdsAmount(o) {
					slack = l.Size // brackets and signs hang out
				}
				return min(math.Abs(a.X0-b.X0), math.Abs(a.X1-b.X1), math.Abs(a.CenterX()-b.CenterX())) < slack
			}
			if total++; slices.ContainsFunc(others, func(other []*lines.Line) bool { return slices.ContainsFunc(other[1:], inLine) }) {
				aligned++
			}
		}
	}
	return float64(aligned) / float64(max(1, total))
}

// isHeaderOfAmounts reports whether rows begin with a heading for most of the given number
// of columns. A row of words such as "Yes" is none, nor is the title of a panel.
func isHeaderOfAmounts(rows [][]*lines.Line, columns int, headings map[string]bool, apart bool) bool {
	for _, row := range rows[:min(len(rows), maxHeaderLines/2)] {
		if slices.ContainsFunc(row[1:], holdsAmount) {
			return false
		}
		if len(row) < 2 || 3*len(row) < 2*columns {
			continue
		}
		values := row[1:]
		known := count(values, func(l *lines.Line) bool { return headings[l.Text] })
		dated := count(values, func(l *lines.Line) bool { return isYear(l.Words[len(l.Words)-1].Text) })
		bold := count(values, func(l *lines.Line) bool { return l.Bold && !patterns.IsNumeric(l.Text) })
		if apart && 2*max(known, dated, bold) > len(values) || known == len(values) && known > 1 {
			return true
		}
	}
	return false
}

func medianPitch(rows [][]*lines.Line) float64 {
	if len(rows) < 2 {
		return math.Inf(1)
	}
	pitches := make([]float64, len(rows)-1)
	for i := range pitches {
		pitches[i] = rows[i+1][0].Base - rows[i][0].Base
	}
	slices.Sort(pitches)
	return pitches[(len(pitches)-1)/2]
}

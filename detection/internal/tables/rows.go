package tables

import (
	"cmp"
	"math"
	"slices"
	"sort"
	"strings"
	"unicode"

	"vlmocr/internal/text/patterns"
)

const (
	// rowSpacing is how much further apart than wrapped lines the rows of a table
	// stand, where it spaces them at all.
	rowSpacing = 1.2
	// maxWrapPitch, in ems, is the loosest leading inside a cell.
	maxWrapPitch = 1.45
	// interleavedPitch, in ems, is too close for two lines of one column: such
	// lines belong to cells that are centred beside each other.
	interleavedPitch = 0.85
	// minGroupRows full lines between two rules, on average, are more than wrapping makes.
	minGroupRows = 2
	// minStackedCells rarely all wrap at once, unless their words show it.
	minStackedCells = 3
	// minOneWordLabels is more than a narrow column of wrapped labels gives by chance.
	minOneWordLabels = 5
)

// findRows keeps the horizontal rules that separate text, and cuts the bands between
// them further where they hold several rows.
func (g *grid) findRows(ruled []boundary) {
	bands := make([][]textRow, len(ruled)+1)
	for _, t := range g.texts {
		i := indexAt(ruled, t.box.CenterY())
		bands[i] = append(bands[i], t)
	}
	style := g.rowStyle(bands)
	g.rows, g.spacedRows = slices.Clone(ruled), style.spaced
	for _, band := range bands {
		start := 0
		for i := 1; i < len(band); i++ {
			if g.beginsRow(band[start:i], band[i], style) || i == start+1 && g.headsIndentedRows(band[start:]) {
				g.rows, start = append(g.rows, boundary{at: (band[i-1].box.CenterY() + band[i].box.CenterY()) / 2}), i
			}
		}
	}
	slices.SortFunc(g.rows, func(a, b boundary) int { return cmp.Compare(a.at, b.at) })
}

// headsIndentedRows reports whether the first text row is a sub-heading, because the next two are rows
// of amounts that are indented alike. Only the second line of a wrapped label would be.
func (g *grid) headsIndentedRows(texts []textRow) bool {
	if len(texts) < 3 || !texts[0].isLabelOnly() || texts[0].box.CenterY() < g.headerEnd || !texts[1].isAmounts() || !texts[2].isAmounts() {
		return false
	}
	heading, first, second := texts[0].pieces[0], texts[1].pieces[0], texts[2].pieces[0]
	return first.Box.X0 > heading.Box.X0+first.Size/2 && math.Abs(first.Box.X0-second.Box.X0) < first.Size/4 &&
		!patterns.EndsOpen(heading.Text) && !patterns.StartsLower(first.Text) && !isParenthesis(first.Text)
}

// isDecoration reports whether a boundary is only the underline or the highlight of some words,
// or a line to sign on. It marks the text under such a line.
func (g *grid) isDecoration(b boundary) bool {
	above := sort.Search(len(g.texts), func(i int) bool { return g.texts[i].box.CenterY() > b.at }) - 1
	if g.isSignatureLine(b, above) {
		g.texts[above+1].signed = true
		return true
	}
	return !slices.ContainsFunc(b.rules, func(r Rule) bool {
		if r.Edge {
			column := indexAt(g.columns, (r.From+r.To)/2)
			from, to := extent(g.columns, column, column+1, g.box.X0, g.box.X1)
			return r.length() > 0.8*(to-from)
		}
		return above < 0 || !slices.ContainsFunc(g.texts[above].pieces, func(p piece) bool {
			return p.first == p.last && r.At-p.Base < 0.3*p.Size && r.From > p.Box.X0-p.Size/3 && r.To < p.Box.X1+p.Size/2
		})
	})
}

// isSignatureLine reports whether a boundary is a rule in the first column only, with a name or a
// caption close under it. above is the index of the text row over it.
func (g *grid) isSignatureLine(b boundary, above int) bool {
	if g.ruledColumns || len(g.columns) == 0 || above < 0 || above+1 == len(g.texts) {
		return false
	}
	over, under := g.texts[above], g.texts[above+1]
	return over.isSplit() && under.isLabelOnly() && under.box.Y0-b.at < under.size/2 &&
		!slices.ContainsFunc(b.rules, func(r Rule) bool { return r.Edge || r.To > over.pieces[len(over.pieces)-1].Box.X0 })
}

// minEmptyRow, in points, is the lowest row that anyone could write in.
const minEmptyRow = 9

// dropEmptyBands merges away the bands that double rules and padding make. An
// empty row of a full grid stays, as on a form.
func (g *grid) dropEmptyBands(ruled []boundary) []boundary {
	used := make([]bool, len(ruled)+1)
	for _, t := range g.texts {
		for _, p := range t.pieces {
			used[indexAt(ruled, p.Box.CenterY())] = true
		}
	}
	var kept []boundary
	top := g.box.Y0
	for i, b := range ruled {
		if used[i] || g.ruledColumns && b.at-top >= minEmptyRow {
			kept = append(kept, b)
		} else if last := len(kept) - 1; last >= 0 {
			kept[last].rules = append(slices.Clip(kept[last].rules), b.rules...)
		}
		top = b.at
	}
	if last := len(kept) - 1; last >= 0 && !used[len(ruled)] && (!g.ruledColumns || g.box.Y1-top < minEmptyRow) {
		kept = kept[:last]
	}
	return kept
}

// rowStyle is how a table sets its rows apart.
type rowStyle struct {
	// ruled says that it draws a rule between rows as a rule.
	ruled bool
	// wrapPitch is the distance between the closest lines of one column.
	wrapPitch float64
	// spaced says that some rows stand clearly further apart than that.
	spaced bool
	// capitals says that its labels begin with a capital or a digit.
	capitals bool
	// amounts says that most of its full rows are a label and amounts.
	amounts bool
	// byCells says that it is drawn a row at a time, and not a column at a time.
	byCells bool
	// wrapsInCells says that it draws all the lines of a cell before the next cell.
	wrapsInCells bool
	// labelEnd is how far to the right its longest label reaches.
	labelEnd float64
	// widest is the width of each column's longest line.
	widest []float64
	// oneLine says that nearly all of its lines are shown to be whole rows.
	oneLine bool
	// oneWordLabels says that each line of its first column is one word, as in a list of settings.
	oneWordLabels bool
}

func (g *grid) rowStyle(bands [][]textRow) rowStyle {
	s := rowStyle{wrapPitch: math.Inf(1), widest: make([]float64, g.width())}
	var pitches []float64
	var bodyBands, labels, lower, full, amounts, crowded int
	for _, band := range bands {
		if len(band) > 0 && band[0].box.CenterY() > g.headerEnd {
			bodyBands++
		}
		if n := count(band, textRow.isAmounts); n > 1 {
			crowded += n
		}
		for i, t := range band {
			if t.box.CenterY() < g.headerEnd {
				continue
			}
			if i > 0 && t.base-band[i-1].base > interleavedPitch*t.size {
				pitches = append(pitches, t.base-band[i-1].base)
				s.wrapPitch = min(s.wrapPitch, t.base-band[i-1].base)
			}
			s.wrapsInCells = s.wrapsInCells || i > 0 && t.base-band[i-1].base > interleavedPitch*t.size && isDrawnWithin(band[i-1:i], t)
			if t.pieces[0].last == 0 {
				s.labelEnd = max(s.labelEnd, t.pieces[0].Box.X1)
			}
			for _, p := range t.pieces {
				if p.first == p.last {
					s.widest[p.first] = max(s.widest[p.first], p.Box.Width())
				}
			}
			if len(t.pieces) > 1 {
				full++
			}
			if t.isAmounts() {
				amounts++
			}
			if t.pieces[0].first == 0 && len(t.pieces) == g.width() {
				labels++
				if patterns.StartsLower(t.pieces[0].Text) {
					lower++
				}
			}
		}
	}
	wide := 0
	for _, pitch := range pitches {
		if pitch > rowSpacing*s.wrapPitch {
			wide++
		}
	}
	s.amounts, s.byCells = 2*amounts > full, g.drawnByRows()
	// Rules over and under totals leave many rows in one band.
	s.ruled = (bodyBands >= 3 || bodyBands == 2 && g.ruledColumns) && (!s.amounts || 2*crowded <= amounts)
	s.spaced = wide >= 2 && s.wrapPitch < maxWrapPitch*g.texts[len(g.texts)/2].size
	unwrapped := 0
	for i := 1; i < len(g.texts); i++ {
		if above, t := g.texts[i-1], g.texts[i]; len(above.pieces) == g.width() && len(t.pieces) == g.width() && s.hadRoom(above, t) {
			unwrapped++
		}
	}
	s.oneLine = 4*unwrapped >= 3*len(g.texts)
	// Rules between groups of rows leave many whole rows in each band.
	if s.oneLine && s.byCells && !s.wrapsInCells && full > minGroupRows*bodyBands {
		s.ruled = false
	}
	s.oneWordLabels = labels >= minOneWordLabels && !slices.ContainsFunc(g.texts, func(t textRow) bool {
		return t.box.CenterY() > g.headerEnd && t.pieces[0].last == 0 && t.pieces[0].Tokens() > 1
	})
	s.capitals = labels == 0 || 4*lower < 3*labels
	return s
}

// beginsRow decides whether the text row next begins a new row of the table, or
// carries on the one that is made of row.
func (g *grid) beginsRow(row []textRow, next textRow, style rowStyle) bool {
	prev := row[len(row)-1]
	if next.signed {
		return false
	}
	if prev.isField() && next.isField() {
		return true
	}
	if next.box.CenterY() < g.headerEnd {
		return beginsTier(row, next)
	}
	if prev.box.CenterY() < g.headerEnd {
		return true
	}
	var stacked, numbers, fresh, wraps int
	for _, p := range next.pieces {
		above, ok := lastIn(row, p.first)
		switch {
		case !ok:
			fresh++
			continue
		case isCurrency(above.Text) && isAmount(p.Text):
			wraps++
		case patterns.IsNumeric(p.Text) && patterns.IsNumeric(above.Text) && !patterns.EndsOpen(above.Text):
			numbers++
		case patterns.EndsOpen(above.Text) || patterns.StartsLower(p.Text) && !patterns.StartsLower(firstIn(row, p.first).Text) && !isBracketedNumber(above.Text):
			wraps++
		}
		stacked++
	}
	label, labelled := next.in(0)
	labelAbove, wasLabelled := lastIn(row, 0)
	labelWraps := labelled && wasLabelled && (patterns.EndsOpen(labelAbove.Text) || style.capitals && (patterns.StartsLower(label.Text) || isParenthesis(label.Text)))
	pitch := next.base - prev.base
	tight := style.spaced && pitch < maxWrapPitch*next.size
	// Most files draw all the lines of a cell before the next cell.
	drawnAsRow := style.byCells && labelled && wasLabelled && !labelWraps && stacked > 1 && isDrawnAfter(row, next)
	switch {
	case drawnAsRow && (stacked >= minStackedCells && wraps <= min(numbers, 1) && !g.scanned || style.oneWordLabels && !style.ruled):
		return true
	case g.isFull(prev) && g.isFull(next) && (numbers > 1 && wraps == 0 && !labelWraps || !g.ruledColumns && prev.isSingleWords() && next.isSingleWords()) && !isDrawnWithin(row, next):
		return true // so many cells don't all wrap at once
	case labelled && !wasLabelled && count(prev.pieces, func(p piece) bool { return isBracketedNumber(p.Text) }) == len(prev.pieces) && stacked > 1 && !isDrawnWithin(row, next):
		return true // a line of errors ends its row
	case style.amounts && labelled && wasLabelled && (next.isLabelOnly() || count(row, textRow.isLabelOnly) == len(row)):
		return (!style.byCells || !isDrawnWithin(row, next)) && !style.continuesLabel(labelAbove, label, labelWraps)
	case !labelled && numbers > 0 && len(row) == 1 && isDrawnWithin(row, next) && style.byCells:
		return false // an estimate's error, in the same cell
	case style.wrapsInCells && labelled && wasLabelled && !labelWraps && wraps == 0 && stacked > 1 && isDrawnAfter(row, next):
		return true
	case !style.ruled && style.byCells && labelled && stacked == g.width() && len(prev.pieces) == g.width() && isDrawnAfter(row, next) &&
		(style.hadRoom(prev, next) || style.oneLine && !strings.HasSuffix(labelAbove.Text, "-")):
		return true
	case style.ruled:
		// Numbers under numbers are a row, whatever the rules say.
		// With no label they may be the errors of those above, but not without brackets.
		ownRow := labelled && !labelWraps || !labelled && len(row) == 1 && isLabel(next.pieces[0].Line) && !patterns.StartsLower(next.pieces[0].Text) || numbers > 1 && !strings.ContainsAny(next.pieces[len(next.pieces)-1].Text, "([±%")
		return numbers > 0 && ownRow && len(next.pieces) > 1 && 2*numbers >= len(next.pieces)-1 && wraps == 0 ||
			!g.ruledColumns && stacked > 1 && labelled && wraps == 0 && len(next.pieces) == g.width() && !labelWraps && !isDrawnWithin(row, next) ||
			!g.ruledColumns && labelled && !labelWraps && len(row) == 1 && len(prev.pieces) == 1 && prev.pieces[0].first == 0 && next.isNumeric() && prev.pieces[0].Bold != label.Bold
	case numbers > 0 && (numbers > wraps || labelled && (!labelWraps || style.amounts && !patterns.StartsLower(label.Text) && next.isAmounts() && prev.isAmounts())):
		return true
	case pitch < interleavedPitch*next.size:
		return false
	case pitch > rowSpacing*style.wrapPitch && pitch > rowSpacing*next.size || pitch > 1.9*next.size:
		return !g.ruledColumns || !isDrawnWithin(row, next)
	case isDrawnWithin(row, next):
		return false
	case !labelled:
		return fresh > 0 && stacked == 0 && len(prev.pieces) > 1
	case labelWraps:
		return false
	case !wasLabelled:
		// A label that is set lower than its row's other cells is drawn before them.
		return stacked > 0 && wraps == 0 && isDrawnAfter(row, next) && (!tight || style.wrapsInCells)
	case tight && label.Bold == labelAbove.Bold:
		return stacked == g.width() && wraps == 0 || fresh > 0 && strings.HasSuffix(labelAbove.Text, ":")
	}
	return wraps == 0 || 2*wraps < stacked-1
}

// minFullColumns is more cells than wrap together by chance.
const minFullColumns = 5

// isFull reports whether a text row has something in every column of a wide table.
func (g *grid) isFull(t textRow) bool {
	return g.width() >= minFullColumns && len(t.pieces) == g.width()
}

func (t textRow) isSingleWords() bool {
	return !slices.ContainsFunc(t.pieces, func(p piece) bool { return p.Tokens() > 1 || isParenthesis(p.Text) })
}

// isBracketedNumber accepts an error or an interval: "(0.03)", "[1.2, 3.4]".
func isBracketedNumber(text string) bool {
	return strings.ContainsAny(text[:1], "([") && strings.ContainsAny(text[len(text)-1:], ")]") && !strings.ContainsFunc(text, unicode.IsLetter)
}

// hadRoom reports whether, in some column of two full text rows, the lower one's first word would
// have fitted on the upper one's line. That cell did not wrap.
func (s rowStyle) hadRoom(above, next textRow) bool {
	for c, p := range next.pieces {
		if above.pieces[c].Box.Width()+p.Size/2+p.Words[0].Box.Width() < s.widest[c] && !isParenthesis(p.Text) {
			return true
		}
	}
	return false
}

// continuesLabel tells a label that wraps from a sub-heading and the label after it.
// readsOn says that the words themselves run on.
func (s rowStyle) continuesLabel(above, label piece, readsOn bool) bool {
	pitch := label.Base - above.Base
	switch {
	case strings.HasSuffix(above.Text, ":"), pitch > 1.9*label.Size:
		return false
	case readsOn:
		return true
	case above.Bold != label.Bold, above.Italic != label.Italic:
		return false
	}
	// A line wraps only when the next word doesn't fit.
	isFull := above.Box.X1+label.Size/4+label.Words[0].Box.Width() > s.labelEnd
	tight := s.spaced && pitch < 1.1*s.wrapPitch
	return s.ruled && (isFull || !strings.HasSuffix(label.Text, ":")) || isFull && (tight || label.Box.X0 > above.Box.X0+label.Size/4 && above.Tokens() >= minProseWords)
}

// isDrawnWithin reports whether a file drew some of next before it had finished the
// row. Most draw a cell at a time, so next is then a part of the row's cells.
func isDrawnWithin(row []textRow, next textRow) bool {
	if above, ok := lastIn(row, next.pieces[0].first); ok && above.First > next.pieces[0].First {
		return false // the page is drawn from the bottom up
	}
	return slices.ContainsFunc(row, func(t textRow) bool {
		last := t.pieces[len(t.pieces)-1]
		return last.first > next.pieces[0].last && last.First > next.pieces[0].First && !last.RightToLeft
	})
}

// isDrawnAfter reports whether a file had finished the row when it began next.
func isDrawnAfter(row []textRow, next textRow) bool {
	return !slices.ContainsFunc(row, func(t textRow) bool {
		return slices.ContainsFunc(t.pieces, func(p piece) bool { return p.First > next.pieces[0].First || p.RightToLeft })
	})
}

func lastIn(row []textRow, column int) (piece, bool) {
	for _, t := range slices.Backward(row) {
		if p, ok := t.in(column); ok {
			return p, true
		}
	}
	return piece{}, false
}

// firstIn is the top piece of a column that has one.
func firstIn(row []textRow, column int) piece {
	for _, t := range row {
		if p, ok := t.in(column); ok {
			return p
		}
	}
	return piece{}
}

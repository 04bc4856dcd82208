package tables

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"vlmocr/internal/text/patterns"
)

type verdict int

const (
	isNothing verdict = iota
	isTable
	isContents
)

// cellStats describes a grid's cells.
type cellStats struct {
	filled, numbers, spanning, words, math int
	// fullRows have text in two cells or more.
	fullRows int
	columns  []columnStats
}

type columnStats struct {
	filled, numbers, markers, words, equationNumbers int
}

func (g *grid) cellStats() cellStats {
	s := cellStats{columns: make([]columnStats, g.width())}
	inRow := make([]int, g.height())
	for _, c := range g.cells {
		if len(c.lines) == 0 {
			continue
		}
		column, text := &s.columns[c.left], c.lines[0].Text
		s.filled, column.filled = s.filled+1, column.filled+1
		if inRow[c.top]++; inRow[c.top] == 2 {
			s.fullRows++
		}
		if c.right-c.left > 1 {
			s.spanning++
		}
		for _, l := range c.lines {
			s.words, column.words = s.words+l.Tokens(), column.words+l.Tokens()
		}
		if isFormula(c.lines[0]) {
			s.math++
		}
		if patterns.IsMarker(text) || patterns.SectionDepth(text) > 0 && c.left == 0 {
			column.markers++
		}
		if patterns.IsEquationNumber(text) && g.width() == 2 {
			column.equationNumbers++
		}
		if patterns.IsNumeric(text) && len(c.lines) <= 2 {
			s.numbers, column.numbers = s.numbers+1, column.numbers+1
		}
	}
	return s
}

const (
	// A chart's grid lines make cells that are nearly all empty.
	minRuledFill = 0.2
	minDrawnFill = 0.6
	// Without rules, cells must be mostly there and mostly short.
	minAlignedFill  = 0.5
	maxAlignedWords = 5
	// minRegularity is where plain lines serve a reader better than our guess at cells.
	minRegularity = 0.4
	// proseWords in a cell, on average, is a column of the page and not of a table.
	proseWords = 45
)

// clues are what the page says about a region, apart from its cells.
type clues struct {
	// leaders says that most rows have dot leaders.
	leaders bool
	// captioned says that a table's caption stands right above.
	captioned bool
	// drawn says that it holds the curves or bars of a chart.
	drawn bool
	// framed says that a rule runs down each side.
	framed bool
	// first says that it stands where a page's text begins.
	first bool
}

// classify decides what a grid is. The weaker the evidence for the region, the more
// like a table its content must be.
func (g *grid) classify(from evidence, c clues) verdict {
	if from == fromGrid && c.first && !c.drawn && g.isRowRemainder() {
		return isTable
	}
	if g.width() < 2 || g.height() < 2 {
		return isNothing
	}
	s := g.cellStats()
	fill := float64(s.filled) / float64(len(g.cells))
	first, last := s.columns[0], s.columns[g.width()-1]
	switch {
	case s.fullRows == 0, g.isTextInColumns(), fill < minDrawnFill && !g.isLabelledGrid() && c.drawn:
		return isNothing
	case g.height() == 2 && !c.captioned && g.confidence(from) < minRegularity:
		return isNothing // the ticks and labels of an axis
	case (from == fromGrid || c.framed && s.fullRows >= 3 && first.words <= maxAlignedWords*first.filled) && g.ruledColumns:
		blankForm := len(g.texts[0].pieces) >= g.width()-1 && g.width() > 2
		if fill < minRuledFill && !blankForm || s.fullRows == 1 && (s.words > proseWords*s.filled || s.filled < 3) {
			return isNothing
		}
		return isTable
	case !c.captioned && g.isContents(c.leaders):
		return isContents
	case (g.isStatement() || c.captioned && s.fullRows >= 3) && !c.drawn:
		return isTable
	case g.regularity(from) < minRegularity, 2*last.equationNumbers > last.filled, from == fromAlignment && s.numbers == s.filled && g.height() < 4:
		return isNothing // a flow chart, numbered formulas, or the scales of charts side by side
	case s.fullRows < 2 && (from == fromAlignment || g.height() < 3), (from == fromAlignment || !slices.ContainsFunc(g.rows, boundary.isRuled)) && c.drawn, 2*s.math > s.filled,
		g.width() == 2 && 10*first.markers >= 7*first.filled && last.numbers*2 < last.filled:
		return isNothing
	case from != fromAlignment:
		if g.isPanel(s) {
			return isNothing
		}
		if first.words > proseWords*first.filled || fill < minRuledFill || g.width() == 2 && s.fullRows < 3 && s.numbers == 0 && s.words > 4*maxAlignedWords*s.filled {
			return isNothing
		}
		return isTable
	}
	numeric := 0
	for _, column := range s.columns[1:] {
		if column.filled >= 2 && 2*column.numbers >= column.filled {
			numeric++
		}
	}
	short := s.words <= maxAlignedWords*s.filled
	switch {
	case fill < minAlignedFill || 4*s.spanning > s.filled || 2*s.fullRows < g.height() || first.markers+last.markers > s.fullRows*3/2 && numeric == 0:
		return isNothing
	case numeric >= 2 && s.fullRows >= 3, numeric >= 3, numeric == 1 && s.fullRows >= 3 && s.words <= 2*maxAlignedWords*s.filled,
		g.width() >= 3 && s.fullRows >= 3 && short && g.drawnByRows(), (s.fullRows >= 4 || s.fullRows == 3 && g.isFields(maxFieldOffset)) && short && g.drawnByRows(),
		s.fullRows >= 3 && short && g.isFieldList():
		return isTable
	}
	return isNothing
}

// isPanel knows a shaded sidebar, in which a few rows happen to have two parts.
func (g *grid) isPanel(s cellStats) bool {
	return g.width() == 2 && s.fullRows > 1 && 2*s.fullRows < g.height() && !slices.ContainsFunc(g.rows, boundary.isRuled)
}

// maxFieldOffset, in ems, is from the start of a label to its value. Two addresses side by side stand further apart.
const maxFieldOffset = 14

// isFieldList knows an invoice's terms, in any order of drawing: no label has a digit,
// and most values have one. Each of two addresses would have some.
func (g *grid) isFieldList() bool {
	const maxLabelWords = 3
	return g.isFields(2*maxFieldOffset) &&
		!slices.ContainsFunc(g.texts, func(t textRow) bool { return hasDigit(t.pieces[0].Text) || t.pieces[0].Tokens() > maxLabelWords }) &&
		2*count(g.texts, func(t textRow) bool { return hasDigit(t.pieces[len(t.pieces)-1].Text) }) > len(g.texts)
}

// isFields reports whether each row is a label with its value no more than maxOffset ems from its start.
func (g *grid) isFields(maxOffset float64) bool {
	return !slices.ContainsFunc(g.texts, func(t textRow) bool {
		label := t.pieces[0].Line
		return len(t.pieces) != 2 || t.pieces[1].Box.X0-t.box.X0 > maxOffset*t.size || !isLabel(label) || isFormula(label) || patterns.IsMarker(label.Lead()) || strings.HasSuffix(label.Text, ".")
	})
}

// isRowRemainder knows the rest of a row that a page break has cut, when no other row follows.
func (g *grid) isRowRemainder() bool {
	return g.ruledColumns && g.height() == 1 && len(g.cells[0].lines) == 0 && slices.ContainsFunc(g.texts[0].pieces, func(p piece) bool { return patterns.StartsLower(p.Text) })
}

// isLabelledGrid knows a ruled table by a word over each column and before each row,
// whatever is drawn in its cells. A chart has its labels outside.
func (g *grid) isLabelledGrid() bool {
	return g.ruledColumns && g.height() > 2 && !slices.ContainsFunc(g.cells, func(c *cell) bool {
		return (c.top == 0) != (c.left == 0) && (len(c.lines) == 0 || !isLabel(c.lines[0]))
	})
}

const minStatementRows = 3

// isStatement knows rows of a label and amounts, however many sub-headings and empty
// cells lie among them.
func (g *grid) isStatement() bool {
	rows := count(g.texts, func(t textRow) bool {
		return t.isAmounts() && isLabel(t.pieces[0].Line) && !isFormula(t.pieces[0].Line) && !patterns.IsEquationNumber(t.pieces[1].Text)
	})
	return rows >= minStatementRows && 3*rows >= len(g.texts)
}

// proseLineWords is a line that is too long to be a label or a value.
const proseLineWords = 6.5

// isTextInColumns knows a page set in two or three columns inside a frame: each
// column has long lines, and few rules separate them into rows.
func (g *grid) isTextInColumns() bool {
	ruled := 0
	for _, b := range g.rows {
		if len(b.rules) > 0 {
			ruled++
		}
	}
	if 3*ruled >= len(g.rows) && g.height() > 2 || len(g.texts) < 4*max(ruled, 2) {
		return false
	}
	words, count := make([]int, g.width()), make([]int, g.width())
	for _, t := range g.texts {
		for _, p := range t.pieces {
			if !patterns.IsMarker(p.Text) {
				c := indexAt(g.columns, p.Box.CenterX())
				words[c], count[c] = words[c]+p.Tokens(), count[c]+1
			}
		}
	}
	for c := range words {
		if count[c] > len(g.texts)/4 && float64(words[c]) < proseLineWords*float64(count[c]) {
			return false
		}
	}
	return true
}

// drawnByRows tells a table of words from a list set in columns, which a file
// draws a column at a time.
func (g *grid) drawnByRows() bool {
	inOrder := 0
	for i := 1; i < len(g.texts); i++ {
		above := g.texts[i-1].pieces
		if above[len(above)-1].First < g.texts[i].pieces[0].First {
			inOrder++
		}
	}
	return 2*inOrder >= len(g.texts)-1
}

// isContents knows a list of titles that end in rising page numbers.
func (g *grid) isContents(leaders bool) bool {
	var entries, rising, last, words int
	for _, t := range g.texts {
		end := t.pieces[len(t.pieces)-1]
		pageNumber := end.Words[len(end.Words)-1].Text
		number, err := strconv.Atoi(strings.TrimLeft(pageNumber, "."))
		if err != nil && strings.Trim(pageNumber, "ivx") != "" {
			continue
		}
		for i, p := range t.pieces[:len(t.pieces)-1] {
			if i > 0 && strings.ContainsFunc(p.Text, unicode.IsDigit) && patterns.IsNumeric(p.Text) {
				return false // numbers in a middle column
			}
			if letters, _ := patterns.Letters(p.Text); letters > 2 {
				words += p.Tokens()
			}
		}
		if entries++; number >= last {
			rising, last = rising+1, number
		}
	}
	if !leaders && g.hasValueHeading() {
		return false
	}
	return entries >= 3 && 2*entries >= len(g.texts) && rising >= entries-entries/8 && (leaders || g.width() <= 3 && 2*words >= 3*entries && g.height() > 4)
}

// hasValueHeading reports whether the last column is headed by something other than "Page".
func (g *grid) hasValueHeading() bool {
	top := g.texts[0].pieces
	last := top[len(top)-1]
	if len(top) < 2 || last.first < g.width()-1 || !isLabel(last.Line) || patterns.IsPageNumber(last.Text) {
		return false
	}
	heading := strings.ToLower(last.Text)
	return !slices.ContainsFunc([]string{"pag", "pág", "pg", "seite", "side", "sida", "str", "стр", "blz", "folio", "页", "頁"}, func(page string) bool { return strings.Contains(heading, page) })
}

// regularity is high where rules draw the cells, and falls with each thing that
// had to be guessed: empty places, spans, and rows of several lines.
func (g *grid) regularity(from evidence) float64 {
	s := g.cellStats()
	ruledRows, wrapped := 0, 0
	for _, b := range g.rows {
		if len(b.rules) > 0 {
			ruledRows++
		}
	}
	for _, c := range g.cells {
		if len(c.lines) > 1 && c.top > 0 {
			wrapped++
		}
	}
	share := func(n int) float64 { return float64(n) / float64(max(1, s.filled)) }
	confidence := [...]float64{fromGrid: 1, fromStack: 0.9, fromOrder: 0.9, fromCaption: 0.9, fromAlignment: 0.8}[from]
	if !g.ruledColumns {
		confidence -= 0.5*float64(len(g.cells)-s.filled)/float64(len(g.cells)) + share(s.spanning)
	}
	if ruledRows < len(g.rows) {
		confidence -= 0.05 + 0.5*share(wrapped)
	}
	return math.Round(100*max(0, confidence)) / 100
}

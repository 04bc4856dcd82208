package tables

import (
	"math"
	"strconv"
	"strings"

	"vlmocr/document"
	"vlmocr/internal/cue"
)

type verdict int

const (
	isNothing verdict = iota
	isTable
	isContents
)

// census describes a grid's cells.
type census struct {
	filled, figures, spanning, words, math int
	// fullRows have text in two cells or more.
	fullRows int
	columns  []columnCensus
}

type columnCensus struct {
	filled, figures, markers, words, lines int
	// rising counts the whole numbers that are no less than the one above.
	rising int
}

func (g *grid) census() census {
	s := census{columns: make([]columnCensus, g.width())}
	inRow := make([]int, g.height())
	last := make([]int, g.width())
	for _, c := range g.cells {
		if len(c.lines) == 0 {
			continue
		}
		column, text := &s.columns[c.left], c.lines[0].Text
		s.filled, column.filled, column.lines = s.filled+1, column.filled+1, column.lines+len(c.lines)
		if inRow[c.top]++; inRow[c.top] == 2 {
			s.fullRows++
		}
		if c.right-c.left > 1 {
			s.spanning++
		}
		for _, l := range c.lines {
			s.words, column.words = s.words+l.Tokens(), column.words+l.Tokens()
		}
		if c.lines[0].Main.Font.Math || strings.Contains(text, "=") {
			s.math++
		}
		if cue.IsMarker(text) || cue.SectionDepth(text) > 0 && c.left == 0 {
			column.markers++
		}
		if cue.IsNumeric(text) && len(c.lines) <= 2 {
			s.figures, column.figures = s.figures+1, column.figures+1
		}
		if n, err := strconv.Atoi(text); err == nil && n >= last[c.left] {
			column.rising, last[c.left] = column.rising+1, n
		} else if text != "" && strings.Trim(text, "ivx") == "" {
			column.rising++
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
	// proseWords in a cell, on average, is a column of the page and not of a table.
	proseWords = 45
)

// judge decides what a grid is. The weaker the evidence for the region, the more
// like a table its content must be.
func (g *grid) judge(from evidence, drawn func(document.Box) bool) verdict {
	if g.width() < 2 || g.height() < 2 {
		return isNothing
	}
	s := g.census()
	fill := float64(s.filled) / float64(len(g.cells))
	first, last := s.columns[0], s.columns[g.width()-1]
	switch {
	case s.fullRows == 0, fill < minDrawnFill && drawn(g.box):
		return isNothing
	case from == fromGrid && g.walled:
		blankForm := len(g.texts[0].pieces) >= g.width()-1 && g.width() > 2
		if fill < minRuledFill && !blankForm || s.fullRows == 1 && (s.words > proseWords*s.filled || s.filled < 3) {
			return isNothing
		}
		return isTable
	case g.isContents(s):
		return isContents
	case s.fullRows < 2 && (from == fromAlignment || g.height() < 3), drawn(g.box) && from == fromAlignment, 2*s.math > s.filled,
		g.width() == 2 && 10*first.markers >= 7*first.filled && last.figures*2 < last.filled:
		return isNothing
	case from != fromAlignment:
		if first.words > proseWords*first.filled || fill < minRuledFill || g.width() == 2 && s.fullRows < 3 && s.figures == 0 && s.words > 4*maxAlignedWords*s.filled {
			return isNothing
		}
		return isTable
	}
	numeric := 0
	for _, column := range s.columns[1:] {
		if column.filled >= 2 && 2*column.figures >= column.filled {
			numeric++
		}
	}
	short := s.words <= maxAlignedWords*s.filled
	switch {
	case fill < minAlignedFill || 4*s.spanning > s.filled || 2*s.fullRows < g.height() || first.markers+last.markers > s.fullRows*3/2 && numeric == 0:
		return isNothing
	case numeric >= 2 && s.fullRows >= 3, numeric >= 3, numeric == 1 && s.fullRows >= 3 && s.words <= 2*maxAlignedWords*s.filled,
		g.width() >= 3 && s.fullRows >= 3 && short && g.drawnByRows(), s.fullRows >= 4 && short && g.drawnByRows():
		return isTable
	}
	return isNothing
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
func (g *grid) isContents(s census) bool {
	last := s.columns[g.width()-1]
	titles := s.columns[g.width()-2]
	numbered := g.width() == 2 || g.width() == 3 && 2*(s.columns[0].markers+s.columns[0].figures) >= s.columns[0].filled
	return numbered && last.filled >= 3 && last.rising >= last.filled-last.filled/8 && 2*titles.words >= 3*titles.filled && 2*titles.figures < titles.filled
}

// confidence is high where rules draw the cells, and falls with each thing that
// had to be guessed: empty places, spans, and rows of several lines.
func (g *grid) confidence(from evidence) float64 {
	s := g.census()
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
	confidence := [...]float64{fromGrid: 1, fromStack: 0.9, fromAlignment: 0.8}[from]
	if !g.walled {
		confidence -= 0.5*float64(len(g.cells)-s.filled)/float64(len(g.cells)) + share(s.spanning)
	}
	if ruledRows < len(g.rows) {
		confidence -= 0.05 + 0.5*share(wrapped)
	}
	return math.Round(100*max(0, confidence)) / 100
}

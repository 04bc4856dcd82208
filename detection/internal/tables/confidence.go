package tables

import (
	"math"
	"slices"
	"strings"

	"vlmocr/detection/internal/lines"
	"vlmocr/document"
	"vlmocr/internal/text/patterns"
)

// signs are what a wrong reading leaves behind, each as a share from 0 to 1.
type signs struct {
	// crowded is of the cells in columns of amounts: those that hold several.
	crowded float64
	// unlabelled is of the body's rows: those with nothing in the first column.
	unlabelled float64
	// headless is of the columns after the first: those of amounts that the header skips.
	headless float64
	// empty and spanning are of the body's cells, where no rules draw them.
	empty, spanning float64
	// wrapped is of the body's rows: those of several lines that neither rules nor spacing set apart.
	wrapped float64
}

// confidence starts from the strength of the evidence, and falls with each sign.
func (g *grid) confidence(from evidence) float64 {
	s := g.signs()
	confidence := [...]float64{fromGrid: 1, fromStack: 0.9, fromOrder: 0.8, fromCaption: 0.8, fromAlignment: 0.8}[from]
	if !g.ruledColumns {
		confidence = min(confidence, 0.9)
	}
	if count(g.rows, boundary.isRuled) < len(g.rows) {
		confidence -= 0.05
	}
	if s.crowded > 0 || g.hasDetachedErrors() || g.hasMergedRows() || slices.ContainsFunc(g.cells, (*cell).isOverprinted) {
		confidence = min(confidence, 0.58) - s.crowded/2 // one such cell is a wrong value
	}
	confidence -= 0.5*max(0, s.unlabelled-0.25) + 0.6*s.headless + 0.6*max(0, s.empty-0.2) + 2*s.spanning + 0.3*s.wrapped
	return math.Round(100*max(0, confidence)) / 100
}

func (g *grid) signs() signs {
	header := g.headerRows()
	amounts, filled, several := make([]int, g.width()), make([]int, g.width()), make([]int, g.width())
	headed := make([]bool, g.width())
	inRow, wraps := make([]int, g.height()), make([]bool, g.height())
	var body, spanning int
	for _, c := range g.cells {
		if c.top < header {
			for column := c.left; column < c.right && len(c.lines) > 0; column++ {
				headed[column] = true
			}
			continue
		}
		if body++; len(c.lines) == 0 {
			continue
		}
		inRow[c.top]++
		filled[c.left]++
		switch n := amountsIn(c.lines); {
		case c.right-c.left > 1 && hasLabelAndAmount(c.lines):
			several[c.right-1]++
		case n == 1:
			amounts[c.left]++
		case n > 1:
			several[c.left]++
		}
		if c.left > 0 && c.right-c.left > 1 {
			spanning++
		}
		wraps[c.top] = wraps[c.top] || len(c.lines) > 1 && !g.isRuledRow(c.top) && !g.spacedRows
	}
	var unlabelled, empty int
	for _, c := range g.cells {
		// A sub-heading's row is empty by design.
		if c.top >= header && c.top < g.height()-g.totals && len(c.lines) == 0 && inRow[c.top] > 1 {
			if empty++; c.left == 0 {
				unlabelled++
			}
		}
	}
	var crowded, numbers, headless int
	for c := range filled {
		if 2*(amounts[c]+several[c]) > filled[c] {
			crowded, numbers = crowded+several[c], numbers+filled[c]
			if c > 0 && !headed[c] && slices.Contains(headed[1:], true) {
				headless++
			}
		}
	}
	share := func(n, of int) float64 { return float64(n) / float64(max(1, of)) }
	rows := g.height() - header
	s := signs{crowded: share(crowded, numbers), wrapped: share(count(wraps, func(w bool) bool { return w }), rows)}
	if !g.ruledColumns {
		s.unlabelled, s.headless, s.empty, s.spanning = share(unlabelled, rows), share(headless, g.width()-1), share(empty, body), share(spanning, body)
	}
	return s
}

// hasDetachedErrors reports whether a row of the body has no label and only bracketed numbers. They are
// the errors of the estimates above, and nothing shows whether they are a row or a part of those cells.
func (g *grid) hasDetachedErrors() bool {
	errors, others := make([]int, g.height()), make([]int, g.height())
	for _, c := range g.cells {
		switch {
		case len(c.lines) == 0:
		case c.left > 0 && len(c.lines) == 1 && isBracketedNumber(c.lines[0].Text) && strings.Contains(c.lines[0].Text, "."):
			errors[c.top]++
		default:
			for r := c.top; r < c.bottom; r++ {
				others[r]++
			}
		}
	}
	for r := g.headerRows() + 1; r < g.height(); r++ {
		if errors[r] > 1 && others[r] == 0 {
			return true
		}
	}
	return false
}

// minMergedLines is more lines than a label and its neighbour often both wrap to.
const minMergedLines = 3

// hasMergedRows reports whether a row of the body may be several: the file draws its cells a line at
// a time, and one of them has as many lines as the label, with no sign that they wrap.
func (g *grid) hasMergedRows() bool {
	isStack := func(ls []*lines.Line) bool {
		return !slices.ContainsFunc(ls[1:], func(l *lines.Line) bool { return patterns.StartsLower(l.Text) && !l.Mono }) &&
			!slices.ContainsFunc(ls, func(l *lines.Line) bool { return patterns.EndsOpen(l.Text) })
	}
	header := g.headerRows()
	var label *cell
	for _, c := range g.cells {
		switch {
		case c.left == 0:
			if label = c; c.top < header || len(c.lines) < minMergedLines || !isStack(c.lines) {
				label = nil
			}
		case label != nil && c.top == label.top && len(c.lines) == len(label.lines) && c.lines[0].First < label.lines[1].First && (!g.scanned || isStack(c.lines)):
			return true
		}
	}
	return false
}

// isRuledRow reports whether rules or the table's edges bound a row.
func (g *grid) isRuledRow(r int) bool {
	return (r == 0 || len(g.rows[r-1].rules) > 0) && (r == len(g.rows) || len(g.rows[r].rules) > 0)
}

// amountsIn counts the separate amounts of a cell that holds nothing else. A bracketed
// one after the first is its error or its share, and "1 200" is one number.
func amountsIn(ls []*lines.Line) (n int) {
	for _, l := range ls {
		words := slices.DeleteFunc(strings.Fields(textOnBaseline(l)), func(w string) bool { return isCurrency(w) || strings.Trim(w, "%()*") == "" })
		for i, word := range words {
			switch {
			case !isAmount(word) && !isYear(word), !hasDigit(word) && len(words) > 1:
				return 0
			case n > 0 && word[0] == '(' && (i > 0 || len(ls) == 2), i > 0 && isDigitGroup(words[i-1], word):
			case strings.HasSuffix(word, ","):
				return 0
			default:
				n++
			}
		}
	}
	return n
}

// hasLabelAndAmount reports whether a label and an amount stand apart on one line of a cell.
func hasLabelAndAmount(ls []*lines.Line) bool {
	return len(ls) > 1 && slices.ContainsFunc(lines.Rows(ls), func(row []*lines.Line) bool {
		return len(row) > 1 && isLabel(row[0]) && holdsAmount(row[len(row)-1])
	})
}

// isDigitGroup reports whether word carries on a number whose thousands are set apart by spaces.
func isDigitGroup(before, word string) bool {
	digits := len(word) - len(strings.TrimLeft(word, "0123456789"))
	return digits == 3 && !strings.ContainsAny(before, ".,%)") && len(strings.TrimLeft(before, "(-−–+")) <= 3
}

// textOnBaseline is a line's text without its raised marks.
func textOnBaseline(l *lines.Line) string {
	var text strings.Builder
	for i := range l.Words {
		if w := &l.Words[i]; !l.IsRaised(w) {
			if !w.Glued {
				text.WriteByte(' ')
			}
			text.WriteString(w.Text)
		}
	}
	return text.String()
}

// HasStrays reports whether some lines next to a table hold amounts that it should have
// taken in: two or more on one row, or in one column.
func HasStrays(table document.Box, near []*lines.Line) bool {
	amounts := slices.DeleteFunc(slices.Clone(near), func(l *lines.Line) bool { return !holdsAmount(l) || l.Chars < 2 })
	beside := count(amounts, func(l *lines.Line) bool { return l.Box.OverlapY(table) > 0 })
	return beside > 2 || slices.ContainsFunc(lines.Rows(amounts), func(row []*lines.Line) bool { return len(row) > 1 })
}

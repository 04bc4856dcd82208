package tables

import (
	"cmp"
	"slices"
	"sort"
	"strings"

	"vlmocr/detection/internal/lines"
	"vlmocr/document"
	"vlmocr/internal/text/patterns"
)

// gap is a channel between two columns of text.
type gap struct {
	from, to float64
	// crossing counts the rows that run across it, and separated those that have
	// text in the columns on both sides.
	crossing, separated int
	// amounts counts the rows with an amount on each side.
	amounts int
}

func (g gap) middle() float64 { return (g.from + g.to) / 2 }

// crossedBy reports whether a phrase runs over the gap, with no wide space inside it.
func (g gap) crossedBy(l *lines.Line) bool {
	slack := min(l.Size/4, (g.to-g.from)/2-l.Size/4)
	if l.Box.X0 >= g.from+slack || l.Box.X1 <= g.to-slack {
		return false
	}
	for i := 1; i < len(l.Words); i++ {
		if from, to := l.Words[i-1].Box.X1, l.Words[i].Box.X0; to-from > 1.3*minCellGap*l.Size && from < g.to && to > g.from && l.Tokens() < 3*maxAlignedWords && !l.Mono {
			return false
		}
	}
	return true
}

// followsMarkers reports whether the gap only lies between the dashes or bullets of a
// list in a cell, or the "/s/" of a signature, and their text. The cell's other lines run across it.
func (g gap) followsMarkers(rows [][]*lines.Line) bool {
	items, others := 0, 0
	for _, row := range rows {
		for i, l := range row {
			switch {
			case g.crossedBy(l):
				others++
			case i+1 == len(row) || l.Box.X1 > g.middle() || row[i+1].Box.X0 < g.middle() || g.from-l.Box.X1 > l.Size:
			case isLabel(l) && row[i+1].Box.X0-g.to > 4*l.Size: // a short heading over the markers
			case (patterns.IsDash(l.Text) || isBullet(l.Text) || l.Text == "/s/") && isLabel(row[i+1]) && row[i+1].Box.X0-l.Box.X1 < 2*l.Size:
				items++
			default:
				return false
			}
		}
	}
	return items > 0 && others > 0
}

// isWall reports whether a boundary is ruled down most of a table. Stripes of shading
// cover half of it, and are none.
func (b boundary) isWall(box document.Box) bool {
	return b.isDrawn() && b.ruledAlong(box.Y0, box.Y1) || b.cover(box.Y0, box.Y1) > 0.8
}

// clearOf narrows the gap to what lone lines, such as a long label, leave of it.
func (g gap) clearOf(rows [][]*lines.Line) gap {
	for _, row := range rows {
		if l := row[0]; len(row) == 1 && l.Box.X0 < g.from && l.Box.X1 < g.to {
			g.from = max(g.from, l.Box.X1)
		}
	}
	return g
}

// columnGaps finds where rows of text split into columns: at each dip in the
// number of lines that cover a place, if more rows split there than cross.
func columnGaps(rows [][]*lines.Line) []gap {
	gaps, longest := dips(rows), 0
	for _, row := range rows {
		longest = max(longest, len(row))
	}
	// Ragged columns have a few dips each; scattered text has them everywhere.
	const dipsPerColumn, spareDips = 6, 40
	if len(gaps) > dipsPerColumn*longest+spareDips {
		return nil
	}
	for len(gaps) > 0 {
		countSeparated(gaps, rows)
		var weak []gap
		for _, g := range gaps {
			if g.separated+g.amounts < max(1, g.crossing) {
				weak = append(weak, g)
			}
		}
		if len(weak) == 0 {
			break
		}
		// Dropping one gap may confirm the next, so the weakest goes first. Where
		// there are many, several go at once.
		slices.SortStableFunc(weak, func(a, b gap) int { return cmp.Or(b.crossing-a.crossing, cmp.Compare(a.to-a.from, b.to-b.from)) })
		dropped := map[float64]bool{}
		for _, g := range weak[:1+len(weak)/8] {
			dropped[g.from] = true
		}
		gaps = slices.DeleteFunc(gaps, func(g gap) bool { return dropped[g.from] })
	}
	return gaps
}

func dips(rows [][]*lines.Line) []gap {
	type edge struct {
		x    float64
		step int
	}
	var edges []edge
	voters := 0
	for _, row := range rows {
		if len(row) < 2 {
			continue // a lone line may be a heading over all the columns
		}
		voters++
		for _, l := range row {
			edges = append(edges, edge{l.Box.X0, 1}, edge{max(l.Box.X1, l.Box.X0+0.01), -1})
		}
	}
	slices.SortFunc(edges, func(a, b edge) int { return cmp.Or(cmp.Compare(a.x, b.x), b.step-a.step) })
	var gaps []gap
	cover := 0
	for i := 0; i+1 < len(edges); i++ {
		cover += edges[i].step
		if edges[i].step < 0 && edges[i+1].step > 0 && 2*cover <= voters {
			gaps = append(gaps, gap{from: edges[i].x, to: edges[i+1].x, crossing: cover})
		}
	}
	return gaps
}

func countSeparated(gaps []gap, rows [][]*lines.Line) {
	for i := range gaps {
		gaps[i].separated, gaps[i].amounts = 0, 0
	}
	column := func(x float64) int { return sort.Search(len(gaps), func(i int) bool { return gaps[i].middle() > x }) }
	for _, row := range rows {
		for i := 1; i < len(row); i++ {
			if left := column(row[i-1].Box.X1); column(row[i].Box.X0) == left+1 {
				gaps[left].separated++
				if isAmount(row[i].Text) && isAmount(row[i-1].Text) {
					gaps[left].amounts++
				}
			}
		}
	}
}

// findColumns gives the boundaries between columns: the vertical rules, and the
// gaps in the text that no rule accounts for.
func findColumns(box document.Box, rows [][]*lines.Line, vertical []Rule) []boundary {
	ruled := slices.DeleteFunc(boundaries(vertical, box.X0, box.X1), func(b boundary) bool { return !b.isDrawn() && !separatesText(b, rows) })
	fullyRuled := slices.ContainsFunc(ruled, func(b boundary) bool { return b.isWall(box) })
	if slices.ContainsFunc(ruled, func(b boundary) bool { return b.isDrawn() && b.isWall(box) }) {
		// Between drawn columns, a patch of colour is a highlight.
		ruled = slices.DeleteFunc(ruled, func(b boundary) bool { return !b.isDrawn() && b.cover(box.Y0, box.Y1) < 0.3 })
	}
	columns := slices.Clone(ruled)
	gaps := columnGaps(rows)
	for i, g := range gaps {
		left, right := box.X0, box.X1
		if i > 0 {
			left = gaps[i-1].middle()
		}
		if i+1 < len(gaps) {
			right = gaps[i+1].middle()
		}
		before, after := linesBetween(rows, left, g.middle()), linesBetween(rows, g.middle(), right)
		accounted := slices.ContainsFunc(ruled, func(b boundary) bool { return separates(b.at, before, after) })
		switch {
		case accounted, all(before, isBullet), all(before, patterns.IsDash) && count(after, isLabel) == len(after), all(after, isNoteMark), all(before, isPlusMinus), annotates(before, after), g.precedesUnit(before, after), g.followsMarkers(rows):
		case g.amounts > max(1, g.crossing):
			columns = append(columns, boundary{at: g.clearOf(rows).middle()})
		case i == 0 && g.crossing <= 1 && g.to-g.from > rows[0][0].Size && g.separated >= 3 && 2*g.separated >= len(before) && 2*count(before, isLabel) > len(before):
			columns = append(columns, boundary{at: g.clearOf(rows).middle()}) // labels beside paragraphs
		case fullyRuled && (g.separated < 3 || g.separated < 3*g.crossing || 2*g.separated < max(len(before), len(after))):
			// Where columns are ruled, only a plain split makes one more.
		case g.separated == 1 && len(rows) > 3 && min(len(before), len(after)) == 1 && (len(before) == 1 && before[0].Base > rows[1][0].Base || len(after) == 1 && after[0].Base > rows[1][0].Base):
			// A wide space in a single cell.
		default:
			columns = append(columns, boundary{at: g.clearOf(rows).middle()})
		}
	}
	slices.SortFunc(columns, func(a, b boundary) int { return cmp.Compare(a.at, b.at) })
	return dropSpacers(columns, box, rows)
}

// separates reports whether x lies between most of the lines before and after.
func separates(x float64, before, after []*lines.Line) bool {
	wrong := 0
	for _, l := range before {
		if l.Box.CenterX() > x {
			wrong++
		}
	}
	if 2*wrong > len(before) {
		return false
	}
	wrong = 0
	for _, l := range after {
		if l.Box.CenterX() < x {
			wrong++
		}
	}
	return 2*wrong <= len(after)
}

// separatesText reports whether the edge of some shading is a column's: it runs
// through no text, and has text on both sides.
func separatesText(b boundary, rows [][]*lines.Line) bool {
	var before, after bool
	for _, row := range rows {
		for _, l := range row {
			if l.Box.X0 < b.at-l.Size/2 && l.Box.X1 > b.at+l.Size/2 && (slices.ContainsFunc(b.rules, func(r Rule) bool { return r.From < l.Box.CenterY() && r.To > l.Box.CenterY() }) || len(row) > 1 && isAmountRow(row)) {
				return false
			}
			before, after = before || l.Box.CenterX() < b.at, after || l.Box.CenterX() > b.at
		}
	}
	return before && after
}

// linesBetween returns the lines that lie wholly between left and right.
func linesBetween(rows [][]*lines.Line, left, right float64) (between []*lines.Line) {
	for _, row := range rows {
		for _, l := range row[sort.Search(len(row), func(i int) bool { return row[i].Box.X0 >= left-ruleSlack }):] {
			if l.Box.X1 > right+ruleSlack {
				break
			}
			between = append(between, l)
		}
	}
	return between
}

func all(ls []*lines.Line, test func(string) bool) bool {
	return len(ls) > 0 && !slices.ContainsFunc(ls, func(l *lines.Line) bool { return !test(l.Text) })
}

// isBullet and isNoteMark know the signs that are set apart from their text, and are no column.
func isBullet(text string) bool { return patterns.IsBullet(text) && text != "✓" && text != "✔" }

func isNoteMark(text string) bool { return strings.Trim(text, "*†‡)") == "" }

func isPlusMinus(text string) bool { return text == "±" }

// annotates reports whether the text after a gap has no heading, and only qualifies the
// numbers before it: "± 0.4", or the letters that mark a significant difference.
func annotates(before, after []*lines.Line) bool {
	numbers := count(before, holdsAmount)
	if len(after) < 2 || 2*numbers <= len(before) {
		return false
	}
	return all(after, func(text string) bool {
		return strings.HasPrefix(text, "±") || len(text) <= 3 && strings.Trim(text, "abcdefgh") == ""
	})
}

// precedesUnit reports whether a narrow gap only lies between amounts and one short unit with no heading.
func (g gap) precedesUnit(before, after []*lines.Line) bool {
	const maxUnit = len("days")
	return len(after) > 0 && g.to-g.from < 1.5*after[0].Size && 2*count(before, holdsAmount) > len(before) &&
		all(after, func(text string) bool {
			return text == after[0].Text && len(text) <= maxUnit && patterns.StartsLower(text)
		})
}

// minEmptyColumn, in points, is the narrowest column that anyone could write in.
const minEmptyColumn = 16

// dropSpacers merges away the narrow empty columns that double rules and cell
// padding make.
func dropSpacers(columns []boundary, box document.Box, rows [][]*lines.Line) []boundary {
	used := make([]bool, len(columns)+1)
	for _, row := range rows {
		for _, l := range row {
			// A heading may be centred on the spacer between its columns.
			c := indexAt(columns, l.Box.CenterX())
			from, to := extent(columns, c, c+1, box.X0, box.X1)
			used[c] = used[c] || to-from > l.Box.Width()/2 || to-from > 4*l.Size
		}
	}
	var kept []boundary
	left := box.X0
	for i, b := range columns {
		if used[i] || b.at-left >= minEmptyColumn && b.isDrawn() && b.isWall(box) && (i == 0 || columns[i-1].isWall(box)) {
			kept = append(kept, b)
		} else if last := len(kept) - 1; last >= 0 {
			kept[last].rules = append(slices.Clip(kept[last].rules), b.rules...)
		}
		left = b.at
	}
	if last := len(kept) - 1; last >= 0 && !used[len(columns)] && (box.X1-left < minEmptyColumn || !kept[last].isWall(box)) {
		kept = kept[:last]
	}
	return kept
}

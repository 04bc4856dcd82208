package tables

import (
	"cmp"
	"math"
	"slices"

	"vlmocr/internal/text/patterns"
)

// maxHeaderLines is as many as a header of three tiers wraps to.
const maxHeaderLines = 8

// findHeaderEnd takes the first rule across the table or, failing that, the place
// where numbers begin or bold type ends.
func (g *grid) findHeaderEnd(ruled []boundary) {
	g.headerEnd = g.box.Y0
	if g.texts[0].isField() {
		return
	}
	firstNumeric := slices.IndexFunc(g.texts, textRow.isNumeric)
	end := g.headerLines(firstNumeric)
	for _, b := range ruled {
		above := slices.IndexFunc(g.texts, func(t textRow) bool { return t.box.CenterY() > b.at })
		if above < 0 || above > maxHeaderLines || firstNumeric >= 0 && above > firstNumeric+1 && g.texts[firstNumeric+1].isNumeric() {
			break
		}
		if !g.ruledEverywhere(b) || !slices.ContainsFunc(g.texts[:above], textRow.isSplit) && (above != end || above == 0) {
			continue
		}
		// A rule may lie between two tiers. A tier of numbers has one under it too.
		if above < end && end == g.trimSubHeadings(firstNumeric) && g.texts[above].pieces[0].first > 0 && slices.ContainsFunc(g.texts[above:end], textRow.isSplit) &&
			(!slices.ContainsFunc(g.texts[above].pieces, func(p piece) bool { return holdsAmount(p.Line) }) || g.isRuledAbove(end, ruled)) {
			continue
		}
		// Shading may begin with the second row of the body.
		if end > 0 && above > end && !g.ruledColumns && (!b.isDrawn() || firstNumeric >= 0 && above > firstNumeric && g.texts[firstNumeric].isAmounts()) {
			break
		}
		g.headerEnd = b.at
		return
	}
	if end > 0 {
		g.headerEnd = (g.texts[end-1].box.CenterY() + g.texts[end].box.CenterY()) / 2
		if i := indexAt(ruled, g.texts[end-1].box.CenterY()); i < len(ruled) && ruled[i].at < g.texts[end].box.CenterY() {
			g.headerEnd = ruled[i].at
		}
	}
}

// headerLines counts the text rows of the header by the text alone. It gives 0 if
// there is no sign of one.
func (g *grid) headerLines(firstNumeric int) int {
	end := g.trimSubHeadings(firstNumeric)
	if end > 0 && end <= maxHeaderLines {
		// Lines that stand as far apart as rows do are rows.
		for i := 1; i < end; i++ {
			above, t := g.texts[i-1], g.texts[i]
			if len(above.pieces) == g.width() && t.pieces[0].first == 0 && (t.base-above.base > 1.1*maxWrapPitch*t.size || changesWeight(above, t)) {
				end = i
			}
		}
		if labels := count(g.texts[1:end], func(t textRow) bool { return t.pieces[0].first == 0 }); labels <= 1 || labels == 2 && g.texts[0].pieces[0].first > 0 {
			return end
		}
	}
	end = g.trimSubHeadings(slices.IndexFunc(g.texts, func(t textRow) bool { return count(t.pieces, func(p piece) bool { return !p.Bold }) > 0 }))
	if end < 1 || end > maxHeaderLines/2 || firstNumeric >= 0 && firstNumeric < end ||
		!slices.ContainsFunc(g.texts[:end], func(t textRow) bool { return t.isSplit() || g.width() == 2 && t.pieces[0].first == 1 }) ||
		g.texts[end].pieces[0].first > 0 || !g.texts[end].isSplit() {
		return 0
	}
	return end
}

// changesWeight reports whether a row of cells is all bold and the one above is not, or
// the reverse. A line of units belongs to its header in either weight.
func changesWeight(above, t textRow) bool {
	bold := t.pieces[0].Bold
	return len(t.pieces) == len(above.pieces) && !slices.ContainsFunc(above.pieces, func(p piece) bool { return p.Bold == bold }) &&
		!slices.ContainsFunc(t.pieces, func(p piece) bool {
			return p.Bold != bold || isParenthesis(p.Text) || !isLabel(p.Line) || patterns.StartsLower(p.Text)
		})
}

// trimSubHeadings moves the end of a header up over the sub-headings and wrapped labels before it.
func (g *grid) trimSubHeadings(end int) int {
	for end > 1 && g.texts[end-1].isLabelOnly() && g.texts[end-1].base-g.texts[end-2].base > interleavedPitch*g.texts[end-1].size {
		end--
	}
	return end
}

// ruledEverywhere reports whether a horizontal boundary is drawn over every column.
func (g *grid) ruledEverywhere(b boundary) bool {
	for c := range g.width() {
		if !b.ruledAlong(extent(g.columns, c, c+1, g.box.X0, g.box.X1)) {
			return false
		}
	}
	return true
}

// isRuledAbove reports whether a rule runs across the table between text row i and the one before.
func (g *grid) isRuledAbove(i int, ruled []boundary) bool {
	at := indexAt(ruled, g.texts[i-1].box.CenterY())
	return at < len(ruled) && ruled[at].at < g.texts[i].box.CenterY() && g.ruledEverywhere(ruled[at])
}

// span is the stretch that a column's text takes.
type span struct{ from, to float64 }

func (s span) middle() float64 { return (s.from + s.to) / 2 }

// holds reports whether a heading lies within the span, or is aligned with it.
func (s span) holds(p piece) bool {
	return min(math.Abs(s.middle()-p.Box.CenterX()), math.Abs(s.from-p.Box.X0), math.Abs(s.to-p.Box.X1)) < p.Size ||
		p.Box.X0 > s.from-p.Size/2 && p.Box.X1 < s.to+p.Size/2
}

// textSpans measures the columns by the given rows. An empty one fills its boundaries.
func (g *grid) textSpans(rows []textRow) []span {
	spans := make([]span, g.width())
	for _, t := range rows {
		for _, p := range t.pieces {
			if s := &spans[p.first]; p.first == p.last && *s == (span{}) {
				*s = span{p.Box.X0, p.Box.X1}
			} else if p.first == p.last {
				*s = span{min(s.from, p.Box.X0), max(s.to, p.Box.X1)}
			}
		}
	}
	for c := range spans {
		if spans[c] == (span{}) {
			spans[c].from, spans[c].to = extent(g.columns, c, c+1, g.box.X0, g.box.X1)
		}
	}
	return spans
}

// spanHeadings gives each heading above the header's last line the columns that it
// stands for. It works upwards, so that a wrapped heading follows its last line.
func (g *grid) spanHeadings(ruled []boundary) {
	n := count(g.texts, func(t textRow) bool { return t.box.CenterY() < g.headerEnd })
	if n < 2 || g.width() < 3 {
		return
	}
	spans := g.textSpans(g.texts[n-1:])
	for i := n - 2; i >= 0; i-- {
		t := g.texts[i]
		headings := t.pieces
		if headings[0].last == 0 {
			headings = headings[1:]
		}
		var loose []*piece
		// Loose headings share the columns from low to high.
		low, high := 1, g.width()-1
		for j := range headings {
			p := &headings[j]
			below := g.piecesUnder(*p, i+1, n)
			switch {
			case g.spanBetweenWalls(p, t, below):
			case len(below) == 0 && p.first == p.last && spans[p.first].holds(*p):
				// It heads one column, down through all the tiers.
				if len(loose) == 0 {
					low = p.last + 1
				} else {
					high = min(high, p.first-1)
				}
			case g.isWalledIn(*p), g.spanOverRule(p, t, ruled, spans):
			case len(below) == 1 && below[0].last > below[0].first && math.Abs(below[0].Box.CenterX()-p.Box.CenterX()) < p.Size &&
				!g.isTierOver(p, below[0], spans):
				p.first, p.last = below[0].first, below[0].last
			case len(below) == 1 && p.first == p.last && (below[0].First == p.Last+1 || patterns.StartsLower(below[0].Text) || patterns.EndsOpen(p.Text)):
			default:
				loose = append(loose, p)
			}
		}
		if len(loose) > 0 && (count(headings, func(p piece) bool { return p.first >= low && p.last <= high }) != len(loose) ||
			!shareEqually(loose, spans, low, high) && !g.spanRepeats(loose, g.texts[n-1])) {
			spanCentred(headings, loose, spans)
		}
	}
}

// isTierOver reports whether a heading stands too far above another to be its first line, and is
// centred over all the columns of values, of which the other takes only some.
func (g *grid) isTierOver(p *piece, below piece, spans []span) bool {
	return below.Base-p.Base > maxWrapPitch*p.Size && below.first > 1 && below.last < g.width()-1 && offCentre(p, spans, 1, g.width()-1) <= maxOffCentre
}

// piecesUnder returns the pieces in p's columns on the first of the text rows from
// start up to end that has any.
func (g *grid) piecesUnder(p piece, start, end int) (under []piece) {
	for _, t := range g.texts[start:end] {
		for _, q := range t.pieces {
			if q.first <= p.last && q.last >= p.first {
				under = append(under, q)
			}
		}
		if len(under) > 0 {
			break
		}
	}
	return under
}

// isWalledIn reports whether rules say where a heading's cell ends, so that its text need not.
func (g *grid) isWalledIn(p piece) bool {
	beside := func(b boundary) bool { return b.isDrawn() && b.ruledAlong(p.Box.Y0, p.Box.Y1) }
	return g.ruledColumns && slices.ContainsFunc(g.columns, beside)
}

// spanBetweenWalls gives a heading the columns between two vertical rules, if it is alone there and
// centred, and only white space separates those columns.
func (g *grid) spanBetweenWalls(p *piece, t textRow, below []piece) bool {
	first, last := p.first, p.last
	for first > 0 && !g.columns[first-1].isDrawn() {
		first--
	}
	for last < len(g.columns) && !g.columns[last].isDrawn() {
		last++
	}
	from, to := extent(g.columns, first, last+1, g.box.X0, g.box.X1)
	wraps := len(below) == 1 && below[0].First == p.Last+1
	if first == 0 || first == last || len(below) == 0 || wraps || !g.columns[first-1].ruledAlong(p.Box.Y0, p.Box.Y1) || math.Abs((from+to)/2-p.Box.CenterX()) > p.Size/2 ||
		count(t.pieces, func(q piece) bool { return q.last >= first && q.first <= last }) > 1 {
		return false
	}
	p.first, p.last = first, last
	return true
}

// spanOverRule gives a heading the columns of a short rule that is under it alone.
func (g *grid) spanOverRule(p *piece, t textRow, ruled []boundary, spans []span) bool {
	i := indexAt(ruled, p.Box.CenterY())
	if i == len(ruled) || ruled[i].at-p.Base > 1.5*p.Size || ruled[i].at > g.headerEnd-1 {
		return false
	}
	for _, rule := range slices.Concat(closeBreaks(ruled[i].rules), ruled[i].rules) {
		over := func(x float64) bool { return x > rule.From && x < rule.To }
		if !rule.isDrawn() || !over(p.Box.CenterX()) || over(spans[0].middle()) || count(t.pieces, func(q piece) bool { return over(q.Box.CenterX()) }) > 1 {
			continue
		}
		if first := slices.IndexFunc(spans, func(s span) bool { return over(s.middle()) }); first >= 0 {
			p.first, p.last = first, first+count(spans, func(s span) bool { return over(s.middle()) })-1
			return true
		}
	}
	return false
}

// closeBreaks joins the drawn rules that only a spacer column breaks.
func closeBreaks(rules []Rule) (joined []Rule) {
	const maxBreak = 4.5 // points
	for _, r := range slices.SortedFunc(slices.Values(rules), func(a, b Rule) int { return cmp.Compare(a.From, b.From) }) {
		switch last := len(joined) - 1; {
		case r.Edge:
		case last >= 0 && r.From-joined[last].To < maxBreak:
			joined[last].To = max(joined[last].To, r.To)
		default:
			joined = append(joined, r)
		}
	}
	return joined
}

// offCentre is how far a heading stands from the middle of some columns, in their average widths.
func offCentre(p *piece, spans []span, first, last int) float64 {
	// Numbers keep to the right of their cells, so a cell begins somewhere before its text.
	from, to := spans[first].from, spans[last].to
	earliest := from
	if first > 1 {
		earliest = min(from, spans[first-1].to)
	} else if last > first {
		earliest = min(from, spans[first].to-(spans[first+1].to-spans[first].to))
	}
	x := p.Box.CenterX()
	return max(0, (earliest+to)/2-x, x-(from+to)/2) / ((to - earliest) / float64(last-first+1))
}

// maxOffCentre, in columns, is less than half, at which another span would fit as well.
const maxOffCentre = 0.25

// shareEqually divides the columns from low to high among headings, if each is
// centred over its share.
func shareEqually(headings []*piece, spans []span, low, high int) bool {
	values := high - low + 1
	share := values / len(headings)
	if share < 2 || values%len(headings) != 0 {
		return false
	}
	for i, p := range headings {
		if offCentre(p, spans, low+i*share, low+(i+1)*share-1) > maxOffCentre {
			return false
		}
	}
	for i, p := range headings {
		p.first, p.last = low+i*share, low+(i+1)*share-1
	}
	return true
}

// spanRepeats gives each heading one run of the sub-headings that repeat under them,
// however it is aligned.
func (g *grid) spanRepeats(headings []*piece, sub textRow) bool {
	if len(headings) < 2 {
		return false
	}
	text := func(c int) string {
		if p, ok := sub.in(c); ok {
			return p.Text
		}
		return ""
	}
	for start := 1; start <= headings[0].first; start++ {
		period := 2
		for start+period < g.width() && text(start+period) != text(start) {
			period++
		}
		fits := text(start) != "" && text(start) != text(start+1) && start+period*len(headings) <= g.width()
		for i, p := range headings {
			first := start + i*period
			fits = fits && p.first >= first && p.last < first+period && text(first) == text(start) && text(first+period-1) == text(start+period-1)
		}
		if fits {
			for i, p := range headings {
				p.first, p.last = start+i*period, start+(i+1)*period-1
			}
			return true
		}
	}
	return false
}

// spanCentred gives each loose heading that fits no single column the most columns
// that it is centred over, between its neighbours in row.
func spanCentred(row []piece, loose []*piece, spans []span) {
	const maxReach = 12 // columns on either side
	low := 1
	for i := range row {
		p, high := &row[i], len(spans)-1
		if i+1 < len(row) {
			high = row[i+1].first - 1
		}
		if (p.first < p.last || !spans[p.first].holds(*p)) && slices.Contains(loose, p) {
			centre := *p
			for first := max(low, centre.first-maxReach); first <= centre.first; first++ {
				for last := centre.last; last <= min(high, centre.last+maxReach); last++ {
					if last-first > p.last-p.first && offCentre(p, spans, first, last) <= maxOffCentre {
						p.first, p.last = first, last
					}
				}
			}
		}
		low = p.last + 1
	}
}

// beginsTier cuts a header under a heading that stands over several columns.
func beginsTier(tier []textRow, next textRow) bool {
	return slices.ContainsFunc(tier, func(t textRow) bool {
		return slices.ContainsFunc(t.pieces, func(p piece) bool {
			under := count(next.pieces, func(q piece) bool { return q.first >= p.first && q.last <= p.last && q.last-q.first < p.last-p.first })
			return under > 1 || under == 1 && p.first > 0
		})
	})
}

// headerRows is at least one, and takes in the rows that the first one's cells
// reach down to or stand over.
func (g *grid) headerRows() int {
	rows := max(1, indexAt(g.rows, g.headerEnd+1))
	for _, c := range g.cells {
		if c.top == 0 && 2*c.bottom <= g.height() {
			rows = max(rows, c.bottom)
		}
	}
	return min(rows, g.height())
}

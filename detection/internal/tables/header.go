package tables

import (
	"math"
	"slices"

	"vlmocr/internal/text/patterns"
)

// maxHeaderLines is as many as a header of three tiers wraps to.
const maxHeaderLines = 8

// findHeaderEnd takes the first rule across the table or, failing that, the place
// where amounts begin.
func (g *grid) findHeaderEnd(ruled []boundary) {
	g.headerEnd = g.box.Y0
	if g.texts[0].isField() {
		return
	}
	firstNumeric := slices.IndexFunc(g.texts, textRow.isNumeric)
	// A sub-heading or a wrapped label may stand between the header and the numbers.
	end := firstNumeric
	for end > 1 && g.texts[end-1].isLabelOnly() && g.texts[end-1].base-g.texts[end-2].base > interleavedPitch*g.texts[end-1].size {
		end--
	}
	for _, b := range ruled {
		above := slices.IndexFunc(g.texts, func(t textRow) bool { return t.box.CenterY() > b.at })
		if above < 0 || above > maxHeaderLines || firstNumeric >= 0 && above > firstNumeric+1 && g.texts[firstNumeric+1].isNumeric() {
			break
		}
		if !g.ruledEverywhere(b) || !slices.ContainsFunc(g.texts[:above], func(t textRow) bool { return len(t.pieces) > 1 }) {
			continue
		}
		// Shading may begin with the second row of the body.
		if end > 0 && above > end && !g.ruledColumns && (!b.isDrawn() || above > firstNumeric && g.texts[firstNumeric].isAmounts()) {
			break
		}
		g.headerEnd = b.at
		return
	}
	if end < 1 || end > maxHeaderLines {
		return
	}
	// Lines that stand as far apart as rows do are rows.
	for i := 1; i < end; i++ {
		if g.texts[i].base-g.texts[i-1].base > 1.1*maxWrapPitch*g.texts[i].size && len(g.texts[i-1].pieces) == g.width() && g.texts[i].pieces[0].first == 0 {
			end = i
		}
	}
	if labels := count(g.texts[1:end], func(t textRow) bool { return t.pieces[0].first == 0 }); labels <= 1 || labels == 2 && g.texts[0].pieces[0].first > 0 {
		g.headerEnd = (g.texts[end-1].box.CenterY() + g.texts[end].box.CenterY()) / 2
		if i := slices.IndexFunc(ruled, func(b boundary) bool { return b.at > g.texts[end-1].box.CenterY() }); i >= 0 && ruled[i].at < g.texts[end].box.CenterY() {
			g.headerEnd = ruled[i].at
		}
	}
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

// span is the stretch that a column's text takes.
type span struct{ from, to float64 }

func (s span) middle() float64 { return (s.from + s.to) / 2 }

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
		for j := range headings {
			p := &headings[j]
			below := g.piecesUnder(*p, i+1, n)
			switch {
			case g.isWalledIn(*p), g.spanOverRule(p, t, ruled, spans):
			case len(below) == 1 && below[0].last > below[0].first && math.Abs(below[0].Box.CenterX()-p.Box.CenterX()) < p.Size:
				p.first, p.last = below[0].first, below[0].last
			case len(below) == 1 && p.first == p.last && (below[0].First == p.Last+1 || patterns.StartsLower(below[0].Text) || endsOpen(p.Text)):
			default:
				loose = append(loose, p)
			}
		}
		if len(loose) > 0 && (len(loose) < len(headings) || !shareEqually(loose, spans) && !g.spanRepeats(loose, g.texts[n-1])) {
			spanCentred(headings, loose, spans)
		}
	}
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

// spanOverRule gives a heading the columns of a short rule that is under it alone.
func (g *grid) spanOverRule(p *piece, t textRow, ruled []boundary, spans []span) bool {
	i := indexAt(ruled, p.Box.CenterY())
	if i == len(ruled) || ruled[i].at-p.Base > 1.5*p.Size || ruled[i].at > g.headerEnd-1 {
		return false
	}
	for _, rule := range ruled[i].rules {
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

// shareEqually divides all the columns but the first among headings, if each is
// centred over its share.
func shareEqually(headings []*piece, spans []span) bool {
	values := len(spans) - 1
	share := values / len(headings)
	if share < 2 || values%len(headings) != 0 {
		return false
	}
	for i, p := range headings {
		if offCentre(p, spans, 1+i*share, (i+1)*share) > maxOffCentre {
			return false
		}
	}
	for i, p := range headings {
		p.first, p.last = 1+i*share, (i+1)*share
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
		own := spans[p.first]
		inColumn := p.first == p.last && min(math.Abs(own.middle()-p.Box.CenterX()), math.Abs(own.from-p.Box.X0), math.Abs(own.to-p.Box.X1)) < p.Size ||
			p.Box.X0 > own.from-p.Size/2 && p.Box.X1 < own.to+p.Size/2
		if !inColumn && slices.Contains(loose, p) {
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

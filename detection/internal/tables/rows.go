package tables

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"vlmocr/internal/text/patterns"
	"vlmocr/internal/text/unicodes"
)

const (
	// maxHeaderLines is as many as a header of three tiers wraps to.
	maxHeaderLines = 8
	// rowSpacing is how much further apart than wrapped lines the rows of a table
	// stand, where it spaces them at all.
	rowSpacing = 1.2
	// maxWrapPitch, in ems, is the loosest leading inside a cell.
	maxWrapPitch = 1.45
	// interleavedPitch, in ems, is too close for two lines of one column: such
	// lines belong to cells that are centred beside each other.
	interleavedPitch = 0.85
)

// findRows keeps the horizontal rules that separate text, and cuts the bands between
// them further where they hold several rows.
func (g *grid) findRows(ruled []boundary) {
	ruled = g.dropEmptyBands(ruled)
	bands := make([][]textRow, len(ruled)+1)
	for _, t := range g.texts {
		i := indexAt(ruled, t.box.CenterY())
		bands[i] = append(bands[i], t)
	}
	g.findHeaderEnd(ruled)
	g.widenTopHeadings()
	style := g.rowStyle(bands)
	g.rows = slices.Clone(ruled)
	for _, band := range bands {
		start := 0
		for i := 1; i < len(band); i++ {
			if g.beginsRow(band[start:i], band[i], style) {
				g.rows, start = append(g.rows, boundary{at: (band[i-1].box.CenterY() + band[i].box.CenterY()) / 2}), i
			}
		}
	}
	slices.SortFunc(g.rows, func(a, b boundary) int { return cmp.Compare(a.at, b.at) })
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

// findHeaderEnd takes the first rule across the table or, failing that, the
// place where numbers begin.
func (g *grid) findHeaderEnd(ruled []boundary) {
	g.headerEnd = g.box.Y0
	firstNumeric := slices.IndexFunc(g.texts, textRow.isNumericRow)
	for _, b := range ruled {
		above := slices.IndexFunc(g.texts, func(t textRow) bool { return t.box.CenterY() > b.at })
		if above < 0 || above > maxHeaderLines || firstNumeric >= 0 && above > firstNumeric+1 && g.texts[firstNumeric+1].isNumericRow() {
			break
		}
		if g.ruledEverywhere(b) && slices.ContainsFunc(g.texts[:above], func(t textRow) bool { return len(t.pieces) > 1 }) {
			g.headerEnd = b.at
			return
		}
	}
	if firstNumeric < 1 || firstNumeric > maxHeaderLines/2 {
		return
	}
	// A sub-heading or a wrapped label may stand between the header and the numbers.
	end := firstNumeric
	for end > 1 && g.texts[end-1].pieces[len(g.texts[end-1].pieces)-1].last == 0 {
		end--
	}
	// Lines that stand as far apart as rows do are rows.
	for i := 1; i < end; i++ {
		if g.texts[i].base-g.texts[i-1].base > 1.1*maxWrapPitch*g.texts[i].size && len(g.texts[i-1].pieces) == g.width() {
			end = i
		}
	}
	labels := 0
	for _, t := range g.texts[1:end] {
		if t.pieces[0].first == 0 {
			labels++
		}
	}
	if labels <= 1 {
		g.headerEnd = (g.texts[end-1].box.CenterY() + g.texts[end].box.CenterY()) / 2
	}
}

// widenTopHeadings lets the few headings of a header's first line share out the
// columns under them, where each is centred over its share.
func (g *grid) widenTopHeadings() {
	if len(g.texts) < 3 || g.texts[1].box.CenterY() > g.headerEnd {
		return
	}
	top := g.texts[0].pieces
	if top[0].last == 0 {
		top = top[1:]
	}
	values := g.width() - 1
	if len(top) == 0 || values <= len(top) || values%len(top) != 0 {
		return
	}
	share := values / len(top)
	for i, p := range top {
		from, to := extent(g.columns, 1+i*share, 1+(i+1)*share, g.box.X0, g.box.X1)
		below, ok := g.texts[1].in(p.first)
		wraps := ok && (below.First == p.Last+1 || patterns.StartsLower(below.Text))
		ruledColumns := g.columns[1+i*share].ruledAlong(p.Box.Y0, p.Box.Y1)
		if wraps || ruledColumns || math.Abs((from+to)/2-p.Box.CenterX()) > (to-from)/float64(4*share) {
			return
		}
	}
	for i := range top {
		top[i].first, top[i].last = 1+i*share, (i+1)*share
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

// isNumericRow reports whether the row has a label and mostly numbers beside it.
func (t textRow) isNumericRow() bool {
	numbers := 0
	for _, p := range t.pieces[1:] {
		if patterns.IsNumeric(p.Text) && !isYear(p.Text) {
			numbers++
		}
	}
	return t.pieces[0].first == 0 && numbers > 0 && 2*numbers >= len(t.pieces)-1
}

func isYear(text string) bool {
	return len(text) >= 4 && (strings.HasPrefix(text, "19") || strings.HasPrefix(text, "20")) && strings.Trim(text[:4], "0123456789") == "" &&
		!strings.ContainsAny(text, ".,")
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
}

func (g *grid) rowStyle(bands [][]textRow) rowStyle {
	s := rowStyle{wrapPitch: math.Inf(1)}
	var pitches []float64
	var bodyBands, labels, lower int
	for _, band := range bands {
		if len(band) > 0 && band[0].box.CenterY() > g.headerEnd {
			bodyBands++
		}
		for i, t := range band {
			if t.box.CenterY() < g.headerEnd {
				continue
			}
			if i > 0 && t.base-band[i-1].base > interleavedPitch*t.size {
				pitches = append(pitches, t.base-band[i-1].base)
				s.wrapPitch = min(s.wrapPitch, t.base-band[i-1].base)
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
	s.ruled = bodyBands >= 3 || bodyBands == 2 && g.ruledColumns
	s.spaced = wide >= 2 && s.wrapPitch < maxWrapPitch*g.texts[len(g.texts)/2].size
	s.capitals = labels == 0 || 4*lower < 3*labels
	return s
}

// beginsRow decides whether the text row next begins a new row of the table, or
// carries on the one that is made of row.
func (g *grid) beginsRow(row []textRow, next textRow, style rowStyle) bool {
	prev := row[len(row)-1]
	if next.box.CenterY() < g.headerEnd {
		return g.beginsTier(prev, next)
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
		case patterns.IsNumeric(p.Text) && patterns.IsNumeric(above.Text) && !endsOpen(above.Text):
			numbers++
		case endsOpen(above.Text) || patterns.StartsLower(p.Text) && !patterns.StartsLower(firstIn(row, p.first).Text):
			wraps++
		}
		stacked++
	}
	label, labelled := next.in(0)
	labelAbove, wasLabelled := lastIn(row, 0)
	labelWraps := labelled && wasLabelled && (endsOpen(labelAbove.Text) || style.capitals && (patterns.StartsLower(label.Text) || unicodes.First(label.Text) == '('))
	pitch := next.base - prev.base
	switch {
	case style.ruled:
		// Numbers under numbers are a row, whatever the rules say.
		// With no label they may be the errors of those above, but not without brackets.
		ownRow := labelled && !labelWraps || numbers > 1 && !strings.ContainsAny(next.pieces[len(next.pieces)-1].Text, "([±%")
		return numbers > 0 && ownRow && len(next.pieces) > 1 && 2*numbers >= len(next.pieces)-1 && wraps == 0 ||
			!g.ruledColumns && stacked > 1 && labelled && wraps == 0 && len(next.pieces) == g.width() && !labelWraps && !isDrawnWithin(row, next) ||
			!g.ruledColumns && labelled && !labelWraps && len(row) == 1 && len(prev.pieces) == 1 && prev.pieces[0].first == 0 && next.isNumericRow() && prev.pieces[0].Bold != label.Bold
	case numbers > 0 && (numbers > wraps || labelled && !labelWraps):
		return true
	case pitch < interleavedPitch*next.size:
		return false
	case pitch > rowSpacing*style.wrapPitch && pitch > rowSpacing*next.size || pitch > 1.9*next.size:
		return !g.ruledColumns || !isDrawnWithin(row, next)
	case isDrawnWithin(row, next):
		return false
	case !labelled:
		return fresh > 0 && stacked == 0 && len(prev.pieces) > 1
	case !wasLabelled || labelWraps:
		return false
	case style.spaced && pitch < maxWrapPitch*next.size && label.Bold == labelAbove.Bold:
		return stacked == g.width() && wraps == 0 || fresh > 0 && strings.HasSuffix(labelAbove.Text, ":")
	}
	return wraps == 0 || 2*wraps < stacked-1
}

// isDrawnWithin reports whether a file drew some of next before it had finished the
// row. Most draw a cell at a time, so next is then a part of the row's cells.
func isDrawnWithin(row []textRow, next textRow) bool {
	return slices.ContainsFunc(row, func(t textRow) bool {
		last := t.pieces[len(t.pieces)-1]
		return last.first > next.pieces[0].last && last.First > next.pieces[0].First && !last.RightToLeft
	})
}

// beginsTier cuts a header under a line that stands over several columns.
func (g *grid) beginsTier(prev, next textRow) bool {
	return slices.ContainsFunc(prev.pieces, func(p piece) bool {
		under := 0
		for _, q := range next.pieces {
			if q.first >= p.first && q.last <= p.last && q.last-q.first < p.last-p.first {
				under++
			}
		}
		return under > 1
	})
}

// endsOpen reports whether a line can hardly be the end of a cell.
func endsOpen(text string) bool {
	last := text[strings.LastIndexByte(text, ' ')+1:]
	switch last {
	case "and", "or", "of", "the", "for", "in", "to", "with", "by", "on", "from", "&", "per", "de":
		return len(last) < len(text)
	}
	return len(last) > 1 && strings.ContainsRune(",-/\u00ad", unicodes.Last(last)) && strings.Trim(last, "-") != "" || strings.Count(text, "(") > strings.Count(text, ")")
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

package tables

import (
	"cmp"
	"iter"
	"math"
	"slices"
	"sort"
	"strings"

	"vlmocr/detection/internal/lines"
	"vlmocr/document"
	"vlmocr/internal/text/patterns"
)

// maxRounds of widening and lengthening are enough to get from one cell's shading to a whole table.
const maxRounds = 4

// region is a table's box while it is being extended.
type region struct {
	box  document.Box
	rows [][]*lines.Line
	// walls are the places of the vertical rules, if it began as a drawn grid.
	walls []float64
}

// extend takes in the text that shares a region's rows or keeps to its columns.
// Each round sees more of both, and may reach further.
func (f *finder) extend(box document.Box, from evidence) document.Box {
	r := region{box: box}
	if from == fromGrid {
		r.walls = f.wallsOf(box)
	}
	for round := 0; round < maxRounds && !f.stopped(); round++ {
		before := r.box
		if f.resize(&r, r.box); len(r.rows) == 0 {
			break
		}
		if round > 0 && len(columnGaps(r.rows)) == 0 {
			break
		}
		f.widen(&r, true)
		f.widen(&r, false)
		if gaps := columnGaps(r.rows); len(gaps) > 0 {
			r.box = f.lengthen(r, gaps, false)
			r.box = f.lengthen(r, gaps, true)
		}
		if r.box == before {
			break
		}
	}
	return r.box
}

// resize gives a region a new box, with the ends of the lines that overhang it.
func (f *finder) resize(r *region, box document.Box) {
	inside := f.within(box)
	if text := lines.Bounds(inside); len(inside) > 0 {
		box.X0, box.X1 = min(box.X0, text.X0), max(box.X1, text.X1)
	}
	r.box, r.rows = box, f.rows(inside)
}

// wallsOf returns the places of the vertical rules that run between the text of a box.
// Those of frames around it don't count.
func (f *finder) wallsOf(box document.Box) []float64 {
	n, _ := f.netAt(box)
	text := lines.Bounds(f.within(box))
	return slices.DeleteFunc(slices.Clone(n.walls), func(x float64) bool { return x < text.X0 || x > text.X1 })
}

// netAt returns the smallest drawn grid that holds the centre of box.
func (f *finder) netAt(box document.Box) (net, bool) {
	f.visits -= len(f.nets) / 8
	i := slices.IndexFunc(f.nets, func(n net) bool { return len(n.walls) > 0 && n.box.Holds(box) })
	if i < 0 {
		return net{}, false
	}
	return f.nets[i], true
}

// widen takes in, a column at a time, the text on one side that is part of the region's rows.
func (f *finder) widen(r *region, left bool) {
	strip := r.box
	if strip.X0, strip.X1 = r.box.X1, f.Bounds.X1; left {
		strip.X0, strip.X1 = f.Bounds.X0, r.box.X0
	}
	beside := f.touching(strip, func(l *lines.Line) bool { return strip.Holds(l.Box) && !r.box.Holds(l.Box) })
	if len(beside) == 0 {
		return
	}
	columns := sideColumns(slices.Concat(f.rows(beside)...), left)
	// Amounts with no labels of their own belong to the labels on their left.
	unlabelled := !slices.ContainsFunc(columns, func(c []*lines.Line) bool { return !f.isProse(c[0]) && 2*count(c, isLabel) > len(c) && len(c) > 2 })
	own := r.profile()
	box := r.box
	for _, column := range columns {
		extent := lines.Bounds(column)
		wider := box
		wider.X0, wider.X1 = min(box.X0, extent.X0), max(box.X1, extent.X1)
		if !f.sharesRows(r, own, column, left, unlabelled) || f.blocked(wider) || f.stopped() {
			break
		}
		box = wider
		own.labelled = own.labelled || left && 2*count(column, isLabel) > len(column)
	}
	if box != r.box {
		f.resize(r, box)
	}
}

// sideColumns groups phrases that overlap from side to side, starting from the right if leftward.
func sideColumns(phrases []*lines.Line, leftward bool) (columns [][]*lines.Line) {
	slices.SortStableFunc(phrases, lines.ByLeft)
	reach := math.Inf(-1)
	for _, l := range phrases {
		if l.Box.X0 > reach {
			columns = append(columns, nil)
		}
		columns[len(columns)-1], reach = append(columns[len(columns)-1], l), max(reach, l.Box.X1)
	}
	if leftward {
		slices.Reverse(columns)
	}
	return columns
}

// profile is what widen needs to know of a region.
type profile struct {
	// first and last bound its text in the order drawn.
	first, last int
	// labelled says that its rows begin with something other than amounts.
	labelled bool
}

func (r *region) profile() profile {
	p := profile{first: math.MaxInt}
	for _, row := range r.rows {
		for _, l := range row {
			if l.First < math.MaxInt32 {
				p.first, p.last = min(p.first, l.First), max(p.last, l.Last)
			}
		}
	}
	p.labelled = 2*count(r.rows, func(row []*lines.Line) bool { return isAmount(row[0].Text) }) < len(r.rows)
	return p
}

// sharesRows decides whether a column of text beside a region is a part of it.
func (f *finder) sharesRows(r *region, own profile, column []*lines.Line, left, unlabelled bool) bool {
	extent := lines.Bounds(column)
	level := map[int]bool{} // the region's rows that have a phrase of the column on their baseline
	// A label that is centred on two rows is near their baselines, but on neither.
	var matched, near, amongRows int
	for _, l := range column {
		i := sort.Search(len(r.rows), func(i int) bool { return r.rows[i][0].Base > l.Base-0.3*l.Size })
		if i < len(r.rows) && r.rows[i][0].Base < l.Base+0.3*l.Size {
			level[i] = true
			matched++
		}
		if i < len(r.rows) && r.rows[i][0].Base < l.Base+l.Size {
			near++
		}
		if l.Last+1 >= own.first && l.First-1 <= own.last {
			amongRows++
		}
	}
	prose := count(column, f.isProse)
	interleaved := 3*amongRows >= 2*len(column)
	ruledOver := f.rulesRunOver(r.box, extent) >= 2
	switch {
	case ruledOver && len(r.walls) == 0 && interleaved && 2*prose < len(column):
		return true
	case near == len(column) && !slices.ContainsFunc(column, func(l *lines.Line) bool { return !isSign(l, r.rows[0][0].Size) }):
		return interleaved
	case interleaved && (left || len(column) > maxLoneRows) && near == len(column) && prose == 0 && len(r.walls) == 0 && 2*count(column, isLabel) > len(column) && !f.Drawn(extent):
		return true
	case 5*matched < 2*len(column), 2*prose > len(column), f.Drawn(extent), count(column, func(l *lines.Line) bool { return patterns.Caption(l.Text) != patterns.NoCaption }) > 0:
		return false
	case left && !own.labelled:
		return 2*len(level) >= len(r.rows) && (interleaved || 4*prose <= len(column) && 10*matched >= 7*len(column))
	case !left && 2*count(column, holdsAmount) >= len(column) && 5*matched >= 4*len(column) && (unlabelled && (own.labelled || len(r.walls) == 0) || interleaved && len(r.walls) == 0):
		return interleaved || 2*len(level) >= len(r.rows)
	}
	return len(r.walls) == 0 && 2*matched >= len(column) && (interleaved || ruledOver)
}

// isSign accepts what may stand just outside a table's amounts, of the given size: a
// currency, a bracket or a note's mark.
func isSign(l *lines.Line, size float64) bool {
	return isCurrency(l.Text) || strings.Trim(l.Text, "()%") == "" || l.Size < 0.8*size && l.Chars <= len("(10)")
}

// rulesRunOver counts the horizontal rules that run from a region on over a column beside it.
func (f *finder) rulesRunOver(box, column document.Box) int {
	return count(f.Rules.Between(box.Y0-ruleSlack, box.Y1+ruleSlack), func(r Rule) bool {
		return r.From < min(box.CenterX(), column.CenterX()) && r.To > max(box.CenterX(), column.CenterX())
	})
}

const (
	// maxRowGap, in ems, is the space between the rows of an airy table, and
	// maxSectionGap that between the sections of a statement.
	maxRowGap     = 2.2
	maxSectionGap = 4
	// maxGridGap, in ems, is an empty line and the cells' padding.
	maxGridGap = 1.5
	// edgeShare of a page's height is nearer to its edge than a table's header stands.
	edgeShare = 0.06
	// maxLoneRows is how many rows of one cell, such as a sub-heading and a
	// wrapped label, may stand between two full ones. Amounts bridge twice as many.
	maxLoneRows = 3
)

// rowsBeyond yields the rows above or below a box, the nearest first, until a wide gap.
func (f *finder) rowsBeyond(box document.Box, em float64, upward bool) iter.Seq[[]*lines.Line] {
	return func(yield func([]*lines.Line) bool) {
		edge, direction := box.Y1, 1.0
		if upward {
			edge, direction = box.Y0, -1
		}
		for !f.stopped() {
			strip, far := box, edge+direction*(maxSectionGap+1)*em
			strip.Y0, strip.Y1 = min(edge, far), max(edge, far)
			near := f.touching(strip, func(l *lines.Line) bool { return (l.Box.CenterY()-edge)*direction > 0 && l.Box.OverlapX(box) > 0 })
			if len(near) == 0 {
				return
			}
			rows := lines.Rows(near)
			next := rows[0]
			if upward {
				next = rows[len(rows)-1]
			}
			edge = slices.MaxFunc(next, func(a, b *lines.Line) int {
				return cmp.Compare(direction*a.Box.CenterY(), direction*b.Box.CenterY())
			}).Box.CenterY()
			if row := slices.Concat(f.rows(next)...); len(row) > 0 && !yield(row) {
				return
			}
		}
	}
}

// lengthen extends a region up or down over the rows that keep to its columns.
func (f *finder) lengthen(r region, gaps []gap, upward bool) document.Box {
	box, reached := r.box, r.box
	middle := r.rows[len(r.rows)/2]
	size := middle[len(middle)/2].Size
	// After a sign that the table may have ended, only a row of amounts carries it on.
	lone, amountsOnly := 0, false
	headed := !isAmountRow(r.rows[0]) && (len(r.rows[0]) > 1 || r.rows[0][0].Box.X0 > gaps[0].from)
	previous := r.rows[0]
	for row := range f.rowsBeyond(box, size, upward) {
		extent, em := lines.Bounds(row), row[0].Size
		crossed, separated := fit(row, gaps)
		if f.endsTable(r, row, size, crossed) || f.blocked(reached.Union(extent)) || upward && f.standsOverHeader(row, previous) {
			break
		}
		distance := -extent.OverlapY(reached)
		amountsOnly = amountsOnly || distance > maxRowGap*max(em, size)
		reached, previous = reached.Union(extent), row
		amounts := separated > 0 && crossed == 0 && isAmountRow(row) && alignsWith(row, r.rows)
		wrapped := len(row) == 1 && crossed == 0 && lone == 0 && distance < em/2 &&
			(upward && box == r.box && wrapsInto(row[0], r.rows[0]) || !upward && (patterns.StartsLower(row[0].Text) || extent.X0 > gaps[0].from))
		wrapped = wrapped || len(row) == 1 && lone == 0 && !upward && distance < em/2 && f.isUnderShortRule(extent, gaps[len(gaps)-1])
		full := separated > 0 && separated >= crossed && (!patterns.IsMarker(row[0].Text) || len(row) > 2 && crossed == 0)
		// Only a row that keeps to its columns, close by, carries a drawn grid on.
		full = full && (len(r.walls) == 0 || crossed == 0 && distance < maxGridGap*em)
		full = full && (!upward || !isTitleOver(row, r.rows[0]))
		switch {
		case amounts && upward && amountsOnly && headed:
			return box // the end of the table above
		case amounts, !amountsOnly && (full || wrapped || upward && f.headsColumns(row, box, gaps, distance, lone)):
			box, lone, amountsOnly, headed = reached, 0, false, !isAmountRow(row)
		case lone == 2*maxLoneRows, len(row) > 1 && amountsOnly:
			return box
		default:
			lone++
			amountsOnly = amountsOnly || lone > maxLoneRows || len(r.walls) > 0 && len(r.rows) > 2 ||
				crossed > 0 && (upward || lone > 1 || extent.Width() > box.Width()*0.7)
		}
	}
	return box
}

// standsOverHeader reports whether a row is plain text above a bold header and its top rule, and
// runs over the first two headings. An invoice's number and date stand so.
func (f *finder) standsOverHeader(row, header []*lines.Line) bool {
	if row[0].Bold || !isTitleOver(row, header) || slices.ContainsFunc(header, func(l *lines.Line) bool { return !l.Bold }) {
		return false
	}
	return slices.ContainsFunc(f.Rules.Between(row[0].Base, header[0].Box.CenterY()), func(rule Rule) bool {
		return rule.isDrawn() && rule.From <= header[0].Box.X0 && rule.To >= header[len(header)-1].Box.CenterX()
	})
}

// isUnderShortRule reports whether text stands right under a rule that ends before the last gap,
// as a name does under a signature.
func (f *finder) isUnderShortRule(text document.Box, last gap) bool {
	return slices.ContainsFunc(f.Rules.Between(text.Y0-text.Height()/2, text.Y0+1), func(r Rule) bool {
		return r.isDrawn() && r.From <= text.X0 && r.To > text.X1 && r.To < last.to
	})
}

// wrapsInto reports whether a line is the beginning of the label of a row of amounts.
func wrapsInto(l *lines.Line, row []*lines.Line) bool {
	return isAmountRow(row) && l.Last+1 == row[0].First && (patterns.EndsOpen(l.Text) || patterns.StartsLower(row[0].Text))
}

// fit counts the gaps that a row runs across, and those that it has text on both sides of.
func fit(row []*lines.Line, gaps []gap) (crossed, separated int) {
	extent := lines.Bounds(row)
	for _, g := range gaps {
		if slices.ContainsFunc(row, g.crossedBy) {
			crossed++
		} else if extent.X0 < g.to && extent.X1 > g.from && len(row) > 1 {
			separated++
		}
	}
	return crossed, separated
}

// alignsWith reports whether a row's last amount stands over or under another in one
// of the rows, or under a heading if they are only a header.
func alignsWith(row []*lines.Line, rows [][]*lines.Line) bool {
	last := row[len(row)-1]
	headerOnly := !slices.ContainsFunc(rows, isAmountRow)
	return slices.ContainsFunc(rows, func(other []*lines.Line) bool {
		return slices.ContainsFunc(other[1:], func(l *lines.Line) bool { return l.Box.OverlapX(last.Box) > 0 && (headerOnly || holdsAmount(l)) })
	})
}

// endsTable reports whether a row can be no part of a region whose text has the given size.
func (f *finder) endsTable(r region, row []*lines.Line, size float64, crossed int) bool {
	first, extent := row[0], lines.Bounds(row)
	if n, ok := f.netAt(extent); ok && len(r.walls) > 0 && !sameWalls(n.walls, r.walls) {
		return true
	}
	if atEdge := min(extent.Y1-f.Bounds.Y0, f.Bounds.Y1-extent.Y0) < edgeShare*f.Bounds.Height(); atEdge && extent.Width() > 0.8*r.box.Width() &&
		(crossed > 0 && !isAmountRow(row) || len(row) == 2 && extent.Y1 < r.box.Y0 && patterns.IsPageNumber(row[1].Text) && len(f.Rules.Between(extent.Y1-1, extent.Y1+size)) > 0) {
		return true // a running head
	}
	// Headings over groups of columns may be larger, and so may a total; a title stands alone.
	isTier := len(row) > 1 && first.Size < 1.5*size && extent.Y1 < r.box.Y0+size && extent.X0 > r.box.X0+r.box.Width()/5
	isTotal := extent.Y0 > r.box.CenterY() && first.Size < 1.7*size && crossed == 0 && len(row) > 1 && first.Bold && isLabel(first) && first.Chars > 2 &&
		!slices.ContainsFunc(row[1:], func(l *lines.Line) bool { return !l.Bold || !holdsAmount(l) })
	return first.Size > 1.25*size && !isTier && !isTotal || first.Size < 0.6*size || isCaption(row) || patterns.IsSourceNote(first.Text) ||
		max(r.box.X0-extent.X0, extent.X1-r.box.X1) > max(4*first.Size, r.box.Width()/5) && (crossed > 0 || len(row) == 1 || f.allProse(row[len(row)-1:]) && !isAmountRow(row) && len(row) < len(r.rows[len(r.rows)-1])) ||
		len(row) > 1 && f.allProse(row) || len(row) == 1 && crossed > 0 && f.prose[first] || isListItem(row) && crossed > 0 || isNote(row)
}

// isNote reports whether a row is a note's sign and its text.
func isNote(row []*lines.Line) bool {
	text := row[len(row)-1]
	return strings.Trim(row[0].Lead(), "*∗†‡") == "" && isLabel(text) &&
		(len(row) == 1 && text.Tokens() > minProseWords || len(row) == 2 && row[0].Tokens() == 1 && patterns.EndsSentence(text.Text))
}

// headsColumns reports whether a row above a region is a tier of its header. Headings
// over several columns cross their gaps, but leave the first column alone.
func (f *finder) headsColumns(row []*lines.Line, box document.Box, gaps []gap, distance float64, lone int) bool {
	headings := row
	if len(row) > 1 && row[0].Box.X1 < gaps[0].to {
		headings = row[1:]
	}
	extent, em := lines.Bounds(headings), headings[0].Size
	if extent.X0 <= gaps[0].from-em || slices.ContainsFunc(headings, f.isProse) {
		return false
	}
	underlined := slices.ContainsFunc(f.Rules.Between(extent.Y1-em/2, extent.Y1+em), func(r Rule) bool {
		return r.isDrawn() && r.From > gaps[0].from-em && r.From < extent.CenterX() && r.To > extent.CenterX()
	})
	// A title is centred on the whole table, its labels included.
	title := len(row) == 1 && (extent.Width() > 0.7*box.Width() || extent.X0 < box.X0+box.Width()/4 || math.Abs(extent.CenterX()-box.CenterX()) < em && (extent.X0 < gaps[0].to || gaps[0].to-box.X0 > box.Width()/5))
	return underlined || distance < em && (lone == 0 || len(headings) > 1) && !title
}

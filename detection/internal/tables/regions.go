package tables

import (
	"math"
	"slices"

	"vlmocr/detection/internal/lines"
	"vlmocr/document"
	"vlmocr/internal/text/patterns"
)

// evidence is what proposed a region.
type evidence int

const (
	fromGrid evidence = iota
	fromStack
	fromAlignment
)

// tryGrid reads a net of rules, with the rows that carry on outside it.
func (f *finder) tryGrid(box document.Box) {
	rules := f.Rules.within(box)
	if len(boundaries(rules.Vertical, box.X0, box.X1)) == 0 {
		f.tryOneColumn(box, rules)
		return // a frame says no more than its horizontal rules do
	}
	box = f.trimCaptions(box, rules)
	inside := f.within(box)
	if len(inside) == 0 {
		return
	}
	if grown := f.grow(f.widen(box, inside), inside); grown == box || !f.try(grown, fromGrid) {
		f.try(box, fromGrid)
	}
}

// minBoxedRows is more than the title and body of a panel.
const minBoxedRows = 4

// tryOneColumn takes a frame that is ruled into rows of one short line each.
func (f *finder) tryOneColumn(box document.Box, rules Rules) {
	inside, across := f.within(box), boundaries(rules.Horizontal, box.Y0, box.Y1)
	framed := len(slices.DeleteFunc(slices.Clone(rules.Vertical), func(r Rule) bool { return r.Edge })) >= 2
	drawn := !slices.ContainsFunc(across, func(b boundary) bool { return !slices.ContainsFunc(b.rules, func(r Rule) bool { return !r.Edge }) })
	if !framed || !drawn || len(inside) < minBoxedRows || len(inside) != len(across)+1 || f.overlapsFound(box) || f.Drawn(box) {
		return
	}
	if g := recognize(box, inside, rules); g.width() == 1 && g.cellStats().filled == len(inside) && g.height() == len(inside) {
		f.claim(Found{box, g.table(fromGrid), inside})
	}
}

// trimCaptions leaves out a title or a note that shares the table's frame.
func (f *finder) trimCaptions(box document.Box, rules Rules) document.Box {
	across := boundaries(rules.Horizontal, box.Y0, box.Y1)
	if len(across) < 2 {
		return box
	}
	begins := func(band document.Box) string {
		for _, v := range boundaries(rules.Vertical, box.X0, box.X1) {
			if v.ruledAlong(band.Y0, band.Y1) {
				return ""
			}
		}
		if rows := lines.Rows(f.within(band)); len(rows) > 0 {
			return rows[0][0].Text
		}
		return ""
	}
	top, bottom := box, box
	top.Y1, bottom.Y0 = across[0].at, across[len(across)-1].at
	if patterns.Caption(begins(top)) != patterns.NoCaption {
		box.Y0 = top.Y1
	}
	if text := begins(bottom); patterns.IsSourceNote(text) || patterns.Caption(text) != patterns.NoCaption {
		box.Y1 = bottom.Y0
	}
	return box
}

// widen takes in the ends of lines that overhang the rules.
func (f *finder) widen(box document.Box, inside []*lines.Line) document.Box {
	text := lines.Bounds(inside)
	box.X0, box.X1 = min(box.X0, text.X0), max(box.X1, text.X1)
	return box
}

// tryStack reads the runs of bands, between rules of one width, that hold columns.
func (f *finder) tryStack(stack []Rule) {
	start, end := -1, -1 // the rules around the run so far
	header := false
	flush := func() {
		if start >= 0 {
			box := document.Box{X0: stack[start].From, Y0: stack[start].At, X1: stack[start].To, Y1: stack[end].At}
			inside := f.within(box)
			if len(inside) > 0 && !f.overlapsFound(box) {
				box = f.widen(box, inside)
				if grown := f.grow(box, inside); grown == box || !f.try(grown, fromStack) {
					f.try(box, fromStack)
				}
			}
		}
		start = -1
	}
	for i := 1; i < len(stack); i++ {
		band := document.Box{X0: stack[i].From, Y0: stack[i-1].At, X1: stack[i].To, Y1: stack[i].At}
		kind := f.classifyBand(band)
		switch kind {
		case columnsBand:
			if start < 0 {
				start = i - 1
				// A header whose cells are too full to tell apart stands in the band before.
				if header && band.Y0-stack[i-2].At < maxHeaderBand {
					start--
				}
			}
			end = i
		case labelsBand:
			end = i
		case foreignBand:
			flush()
		}
		text := f.within(band)
		header = kind == neutralBand && len(text) == 1 && text[0].Box.Width() > 0.7*band.Width()
	}
	flush()
}

type bandKind int

const (
	// neutralBand is empty, or has a sub-heading: it may lie inside a table.
	neutralBand bandKind = iota
	columnsBand
	// labelsBand has only a first column: under a header, it is a table to fill in.
	labelsBand
	foreignBand
)

// crosses reports whether a line runs over a gap, with no wide space inside it.
func crosses(l *lines.Line, g gap) bool {
	if l.Box.X0 >= g.from+l.Size/4 || l.Box.X1 <= g.to-l.Size/4 {
		return false
	}
	for i := 1; i < len(l.Words); i++ {
		if from, to := l.Words[i-1].Box.X1, l.Words[i].Box.X0; to-from > 1.3*minCellGap*l.Size && from < g.to && to > g.from && l.Tokens() < 3*maxAlignedWords && !l.Mono {
			return false
		}
	}
	return true
}

// maxHeaderBand, in points, holds one line with its padding.
const maxHeaderBand = 24

// maxBlank, in ems, is more empty space than a table has between two rows.
const maxBlank = 3.5

func (f *finder) classifyBand(band document.Box) bandKind {
	inside := f.within(band)
	if f.overlapsFound(band) || len(inside) == 0 && band.Height() > 4*minShade {
		return foreignBand
	}
	var split, prose int
	rows := lines.Rows(splitTight(inside))
	y := band.Y0
	for _, row := range rows {
		first, extent := row[0], lines.Bounds(row)
		overhang := max(band.X0-extent.X0, extent.X1-band.X1) > 2*first.Size
		if overhang || patterns.Caption(first.Text) != patterns.NoCaption || extent.Y0-y > maxBlank*first.Size && len(rows) > 1 {
			return foreignBand
		}
		y = extent.Y1
		switch {
		case len(row) == 1 && f.prose[first] && first.Box.Width() > 0.8*band.Width(), len(row) > 1 && f.allProse(row):
			prose++
		case len(row) > 1:
			split++
		}
	}
	switch {
	case split == 0 && len(rows) > 2 && lines.Bounds(inside).X1 < band.X0+band.Width()/3:
		return labelsBand
	case prose > 1 && prose > split/4, split == 0 && len(rows) > 2:
		return foreignBand
	case split == 0:
		return neutralBand
	}
	return columnsBand
}

func (f *finder) allProse(row []*lines.Line) bool {
	return !slices.ContainsFunc(row, func(l *lines.Line) bool { return !f.prose[l] })
}

// In ems.
const (
	// maxRowGap is the space between the rows of an airy table.
	maxRowGap = 2.2
	// maxLoneRows is how many rows of one cell, such as a sub-heading and a
	// wrapped label, may stand between two full ones.
	maxLoneRows = 3
)

// grow extends a region up and down over the rows that keep to its columns.
func (f *finder) grow(box document.Box, inside []*lines.Line) document.Box {
	gaps := columnGaps(lines.Rows(inside))
	if len(gaps) == 0 {
		return box
	}
	var above, below []*lines.Line
	for _, l := range f.Lines {
		switch y := l.Box.CenterY(); {
		case l.Box.OverlapX(box) <= 0:
		case y < box.Y0:
			above = append(above, l)
		case y > box.Y1:
			below = append(below, l)
		}
	}
	upward := lines.Rows(above)
	slices.Reverse(upward)
	size := inside[len(inside)/2].Size
	return f.growOver(f.growOver(box, lines.Rows(below), gaps, size, false), upward, gaps, size, true)
}

func (f *finder) growOver(box document.Box, rows [][]*lines.Line, gaps []gap, size float64, upward bool) document.Box {
	reached, lone := box, 0
	for _, row := range rows {
		extent := lines.Bounds(row)
		em := row[0].Size
		crossed, separated := 0, 0
		for _, g := range gaps {
			if slices.ContainsFunc(row, func(l *lines.Line) bool { return crosses(l, g) }) {
				crossed++
			} else if extent.X0 < g.to && extent.X1 > g.from && len(row) > 1 {
				separated++
			}
		}
		distance := -extent.OverlapY(reached)
		switch {
		case distance > maxRowGap*em, math.Abs(em-size) > 0.25*size, f.overlapsFound(reached.Union(extent)),
			patterns.Caption(row[0].Text) != patterns.NoCaption, patterns.IsSourceNote(row[0].Text),
			max(box.X0-extent.X0, extent.X1-box.X1) > max(4*em, box.Width()/5),
			len(row) > 1 && f.allProse(row), len(row) == 1 && crossed > 0 && f.prose[row[0]]:
			return box
		}
		reached = reached.Union(extent)
		// A heading over several columns crosses their gaps, but leaves the first alone.
		spanning := upward && extent.X0 > gaps[0].from && distance < em && lone == 0
		wrapped := !upward && len(row) == 1 && crossed == 0 && lone == 0 && distance < em/2 && (patterns.StartsLower(row[0].Text) || extent.X0 > gaps[0].from)
		switch {
		case separated > 0 && separated >= crossed && !patterns.IsMarker(row[0].Text), spanning && (len(row) > 1 || extent.Width() < box.Width()*0.7 && extent.X0 > box.X0+box.Width()/4), wrapped:
			box, lone = reached, 0
		case lone == maxLoneRows || crossed > 0 && (upward || lone > 0 || extent.Width() > box.Width()*0.7):
			return box
		default:
			lone++
		}
	}
	return box
}

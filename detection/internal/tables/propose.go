package tables

import (
	"slices"

	"vlmocr/detection/internal/lines"
	"vlmocr/document"
	"vlmocr/internal/text/patterns"
)

// findRuled proposes the nets of rules, and then the stacks.
func (f *finder) findRuled() {
	f.unmarkCells()
	f.nets = f.Rules.nets(f.Bounds)
	for _, n := range f.nets {
		if f.stopped() {
			return
		}
		f.proposeNet(n)
	}
	for _, stack := range f.Rules.stacks() {
		f.proposeStack(stack)
	}
}

// minPageFrame is the share of a page that leaves it no margins.
const minPageFrame = 0.92

func (f *finder) proposeNet(n net) {
	inside := f.within(n.box)
	if len(inside) == 0 {
		return
	}
	rules := f.rulesWithin(n.box)
	if len(boundaries(rules.Vertical, n.box.X0, n.box.X1)) == 0 {
		f.tryOneColumn(n.box, inside, rules)
		return // a frame says no more than its horizontal rules do
	}
	// Decoration may connect all the rules of a page of text.
	if n.box.Area() > minPageFrame*f.Bounds.Area() && 6*count(inside, f.isProse) > len(inside) {
		return
	}
	if isDiagram(n.box, rules) {
		f.Taken = append(f.Taken, n.box)
		return
	}
	f.propose(f.trimCaptions(n.box, rules), fromGrid)
}

// isDiagram knows boxes that lines connect: few of their sides run across the whole
// net, and none down it, as a table's rules do.
func isDiagram(box document.Box, rules Rules) bool {
	const whole, minSides = 0.85, 6 // those of three boxes, one above another
	outer := box.Grow(2 * minShade)
	across := slices.DeleteFunc(boundaries(rules.Horizontal, outer.Y0, outer.Y1), func(b boundary) bool { return !b.isDrawn() })
	down := boundaries(rules.Vertical, outer.X0, outer.X1)
	// A connector ends inside the side of a box that no wall goes on from.
	connectors := count(rules.Vertical, func(v Rule) bool {
		meets := func(y float64) bool {
			return slices.ContainsFunc(rules.Between(y-ruleSlack, y+ruleSlack), func(h Rule) bool {
				return h.isDrawn() && v.At > h.From+h.length()/4 && v.At < h.To-h.length()/4 && h.length() < whole*box.Width()
			})
		}
		return v.isDrawn() && (meets(v.From) || meets(v.To))
	})
	return len(across) >= minSides && connectors >= 2 && 3*count(across, func(b boundary) bool { return b.cover(box.X0, box.X1) > whole }) <= len(across) &&
		!slices.ContainsFunc(down, func(b boundary) bool { return b.cover(box.Y0, box.Y1) > whole })
}

// minBoxedRows is more than the title and body of a panel.
const minBoxedRows = 4

// tryOneColumn takes a frame that is ruled into rows of one short line each.
func (f *finder) tryOneColumn(box document.Box, inside []*lines.Line, rules Rules) {
	across := boundaries(rules.Horizontal, box.Y0, box.Y1)
	framed := count(rules.Vertical, Rule.isDrawn) >= 2 && count(across, boundary.isDrawn) == len(across)
	if !framed || len(inside) < minBoxedRows || len(inside) != len(across)+1 || f.blocked(box) || f.Drawn(box) {
		return
	}
	if g := f.recognize(box, f.rows(inside), rules); g != nil && g.width() == 1 && g.cellStats().filled == len(inside) && g.height() == len(inside) {
		f.claim(Found{Box: box, Table: g.table(fromGrid), Lines: inside})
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

// maxHeaderBand, in points, holds one line with its padding.
const maxHeaderBand = 24

// proposeStack proposes the runs of bands, between rules of one width, that hold columns.
func (f *finder) proposeStack(stack []Rule) {
	start, end := -1, -1 // the rules around the run so far
	header := false
	flush := func() {
		if start >= 0 {
			f.propose(document.Box{X0: stack[start].From, Y0: stack[start].At, X1: stack[start].To, Y1: stack[end].At}, fromStack)
		}
		start = -1
	}
	for i := 1; i < len(stack) && !f.stopped(); i++ {
		band := document.Box{X0: stack[i].From, Y0: stack[i-1].At, X1: stack[i].To, Y1: stack[i].At}
		text := f.within(band)
		kind := f.classifyBand(band, text)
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
		header = kind == neutralBand && len(text) == 1 && text[0].Box.Width() > 0.7*band.Width() && !patterns.EndsSentence(text[0].Text)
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

// maxBlank, in ems, is more empty space than a table has between two rows.
const maxBlank = 3.5

func (f *finder) classifyBand(band document.Box, inside []*lines.Line) bandKind {
	if f.blocked(band) || len(inside) == 0 && band.Height() > 4*minShade {
		return foreignBand
	}
	var split, prose int
	rows := f.rows(inside)
	y := band.Y0
	for _, row := range rows {
		first, extent := row[0], lines.Bounds(row)
		overhang := max(band.X0-extent.X0, extent.X1-band.X1) > 2*first.Size
		if overhang || isCaption(row) || extent.Y0-y > maxBlank*first.Size && len(rows) > 1 {
			return foreignBand
		}
		y = extent.Y1
		switch {
		case len(row) == 1 && f.prose[first] && first.Box.Width() > 0.8*band.Width(), len(row) > 1 && f.allProse(row):
			prose++
		case len(row) > 1 && !isListItem(row):
			split++
		}
	}
	switch {
	case split == 0 && len(rows) > 2 && lines.Bounds(inside).X1 < band.X0+band.Width()/3:
		return labelsBand
	case prose > 1 && prose > split/4, split == 0 && (len(rows) > 2 || len(rows) == 2 && prose > 0 && patterns.EndsSentence(rows[1][0].Text)):
		return foreignBand
	case split == 0:
		return neutralBand
	}
	return columnsBand
}

// isListItem reports whether a row is a marker and the text right after it, as a note is.
func isListItem(row []*lines.Line) bool {
	return len(row) == 2 && patterns.IsMarker(row[0].Text) && isLabel(row[1]) && row[1].Tokens() > 2 && row[1].Box.X0-row[0].Box.X1 < 3*row[1].Size
}

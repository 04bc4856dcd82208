package rules

import (
	"math"
	"slices"
	"strings"

	"vlmocr/detection/internal/lines"
	"vlmocr/detection/internal/tables"
	"vlmocr/document"
	"vlmocr/internal/geometry"
)

// In ems.
const (
	// maxCodePitch spans one empty line.
	maxCodePitch = 2.9
	// maxCodeGap is the way to a comment at the end of a line.
	maxCodeGap = 25
)

// takeCode makes a listing of neighbouring lines in a fixed-width font, unless the
// whole page is typed in one. It leaves those that lie outside the area.
func (f *frame) takeCode(area document.Box) {
	if f.body.mono || f.page.Layer.OldOCR {
		return
	}
	var fixed []*lines.Line
	for _, l := range f.free {
		if isCode(l) && !f.isTurned(l) {
			fixed = append(fixed, l)
		}
	}
	slices.SortStableFunc(fixed, func(a, b *lines.Line) int { return a.First - b.First })
	sets := geometry.NewSets(len(fixed))
	for i := 1; i < len(fixed); i++ {
		a, b := fixed[i-1], fixed[i]
		pitch := (b.Base - a.Base) / a.Size
		if b.First-a.Last <= 3 && pitch > -0.5 && pitch < maxCodePitch && math.Abs(b.Box.X0-a.Box.X0) < 2*maxCodeGap*a.Size && lines.SameSize(a.Size, b.Size) {
			sets.Join(i-1, i)
		}
	}
	for _, listing := range geometry.Group(sets, fixed) {
		if area.Touches(lines.Bounds(listing)) && !f.isInTable(listing) && (len(lines.Rows(listing)) > 1 || f.standsAlone(listing)) {
			f.remove(listing)
			f.add(document.Code, lines.JoinRows(listing))
		}
	}
}

// isCode reports whether a line is in a fixed-width font, or is so up to a comment. Manuals
// often set comments in the font of the text.
func isCode(l *lines.Line) bool {
	if l.Mono {
		return true
	}
	for i := 0; i < len(l.Words) && l.Words[i].Font.Mono; i++ {
		switch l.Words[i].Text {
		case "#", "##", "//", "/*", "%", ";;":
			return true
		}
	}
	return false
}

// isInTable reports whether rules divide the lines, or other text stands among them
// or is drawn beside them, as the next cell would be.
func (f *frame) isInTable(listing []*lines.Line) bool {
	box := lines.Bounds(listing)
	first, last := listing[0].First, listing[len(listing)-1].Last
	return f.isInRuledRow(box, listing[0].Size) || slices.ContainsFunc(f.rules.Vertical, func(r tables.Rule) bool {
		return !r.Edge && r.At > box.X0 && r.At < box.X1 && r.From < box.CenterY() && r.To > box.CenterY()
	}) || slices.ContainsFunc(f.free, func(l *lines.Line) bool {
		beside := (l.Last+1 == first || l.First == last+1) && l.Box.OverlapY(box) > -l.Size/5 && l.Box.OverlapX(box) < l.Size
		return !isCode(l) && (l.Chars > 3 && box.Holds(l.Box) || beside && !isLineNumber(l, listing))
	})
}

// isInRuledRow reports whether a rule runs above a box and on past a wall beside it: close
// above, or with the row's end close below. A listing's frame has walls only at its ends.
func (f *frame) isInRuledRow(box document.Box, em float64) bool {
	const (
		maxLines = 4 // a longer listing stays one, even in a cell
		// maxRowHeight, in ems, is less than a page's columns have between a header's rule and a footer's.
		maxRowHeight = 12
	)
	if box.Height() >= maxLines*1.5*em {
		return false
	}
	spans := func(r tables.Rule) bool { return !r.Edge && r.From < box.X0 && r.To > box.X1 }
	return slices.ContainsFunc(f.rules.Between(box.Y1-maxRowHeight*em, box.Y0+em/2), func(top tables.Rule) bool {
		bottom := top.At + maxRowHeight*em
		return spans(top) && slices.ContainsFunc(f.rules.Vertical, func(wall tables.Rule) bool {
			isBeside := !wall.Edge && wall.At > top.From+4*em && wall.At < top.To-4*em && wall.From < box.CenterY() && wall.To > box.CenterY()
			return isBeside && (top.At >= box.Y0-1.5*em ||
				wall.From < top.At+em && (wall.To < bottom || slices.ContainsFunc(f.rules.Between(box.Y1-em/2, bottom), spans)))
		})
	})
}

func isLineNumber(l *lines.Line, listing []*lines.Line) bool {
	return len(listing) > 2 && l.Size < listing[0].Size && strings.Trim(l.Text, "0123456789") == ""
}

// standsAlone tells a listing of one line from an address that fills a line of a
// paragraph, or from a cell.
func (f *frame) standsAlone(listing []*lines.Line) bool {
	box, em := lines.Bounds(listing), listing[0].Size
	if first := listing[0]; !slices.ContainsFunc(listing, func(l *lines.Line) bool { return l.Mono }) || !first.Words[0].Font.Mono && first.IsRaised(&first.Words[0]) {
		return false // prose about a comment sign, or a footnote that is an address
	}
	if text := listing[0].Text; len(listing) == 1 && !strings.Contains(text, " ") && (strings.Contains(text, "://") || strings.Contains(text, "@")) {
		return false
	}
	around := document.Box{X0: box.X0 - 4*em, Y0: box.Y0 - 0.4*em, X1: box.X1 + 8*em, Y1: box.Y1 + 0.4*em}
	return !slices.ContainsFunc(f.free, func(l *lines.Line) bool { return !isCode(l) && around.Touches(l.Box) })
}

// minCodeSymbolShare is the share of characters that are brackets and operators in
// source code, and several times that in prose.
const minCodeSymbolShare = 0.035

func looksLikeCode(ls []*lines.Line) bool {
	var signs, chars int
	for _, l := range ls {
		chars += l.Chars
		for _, c := range l.Text {
			if strings.ContainsRune("{}[]<>=;#$\\|/", c) {
				signs++
			}
		}
	}
	return float64(signs) > minCodeSymbolShare*float64(chars)
}

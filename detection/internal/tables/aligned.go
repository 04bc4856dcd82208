package tables

import (
	"math"
	"slices"

	"vlmocr/detection/internal/lines"
	"vlmocr/document"
	"vlmocr/internal/geometry"
	"vlmocr/internal/text/patterns"
)

const (
	// A line of prose has this many words, and is this many ems wide, even in a newspaper.
	minProseWords = 4
	minProseWidth = 11
	// proseFill is how near in width the lines of a ragged paragraph are.
	proseFill = 0.8
	// maxProsePitch, in ems, is double spacing.
	maxProsePitch = 2.4
)

// proseLines finds the lines of paragraphs: long ones that wrap into the line
// below, and the short ones that end them.
func proseLines(ls []*lines.Line, page document.Box) map[*lines.Line]bool {
	prose := map[*lines.Line]bool{}
	index := geometry.NewIndex(page, len(ls), func(i int) document.Box { return ls[i].Box })
	for _, l := range ls {
		if l.Tokens() < minProseWords || l.Box.Width() < minProseWidth*l.Size || patterns.HasLeader(l.Text) {
			continue
		}
		var next *lines.Line
		for i := range index.Touching(document.Box{X0: l.Box.X0, Y0: l.Box.Y1, X1: l.Box.X1, Y1: l.Base + maxProsePitch*l.Size}) {
			if o := ls[i]; o.Base > l.Base+l.Size/2 && (next == nil || lines.ByBase(o, next) < 0) {
				next = o
			}
		}
		// In a table the next line drawn is the cell beside, not the one below.
		if next == nil || next.First != l.Last+1 && !l.RightToLeft || math.Abs(next.Size-l.Size) > l.Size/4 || l.Box.Width() < proseFill*next.Box.Width() {
			continue
		}
		if full := next.Box.Width() >= proseFill*l.Box.Width(); full || prose[l] || patterns.StartsLower(next.Text) || l.Box.Width() > 2*minProseWidth*l.Size {
			prose[l] = true
			prose[next] = full || math.Abs(next.Box.X0-l.Box.X0) < 3*l.Size
		}
	}
	return prose
}

// findAligned grows a region from each pair of rows whose gaps line up.
func (f *finder) findAligned() {
	seeds := f.seedRows()
	var tried []document.Box
	for i, row := range seeds {
		box := lines.Bounds(row)
		if f.overlapsFound(box) || slices.ContainsFunc(tried, func(t document.Box) bool { return t.Contains(box) }) {
			continue
		}
		// The next row that lies under this one, past any wrapped lines.
		reach := box.Y1 + (maxLoneRows+1)*row[0].Size
		for _, next := range seeds[i+1:] {
			below := lines.Bounds(next)
			if below.Y0 > reach {
				break
			}
			if below.Y0 < box.CenterY() || below.OverlapX(box) < min(box.Width(), below.Width())/2 {
				continue
			}
			pair := box.Union(below)
			if len(columnGaps(lines.Rows(f.within(pair)))) > 0 && !f.holdsProse(pair) {
				// Each round sees more columns, and may reach further.
				for range 3 {
					pair = f.grow(pair, f.within(pair))
					pair = f.takeInSides(pair, seeds)
				}
				if !f.try(pair, fromAlignment) {
					tried = append(tried, pair)
				}
			}
			break
		}
	}
}

// seedRows returns, from the top, the runs of two or more short lines side by side.
func (f *finder) seedRows() [][]*lines.Line {
	var seeds [][]*lines.Line
	for _, row := range lines.Rows(f.Lines) {
		if len(row) < 2 {
			continue
		}
		if f.prose == nil {
			f.prose = proseLines(f.Lines, f.Bounds)
		}
		start := 0
		for i := 0; i <= len(row); i++ {
			if i < len(row) && !f.prose[row[i]] {
				continue
			}
			if run := row[start:i]; len(run) > 2 || len(run) == 2 && !patterns.IsMarker(run[0].Text) {
				seeds = append(seeds, run)
			}
			start = i + 1
		}
	}
	return seeds
}

// holdsProse reports whether a paragraph runs across the region.
func (f *finder) holdsProse(box document.Box) bool {
	return slices.ContainsFunc(f.Lines, func(l *lines.Line) bool {
		return f.prose[l] && l.Box.OverlapY(box) > l.Size/2 && l.Box.OverlapX(box) > box.Width()*0.8
	})
}

// takeInSides widens a region to the ends of its rows.
func (f *finder) takeInSides(box document.Box, seeds [][]*lines.Line) document.Box {
	wide := box
	for _, row := range seeds {
		if extent := lines.Bounds(row); extent.OverlapX(box) > 0 && extent.CenterY() > box.Y0 && extent.CenterY() < box.Y1 {
			wide = wide.Union(extent)
		}
	}
	beside := func(l *lines.Line) bool { return f.prose[l] && !box.Holds(l.Box) && wide.Intersect(l.Box).Area() > 0 }
	if slices.ContainsFunc(f.Lines, beside) || f.overlapsFound(wide) {
		return box
	}
	return wide
}

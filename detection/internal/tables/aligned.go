package tables

import (
	"slices"

	"vlmocr/detection/internal/lines"
	"vlmocr/document"
	"vlmocr/internal/text/patterns"
)

// findAligned proposes each pair of rows whose gaps line up.
func (f *finder) findAligned() {
	seeds := f.seedRows()
	boxes := make([]document.Box, len(seeds))
	for i, row := range seeds {
		boxes[i] = lines.Bounds(row)
	}
	var rejected []document.Box
	for i, box := range boxes {
		if f.stopped() {
			return
		}
		rejected = slices.DeleteFunc(rejected, func(r document.Box) bool { return r.Y1 < box.Y0 })
		if f.blocked(box) || slices.ContainsFunc(rejected, func(r document.Box) bool { return r.Contains(box) }) {
			continue
		}
		// The next row that lies under this one, past any wrapped lines.
		reach := box.Y1 + (maxLoneRows+1)*seeds[i][0].Size
		for j := i + 1; j < len(boxes); j++ {
			below := boxes[j]
			if below.Y0 > reach {
				break
			}
			if below.Y0 < box.CenterY() || below.OverlapX(box) < min(box.Width(), below.Width())/2 {
				continue
			}
			if isTitleOver(seeds[i], seeds[j]) {
				break
			}
			if pair := box.Union(below); overlapMostly(seeds[i], seeds[j]) && len(columnGaps(f.rows(f.within(pair)))) > 0 && !f.holdsProse(pair) {
				if region, ok := f.propose(pair, fromAlignment); !ok {
					rejected, f.rejected = append(rejected, region), append(f.rejected, region)
				}
			}
			break
		}
	}
}

// isTitleOver knows a title with a wide space in it from the header under it: it stands apart, has
// fewer parts, and its first part runs over the first two headings.
func isTitleOver(row, header []*lines.Line) bool {
	return len(row) < len(header) && len(header) > 1 && !isAmountRow(header) && header[0].Box.Y0-row[0].Box.Y1 > row[0].Size/2 &&
		row[0].Box.X0 < header[0].Box.X1 && row[0].Box.X1 > header[1].Box.X0
}

// overlapMostly reports whether half of the shorter row's phrases stand over or under
// one of the other's. Scattered labels seldom do.
func overlapMostly(a, b []*lines.Line) bool {
	shorter, pairs := min(len(a), len(b)), 0
	for len(a) > 0 && len(b) > 0 {
		switch {
		case a[0].Box.OverlapX(b[0].Box) > 0:
			a, b, pairs = a[1:], b[1:], pairs+1
		case a[0].Box.X1 < b[0].Box.X1:
			a = a[1:]
		default:
			b = b[1:]
		}
	}
	return 2*pairs >= shorter
}

// seedRows returns, from the top, the runs of two or more short phrases side by side.
func (f *finder) seedRows() [][]*lines.Line {
	var phrases []*lines.Line
	for _, l := range f.Lines {
		if !f.claimed[l] {
			phrases = append(phrases, splitAtFillers(l)...)
		}
	}
	var seeds [][]*lines.Line
	for _, row := range lines.Rows(phrases) {
		start := 0
		for i := 0; i <= len(row); i++ {
			if i < len(row) && !f.prose[row[i]] {
				continue
			}
			if run := row[start:i]; (len(run) > 2 || len(run) == 2 && !patterns.IsMarker(run[0].Text)) && !isCaption(run) {
				seeds = append(seeds, run)
			}
			start = i + 1
		}
	}
	return seeds
}

// holdsProse reports whether a paragraph runs across the region.
func (f *finder) holdsProse(box document.Box) bool {
	return len(f.touching(box, func(l *lines.Line) bool {
		return f.prose[l] && l.Box.OverlapY(box) > l.Size/2 && l.Box.OverlapX(box) > box.Width()*0.8
	})) > 0
}

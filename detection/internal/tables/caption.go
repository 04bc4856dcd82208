package tables

import (
	"slices"

	"vlmocr/detection/internal/lines"
	"vlmocr/document"
	"vlmocr/internal/text/patterns"
)

// maxCaptionLines is the length of a caption that explains its table.
const maxCaptionLines = 6

func isCaption(row []*lines.Line) bool { return patterns.Caption(row[0].Text) != patterns.NoCaption }

// hasCaption reports whether a table's caption, of up to three lines, ends right above a box.
func (f *finder) hasCaption(box document.Box) bool {
	const maxLines, em = 3, 10
	seen := 0
	for row := range f.rowsBeyond(box, em, true) {
		if seen++; isCaption(row) || seen == maxLines || len(row) > 1 {
			return patterns.Caption(row[0].Text) == patterns.TableCaption && len(row) <= 2 && !holdsAmount(row[len(row)-1])
		}
	}
	return false
}

// findCaptioned proposes the text under each table caption that has no table yet.
func (f *finder) findCaptioned() {
	for _, l := range f.Lines {
		if f.claimed[l] || patterns.Caption(l.Text) != patterns.TableCaption || f.stopped() {
			continue
		}
		reach := l.Box
		reach.Y0 -= maxRowGap * l.Size
		if f.blocked(reach) {
			continue // it is the caption of what stands above
		}
		if box, ok := f.underCaption(l); ok {
			if box, ok = f.propose(box, fromCaption); !ok {
				f.rejected = append(f.rejected, box)
			}
		}
	}
}

// underCaption returns the box from the first row of short cells under a caption, down
// to the last row before a line that runs across them.
func (f *finder) underCaption(caption *lines.Line) (box document.Box, ok bool) {
	strip := caption.Box
	var head []*lines.Line
	skipped := 0
	for row := range f.rowsBeyond(strip, caption.Size, false) {
		level := lines.Bounds(row)
		if skipped++; skipped > maxCaptionLines || isCaption(row) || f.blocked(strip.Union(level)) {
			return box, false
		}
		level.X0, level.X1 = min(level.X0, caption.Box.X0), f.Bounds.X1
		cells := slices.Concat(f.rows(f.within(level))...)
		slices.SortStableFunc(cells, lines.ByLeft)
		if end := slices.IndexFunc(cells, f.isProse); end >= 0 {
			cells = cells[:end]
		}
		if len(cells) > 1 && !patterns.IsMarker(cells[0].Text) {
			head = cells
			break
		}
	}
	if head == nil {
		return box, false
	}
	box = lines.Bounds(head)
	reached, gaps, full := box, columnGaps([][]*lines.Line{head}), 0
	for row := range f.rowsBeyond(box, caption.Size, false) {
		extent := lines.Bounds(row)
		crossed, separated := fit(row, gaps)
		if len(gaps) == 0 || 2*crossed > len(gaps) || isCaption(row) || patterns.IsSourceNote(row[0].Text) ||
			extent.Y0-reached.Y1 > maxRowGap*row[0].Size || f.blocked(reached.Union(extent)) {
			break
		}
		wraps := reached == box && extent.Y0-box.Y1 < row[0].Size/2
		if reached = reached.Union(extent); separated > 0 || wraps {
			box = reached
		}
		if separated > 0 {
			full++
		}
	}
	return box, full >= 2
}

// claimRejected reports as doubtful the regions that made no table, although they
// have rows of amounts.
func (f *finder) claimRejected() {
	const minRows = 3
	for _, box := range f.rejected {
		if f.stopped() || f.blocked(box) {
			continue
		}
		inside := f.within(box)
		rows := f.rows(inside)
		amounts := count(rows, func(row []*lines.Line) bool { return isAmountRow(row) && count(row, holdsAmount) >= 2 })
		if amounts >= minRows && 2*amounts >= len(rows) && 4*count(inside, isFormula) < len(inside) && slices.ContainsFunc(inside, isLabel) && !f.Drawn(box) {
			f.claim(Found{Box: box, Lines: inside, Doubtful: true})
		}
	}
}

package rules

import (
	"cmp"
	"math"
	"slices"

	"vlmocr/detection/internal/lines"
	"vlmocr/document"
	"vlmocr/internal/text/patterns"
)

// markHeadings finds the short blocks whose type stands out, and ranks them
// within the page. Output ranks them again over the whole document.
func (f *frame) markHeadings() {
	index := f.indexBlocks(isShown)
	var headings []*block
	for _, b := range index.blocks {
		if f.stopped() {
			return
		}
		if b.Type != document.Paragraph && b.Type != document.List || f.isTurned(b.lines[0]) {
			continue
		}
		if x, ok := f.headingFeatures(b, index); ok && x.score() >= minHeadingScore {
			headings = append(headings, b)
		}
	}
	f.joinTitleLines(headings, index)
	index = f.indexBlocks(isShown)
	headings = slices.DeleteFunc(headings, func(b *block) bool { return len(b.lines) == 0 })
	headings = dropAuthors(dropBylines(f.dropHeadingRuns(headings, index), index), index)
	slices.SortStableFunc(headings, func(a, b *block) int { return cmp.Compare(sizeOf(b), sizeOf(a)) })
	level, levelSize := 0, math.Inf(1)
	for _, b := range headings {
		if levelSize > largerSize*sizeOf(b) {
			level, levelSize = min(level+1, 6), sizeOf(b)
		}
		b.Type, b.Marker, b.Lines, b.Level = document.Heading, "", nil, level
	}
}

// joinTitleLines adds to a large centred heading the line right under it that differs only
// in weight, such as a statement's name under the company's. That line's block is emptied.
func (f *frame) joinTitleLines(headings []*block, index blockIndex) {
	for _, b := range headings {
		below := index.below(b.Box)
		if len(b.lines) != 1 || below == nil || below.Type != document.Paragraph || len(below.lines) != 1 {
			continue
		}
		title, l := b.lines[0], below.lines[0]
		centred := math.Abs(title.Box.CenterX()-l.Box.CenterX()) < l.Size/4 && math.Abs(title.Box.X0-l.Box.X0) > l.Size
		if centred && title.Size == l.Size && l.Size > largerSize*f.body.size && l.Box.Y0-title.Box.Y1 < l.Size/3 && patterns.IsTitleCase(l.Text) && !isParenthesis(l.Text) && !patterns.IsDate(l.Text) {
			b.lines, b.Box, below.lines, below.Type = []*lines.Line{title, l}, b.Box.Union(below.Box), nil, document.Heading
		}
	}
	f.blocks = slices.DeleteFunc(f.blocks, func(b *block) bool { return b.Type == document.Heading && len(b.lines) == 0 })
}

func sizeOf(b *block) float64 {
	if len(b.lines) == 0 {
		return 0
	}
	return mainLine(b.lines).Size
}

func setOf(blocks []*block) map[*block]bool {
	set := make(map[*block]bool, len(blocks))
	for _, b := range blocks {
		set[b] = true
	}
	return set
}

// isNumbered reports whether a block begins with a section's number or label.
func (b *block) isNumbered() bool {
	return patterns.SectionDepth(b.lines[0].Lead()) > 0 || patterns.HeadingLabel(b.lines[0].Text) != ""
}

// dropHeadingRuns leaves out runs of three or more candidates in one style with no text
// between them: they are a list of names or of contents.
func (f *frame) dropHeadingRuns(headings []*block, index blockIndex) []*block {
	isHeading := setOf(headings)
	alike := func(a, b *block) bool {
		if !isHeading[b] && (b == nil || b.Type != document.Paragraph || len(b.lines) > 1 || !b.lines[0].Bold) {
			return false
		}
		p, q := a.lines[0], b.lines[0]
		return lines.SameSize(sizeOf(a), sizeOf(b)) && p.Bold == q.Bold && p.Italic == q.Italic &&
			patterns.SectionDepth(p.Lead()) == patterns.SectionDepth(q.Lead()) && patterns.HeadingLabel(p.Text) == patterns.HeadingLabel(q.Text)
	}
	inRun := map[*block]bool{}
	for _, b := range headings {
		if above, below := index.above(b.Box), index.below(b.Box); alike(b, above) && alike(b, below) && sizeOf(b) < 2*f.body.size {
			inRun[above], inRun[b], inRun[below] = true, true, true
		}
	}
	return slices.DeleteFunc(headings, func(b *block) bool { return inRun[b] })
}

// dropBylines leaves out a candidate that heads nothing: plain type between a
// larger title and the next heading, or the end of the page, is an author or a date.
func dropBylines(headings []*block, index blockIndex) []*block {
	slices.SortStableFunc(headings, func(a, b *block) int { return cmp.Compare(b.Box.Y0, a.Box.Y0) })
	isHeading, isByline := setOf(headings), map[*block]bool{}
	for _, b := range headings {
		above, below := index.above(b.Box), index.below(b.Box)
		if !isHeading[above] || above.isNumbered() || b.isNumbered() {
			continue
		}
		// A centred line may have the next heading off to its left.
		if below != nil {
			if between := index.above(below.Box); between != nil && between.Box.Y0 > b.Box.Y1 {
				below = between
			}
		}
		head := b.lines[0]
		underTitle := sizeOf(above) > largerSize*sizeOf(b) || lines.SameSize(sizeOf(above), sizeOf(b))
		headsNothing := below == nil || isByline[below] || below.Box.Y0-b.Box.Y1 > headingReach*head.Size || patterns.IsAffiliation(below.text()) ||
			isHeading[below] && (sizeOf(below) > 0.97*sizeOf(b) && (!head.Bold || below.lines[0].Bold && !below.lines[0].Italic) || mainLine(below.lines).Bold && !head.Bold)
		isByline[b] = underTitle && headsNothing
	}
	return slices.DeleteFunc(headings, func(b *block) bool { return isByline[b] })
}

// dropAuthors leaves out the names over affiliations on a title page, and the names that are
// set like them in the same rows.
func dropAuthors(headings []*block, index blockIndex) []*block {
	if len(headings) < 2 {
		return headings
	}
	title := slices.MaxFunc(headings, func(a, b *block) int { return cmp.Compare(sizeOf(a), sizeOf(b)) })
	isName := func(b *block) bool {
		return sizeOf(title) > largerSize*sizeOf(b) && !b.isNumbered() && (mainLine(b.lines).Tokens() < bodyLineWords || endsInMark(b.lines[0]))
	}
	var authors []*block
	for _, b := range headings {
		if isName(b) && isOverAffiliation(b, index.below(b.Box)) {
			authors = append(authors, b)
		}
	}
	return slices.DeleteFunc(headings, func(b *block) bool {
		return slices.ContainsFunc(authors, func(a *block) bool {
			return a == b || a.Box.OverlapY(b.Box) > 0 && sizeOf(a) == sizeOf(b) && a.lines[0].Main.Font == b.lines[0].Main.Font && isName(b)
		})
	})
}

// isOverAffiliation reports whether an institution or a mail address stands right under a
// block, centred on it or flush right with it. The sections of a CV are flush left.
func isOverAffiliation(b, below *block) bool {
	if below == nil || below.Type != document.Paragraph || below.Box.Y0-b.Box.Y1 > sizeOf(b)/2 {
		return false
	}
	name, first := b.lines[len(b.lines)-1], below.lines[0]
	aligned := math.Abs(name.Box.CenterX()-first.Box.CenterX()) < name.Size || math.Abs(name.Box.X1-first.Box.X1) < name.Size
	return aligned && math.Abs(name.Box.X0-first.Box.X0) > name.Size/10 && first.Tokens() < briefWords &&
		(first.Italic && endsInMark(name) || slices.ContainsFunc(below.lines, func(l *lines.Line) bool { return isMailbox(l) || patterns.IsAffiliation(l.Text) }))
}

func endsInMark(l *lines.Line) bool { return l.IsRaised(&l.Words[len(l.Words)-1]) }

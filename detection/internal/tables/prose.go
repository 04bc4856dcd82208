package tables

import (
	"math"
	"slices"

	"vlmocr/detection/internal/lines"
	"vlmocr/document"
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

// findProse finds the lines of paragraphs: long ones that wrap into the line
// below, and the short ones that end them.
func (f *finder) findProse() map[*lines.Line]bool {
	prose := map[*lines.Line]bool{}
	drawnAt := make(map[int]*lines.Line, len(f.Lines))
	for _, l := range f.Lines {
		drawnAt[l.First] = l
	}
	for _, l := range f.Lines {
		if l.Tokens() < minProseWords || l.Box.Width() < minProseWidth*l.Size || patterns.HasLeader(l.Text) {
			continue
		}
		var next *lines.Line
		for i := range f.index.Touching(document.Box{X0: l.Box.X0, Y0: l.Box.Y1, X1: l.Box.X1, Y1: l.Base + maxProsePitch*l.Size}) {
			if o := f.Lines[i]; o.Base > l.Base+l.Size/2 && (next == nil || lines.ByBase(o, next) < 0) {
				next = o
			}
		}
		// In a table the next line drawn is the cell beside, not the one below.
		if next == nil || next.First != l.Last+1 && !l.RightToLeft || math.Abs(next.Size-l.Size) > l.Size/4 || l.Box.Width() < proseFill*next.Box.Width() {
			continue
		}
		// The tiers of a header are centred on each other.
		if offset := math.Abs(next.Box.X0 - l.Box.X0); l.Tokens() <= maxAlignedWords && !patterns.StartsLower(next.Text) && !patterns.StartsLower(l.Text) &&
			offset > l.Size/4 && math.Abs(next.Box.CenterX()-l.Box.CenterX()) < offset/2 {
			continue
		}
		// A wrapped label is followed by its amount.
		if after := drawnAt[next.Last+1]; after != nil && after.Box.X0 > l.Box.X1 && after.Box.OverlapY(l.Box.Union(next.Box)) > 0 &&
			(isCurrency(after.Text) || isAmount(after.Text)) {
			continue
		}
		if full := next.Box.Width() >= proseFill*l.Box.Width(); full || prose[l] || patterns.StartsLower(next.Text) || l.Box.Width() > 2*minProseWidth*l.Size {
			prose[l] = true
			prose[next] = full || math.Abs(next.Box.X0-l.Box.X0) < 3*l.Size
		}
	}
	return prose
}

func (f *finder) isProse(l *lines.Line) bool { return f.prose[l] }

func (f *finder) allProse(row []*lines.Line) bool {
	return !slices.ContainsFunc(row, func(l *lines.Line) bool { return !f.prose[l] })
}

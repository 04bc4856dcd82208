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

// minSidewaysLines is a table or a paragraph turned on the page, not the labels
// of a chart.
const (
	minSidewaysLines = 3
	minSidewaysWords = 6
)

// detectSideways finds the tables and paragraphs among text that is turned
// against the rest of the page. Its other lines are left for the main frame.
func (f *frame) detectSideways() {
	if len(f.free) < minSidewaysLines {
		return
	}
	f.body = findBodyStyle(f.free)
	f.takeTables(tables.FindRuled)
	// The ticks of an axis are one row; a table is many.
	if len(lines.Rows(f.free)) > minSidewaysLines {
		f.takeTables(tables.FindAligned)
	}
	long := 0
	for _, l := range f.free {
		if l.Tokens() >= minSidewaysWords {
			long++
		}
	}
	if long > 2*minSidewaysLines {
		f.takeText()
	}
}

// adopt takes over the lines that a frame of another turn has left, as placeholders
// that a table or a figure can claim.
func (f *frame) adopt(side *frame) {
	for _, l := range side.free {
		words := lines.Export([]*lines.Line{l})[0].Words
		f.addPlaceholder(words, f.upright(side.displayed(l.Box)))
	}
	if len(side.blocks) == 0 {
		return
	}
	areas := geometry.NewIndex(f.bounds, len(side.blocks), func(i int) document.Box { return f.upright(side.displayed(side.blocks[i].Box)) })
	f.shapes = slices.DeleteFunc(slices.Clone(f.shapes), func(s document.Shape) bool {
		x, y := s.Box.CenterX(), s.Box.CenterY()
		for range areas.Touching(document.Box{X0: x, Y0: y, X1: x, Y1: y}) {
			return true
		}
		return false
	})
}

// adoptSlanted does the same for text at any other angle.
func (f *frame) adoptSlanted(words []document.Word) {
	for len(words) > 0 {
		n, box := 1, words[0].Box
		for ; n < len(words) && words[n].Box.Grow(words[n].Size/4).Touches(words[n-1].Box) && !areParallel(&words[n-1], &words[n]); n++ {
			words[n].Glued = !words[n].Spaced && len(words[n].Text) == 1 && len(words[n-1].Text) == 1
			box = box.Union(words[n].Box)
		}
		l := f.addPlaceholder(words[:n], f.upright(box))
		// A heading that rises to the right belongs to the column at its foot.
		if f.turned[l].Height() > steepHeight*l.Size {
			l.Box.X1 = min(l.Box.X1, l.Box.X0+steepHeight*l.Size)
			l.Words[0].Box = l.Box
		}
		words = words[n:]
	}
}

// steepHeight, in ems, is that of a short word at 45 degrees.
const steepHeight = 2

// areParallel reports whether two slanted words rise from one level, as the headings of
// narrow columns do. Words on one slanted line begin one above the other.
func areParallel(a, b *document.Word) bool {
	return max(a.Box.Height(), b.Box.Height()) > steepHeight*a.Size && math.Abs(a.Box.Y1-b.Box.Y1) < a.Size/4
}

// addPlaceholder adds a line of one word, one em high, at the middle of box.
func (f *frame) addPlaceholder(words []document.Word, box document.Box) *lines.Line {
	var text strings.Builder
	w := words[0]
	for i, o := range words {
		if i > 0 && !o.Glued {
			text.WriteByte(' ')
		}
		text.WriteString(o.Text)
		if o.Font.Garbled {
			w.Font = o.Font
		}
	}
	w.Text, w.Style = text.String(), document.Style{}
	w.Box = document.Box{X0: box.X0, Y0: box.CenterY() - w.Size/2, X1: box.X1, Y1: box.CenterY() + w.Size/2}
	drawn := math.MaxInt32 + 2*len(f.turned)
	l := lines.New([]document.Word{w}, drawn, drawn)
	f.turned[l] = box
	f.free = append(f.free, l)
	return l
}

func (f *frame) isTurned(l *lines.Line) bool { return l.First >= math.MaxInt32 }

// boxOf is the space that a line really takes.
func (f *frame) boxOf(l *lines.Line) document.Box {
	if box, ok := f.turned[l]; ok && f.isTurned(l) {
		return box
	}
	return l.Box
}

// takeTurned makes a paragraph of each placeholder that nothing has claimed.
func (f *frame) takeTurned() {
	for _, l := range f.take(f.isTurned) {
		f.add(document.Paragraph, []*lines.Line{l})
	}
}

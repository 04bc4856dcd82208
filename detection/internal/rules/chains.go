package rules

import (
	"math"
	"slices"
	"strings"

	"vlmocr/detection/internal/lines"
	"vlmocr/document"
	"vlmocr/internal/geometry"
	"vlmocr/internal/text/patterns"
)

// In ems.
const (
	// maxMarkerGap is the deepest that an item's text hangs from its marker.
	maxMarkerGap = 3.6
	// maxStretch is the widest space of a justified line.
	maxStretch = 4
	// maxPitch is double spacing, with a little to spare.
	maxPitch = 2.65
)

// attachMarkers joins a bullet or a number with the text that hangs from it, and
// the last pieces of a justified line with the first. Tables have been taken, so
// what stands side by side now belongs together.
func (f *frame) attachMarkers() {
	f.addDrawnBullets()
	index := geometry.NewIndex(f.bounds, len(f.free), func(i int) document.Box { return f.free[i].Box })
	sets := geometry.NewSets(len(f.free))
	for i, l := range f.free {
		if f.stopped() {
			return
		}
		isMarker := l.Chars <= 8 && (patterns.IsMarker(l.Text) || patterns.SectionDepth(l.Text) > 0 || strings.Trim(l.Text, "0123456789*†‡") == "") ||
			l.Tokens() == 2 && (patterns.Caption(l.Text) != patterns.NoCaption || patterns.HeadingLabel(l.Text) != "")
		reach := maxMarkerGap * max(l.Size, f.body.size)
		// A raised letter marks a table's note.
		if l.Chars == 1 && patterns.StartsLower(l.Text) && i+1 < len(f.free) && isLetteredNote(l, f.free[i+1]) {
			sets.Join(i, i+1)
		}
		if !isMarker && !patterns.HasLeader(l.Text) {
			continue
		}
		best, bestGap := -1, reach
		for j := range index.Touching(document.Box{X0: l.Box.X0 - reach, Y0: l.Box.Y0, X1: l.Box.X1 + reach, Y1: l.Box.Y1}) {
			o := f.free[j]
			onItsSide := o.Box.X0 > l.Box.X0 != o.RightToLeft
			gap := -o.Box.OverlapX(l.Box)
			if j != i && onItsSide && o.Box.OverlapY(l.Box) > 0.4*min(l.Size, o.Size) && l.Size < 2.2*o.Size && gap > -l.Size/2 && (gap < bestGap || gap == bestGap && j < best) {
				best, bestGap = j, gap
			}
		}
		if best < 0 && patterns.IsTickBox(l.Text) {
			best = f.questionBefore(l, index)
		}
		// A number that ends a line of the column before is nearer to that.
		if best >= 0 && (!patterns.IsNumeric(l.Text) || f.free[best].First == l.Last+1 || f.free[best].Last+1 == l.First || patterns.IsMarker(l.Text)) {
			sets.Join(i, best)
		}
	}
	f.rejoinStretched(index, sets)
	groups := geometry.Group(sets, f.free)
	f.free = make([]*lines.Line, len(groups))
	for i, group := range groups {
		f.free[i] = lines.Join(group...)
	}
}

// questionBefore finds the line that ends just before a tick box, or -1.
func (f *frame) questionBefore(box *lines.Line, index *geometry.Index) int {
	best, y := -1, box.Box.CenterY()
	for j := range index.Touching(document.Box{X0: box.Box.X0 - maxMarkerGap*box.Size, Y0: y, X1: box.Box.X0, Y1: y}) {
		if l := f.free[j]; l != box && (best < 0 || l.Box.X1 > f.free[best].Box.X1) {
			best = j
		}
	}
	return best
}

func isLetteredNote(mark, text *lines.Line) bool {
	gap, rise := text.Box.X0-mark.Box.X1, text.Base-mark.Base
	return gap > 0 && gap < 2*text.Size && rise > text.Size/5 && rise < text.Size/2 && mark.Size < 0.85*text.Size && text.Tokens() > 2
}

// rejoinStretched joins the pieces of one baseline that were drawn one after the
// other, where they are evenly spaced or a line above or below spans the gap.
func (f *frame) rejoinStretched(index *geometry.Index, sets geometry.Sets) {
	lastGap := 0.0
	for i := 1; i < len(f.free) && !f.stopped(); i++ {
		a, b := f.free[i-1], f.free[i]
		if b.First != a.Last+1 || math.Abs(a.Base-b.Base) > a.Size/4 || b.Box.X0 < a.Box.X1 || !lines.SameSize(a.Size, b.Size) {
			lastGap = 0
			continue
		}
		// The spaces of a justified line are all of one width.
		gap := b.Box.X0 - a.Box.X1
		for _, other := range [...]float64{lastGap, spaceAt(a, len(a.Words)-1), spaceAt(b, 1)} {
			if math.Abs(gap-other) < 0.06*gap && gap < maxStretch*a.Size && min(a.Tokens(), b.Tokens()) <= 2 {
				sets.Join(i-1, i)
				if other == lastGap {
					sets.Join(i-2, i)
				}
			}
		}
		lastGap = gap
		for j := range index.Touching(document.Box{X0: a.Box.X1, Y0: a.Box.Y0 - 2*a.Size, X1: b.Box.X0, Y1: a.Box.Y1 + 2*a.Size}) {
			o := f.free[j]
			if o.Box.X0 < a.Box.X1-a.Size && o.Box.X1 > b.Box.X1-2*a.Size && lines.SameSize(o.Size, a.Size) && (b.Box.X0-a.Box.X1 < 3*a.Size || b.Chars < 12 && !patterns.IsDate(b.Text)) {
				sets.Join(i-1, i)
			}
		}
	}
}

// spaceAt is the gap before word i, or 0 if there is none.
func spaceAt(l *lines.Line, i int) float64 {
	if i < 1 || i >= len(l.Words) {
		return 0
	}
	return l.Words[i].Box.X0 - l.Words[i-1].Box.X1
}

var drawnBulletFont = &document.Font{Name: "bullet"}

// addDrawnBullets puts a bullet where a browser has drawn one as a small shape.
func (f *frame) addDrawnBullets() {
	const minSide, maxSide, maxShapes = 0.15, 0.55, 2000 // in ems; and more is a chart
	if len(f.shapes) == 0 || len(f.shapes) > maxShapes {
		return
	}
	index := geometry.NewIndex(f.bounds, len(f.shapes), func(i int) document.Box { return f.shapes[i].Box })
	for i, l := range f.free {
		y := l.Base - 0.3*l.Size
		for j := range index.Touching(document.Box{X0: l.Box.X0 - 1.6*l.Size, Y0: y - l.Size/8, X1: l.Box.X0 - 0.2*l.Size, Y1: y + l.Size/8}) {
			s := f.shapes[j].Box
			if s.Width() < minSide*l.Size || s.Width() > maxSide*l.Size || math.Abs(s.Width()-s.Height()) > s.Width()/5 || patterns.IsMarker(l.Lead()) {
				continue
			}
			bullet := document.Word{Text: "•", Box: document.Box{X0: s.X0, Y0: l.Box.Y0, X1: s.X1, Y1: l.Box.Y1}, Size: l.Size, Font: drawnBulletFont}
			l.Words[0].Spaced = true
			f.free[i] = lines.New(append([]document.Word{bullet}, l.Words...), l.First, l.Last)
			break
		}
	}
}

// chains links each line to the one under it, where each is the other's only
// neighbour that way. A chain is a stretch of one column.
func (f *frame) chains() [][]*lines.Line {
	ls := slices.SortedStableFunc(slices.Values(f.free), lines.ByBase)
	index := geometry.NewIndex(f.bounds, len(ls), func(i int) document.Box { return ls[i].Box })
	neighbour := func(i int, direction float64) int {
		l := ls[i]
		far := l.Base + direction*maxPitch*l.Size
		best, second := math.Inf(1), math.Inf(1)
		found := -1
		for j := range index.Touching(document.Box{X0: l.Box.X0, Y0: min(l.Base, far), X1: l.Box.X1, Y1: max(l.Base, far)}) {
			distance := (ls[j].Base - l.Base) * direction
			if distance < l.Size/2 || distance > maxPitch*l.Size || ls[j].Box.OverlapX(l.Box) <= 0 {
				continue
			}
			if distance < best {
				best, second, found = distance, best, j
			} else {
				second = min(second, distance)
			}
		}
		if second-best < l.Size/2 {
			return -1
		}
		return found
	}
	sets := geometry.NewSets(len(ls))
	taken := f.indexBlocks(func(*block) bool { return true })
	for i := range ls {
		if f.stopped() {
			return nil
		}
		if j := neighbour(i, +1); j >= 0 && neighbour(j, -1) == i && !f.separated(ls[i], ls[j], taken) {
			sets.Join(i, j)
		}
	}
	return geometry.Group(sets, ls)
}

// separated reports whether a rule or another block lies between two lines.
func (f *frame) separated(above, below *lines.Line, taken blockIndex) bool {
	left, right := max(above.Box.X0, below.Box.X0), min(above.Box.X1, below.Box.X1)
	for _, r := range f.rules.Between(above.Box.Y1, below.Box.Y0) {
		if min(r.To, right)-max(r.From, left) > (right-left)/2 && (!r.Edge || patterns.EndsSentence(above.Text) || above.Bold != below.Bold) {
			return true
		}
	}
	return below.Box.Y0-above.Box.Y1 > above.Size/2 && taken.any(document.Box{X0: left, Y0: above.Base, X1: right, Y1: below.Box.Y0}, func(b *block) bool {
		return b.Box.CenterY() > above.Base && b.Box.CenterY() < below.Box.Y0 && b.Box.X0 < right && b.Box.X1 > left
	})
}

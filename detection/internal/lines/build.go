package lines

import (
	"cmp"
	"context"
	"math"
	"slices"

	"vlmocr/document"
	"vlmocr/internal/geometry"
	"vlmocr/internal/text/patterns"
	"vlmocr/internal/text/unicodes"
)

// Gaps along a baseline, in ems.
const (
	// spaceGap is just over a typewriter's space, the widest that is surely one.
	spaceGap = 0.64
	// strayGap joins words that the file drew apart. It is less than any gutter.
	strayGap = 0.45
	// looseGap is a stretched space, or the quad after a number.
	looseGap = 1.3
	// widestSpace occurs in narrow justified columns.
	widestSpace = 6
	// backStep allows for an index that is set under a power.
	backStep = 1.0
)

// maxSizeRatio is more than a letter's size over that of its index.
const maxSizeRatio = 2.1

// Build groups upright words, given in the order drawn. No line crosses one of
// the vertical rules. The lines share the words' memory. If ctx ends, it returns nil.
func Build(ctx context.Context, words []document.Word, vertical []document.Box, page document.Box) []*Line {
	walls := geometry.NewIndex(page, len(vertical), func(i int) document.Box { return vertical[i] })
	crossesRule := func(left, right document.Box) bool {
		if len(vertical) == 0 {
			return false
		}
		y := right.CenterY()
		for range walls.Touching(document.Box{X0: min(left.X1, right.X0) - 0.3, Y0: y, X1: right.X0 + 0.3, Y1: y}) {
			return true
		}
		return false
	}
	// A cell's text may run over its wall, up to the text of the next.
	overflows := func(a, b *Line) bool {
		inside := a.Box
		inside.X1 = max(a.Box.X0+a.Size, b.Box.X0-a.Size)
		return b.First != a.Last+1 && a.First != b.Last+1 && crossesRule(inside, b.Box)
	}
	pieces := runs(words, crossesRule)
	index := geometry.NewIndex(page, len(pieces), func(i int) document.Box { return pieces[i].Box })
	sets := geometry.NewSets(len(pieces))
	for i, a := range pieces {
		if ctx.Err() != nil {
			return nil
		}
		if j := nextOnBaseline(pieces, index, i); j >= 0 && !crossesRule(a.Box, pieces[j].Box) && !overflows(a, pieces[j]) && continues(pieces, index, a, pieces[j]) {
			sets.Join(i, j)
		}
		if i > 0 && isIndexOf(pieces[i-1], a) {
			sets.Join(i-1, i)
		}
	}
	groups := geometry.Group(sets, pieces)
	ls := make([]*Line, len(groups))
	for i, group := range groups {
		ls[i] = Join(group...)
	}
	return ls
}

// runs cuts the words, as drawn, wherever more than a plain space separates them.
func runs(words []document.Word, crossesRule func(left, right document.Box) bool) []*Line {
	var pieces []*Line
	var extent, body document.Box // of the run so far, and of its largest word
	start := 0
	for i := range words {
		w := &words[i]
		if i > start {
			em := max(w.Size, body.Height())
			gap, left, right := w.Box.X0-extent.X1, extent, w.Box
			if before := extent.X0 - w.Box.X1; before > gap && unicodes.RightToLeft(unicodes.First(w.Text)) {
				gap, left, right = before, w.Box, extent
			}
			if !shareBaseline(body, w.Box) || gap > spaceGap*em || gap < -backStep*em || gap > glueGap*em && crossesRule(left, right) {
				pieces, start = append(pieces, New(words[start:i:i], start, i-1)), i
			}
		}
		if i == start {
			extent, body = w.Box, w.Box
		}
		extent.X0, extent.X1 = min(extent.X0, w.Box.X0), max(extent.X1, w.Box.X1)
		if w.Box.Height() >= body.Height()*(1-sameSize) && !isLargeOperator(w) {
			body = w.Box
		}
	}
	if start < len(words) {
		pieces = append(pieces, New(words[start:], start, len(words)-1))
	}
	return pieces
}

// isIndexOf reports whether b is an index of an index, too small and too far off
// the baseline to have been taken into a's run.
func isIndexOf(a, b *Line) bool {
	gap := b.Box.X0 - a.Box.X1
	return b.Chars <= 4 && b.Size < 0.75*a.Size && a.Size < 3*b.Size && gap > -a.Size/2 && gap < strayGap*a.Size && math.Abs(a.Base-b.Base) < 0.65*a.Size
}

// isLargeOperator reports whether w may be a big bracket, a root or a sum, whose origin is
// nowhere near the baseline.
func isLargeOperator(w *document.Word) bool { return w.Font.Math && unicodes.First(w.Text) > 0x2200 }

func shareBaseline(a, b document.Box) bool {
	low, high := min(a.Height(), b.Height()), max(a.Height(), b.Height())
	return a.OverlapY(b) >= 0.5*low && high <= maxSizeRatio*low
}

// nextOnBaseline finds the piece that follows piece i to the right, or -1.
func nextOnBaseline(pieces []*Line, index *geometry.Index, i int) int {
	a := pieces[i]
	best := -1
	reach := document.Box{X0: a.Box.X1 - backStep*a.Size, Y0: a.Box.Y0, X1: a.Box.X1 + widestSpace*a.Size, Y1: a.Box.Y1}
	for j := range index.Touching(reach) {
		b := pieces[j]
		if j == i || b.Box.X0 < reach.X0 || b.Box.X0 <= a.Box.X0 || !shareBaseline(a.Box, b.Box) {
			continue
		}
		if best < 0 || cmp.Or(ByLeft(b, pieces[best]), j-best) < 0 {
			best = j
		}
	}
	return best
}

// continues reports whether b, the next piece on a's baseline, belongs to a's line.
func continues(pieces []*Line, index *geometry.Index, a, b *Line) bool {
	em := max(a.Size, b.Size)
	gap := (b.Box.X0 - a.Box.X1) / em
	drawnTogether := b.First == a.Last+1 || a.First == b.Last+1
	switch {
	case gap <= glueGap || gap <= strayGap && min(a.Chars, b.Chars) <= 3:
		return math.Abs(a.Base-b.Base) < em/4 || !SameSize(a.Size, b.Size) || drawnTogether
	case !drawnTogether && gap > spaceGap || math.Abs(a.Base-b.Base) > em/4 && SameSize(a.Size, b.Size):
		return false
	}
	c := probe(pieces, index, a, b)
	switch {
	case c.isGutter(em), patterns.IsNumeric(a.Text) && patterns.IsNumeric(b.Text) && gap > spaceGap:
		return false
	case gap <= looseGap:
		return true
	}
	return c.bridged
}

// channel is the white space that runs up and down from a gap between two pieces.
type channel struct {
	// rows counts the other rows that it passes with text on its right.
	rows int
	// aligned counts the pieces that begin, or end, exactly at its edges.
	aligned int
	width   float64
	// bridged says that the next line of text, above or below, runs across it.
	bridged bool
}

// In ems.
const (
	probeReach      = 5
	minChannelWidth = 0.4
	edgeTolerance   = 0.06
	// adjacentLine is the pitch of loosely leaded text.
	adjacentLine = 1.7
)

// isGutter tells the space between columns from a river in justified text,
// which is short, narrow and ragged.
func (c channel) isGutter(em float64) bool {
	return c.aligned >= 2 && c.rows >= 2 || c.rows >= 2 && c.width >= looseGap*em || c.rows >= 5 || c.aligned >= 2 && !c.bridged
}

func probe(pieces []*Line, index *geometry.Index, a, b *Line) channel {
	em := max(a.Size, b.Size)
	window := document.Box{X0: a.Box.X1 - 2*em, Y0: a.Box.Y0 - probeReach*em, X1: b.Box.X0 + 2*em, Y1: a.Box.Y1 + probeReach*em}
	near := make([]*Line, 0, 32)
	for i := range index.Touching(window) {
		if p := pieces[i]; math.Abs(p.Base-a.Base) > em/2 {
			near = append(near, p)
		}
	}
	slices.SortFunc(near, func(p, q *Line) int {
		return cmp.Or(cmp.Compare(math.Abs(p.Base-a.Base), math.Abs(q.Base-a.Base)), ByBase(p, q))
	})
	c := channel{width: b.Box.X0 - a.Box.X1}
	for _, direction := range [...]float64{-1, 1} {
		left, right := a.Box.X1, b.Box.X0
		lastRow := a.Base
		for _, p := range near {
			distance := (p.Base - a.Base) * direction
			if distance < 0 {
				continue
			}
			l, r := left, right
			if p.Box.X1 > left && p.Box.X0 < right {
				if p.Box.X0-left > right-p.Box.X1 {
					r = p.Box.X0
				} else {
					l = p.Box.X1
				}
			}
			if r-l < minChannelWidth*em {
				c.bridged = c.bridged || distance < adjacentLine*em && SameSize(p.Size, em)
				break
			}
			left, right = l, r
			if math.Abs(p.Box.X0-b.Box.X0) < edgeTolerance*em || math.Abs(p.Box.X1-a.Box.X1) < edgeTolerance*em {
				c.aligned++
			}
			if p.Box.X0 >= right && math.Abs(p.Base-lastRow) > em/2 {
				c.rows, lastRow, c.width = c.rows+1, p.Base, min(c.width, right-left)
			}
		}
	}
	return c
}

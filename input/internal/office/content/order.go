package content

import (
	"cmp"
	"slices"

	"vlmocr/document"
)

// Shape is something on a slide.
type Shape struct {
	Box    document.Box
	Blocks []*document.Block
}

const (
	// maxCutShapes bounds the quadratic search for gaps. More shapes than this are a drawing.
	maxCutShapes = 300
	// overlapTolerance, in points, lets neighbours overlap a little, as text boxes often do.
	overlapTolerance = 6
)

// Shapes appends the shapes' blocks in reading order: a slide stores them from back to front.
func (b *Builder) Shapes(shapes []Shape) {
	shapes = slices.DeleteFunc(shapes, func(s Shape) bool { return len(s.Blocks) == 0 })
	orderShapes(shapes)
	for _, s := range shapes {
		b.Add(s.Blocks...)
	}
}

// orderShapes cuts at the widest gap between rows or between columns, and orders each side in turn.
func orderShapes(shapes []Shape) {
	vertical := func(s Shape) (float64, float64) { return s.Box.Y0, s.Box.Y1 }
	horizontal := func(s Shape) (float64, float64) { return s.Box.X0, s.Box.X1 }
	columns := slices.Clone(shapes)
	columnCut, columnGap := widestGap(columns, horizontal)
	cut, gap := widestGap(shapes, vertical)
	if len(shapes) > maxCutShapes {
		return
	}
	if columnCut > 0 && (cut == 0 || columnGap > gap) {
		copy(shapes, columns)
		cut = columnCut
	}
	if cut > 0 {
		orderShapes(shapes[:cut])
		orderShapes(shapes[cut:])
	}
}

// widestGap sorts the shapes along an axis, and returns the index after the widest gap, or 0 if there is none.
func widestGap(shapes []Shape, extent func(Shape) (from, to float64)) (cut int, gap float64) {
	slices.SortStableFunc(shapes, func(a, b Shape) int {
		fromA, _ := extent(a)
		fromB, _ := extent(b)
		return cmp.Compare(fromA, fromB)
	})
	gap = -overlapTolerance
	var reach float64
	for i, s := range shapes {
		from, to := extent(s)
		if i > 0 && from-reach > gap {
			cut, gap = i, from-reach
		}
		if i == 0 || to > reach {
			reach = to
		}
	}
	return cut, gap
}

// SpeakerNotes appends the blocks that read adds, under a heading if there are any.
func (b *Builder) SpeakerNotes(read func()) {
	if notes := b.Capture(read); len(notes) > 0 {
		b.Heading(2, Plain("Speaker notes"))
		b.Add(notes...)
	}
}

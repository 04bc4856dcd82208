package rules

import (
	"slices"

	"vlmocr/detection/internal/lines"
	"vlmocr/document"
	"vlmocr/internal/geometry"
)

// maxLabelGap, in ems, is how far a form's field may stand from its label.
const maxLabelGap = 20

func isField(l *lines.Line) bool { return l.Words[len(l.Words)-1].Field }

// attachFields puts each value that was filled in on the line of the label to its left.
func (f *frame) attachFields() {
	if !slices.ContainsFunc(f.free, isField) {
		return
	}
	index := geometry.NewIndex(f.bounds, len(f.free), func(i int) document.Box { return f.free[i].Box.Grow(f.free[i].Size) })
	attached := map[*lines.Line]bool{}
	for _, value := range f.free {
		if !value.Words[0].Field {
			continue
		}
		var label *lines.Line
		for i := range index.Touching(document.Box{X0: f.bounds.X0, Y0: value.Box.Y0, X1: value.Box.X0, Y1: value.Box.Y1}) {
			l := f.free[i]
			gap := value.Box.X0 - l.Box.X1
			if l != value && !attached[l] && gap > -l.Size && gap < maxLabelGap*l.Size && l.Box.OverlapY(value.Box) > l.Size/4 && (label == nil || l.Box.X1 > label.Box.X1) {
				label = l
			}
		}
		if label == nil {
			continue
		}
		// A viewer picks the value's size and place, so they mean nothing.
		for i := range value.Words {
			w := &value.Words[i]
			w.Size, w.Box.Y0, w.Box.Y1 = label.Size, label.Box.Y0, label.Box.Y1
		}
		*label = *lines.Append(label, value)
		attached[value] = true
	}
	f.take(func(l *lines.Line) bool { return attached[l] })
}

package rules

import (
	"slices"

	"vlmocr/detection/internal/lines"
)

// maxLabelGap, in ems, is how far a form's field may stand from its label.
const maxLabelGap = 20

func isField(l *lines.Line) bool { return l.Words[len(l.Words)-1].Field }

// attachFields puts each value that was filled in on the line of the label to its left.
func (f *frame) attachFields() {
	for _, value := range slices.Clone(f.free) {
		if !value.Words[0].Field {
			continue
		}
		var label *lines.Line
		for _, l := range f.free {
			gap := value.Box.X0 - l.Box.X1
			if l != value && gap > -l.Size && gap < maxLabelGap*l.Size && l.Box.OverlapY(value.Box) > l.Size/4 && (label == nil || l.Box.X1 > label.Box.X1) {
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
		f.remove([]*lines.Line{value})
	}
}

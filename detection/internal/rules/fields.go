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

// attachValues joins labels with the values beside them, where rows of such pairs are
// too few or too loose for a table. Read as two columns, they would lose each other.
func (f *frame) attachValues() {
	if f.page.Layer.Scan {
		return // OCR finds every column a row at a time
	}
	isPair := func(i int) bool {
		if i < 0 || i+1 >= len(f.free) {
			return false
		}
		label, value := f.free[i], f.free[i+1]
		isValue := patterns.IsDate(value.Text) || patterns.IsNumeric(value.Text) && (value.Chars > 2 || patterns.SectionDepth(label.Lead()) > 0) && !patterns.IsEquationNumber(value.Text) ||
			strings.HasSuffix(label.Text, ":") && !patterns.IsField(value.Text) && value.Tokens() <= bodyLineWords
		letters, _ := patterns.Letters(label.Text)
		return isValue && letters > 1 && value.First == label.Last+1 && value.Box.X0 > label.Box.X1 && math.Abs(label.Base-value.Base) < label.Size/4 &&
			!isMostlyFormula(label) && !f.isTurned(label) && !f.isTurned(value)
	}
	isUnder := func(i int) bool {
		above, l := f.free[i-2], f.free[i]
		return l.Base > above.Base && l.Base-above.Base < maxPitch*l.Size && l.Box.OverlapX(above.Box) > 0 && l.Bold == above.Bold
	}
	var joined []*lines.Line
	for i := 0; i < len(f.free); i++ {
		l := f.free[i]
		if isPair(i) && (isPair(i-2) && isUnder(i) || isPair(i+2) && isUnder(i+2)) {
			i++
			l = lines.Join(l, f.free[i])
			f.pairs[l] = true
		}
		joined = append(joined, l)
	}
	f.free = joined
}

package rules

import (
	"cmp"
	"slices"

	"vlmocr/detection/internal/lines"
	"vlmocr/document"
)

// markListDepths nests each item under the nearest one before it whose marker
// stands further out.
func (f *frame) markListDepths() {
	text := slices.DeleteFunc(slices.Clone(f.blocks), func(b *block) bool { return b.Omitted != "" || len(b.lines) == 0 })
	slices.SortStableFunc(text, func(a, b *block) int { return cmp.Compare(a.drawn, b.drawn) })
	var open []float64 // where the markers of the enclosing items start
	var prev *block
	for _, b := range text {
		em := b.lines[0].Size
		start := b.lines[0].Box.X0
		if lines.RightToLeft(b.lines) {
			start = -b.lines[0].Box.X1
		}
		if prev != nil && (b.Box.OverlapX(prev.Box) < -maxIndent*em || b.Box.Y0 < prev.Box.Y1-em/2) {
			open = nil // another column, or items side by side
		}
		prev = b
		if b.Type != document.List {
			open = nil
			continue
		}
		// Numbers are often aligned on their right, so "10." starts before "9.".
		slack := minIndent * em * 1.4
		for len(open) > 0 && start < open[len(open)-1]+slack {
			open = open[:len(open)-1]
		}
		open = append(open, start)
		b.Level = len(open)
	}
}

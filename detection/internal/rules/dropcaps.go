package rules

import (
	"slices"
	"unicode"

	"vlmocr/detection/internal/lines"
	"vlmocr/document"
	"vlmocr/internal/geometry"
	"vlmocr/internal/text/unicodes"
)

// minDropCap is the size, in ems of its text, of an initial that is two lines deep.
const minDropCap = 1.9

// attachDropCaps makes a large initial the first letter of the line beside its top.
func (f *frame) attachDropCaps() {
	var index *geometry.Index
	var attached []*lines.Line
	for _, initial := range f.free {
		if initial.Chars > 2 || !unicode.IsUpper(unicodes.Last(initial.Text)) || initial.Size < minDropCap*f.body.size*0.9 {
			continue
		}
		if index == nil {
			index = geometry.NewIndex(f.bounds, len(f.free), func(i int) document.Box { return f.free[i].Box })
		}
		var beside []*lines.Line
		for i := range index.Touching(initial.Box.Grow(initial.Size)) {
			l := f.free[i]
			gap := l.Box.X0 - initial.Box.X1
			if initial.Size >= minDropCap*l.Size && gap > -l.Size && gap < 1.5*l.Size && l.Base > initial.Box.Y0+0.15*initial.Size && l.Base < initial.Base+0.7*l.Size {
				beside = append(beside, l)
			}
		}
		if len(beside) < 2 {
			continue
		}
		slices.SortFunc(beside, lines.ByBase)
		first := beside[0]
		letter := *first.Main
		letter.Text, letter.Style = initial.Text, first.Words[0].Style
		letter.Box.X0, letter.Box.X1 = initial.Box.X0, first.Box.X0
		first.Words[0].Spaced = first.Words[0].Spaced && (initial.Text == "A" || initial.Text == "I")
		*first = *lines.New(append([]document.Word{letter}, first.Words...), first.First, first.Last)
		for _, l := range beside {
			l.Box.X0 = initial.Box.X0
		}
		attached = append(attached, initial)
	}
	f.remove(attached)
}

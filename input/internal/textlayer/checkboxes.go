package textlayer

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"vlmocr/document"
	"vlmocr/internal/geometry"
)

// sign is a tick, a cross or a checkbox that is not text: a form field, or a drawing.
type sign struct {
	box  document.Box
	char rune
}

const (
	emptyBox, checkedBox = '☐', '☒'
	// boxCharacters serve as checkboxes, and also as bullets.
	boxCharacters = "☐□❑❒❏❐◻▢⬜"
	// checkCharacters are typed into a box to check it.
	checkCharacters = "xX×✓✔✕✖✗✘√•●■/"
	// maxSignSize is in points.
	maxSignSize = 12
	// labelReach, in a sign's sizes, is how far its label may be.
	labelReach = 3
)

// checkboxFont is the font of the characters that stand for signs.
var checkboxFont = &document.Font{Name: "form"}

func isOneOf(chars, word string) bool {
	return utf8.RuneCountInString(word) == 1 && strings.Contains(chars, word)
}

// mergeCheckedGlyphs makes one checked box of a box character and a tick printed over it.
// It also tells box characters that are checkboxes from those that are bullets.
func (b *builder) mergeCheckedGlyphs() {
	var boxes []int
	for i := range b.glyphs {
		if c := b.glyphs[i].char; c >= '□' && c <= '⬜' && strings.ContainsRune(boxCharacters, c) && b.runs[b.glyphs[i].run].isUpright() {
			boxes = append(boxes, i)
		}
	}
	if len(boxes) == 0 {
		return
	}
	boxOf := func(i int) document.Box {
		return emBox(b.glyphs[i].point, 0, b.glyphs[i].advance, &b.runs[b.glyphs[i].run])
	}
	index := geometry.NewIndex(b.page, len(boxes), func(i int) document.Box { return boxOf(boxes[i]) })
	for i := range b.glyphs {
		if g := &b.glyphs[i]; strings.ContainsRune(checkCharacters, g.char) && b.runs[g.run].isUpright() {
			check := boxOf(i)
			for j := range index.Touching(document.Box{X0: check.CenterX(), X1: check.CenterX(), Y0: check.CenterY(), Y1: check.CenterY()}) {
				if box := &b.glyphs[boxes[j]]; math.Abs(check.CenterX()-box.x-box.advance/2) < 0.4*box.advance {
					box.char, g.flags = checkedBox, g.flags|dropped
				}
				break
			}
		}
	}
	// Several on one line are options to choose from.
	for k := 1; k < len(boxes); k++ {
		prev, g := &b.glyphs[boxes[k-1]], &b.glyphs[boxes[k]]
		if r := &b.runs[g.run]; math.Abs(g.y-prev.y) < baselineDrift*r.size && !r.font.Math && boxes[k]-boxes[k-1] > 1 {
			for _, box := range [...]*glyph{prev, g} {
				if box.char != checkedBox {
					box.char = emptyBox
				}
			}
		}
	}
	b.deleteDropped()
}

// placeSigns replaces form checkboxes, and drawn ticks and boxes, with characters.
func (b *builder) placeSigns() {
	layer := b.layer
	if len(b.checkboxes)+len(b.smallPaths) > 0 {
		words := layer.Words
		index := sync.OnceValue(func() *geometry.Index {
			return geometry.NewIndex(b.page, len(words), func(i int) document.Box { return words[i].Box })
		})
		signs := b.checkboxes
		if !layer.Scan {
			signs = append(signs, b.findDrawnSigns(index)...)
		}
		if len(signs)+len(b.removedMarks) > 0 {
			b.removeDrawings(slices.Concat(signs, b.removedMarks))
			b.insertSigns(signs, index())
		}
	}
	// Beside a checked box an empty one is no bullet, which the output would leave out.
	if slices.ContainsFunc(layer.Words, func(w document.Word) bool {
		return strings.HasPrefix(w.Text, "☒") || strings.HasPrefix(w.Text, "☑")
	}) {
		for i := range layer.Words {
			if w := &layer.Words[i]; isOneOf(boxCharacters, w.Text) && w.Formula == nil {
				w.Text = string(emptyBox)
			}
		}
	}
}

func (b *builder) removeDrawings(signs []sign) {
	const border = 1.5 // points
	index := geometry.NewIndex(b.page, len(signs), func(i int) document.Box { return signs[i].box.Grow(border) })
	inSign := func(box document.Box) bool {
		for i := range index.Touching(document.Box{X0: box.X0, X1: box.X0, Y0: box.Y0, Y1: box.Y0}) {
			if signs[i].box.Grow(border).Contains(box) {
				return true
			}
		}
		return false
	}
	b.layer.Rules = slices.DeleteFunc(b.layer.Rules, inSign)
	b.layer.Shapes = slices.DeleteFunc(b.layer.Shapes, func(s document.Shape) bool { return inSign(s.Box) })
}

// nearestWord finds the closest visible word on a box's row, within reach to its right, or to
// its left if reach is negative. It returns -1 if there is none.
func (b *builder) nearestWord(index *geometry.Index, box document.Box, reach float64) int {
	words, best := b.layer.Words, -1
	// The search widens, so that it ends early on a crowded row.
	for width := min(4*box.Height()+1, math.Abs(reach)); best < 0; width = min(4*width, math.Abs(reach)) {
		area := document.Box{X0: box.CenterX(), X1: box.X1 + width, Y0: box.Y0, Y1: box.Y1}
		if reach < 0 {
			area.X0, area.X1 = box.X0-width, box.CenterX()
		}
		for i := range index.Touching(area) {
			w := &words[i]
			beside := reach > 0 && w.Box.X0 > box.CenterX() || reach < 0 && w.Box.X1 < box.CenterX()
			if beside && w.Turn == 0 && w.Hidden == "" && !box.Holds(w.Box) && w.Box.OverlapY(box) > min(w.Size, box.Height())/3 &&
				(best < 0 || cmp.Or(cmp.Compare(w.Box.OverlapX(box), words[best].Box.OverlapX(box)), best-i) > 0) {
				best = i
			}
		}
		if !(width < math.Abs(reach)) {
			break
		}
	}
	return best
}

// insertSigns adds a word for each sign next to its label, in place of the words that draw it.
func (b *builder) insertSigns(signs []sign, index *geometry.Index) {
	words := b.layer.Words
	gone := map[int]bool{}
	before := map[int][]document.Word{} // by the index of the word that they precede
	slices.SortStableFunc(signs, func(a, b sign) int { return cmp.Compare(a.box.X0, b.box.X0) })
	for _, s := range signs {
		for i := range index.Touching(s.box) {
			if w := &words[i]; len(w.Text) <= 3 && s.box.Holds(w.Box) {
				gone[i] = true
				if !w.Field && w.Hidden == "" && s.char == emptyBox && isOneOf(checkCharacters, w.Text) {
					s.char = checkedBox
				}
			}
		}
		size := max(minLegibleSize, min(s.box.Height(), maxSignSize))
		word := document.Word{Text: string(s.char), Box: s.box, Size: size, Font: checkboxFont, Spaced: true}
		word.Box.Y0, word.Box.Y1 = s.box.CenterY()-size/2, s.box.CenterY()+size/2
		// It joins the line of the label on its right, or else that of the text on its left.
		label := b.nearestWord(index, s.box, labelReach*size)
		at := label
		if label >= 0 {
			words[label].Spaced = true
		} else if label = b.nearestWord(index, s.box, -b.page.Width()); label >= 0 {
			at = label + 1
		} else {
			at = len(words)
		}
		if label >= 0 {
			word.Size, word.Box.Y0, word.Box.Y1 = words[label].Size, words[label].Box.Y0, words[label].Box.Y1
		}
		before[at] = append(before[at], word)
	}
	merged := make([]document.Word, 0, len(words)+len(signs))
	for i, w := range words {
		if merged = append(merged, before[i]...); !gone[i] {
			merged = append(merged, w)
		}
	}
	b.layer.Words = append(merged, before[len(words)]...)
}

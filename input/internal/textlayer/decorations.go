package textlayer

import (
	"math"
	"slices"

	"vlmocr/document"
	"vlmocr/internal/geometry"
)

// Heights above the baseline, in ems.
const (
	strikeLow, strikeHigh       = 0.15, 0.5
	underlineLow, underlineHigh = -0.22, 0.03
	// decorationSlack is how far a line may overshoot the words that it marks.
	decorationSlack = 0.4
	// minDecoratedShare of the line's length must have words on it.
	minDecoratedShare = 0.7
)

// applyDecorations takes strike-outs and underlines out of the rules, where they
// would pass for parts of tables, and marks the struck words.
func (b *builder) applyDecorations() {
	words := b.layer.Words
	if len(b.layer.Rules) == 0 {
		return
	}
	index := geometry.NewIndex(b.page, len(words), func(i int) document.Box { return words[i].Box })
	var struck, underlined []*document.Word
	b.layer.Rules = slices.DeleteFunc(b.layer.Rules, func(rule document.Box) bool {
		if rule.Width() < rule.Height() {
			return false
		}
		struck, underlined = struck[:0], underlined[:0]
		for i := range index.Touching(rule.Grow(0.3)) {
			w := &words[i]
			if w.Turn != 0 || w.Slanted || w.Hidden != "" || w.Font.Math || rule.OverlapX(w.Box) < w.Box.Width()/2 || rule.Height() > w.Size/5 {
				continue
			}
			switch height := (w.Box.Y0-rule.CenterY())/w.Size + document.Ascent; {
			case height > strikeLow && height < strikeHigh:
				struck = append(struck, w)
			case height > underlineLow && height < underlineHigh:
				underlined = append(underlined, w)
			}
		}
		if !fitsWords(rule, struck) {
			return fitsWords(rule, underlined)
		}
		for _, w := range struck {
			w.Struck = true
		}
		return true
	})
}

// fitsWords reports whether a rule begins and ends with the words.
func fitsWords(rule document.Box, words []*document.Word) bool {
	var extent document.Box
	var inked float64
	for _, w := range words {
		extent, inked = extent.Union(w.Box), inked+w.Box.Width()
	}
	slack := decorationSlack * extent.Height()
	return len(words) > 0 && inked >= minDecoratedShare*rule.Width() && math.Abs(extent.X0-rule.X0) < slack && math.Abs(extent.X1-rule.X1) < slack
}

// checkboxFont is the font of the characters that stand for checkboxes.
var checkboxFont = &document.Font{Name: "form"}

// placeCheckboxes replaces the drawing of each checkbox field with ☐ or ☒.
func (b *builder) placeCheckboxes() {
	const maxSize, labelReach = 12, 3 // in points, and in the box's sizes
	layer := b.layer
	for _, tick := range b.checkboxes {
		around := tick.box.Grow(1.5)
		layer.Words = slices.DeleteFunc(layer.Words, func(w document.Word) bool { return len(w.Text) <= 3 && tick.box.Holds(w.Box) && w.Font != checkboxFont })
		layer.Rules = slices.DeleteFunc(layer.Rules, around.Contains)
		layer.Shapes = slices.DeleteFunc(layer.Shapes, func(s document.Shape) bool { return around.Contains(s.Box) })

		size := max(minLegibleSize, min(tick.box.Height(), maxSize))
		sign := document.Word{Text: "☐", Box: tick.box, Size: size, Font: checkboxFont, Spaced: true}
		if tick.checked {
			sign.Text = "☒"
		}
		sign.Box.Y0, sign.Box.Y1 = tick.box.CenterY()-size/2, tick.box.CenterY()+size/2
		// It joins the line of the label on its right.
		at := slices.IndexFunc(layer.Words, func(w document.Word) bool {
			return w.Turn == 0 && w.Box.OverlapY(tick.box) > w.Size/3 && w.Box.X0 > tick.box.CenterX() && w.Box.X0 < tick.box.X1+labelReach*size
		})
		if at < 0 {
			at = len(layer.Words)
		} else {
			label := &layer.Words[at]
			sign.Size, sign.Box.Y0, sign.Box.Y1, label.Spaced = label.Size, label.Box.Y0, label.Box.Y1, true
		}
		layer.Words = slices.Insert(layer.Words, at, sign)
	}
}

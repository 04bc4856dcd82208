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

// removeUnderlines takes underlines out of the rules, where they would pass for parts of tables.
func (b *builder) removeUnderlines() {
	words := b.layer.Words
	if len(b.layer.Rules) == 0 {
		return
	}
	index := geometry.NewIndex(b.page, len(words), func(i int) document.Box { return words[i].Box })
	var underlined []*document.Word
	b.layer.Rules = slices.DeleteFunc(b.layer.Rules, func(rule document.Box) bool {
		if rule.Width() < rule.Height() || b.ctx.Err() != nil {
			return false
		}
		underlined = underlined[:0]
		for i := range index.Touching(rule.Grow(0.3)) {
			w := &words[i]
			if w.Turn != 0 || w.Slanted || w.Hidden != "" || w.Font.Math || rule.OverlapX(w.Box) < w.Box.Width()/2 || rule.Height() > w.Size/5 {
				continue
			}
			if height := (w.Box.Y0-rule.CenterY())/w.Size + document.Ascent; height > underlineLow && height < underlineHigh {
				underlined = append(underlined, w)
			}
		}
		if !fitsWords(rule, underlined) {
			return false
		}
		for _, w := range underlined {
			w.Underlined = true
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

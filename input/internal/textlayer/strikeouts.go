package textlayer

import (
	"math"
	"slices"
	"strings"
	"unicode"

	"vlmocr/document"
	"vlmocr/internal/geometry"
	"vlmocr/internal/mupdf/display"
	"vlmocr/internal/text/unicodes"
)

// partialStrikeSlack, in ems, is how far a line that ends inside a word may be from a glyph's edge.
const partialStrikeSlack = 0.15

// markStruckGlyphs marks the glyphs that a line runs through, and takes that line out of
// the rules. It works on glyphs because a deletion often touches its replacement.
func (b *builder) markStruckGlyphs() {
	rules := b.layer.Rules
	if len(rules) == 0 {
		return
	}
	index := geometry.NewIndex(b.page, len(rules), func(i int) document.Box { return rules[i] })
	crossed := map[int][]int{} // by rule
	for from, to := range b.baselines() {
		for i := from; i < to; i++ {
			// Most lines of text have no rule near them, which one search shows.
			if i == from && !b.hasRuleThrough(index, b.glyphs[from:to]) {
				break
			}
			g := &b.glyphs[i]
			if r := &b.runs[g.run]; r.isUpright() && !r.font.Math && g.char != ' ' {
				for rule := range b.rulesAt(index, g, strikeLow, strikeHigh) {
					crossed[rule] = append(crossed[rule], i)
				}
			}
		}
	}
	strikes := map[int]bool{}
	for rule, glyphs := range crossed {
		if b.fitsGlyphs(rules[rule], glyphs) {
			strikes[rule] = true
			for _, i := range glyphs {
				b.glyphs[i].flags |= struck
			}
		}
	}
	if len(strikes) == 0 {
		return
	}
	b.separateRevisions(index)
	b.layer.Rules = deleteIndexes(rules, strikes)
}

func deleteIndexes[T any](items []T, gone map[int]bool) []T {
	kept := items[:0]
	for i, item := range items {
		if !gone[i] {
			kept = append(kept, item)
		}
	}
	return kept
}

func (b *builder) hasRuleThrough(index *geometry.Index, line []glyph) bool {
	band := document.Box{X0: math.Inf(1), X1: math.Inf(-1)}
	var size float64
	for i := range line {
		g := &line[i]
		band.X0, band.X1, size = min(band.X0, g.x), max(band.X1, g.x+g.advance), max(size, b.runs[g.run].size)
	}
	band.Y0, band.Y1 = line[0].y-strikeHigh*size, line[0].y-strikeLow*size/2
	for i := range index.Touching(band) {
		if rule := b.layer.Rules[i]; rule.Width() > rule.Height() {
			return true
		}
	}
	return false
}

// rulesAt yields the thin horizontal rules that cross the middle of a glyph, between two
// heights in ems above its baseline.
func (b *builder) rulesAt(index *geometry.Index, g *glyph, low, high float64) func(func(int) bool) {
	return func(yield func(int) bool) {
		size, x, probes := b.runs[g.run].size, g.x+g.advance/2, 0
		for i := range index.Touching(document.Box{X0: x, X1: x, Y0: g.y - high*size, Y1: g.y - low*size}) {
			rule := b.layer.Rules[i]
			height := (g.y - rule.CenterY()) / size
			if probes++; probes > maxProbes || rule.Width() > rule.Height() && rule.Height() <= size/5 && height > low && height < high && !yield(i) {
				return
			}
		}
	}
}

// fitsGlyphs reports whether a rule begins and ends with the glyphs that it crosses.
func (b *builder) fitsGlyphs(rule document.Box, glyphs []int) bool {
	first, last, inked := glyphs[0], glyphs[0], 0.0
	for _, i := range glyphs {
		g := &b.glyphs[i]
		if g.x < b.glyphs[first].x {
			first = i
		}
		if g.x >= b.glyphs[last].x {
			last = i
		}
		if g.flags&display.Continues == 0 {
			inked += g.advance
		}
	}
	size := b.runs[b.glyphs[first].run].size
	slack := func(atWordEdge bool) float64 {
		if atWordEdge {
			return decorationSlack * size
		}
		return partialStrikeSlack * size
	}
	// A bar through one letter of a word makes another letter, such as đ.
	starts, ends := first == 0 || b.endsWord(first-1), b.endsWord(last)
	if g := &b.glyphs[first]; first == last && (!starts || !ends) && rule.Width() < 0.9*g.advance {
		return false
	}
	return inked >= minDecoratedShare*rule.Width() && math.Abs(b.glyphs[first].x-rule.X0) < slack(starts) && math.Abs(b.glyphs[last].x+b.glyphs[last].advance-rule.X1) < slack(ends)
}

// separateRevisions keeps deleted text from making a new word or number with the text
// that touches it.
func (b *builder) separateRevisions(index *geometry.Index) {
	out := b.spare[:0]
	for from, to := 0, 0; from < len(b.glyphs); from = to {
		for to = from + 1; !b.endsWord(to - 1); to++ {
		}
		out = b.appendRevised(out, b.glyphs[from:to], index)
	}
	b.glyphs, b.spare = out, b.glyphs
}

func isStruck(g glyph) bool { return g.flags&struck != 0 }

// appendRevised appends one word's glyphs. If only a part of the word or number was
// changed, it gives the whole of the old one and then the whole of the new.
func (b *builder) appendRevised(out, word []glyph, index *geometry.Index) []glyph {
	at := slices.IndexFunc(word, isStruck)
	if at < 0 {
		return append(out, word...)
	}
	isText := func(g glyph) bool { return unicodes.Alphanumeric(g.char) && !unicodes.Unspaced(g.char) }
	// An insertion is underlined, or has the colour of the deletion where other text doesn't.
	deleted := b.runs[word[at].run].color
	isInserted := func(g glyph) bool {
		for range b.rulesAt(index, &g, underlineLow, underlineHigh) {
			return !isStruck(g)
		}
		color := b.runs[g.run].color
		return !isStruck(g) && color == deleted && isColored(color)
	}
	start, end := slices.IndexFunc(word, func(g glyph) bool { return isText(g) || isStruck(g) }), len(word)
	for !isText(word[end-1]) && !isStruck(word[end-1]) {
		end--
	}
	core := word[start:end]
	unchanged := slices.ContainsFunc(core, func(g glyph) bool { return isText(g) && !isStruck(g) && !isInserted(g) })
	inside := !isStruck(core[0]) && !isStruck(core[len(core)-1])
	compound := slices.ContainsFunc(core, func(g glyph) bool {
		return !isStruck(g) && (strings.ContainsRune("/—–(", g.char) || unicodes.Unspaced(g.char) || unicodes.RightToLeft(g.char))
	})
	if !unchanged || compound || !inside && !slices.ContainsFunc(core, isInserted) {
		for i, g := range word {
			// Both may have punctuation, as in "$30$14" and "5%7%".
			if i > start && i < end && isStruck(g) != isStruck(word[i-1]) && !unicodes.Unspaced(g.char) && !unicodes.Unspaced(word[i-1].char) &&
				(isText(g) && isText(word[i-1]) || !unchanged || unicode.IsDigit(word[i-1].char) || unicode.IsDigit(g.char)) {
				out = append(out, spaceAt(g))
			}
			out = append(out, g)
		}
		return out
	}
	before, after := slices.DeleteFunc(slices.Clone(core), isInserted), slices.DeleteFunc(slices.Clone(core), isStruck)
	for i := range before {
		before[i].flags |= struck
	}
	both := slices.Concat(before, []glyph{spaceAt(after[0])}, after)
	// They share the room that the word has.
	step := (core[len(core)-1].x + core[len(core)-1].advance - core[0].x) / float64(len(both))
	for i := range both {
		both[i].x, both[i].advance, both[i].run = core[0].x+float64(i)*step, step, core[0].run
		both[i].flags &^= display.Continues
	}
	return append(append(append(out, word[:start]...), both...), word[end:]...)
}

// spaceAt is a space of no width before g.
func spaceAt(g glyph) glyph {
	g.char, g.advance, g.flags = ' ', 0, g.flags&struck
	return g
}

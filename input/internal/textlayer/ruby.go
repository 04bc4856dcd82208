package textlayer

import (
	"cmp"
	"math"
	"slices"
	"unicode"

	"vlmocr/document"
	"vlmocr/internal/geometry"
	"vlmocr/internal/mupdf/display"
	"vlmocr/internal/text/unicodes"
)

const (
	// Ruby has about half the size of its base.
	minRubySize, maxRubySize = 0.3, 0.67
	// Its baseline is this far above that of its base, in the base's ems.
	minRubyRise, maxRubyRise = 0.6, 1.35
	// maxRubyOverhang, in the base's ems, is how far it may reach over the next character.
	maxRubyOverhang = 0.8
	// maxRubyGap, in its own ems, separates the ruby of two words from that of one.
	maxRubyGap = 1.2
)

func isRubyLetter(c rune) bool {
	return c >= 0x3041 && c <= 0x312F || c == 0x2C7 || c >= 0x2C9 && c <= 0x2CB || c == 0x2D9 // kana, and bopomofo with its tones
}

// attachRuby moves the small letters that give a word's reading into brackets after the
// word, so that they don't become lines of their own.
func (b *builder) attachRuby() {
	// Ruby is rare, and the search is spared where no kana is small enough.
	var bases []int
	var largest float64
	for i := range b.glyphs {
		if g := &b.glyphs[i]; g.flags&display.Continues == 0 && unicodes.Ideographic(g.char) && unicode.Is(unicode.Han, g.char) {
			bases, largest = append(bases, i), max(largest, b.runs[g.run].size)
		}
	}
	var index *geometry.Index
	readings := map[int][]glyph{} // by base
	for from, to := range b.baselines() {
		for start, end := from, 0; start < to; start = end {
			size := b.runs[b.glyphs[start].run].size
			for end = start + 1; end < to && math.Abs(b.gapBetween(&b.glyphs[end-1], &b.glyphs[end])) < maxRubyGap*size; end++ {
			}
			group := b.glyphs[start:end]
			if size > maxRubySize*largest || slices.ContainsFunc(group, func(g glyph) bool { return g.char != ' ' && !isRubyLetter(g.char) }) {
				continue
			}
			if index == nil {
				index = geometry.NewIndex(b.page, len(bases), func(i int) document.Box {
					g := &b.glyphs[bases[i]]
					return emBox(g.point, 0, g.advance, &b.runs[g.run])
				})
			}
			b.assignRuby(group, bases, index, readings)
		}
	}
	if len(readings) > 0 {
		b.insertReadings(readings)
	}
}

// assignRuby gives each letter of a group to the nearest ideograph under it, if all have one.
func (b *builder) assignRuby(group []glyph, bases []int, index *geometry.Index, readings map[int][]glyph) {
	ruby := &b.runs[group[0].run]
	owners := make([]int, len(group))
	for i := range group {
		g := &group[i]
		best, least, probes := -1, math.Inf(1), 0
		for j := range index.Touching(emBox(g.point, 0, g.advance, ruby).Grow(2 * ruby.size)) {
			if probes++; probes > maxProbes {
				break
			}
			base := &b.glyphs[bases[j]]
			r := &b.runs[base.run]
			ratio, rise := ruby.size/r.size, -across(base.point, g.point, r.dir)/r.size
			offset := math.Abs(along(base.point, g.point, r.dir)+g.advance/2-r.size/2) / r.size
			if r.turn == ruby.turn && ratio >= minRubySize && ratio <= maxRubySize && rise >= minRubyRise && rise <= maxRubyRise && offset <= 0.5+maxRubyOverhang && offset < least {
				best, least = bases[j], offset
			}
		}
		if best < 0 && g.char != ' ' {
			return
		}
		owners[i] = best
	}
	for i := range group {
		if group[i].char != ' ' {
			readings[owners[i]] = append(readings[owners[i]], group[i])
		}
		group[i].flags |= dropped
	}
}

func (b *builder) insertReadings(readings map[int][]glyph) {
	b.spare = b.spare[:0]
	var reading []glyph
	var kept []int
	for i := range b.glyphs {
		if b.glyphs[i].flags&dropped == 0 {
			kept = append(kept, i)
		}
	}
	for k, i := range kept {
		g := b.glyphs[i]
		r := &b.runs[g.run]
		reading = append(reading, readings[i]...)
		continues := false
		if k+1 < len(kept) && (len(reading) > 0 || readings[kept[k+1]] != nil) {
			// A long reading spreads its word out, which must not make spaces.
			next := &b.glyphs[kept[k+1]]
			if gap := b.gapBetween(&g, next); gap > -r.size/2 && gap < maxRubyGap*r.size && math.Abs(across(g.point, next.point, r.dir)) < maxColumnDrift*r.size {
				g.advance += max(gap, 0)
				continues = readings[kept[k+1]] != nil
			}
		}
		b.spare = append(b.spare, g)
		if len(reading) == 0 || continues {
			continue
		}
		slices.SortStableFunc(reading, func(a, b glyph) int { return cmp.Compare(0, along(a.point, b.point, r.dir)) })
		chars := []rune{'（'}
		for _, letter := range reading {
			chars = append(chars, letter.char)
		}
		g.flags |= display.Continues
		b.spare, reading = appendCharacters(b.spare, g, append(chars, '）')), reading[:0]
	}
	b.glyphs, b.spare = b.spare, b.glyphs
}

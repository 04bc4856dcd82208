package textlayer

import (
	"image"
	"math"
	"slices"
	"strings"
	"unicode"

	"vlmocr/input/internal/bitmap"
	"vlmocr/input/internal/symbolfont"
	"vlmocr/internal/mupdf/display"
)

// glyphInfo is what the font itself says about a glyph whose character is in doubt.
type glyphInfo struct {
	// char is what the file maps it to, and meaning what its name stands for.
	char    rune
	meaning []rune
	// advance is in ems.
	advance float64
	picture *bitmap.Bitmap
	// blank says that it has no ink, and doubtful that it has no character or interrupts words.
	blank, doubtful bool
	// shape and recovered are found on first use.
	shape     *bitmap.Mark
	recovered *[]rune
}

func (info *glyphInfo) mark() bitmap.Mark {
	if info == nil {
		return bitmap.Other
	}
	if info.shape == nil {
		info.shape = new(info.picture.Mark())
	}
	return *info.shape
}

func (info *glyphInfo) markCharacter() rune { return markCharacters[info.mark()] }

// addGlyphInfo reads the GlyphInfo record at i, and the Bitmap after it.
func (b *builder) addGlyphInfo(list display.List, i int) {
	r := &list[i]
	if int(r.Flags) >= len(b.fonts) {
		return
	}
	info := &glyphInfo{char: rune(r.V[0]), advance: math.Abs(float64(r.V[1])), doubtful: r.V[2] != 0, meaning: []rune(list.Text(i))}
	for i++; i < len(list) && list[i].Kind == display.String; i++ {
	}
	// Glyph 0 is the box that a font draws for a missing character.
	if i < len(list) && list[i].Kind == display.Bitmap && r.Value != 0 {
		v := list[i].V
		info.blank = v[0] == v[2]
		info.picture = bitmap.Unpack(image.Rect(int(v[0]), int(v[1]), int(v[2]), int(v[3])), list.Text(i))
	}
	f := b.fonts[r.Flags]
	if f.described == nil {
		f.described = map[uint16]*glyphInfo{}
	}
	f.described[uint16(r.Value)] = info
}

// recoverCharacters reads symbols and ligatures by what they draw.
func (b *builder) recoverCharacters() {
	b.findUnnamedSymbolFonts()
	needed := false
	for _, f := range b.fonts {
		f.inSymbolOrder = f.family == symbolfont.Symbol && f.hasSymbolOrder()
		needed = needed || f.needsRecovery()
	}
	if !needed {
		return
	}
	out := b.spare[:0]
	for i, g := range b.glyphs {
		r := &b.runs[g.run]
		f := r.font
		if !f.needsRecovery() || !b.isWholeGlyph(i) {
			out = append(out, g)
			continue
		}
		info := f.described[g.id]
		if info != nil && info.blank && (g.flags&display.CodeOnly != 0 || !isCharacter(g.char)) && g.flags&fromActualText == 0 {
			g.char, g.flags = ' ', g.flags&^display.CodeOnly // a space, or a layout program's control character
		} else if c := f.symbolCharacter(&g, g.advance/r.width, info); c != 0 {
			g.char, g.flags = c, g.flags&^display.CodeOnly
		} else if info != nil && g.flags&fromActualText == 0 && len(f.recover(info)) > 0 {
			out = appendCharacters(out, g, f.recover(info))
			continue
		}
		out = append(out, g)
	}
	b.glyphs, b.spare = out, b.glyphs
}

func (f *font) needsRecovery() bool {
	return !f.Math && (f.family != symbolfont.None || f.described != nil)
}

// isWholeGlyph reports whether glyph i stands for one character only.
func (b *builder) isWholeGlyph(i int) bool {
	return b.glyphs[i].flags&display.Continues == 0 && (i+1 == len(b.glyphs) || b.glyphs[i+1].flags&display.Continues == 0)
}

// appendCharacters appends g as a glyph that stands for several characters.
func appendCharacters(glyphs []glyph, g glyph, chars []rune) []glyph {
	g.flags &^= display.CodeOnly
	for _, g.char = range chars {
		glyphs = append(glyphs, g)
		g.flags |= display.Continues
	}
	return glyphs
}

// recover returns the characters of a glyph that is not a symbol, if they are not the file's.
func (f *font) recover(info *glyphInfo) []rune {
	if info.recovered != nil {
		return *info.recovered
	}
	var chars []rune
	unmapped := !isCharacter(info.char)
	switch {
	case info.char >= firstVariant && info.char <= lastVariant || unicode.IsSpace(info.char) && !f.type3:
	case unmapped && (len(info.meaning) > 1 || len(info.meaning) == 1 && info.meaning[0] > unicode.MaxASCII) && !slices.ContainsFunc(info.meaning, isNoCharacter):
		// The names of plain letters are left alone: fonts that hide their text name them falsely.
		chars = info.meaning
	case f.family == symbolfont.None && !f.Mono && info.doubtful && info.picture.HasAscender():
		chars = []rune(f.matchLigature(info))
	}
	if drawn := info.markCharacter; len(chars) == 0 && unmapped && len(f.described) < minGarbledKinds && drawn() != 0 && drawn() != '✗' {
		chars = []rune{drawn()} // a cross may be a multiplication sign or an x
	}
	info.recovered = &chars
	return chars
}

func isNoCharacter(c rune) bool { return !isCharacter(c) }

// ligatures are those that text fonts have. glyphs.c lists their letters.
var ligatures = strings.Fields("ff fi fl ffi ffl ft fft fj fb fh fk ti tt tf tti ttf Th st ct")

const (
	// ligatureWidthTolerance is how much tighter or looser than its letters a ligature is set.
	ligatureWidthTolerance = 0.2
	// maxLigatureMismatch allows for the strokes that join the letters.
	maxLigatureMismatch = 0.1
	// maxRemappedMismatch is less, where the file says that the glyph is something else.
	maxRemappedMismatch = 0.06
	// minLigatureLead is how much worse any other ligature must match.
	minLigatureLead = 0.015
)

// matchLigature compares a glyph with the font's own letters, and returns the ligature
// that it clearly shows, if any.
func (f *font) matchLigature(info *glyphInfo) (best string) {
	limit := maxLigatureMismatch
	if isCharacter(info.char) {
		limit = maxRemappedMismatch
	}
	letters := map[rune]bitmap.Letter{}
	for _, other := range f.described {
		// Of two glyphs for one letter, the wider may be a ligature or a small capital.
		if known, ok := letters[other.char]; other.picture != nil && other != info && (!ok || other.advance*display.PixelsPerEm < known.Advance) {
			letters[other.char] = bitmap.Letter{Bitmap: other.picture, Advance: other.advance * display.PixelsPerEm}
		}
	}
	advance := info.advance * display.PixelsPerEm
	least, second := 1.0, 1.0
	for _, ligature := range ligatures {
		var parts []bitmap.Letter
		var width float64
		for _, c := range ligature {
			if l, ok := letters[c]; ok {
				parts, width = append(parts, l), width+l.Advance
			}
		}
		if len(parts) < len(ligature) || math.Abs(advance-width) > ligatureWidthTolerance*width {
			continue
		}
		// An i and an l differ in too few pixels for the comparison to tell.
		if last := ligature[len(ligature)-1]; (last == 'i' || last == 'l') && info.picture.EndsInAscender(advance-letters[rune(last)].Advance) != (last == 'l') {
			continue
		}
		if mismatch := info.picture.Mismatch(advance, parts...); mismatch < least {
			best, least, second = ligature, mismatch, least
		} else {
			second = min(second, mismatch)
		}
	}
	if least > limit || second < least+minLigatureLead {
		return ""
	}
	return best
}

package textlayer

import (
	"cmp"
	"strings"
	"unicode"

	"golang.org/x/text/encoding/charmap"

	"vlmocr/input/internal/bitmap"
	"vlmocr/input/internal/symbolfont"
	"vlmocr/internal/mupdf/display"
)

const (
	// symbolRange is where Microsoft puts the one-byte codes of symbol fonts.
	symbolRange = 0xF000
	// In ems. A font that is named Symbol may round its widths; one that isn't must match exactly.
	namedWidthTolerance   = 0.03
	unnamedWidthTolerance = 0.0015
	// minSymbolLetters have Symbol's widths by no accident.
	minSymbolLetters = 2
	// commonBullets are the codes of the bullets that office programs take from Symbol and Wingdings.
	commonBullets = "\u00b7\u00a7\u00d8\u0076\u009f"
)

// markCharacters are the characters of the marks that mean the same in any font.
var markCharacters = map[bitmap.Mark]rune{
	bitmap.Tick: '✓', bitmap.Cross: '✗', bitmap.EmptyBox: '☐', bitmap.TickedBox: '☑', bitmap.CrossedBox: '☒',
}

func inSymbolRange(c rune) bool { return c > symbolRange+' ' && c <= symbolRange+0xFF }

// symbolCharacter returns what a glyph draws if it is a symbol that the file has no
// character for, or a wrong one; otherwise 0. info may be nil.
func (f *font) symbolCharacter(g *glyph, advance float64, info *glyphInfo) rune {
	known := g.flags&display.CodeOnly == 0
	var code rune
	switch {
	case g.char == symbolRange+' ':
		return ' '
	case known && inSymbolRange(g.char):
		code = g.char - symbolRange
	case known && g.char <= 0xFF:
		code = g.char
	}
	private := known && unicode.Is(unicode.Co, g.char)
	switch {
	case code == ' ':
		return 0
	case f.family == symbolfont.Symbol:
		return f.symbolFontCharacter(g, code, advance, info)
	case f.family.IsDingbats():
		if b, ok := charmap.Windows1252.EncodeRune(g.char); ok && known && code == 0 {
			code = rune(b)
		}
		if code == 0 && known && !private {
			return 0
		}
		// The code of a Latin character depends on the producer's encoding, so the shape comes first.
		listed, drawn := f.family.Character(code), info.markCharacter()
		if private && listed != 0 || drawn == '☐' && strings.ContainsRune("❑❒", listed) {
			return listed
		}
		return cmp.Or(drawn, listed, symbolfont.Bullet)
	case f.family >= symbolfont.Euro:
		return f.family.Character(code)
	case private && code != 0 && symbolfont.HasSymbolWidth(code, advance, unnamedWidthTolerance):
		return symbolfont.Symbol.Character(code)
	case private && code != 0 && strings.ContainsRune(commonBullets, code) && f.family != symbolfont.Icons:
		return symbolfont.Bullet
	case private || !known && f.family != symbolfont.None:
		switch drawn := info.markCharacter(); {
		case drawn != 0 && (g.char < firstVariant || g.char > lastVariant):
			return drawn
		case f.family == symbolfont.UnicodeSymbols && code != 0 && info.mark() != bitmap.Solid:
			return symbolfont.Symbol.Character(code)
		case f.family != symbolfont.None:
			return symbolfont.Bullet
		}
	case code != 0 && info != nil:
		// A font with no name of its own is Wingdings if it draws what Wingdings does at that code.
		for _, family := range [...]symbolfont.Family{symbolfont.Wingdings, symbolfont.Wingdings2} {
			if listed := family.Character(code); strings.ContainsRune("✓☐☑☒", listed) && info.markCharacter() == listed {
				return listed
			}
		}
	}
	return 0
}

// symbolFontCharacter reads a glyph of Symbol, which has no Latin letters. It goes by the
// widths, because other fonts have "symbol" in their names too, and because "×" may be
// either the sign or the code of a dot.
func (f *font) symbolFontCharacter(g *glyph, code rune, advance float64, info *glyphInfo) rune {
	fits := func(code rune) bool { return symbolfont.HasSymbolWidth(code, advance, namedWidthTolerance) }
	known := g.flags&display.CodeOnly == 0
	switch {
	case known && (g.char == '-' || g.char == '*' || g.char == '~'):
		return 0 // as good as the signs that they stand for
	case known && inSymbolRange(g.char):
		return symbolfont.Symbol.Character(code)
	case known && fits(code) && g.char != '©':
		return symbolfont.Symbol.Character(code)
	case known && isCharacter(g.char) && (code == 0 || !unicode.IsLetter(code)):
		return 0
	case info != nil && len(info.meaning) == 1 && info.meaning[0] > unicode.MaxASCII && isCharacter(info.meaning[0]):
		return info.meaning[0]
	case known || info == nil:
		return 0
	case f.inSymbolOrder && fits(symbolfont.SymbolCodeOfGlyph(rune(g.id))):
		return symbolfont.Symbol.Character(symbolfont.SymbolCodeOfGlyph(rune(g.id)))
	case rune(g.id) != g.char && fits(g.char):
		return symbolfont.Symbol.Character(g.char)
	case info.mark() == bitmap.Solid:
		return symbolfont.Bullet
	}
	return 0
}

// hasSymbolOrder reports whether all the unmapped glyphs have the widths of Microsoft's
// Symbol at their numbers. A subset may have numbered them anew.
func (f *font) hasSymbolOrder() bool {
	for id, info := range f.described {
		if id != 0 && !isCharacter(info.char) && !inSymbolRange(info.char) && !symbolfont.HasSymbolWidth(symbolfont.SymbolCodeOfGlyph(rune(id)), info.advance, unnamedWidthTolerance) {
			return false
		}
	}
	return true
}

// findUnnamedSymbolFonts finds Symbol under a name such as "CIDFont+F3", where it is
// mapped to Latin letters, by the widths of those letters.
func (b *builder) findUnnamedSymbolFonts() {
	candidates := len(b.fonts)
	letters := map[*font]map[rune]bool{}
	for i := 0; i < len(b.glyphs) && candidates > 0; i++ {
		g := &b.glyphs[i]
		r := &b.runs[g.run]
		switch f := r.font; {
		case f.notSymbol || g.char <= ' ' || g.char > unicode.MaxASCII || g.flags&display.CodeOnly != 0:
		case f.family != symbolfont.None || f.Math || f.type3 || !symbolfont.HasSymbolWidth(g.char, g.advance/r.width, unnamedWidthTolerance):
			f.notSymbol = true
			candidates--
		case unicode.IsLower(g.char):
			if letters[f] == nil {
				letters[f] = map[rune]bool{}
			}
			letters[f][g.char] = true
		}
	}
	for f, seen := range letters {
		// No text font has an m as narrow as the Greek mu.
		if !f.notSymbol && (len(seen) >= minSymbolLetters || seen['m']) {
			f.family = symbolfont.Symbol
		}
	}
}

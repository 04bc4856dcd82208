// Package symbolfont has the encodings of the fonts that draw symbols at the codes of
// letters. Start with [Named].
package symbolfont

import (
	"math"
	"strings"
)

// Family is a group of fonts with one encoding.
type Family uint8

// The families.
const (
	// None is an ordinary font.
	None Family = iota
	Symbol
	Wingdings
	Wingdings2
	Wingdings3
	Webdings
	ZapfDingbats
	// Ornaments are other dingbat fonts, which have no letters.
	Ornaments
	// Icons are symbols at private code points, in no common order.
	Icons
	// UnicodeSymbols have their symbols at their own characters, and often letters too.
	UnicodeSymbols
	// Euro and Rupee draw that sign for any letter, and RupeeAccent for the grave accent.
	Euro
	Rupee
	RupeeAccent
)

// families are in the order in which names are tried.
var families = []struct {
	family Family
	names  []string
}{
	{Wingdings2, []string{"wingdings2"}},
	{Wingdings3, []string{"wingdings3"}},
	{Wingdings, []string{"wingding"}},
	{Webdings, []string{"webding"}},
	{ZapfDingbats, []string{"zapfding", "monotypesorts", "d050000l"}},
	{Ornaments, []string{"dingbat"}},
	{Icons, []string{"awesome", "icon"}},
	{UnicodeSymbols, []string{"opensymbol", "starsymbol", "uisymbol", "sanssymbol", "applesymbol", "symbola"}},
	{Symbol, []string{"symbol"}},
	{Euro, []string{"eurosans", "euroserif", "euromono", "eurosig", "texfeym", "texfeyb"}},
	{RupeeAccent, []string{"foradian"}},
	{Rupee, []string{"itfrupee"}},
}

// separators differ between the ways of writing one name. "#20" is a space.
var separators = strings.NewReplacer(" ", "", "-", "", "_", "", "#20", "")

// Named returns the family of the font with that name.
func Named(name string) Family {
	name = separators.Replace(strings.ToLower(name))
	if strings.Contains(name, "lexicon") || strings.Contains(name, "semicon") {
		return None
	}
	for _, f := range families {
		for _, part := range f.names {
			if strings.Contains(name, part) {
				return f.family
			}
		}
	}
	return None
}

// IsDingbats reports whether the family has ornaments at all of its codes.
func (f Family) IsDingbats() bool { return f >= Wingdings && f <= Ornaments }

// Bullet stands for the dingbats that mean nothing but the start of a list item.
const Bullet = '•'

// Character is what a font of the family draws for a one-byte code, or 0 if that is
// not known.
func (f Family) Character(code rune) rune {
	isLetter := code|0x20 >= 'a' && code|0x20 <= 'z'
	switch {
	case code == ' ':
		return ' '
	case f == Symbol:
		c, _ := symbol(code)
		return c
	case f == Euro && isLetter:
		return '€'
	case f == Rupee && isLetter, f == RupeeAccent && code == '`':
		return '₹'
	}
	for _, span := range dingbats[f] {
		if i := int(code - span.first); i >= 0 && i < len(span.characters) {
			return span.characters[i]
		}
	}
	return 0
}

// HasSymbolWidth reports whether a glyph is as wide, in ems, as Symbol's at the code.
// Every maker's Symbol has the same widths.
func HasSymbolWidth(code rune, advance, tolerance float64) bool {
	c, width := symbol(code)
	return c != 0 && math.Abs(advance-float64(width)/1000) <= tolerance
}

// SymbolCodeOfGlyph is the code of the glyph with that number in Microsoft's Symbol.
func SymbolCodeOfGlyph(id rune) rune {
	const firstGlyph, firstHighGlyph = 3, 98
	if id < firstHighGlyph {
		return id - firstGlyph + ' '
	}
	return id - firstHighGlyph + 0xA1
}

func symbol(code rune) (c rune, width int16) {
	if i := int(code - 0x20); i >= 0 && i < len(symbolLow) {
		return symbolLow[i], symbolLowWidths[i]
	}
	if i := int(code - 0xA0); i >= 0 && i < len(symbolHigh) {
		return symbolHigh[i], symbolHighWidths[i]
	}
	return 0, 0
}

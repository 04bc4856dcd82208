package textlayer

import (
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"vlmocr/input/internal/symbolfont"
	"vlmocr/internal/text/unicodes"
)

// standardCharacter replaces the characters that stand for others: unusual spaces,
// and the private code points that font makers have conventions for.
func (f *font) standardCharacter(c rune) rune {
	switch {
	case c == '\t' || c == 0x200B || c == 0xFEFF || c > 0x7F && c != 0x85 && unicode.IsSpace(c):
		return ' '
	case (c == '\r' || c == '\n') && !f.type3 && !f.Math:
		return ' '
	case c == 0xF0B7 || c == 0xF0A7:
		return '•'
	case c >= 0xF721 && c <= lastVariant:
		return c - firstVariant
	case c >= firstVariant && int(c-firstVariant) < len(thaiVariants):
		return thaiVariants[c-firstVariant]
	case c >= 0xF8E5 && int(c-0xF8E5) < len(bracketPieces) && f.family == symbolfont.Symbol:
		return bracketPieces[c-0xF8E5]
	case c >= 0xFE10 && int(c-0xFE10) < len(verticalForms):
		return verticalForms[c-0xFE10]
	case c >= 0xFE35 && int(c-0xFE35) < len(verticalBrackets):
		return verticalBrackets[c-0xFE35]
	case c >= 0x2F00 && c <= 0x2FD5:
		// A font draws a radical and its ideograph with one glyph, and producers map it to the first.
		return unicodes.First(norm.NFKC.String(string(c)))
	}
	return c
}

// Private code points that stand for variants of ordinary characters: Microsoft's for
// Thai, and then Adobe's small capitals and old-style digits.
const firstVariant, lastVariant = 0xF700, 0xF7FE

var (
	thaiVariants = []rune("ฐ\u0e34\u0e35\u0e36\u0e37\u0e48\u0e49\u0e4a\u0e4b\u0e4c\u0e48\u0e49\u0e4a\u0e4b\u0e4cญ\u0e31\u0e4d\u0e47\u0e48\u0e49\u0e4a\u0e4b\u0e4c\u0e38\u0e39\u0e3a")
	// bracketPieces are at Adobe's private code points from U+F8E5.
	bracketPieces = []rune("‾⏐⎯®©™⎛⎜⎝⎡⎢⎣⎧⎨⎩⎪⎮⎞⎟⎠⎤⎥⎦⎫⎬⎭")
	// verticalForms are the punctuation marks from U+FE10, and verticalBrackets those from U+FE35.
	verticalForms    = []rune("，、。：；！？〖〗…")
	verticalBrackets = []rune("（）｛｝〔〕【】《》〈〉「」『』")
)

// texLigature is the ligature at a control code in TeX's two text encodings, or 0.
func texLigature(code rune) rune {
	const oldFirst, corkFirst, count = 0x0B, 0x1B, 5
	for _, first := range [...]rune{oldFirst, corkFirst} {
		if code >= first && code < first+count {
			return 'ﬀ' + code - first
		}
	}
	return 0
}

// piCharacters are the symbols of Linotype's Mathematical Pi fonts, which name their
// glyphs by catalogue number.
var piCharacters = map[string]rune{
	"H11001": '+', "H11002": '−', "H11003": '×', "H11005": '=', "H11006": '±', "H11011": '∼', "H11015": '≈',
	"H11021": '<', "H11022": '>', "H11032": '′', "H11034": '°', "H11349": '≤', "H11350": '≥', "H9004": 'Δ',
	"H9251": 'α', "H9252": 'β', "H9253": 'γ', "H9254": 'δ', "H9260": 'κ', "H9261": 'λ', "H9262": 'μ', "H9268": 'σ',
}

// texSymbols are how the names of TeX's large symbols begin; they end in a size.
var texSymbols = [...]struct {
	name string
	char rune
}{
	{"summation", '∑'}, {"product", '∏'}, {"integral", '∫'}, {"contintegral", '∮'}, {"radical", '√'}, {"union", '⋃'}, {"intersection", '⋂'},
	{"parenleft", '('}, {"parenright", ')'}, {"bracketleft", '['}, {"bracketright", ']'}, {"braceleft", '{'}, {"braceright", '}'},
}

// namedCharacter knows glyph names that are outside Adobe's list. It gives 0 for others.
func namedCharacter(name string) rune {
	for _, sign := range texSymbols {
		size, ok := strings.CutPrefix(name, sign.name)
		if ok && (size == "text" || size == "display" || strings.HasPrefix(strings.ToLower(size), "big")) {
			return sign.char
		}
	}
	return piCharacters[name]
}

// combining is the combining form of an accent that TeX prints as a glyph of
// its own over a letter, or 0.
func combining(accent rune) rune {
	switch accent {
	case '`', 'ˋ':
		return 0x300
	case '´', 'ˊ':
		return 0x301
	case 'ˆ', '^':
		return 0x302
	case '˜', '~':
		return 0x303
	case '¯', 'ˉ':
		return 0x304
	case '˘':
		return 0x306
	case '˙':
		return 0x307
	case '¨':
		return 0x308
	case '˚':
		return 0x30A
	case '˝':
		return 0x30B
	case 'ˇ':
		return 0x30C
	case '¸':
		return 0x327
	case '˛':
		return 0x328
	}
	return 0
}

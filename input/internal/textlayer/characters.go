package textlayer

import (
	"strings"
	"unicode"
)

// standardCharacter replaces the characters that stand for others: unusual spaces,
// and the private code points that font makers have conventions for.
func (f *font) standardCharacter(c rune) rune {
	switch {
	case c == '\t' || c == 0x200B || c == 0xFEFF || c > 0x7F && c != 0x85 && unicode.IsSpace(c):
		return ' '
	case (c == '\r' || c == '\n') && !f.type3 && !f.Math:
		return ' '
	case c >= 0xF020 && c <= 0xF0FF && f.symbols != nil:
		return f.symbols(c - 0xF000) // Microsoft's range for symbol fonts
	case c == 0xF0B7 || c == 0xF0A7:
		return '•'
	case c >= 0xF721 && c <= 0xF7FE:
		return c - 0xF700 // Adobe's small capitals and old-style digits
	}
	return c
}

// The Symbol font's codes from 0x20 and from 0xA0.
var (
	symbolLow  = []rune(" !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼")
	symbolHigh = []rune("€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊⟨®©™∑⎛⎜⎝⎡⎢⎣⎧⎨⎩⎪ ⟩∫⌠⎮⌡⎞⎟⎠⎤⎥⎦⎫⎬⎭")
)

func symbol(code rune) rune {
	switch {
	case int(code-0x20) < len(symbolLow):
		return symbolLow[code-0x20]
	case code >= 0xA0 && int(code-0xA0) < len(symbolHigh):
		return symbolHigh[code-0xA0]
	}
	return '•'
}

// dingbat knows the Wingdings that carry meaning; the rest serve as bullets.
func dingbat(code rune) rune {
	switch code {
	case ' ':
		return ' '
	case 0xFC:
		return '✓'
	case 0xFB:
		return '✗'
	case 0xFD, 0xFE, 0x78:
		return '☒'
	case 0x6F, 0xA8:
		return '☐'
	case 0xE0, 0xE8:
		return '→'
	}
	return '•'
}

func zapfDingbat(code rune) rune {
	switch code {
	case '3', '4':
		return '✓'
	case '5', '6', '7', '8':
		return '✗'
	case 'o', 'p', 'q', 'r':
		return '☐'
	}
	return '•'
}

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

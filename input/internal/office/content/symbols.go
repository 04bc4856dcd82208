package content

import "strings"

// symbolFont lists the characters of the Symbol font from code 0x20 and from 0xA0.
const (
	symbolFontLow  = " !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼"
	symbolFontHigh = "€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊〈®©™∑"
)

// wingdings has the ticks, boxes and arrows that carry meaning, by font and code.
var wingdings = map[string]map[rune]rune{
	"wingdings": {
		0x4A: '☺', 0x4C: '☹', 0x6C: '●', 0x6E: '■', 0x6F: '☐', 0x70: '☐', 0x71: '☐', 0x72: '☐', 0x78: '☒', 0xA7: '▪', 0xA8: '☐', 0xD8: '➢',
		0xDF: '←', 0xE0: '→', 0xE1: '↑', 0xE2: '↓', 0xE7: '←', 0xE8: '→', 0xF0: '⇨', 0xFB: '✗', 0xFC: '✓', 0xFD: '☒', 0xFE: '☑',
	},
	"wingdings 2": {0x4F: '✗', 0x50: '✓', 0x51: '☒', 0x52: '☑', 0x53: '☒', 0x54: '☒', 0xA3: '☐'},
}

// Symbols returns what text shows in a font whose codes are not its characters, such as
// "μ" for "m" in Symbol. Text in other fonts, and unknown codes, are left as they are.
func Symbols(text, font string) string {
	if !strings.HasPrefix(font, "Symbol") && !strings.HasPrefix(font, "Wingdings") {
		return text
	}
	font = strings.ToLower(font)
	return strings.Map(func(r rune) rune {
		const privateBase, lowStart, highStart = 0xF000, 0x20, 0xA0
		code := r
		if r&^0xFF == privateBase {
			code -= privateBase
		}
		if shown, known := wingdings[font][code]; known {
			return shown
		}
		for start, table := range map[rune]string{lowStart: symbolFontLow, highStart: symbolFontHigh} {
			if shown := []rune(table); font == "symbol" && code >= start && int(code-start) < len(shown) {
				return shown[code-start]
			}
		}
		return r
	}, text)
}

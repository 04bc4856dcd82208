package mathfont

import (
	"strconv"
	"strings"
	"unicode"
)

// publishersFonts are copies of Computer Modern whose glyphs are named for their codes.
const publishersFonts = "advp4c4e texcmmaths bg-maths"

// texEncodings are those of Computer Modern. A line has 32 codes; a space is unknown.
var texEncodings = map[Role]string{
	Letters: "ΓΔΘΛΞΠΣΥΦΨΩαβγδϵζηθικλμνξπρστυϕχ" + "ψωεϑϖϱςφ↼↽⇀⇁╼╾▷◁0123456789.,</>⋆" +
		"∂ABCDEFGHIJKLMNOPQRSTUVWXYZ♭♮♯⌣⌢" + "ℓabcdefghijklmnopqrstuvwxyzıȷ℘\u20D7",
	Symbols: "−⋅×∗÷⋄±∓⊕⊖⊗⊘⊙◯◦•≍≡⊆⊇≤≥⪯⪰∼≈⊂⊃≪≫≺≻" + "←→↑↓↔↗↘≃⇐⇒⇑⇓⇔↖↙∝′∞∈∋△▽\u0338╞∀∃¬∅ℜℑ⊤⊥" +
		"ℵABCDEFGHIJKLMNOPQRSTUVWXYZ∪∩⊎∧∨" + "⊢⊣⌊⌋⌈⌉{}⟨⟩|‖↕⇕\\≀√⨿∇∫⊔⊓⊑⊒§†‡¶♣♢♡♠",
	Extension: "()[]⌊⌋⌈⌉{}⟨⟩|‖/\\()()[]⌊⌋⌈⌉{}⟨⟩/\\" + "()[]⌊⌋⌈⌉{}⟨⟩/\\/\\⎛⎞⎡⎤⎣⎦⎢⎥⎧⎫⎩⎭⎨⎬⎪|" +
		"⎝⎠⎜⎟⟨⟩⨆⨆∮∮⨀⨀⨁⨁⨂⨂∑∏∫⋃⋂⨄⋀⋁∑∏∫⋃⋂⨄⋀⋁" + "∐∐ˆˆˆ˜˜˜[]⌊⌋⌈⌉{}√√√√√√√‖↑↓╭╮╰╯",
}

// addedSymbols are what those fonts have beyond Computer Modern's symbols.
var addedSymbols = map[string]rune{
	"onequarter": '=', "thorn": '+', "eth": '(', "Thorn": ')', "onehalf": '[', "C138": ']',
	".0133": '(', ".0134": ')', ".0135": '+', ".0136": '=', ".0137": '[', ".0138": ']', ".0255": '−',
}

// publishersCharacter prefers a number in the name, as subsetting gives glyphs other codes.
func (f Family) publishersCharacter(name string, code rune) rune {
	if c := addedSymbols[name]; c != 0 {
		return c
	}
	if number, err := strconv.ParseUint(strings.TrimLeft(name, "C."), 10, 8); err == nil {
		code = rune(number)
	} else if name == "space" {
		return 0
	} else if code < ' ' {
		return unicode.ReplacementChar
	}
	return encoded(texEncodings[f.Role], code)
}

// cambriaRanges gives the characters of Cambria Math by glyph number. Word embeds the font
// with its numbers unchanged, and often maps them to spaces or to nothing.
var cambriaRanges = []struct {
	glyph, count, char rune
}{
	{4, 26, 'A'}, {131, 26, 'a'}, {481, 1, ','}, {484, 1, '.'}, {882, 10, '0'},
	{1827, 33, '𝐴'}, {1860, 1, 'ℎ'}, {1861, 18, '𝑖'}, {2009, 17, '𝛼'}, {2026, 1, '𝜎'}, {2028, 7, '𝜏'},
	{3397, 1, '+'}, {3398, 1, '−'}, {3400, 1, '×'}, {3404, 1, '='}, {3407, 1, '<'}, {3408, 1, '>'}, {3409, 2, '≤'}, {4666, 2, '('},
	// The forms for scripts.
	{2868, 10, '0'}, {2878, 1, '+'}, {2879, 1, '−'}, {2880, 1, '='}, {2885, 26, 'A'}, {2911, 26, 'a'},
	{3002, 33, '𝐴'}, {3035, 1, 'ℎ'}, {3036, 18, '𝑖'},
}

// Guess is the likely character of a code that the file gives none for, or 0.
func (f Family) Guess(code rune) rune {
	if !strings.HasPrefix(f.name, "^cambria") {
		return 0
	}
	for _, r := range cambriaRanges {
		if code >= r.glyph && code < r.glyph+r.count {
			return r.char + code - r.glyph
		}
	}
	return 0
}

// mtExtra pairs the letters that MathType's font MT Extra is encoded as with its signs.
var mtExtra = []rune("&˙%˜$ˆr\u20D7L⋯K…M⋮O⋱lℓhℏo∘g⋅a↦Q∵U∪I∩p≺f≻m∓;≃:∼=≪?≫@≜P∥V△")

// Correct replaces a character that the file has for a glyph of a font with an encoding of
// its own. It is 0 for other fonts.
func (f Family) Correct(c rune) rune {
	const symbolRange = 0xF000 // Microsoft's, for fonts that hold no letters
	if c >= symbolRange {
		c -= symbolRange
	}
	if c <= ' ' || c > 0xFF || f.Role != Symbols || f.Alphabet != Roman || !containsAny(f.name, "mt-extra mtextra") {
		return 0
	}
	for i := 0; i < len(mtExtra); i += 2 {
		if mtExtra[i] == c {
			return mtExtra[i+1]
		}
	}
	return unicode.ReplacementChar
}

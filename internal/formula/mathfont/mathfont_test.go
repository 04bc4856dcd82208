package mathfont

import "testing"

func TestIdentify(t *testing.T) {
	for name, want := range map[string]Family{
		"ABCDEF+CMMIB10":                  {Role: Letters, Alphabet: Italic, Bold: true},
		"LMMathExtension10-Regula":        {Role: Extension},
		"ABCDEF+MathDesign-CH-Regular-Sy": {Role: Symbols, Alphabet: Calligraphic},
		"MathDesign-CH-Regular-OT1-10":    {},
		"MSBM10":                          {Role: Symbols, Alphabet: Blackboard},
		"Cambria Math":                    {Role: Unicode},
		"SymbolMT":                        {Role: Greek},
		"Cambria-Italic":                  {},
		"ArialMT":                         {Alphabet: Sans},
	} {
		got := Identify(name)
		if got.name = ""; got != want {
			t.Errorf("%s: got %+v, want %+v", name, got, want)
		}
	}
}

func TestCharacter(t *testing.T) {
	for _, c := range []struct {
		font, name string
		code, want rune
	}{
		{"CMEX10", "summationdisplay", 88, '∑'},
		{"CMEX10", "uniontext", 83, '⋃'},
		{"CMEX10", "floorleftBigg", 36, '⌊'},
		{"CMMI10", "phi1", 39, 'φ'},
		{"CMMI10", "x", 'x', 0},
		{"CMSY10", "emptyset", 59, '∅'},
		{"MSBM10", "emptyset", 63, '⌀'},
		{"NewTXMI", "u1D465", 71, '𝑥'},
		{"TeX-matha10", "P", 0x50, '∈'},
		{"TeX-matha10", "Thorn", 0xDE, '╞'},
		{"TeX-mathx10", "ydieresis", 0xB8, '∑'},
		{"TeX-mathb10", "at", 0x40, '\uFFFD'},
		{"AdvP4C4E74", "onequarter", 26, '='},
		{"AdvP4C4E74", "C20", 3, '≤'},
		{"AdvP4C4E51", "semicolon", ';', ','},
		{"AdvP4C4E46", "X", 'X', '∑'},
	} {
		if got := Identify(c.font).Character(c.name, c.code); got != c.want {
			t.Errorf("%s of %s is %q, want %q", c.name, c.font, got, c.want)
		}
	}
}

func TestFontsWithTheirOwnCodes(t *testing.T) {
	if got := Identify("CambriaMath").Guess(1876); got != '𝑥' {
		t.Errorf("Cambria Math's glyph is %q", got)
	}
	if got := Identify("MT-Extra").Correct(0xF04C); got != '⋯' {
		t.Errorf("MT Extra's L is %q", got)
	}
	if other := Identify("MSAM10"); other.Guess(1876) != 0 || other.Correct('L') != 0 {
		t.Error("another font's codes are changed")
	}
}

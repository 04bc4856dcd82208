package formula

import "testing"

func TestTypedTextIsNoFormula(t *testing.T) {
	const typewriter, bold = "CMTT10", "CMBX10"
	// On a page of mathematics, slight evidence makes a formula.
	onMathPage := func() *page {
		return new(page).put(mathItalic, 0, 50, 10, "y").put(roman, 8, 50, 10, "=").put(mathItalic, 17, 50, 10, "a")
	}
	code := onMathPage().put(typewriter, 0, 100, 10, "skip=360:348")
	code.fonts[typewriter].Mono = true
	for name, test := range map[string]struct {
		page *page
		want string
	}{
		"code":          {code, `y = a`},
		"a placeholder": {onMathPage().put(mathItalic, 0, 100, 10, "<").put(bold, 5, 100, 10, "m").put(mathItalic, 10, 100, 10, ">"), `y = a`},
		"a mean":        {onMathPage().put(mathItalic, 0, 100, 10, "<x>"), `y = a < x >`},
	} {
		if got, _ := test.page.read(); got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

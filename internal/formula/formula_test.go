package formula

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"vlmocr/document"
	"vlmocr/internal/formula/mathfont"
	"vlmocr/internal/text/latex"
)

// page sets glyphs that are half an em wide.
type page struct {
	glyphs []Glyph
	bars   []Bar
	fonts  map[string]*Font
}

const (
	roman, italic, greek = "Times-Roman", "Times-Italic", "Symbol"
	mathItalic           = "CMMI10"
)

func (p *page) put(font string, x, y, size float64, text string) *page {
	if p.fonts == nil {
		p.fonts = map[string]*Font{}
	}
	if p.fonts[font] == nil {
		p.fonts[font] = &Font{Family: mathfont.Identify(font)}
	}
	for _, c := range text {
		p.glyphs = append(p.glyphs, Glyph{Font: p.fonts[font], X: x, Y: y, Advance: size / 2, Size: size, Width: size, Char: c, Italic: font == italic})
		x += size / 2
	}
	return p
}

func (p *page) bar(x0, x1, y float64) *page {
	p.bars = append(p.bars, Bar{document.Box{X0: x0, Y0: y - 0.2, X1: x1, Y1: y + 0.2}, len(p.glyphs)})
	return p
}

func (p *page) read() (formulas string, confidence float64) {
	words, _ := Find(p.glyphs, p.bars)
	confidence = 1
	for _, w := range words {
		formulas, confidence = formulas+w.LaTeX+" ", min(confidence, w.Confidence)
	}
	return strings.TrimSpace(formulas), confidence
}

func TestFind(t *testing.T) {
	for _, c := range []struct {
		name     string
		page     *page
		want     string
		doubtful bool
	}{
		{
			name: "one upright letter in brackets",
			page: new(page).put(mathItalic, 0, 100, 10, "y").put(roman, 8, 100, 10, "=").put(mathItalic, 17, 100, 10, "a").
				put("CambriaMath", 0, 140, 10, "(l)"),
			want: `y = a`,
		},
		{
			name: "a fraction whose bar is drawn last",
			page: new(page).put(mathItalic, 0, 100, 10, "y").put(roman, 8, 100, 10, "=").put(mathItalic, 17, 93, 10, "a").put(mathItalic, 17, 107, 10, "b").bar(17, 22, 97.5),
			want: `y = \frac{a}{b}`,
		},
		{
			name: "glyphs that are drawn font by font",
			page: new(page).put(roman, 21, 96, 7, "2").put(italic, 35, 100, 10, "c").put(italic, 0, 100, 10, "a").put(italic, 16, 100, 10, "b").
				put(greek, 27, 100, 10, "+").put(greek, 8, 100, 10, "="),
			want: `a = b^2 + c`,
		},
		{
			name: "Unicode's alphabets",
			page: new(page).put("CambriaMath", 0, 100, 10, "𝒙").put("CambriaMath", 8, 100, 10, "∈").put("CambriaMath", 16, 100, 10, "ℝ").put("CambriaMath", 21, 96, 7, "𝑛"),
			want: `\boldsymbol{x} \in \mathbb{R}^n`,
		},
		{
			name: "an unknown glyph",
			page: new(page).put(mathItalic, 0, 100, 10, "a\uFFFDb").put(roman, 15, 96, 7, "2"),
			want: "a\uFFFDb^2", doubtful: true,
		},
		{
			name: "a bar that belongs to nothing",
			page: new(page).put(mathItalic, 0, 100, 10, "a").bar(1, 13, 97).put(mathItalic, 5, 100, 10, "bc").put(roman, 15, 96, 7, "2"),
			want: "abc^2", doubtful: true,
		},
		{name: "a lone variable", page: new(page).put(roman, 0, 100, 10, "where ").put(mathItalic, 30, 100, 10, "x").put(roman, 35, 100, 10, " is")},
		{name: "a tolerance and a unit", page: new(page).put(roman, 0, 100, 10, "12.5 ").put(greek, 25, 100, 10, "±").put(roman, 30, 100, 10, " 0.4 ").put(greek, 55, 100, 10, "μ").put(roman, 60, 100, 10, "m")},
		{name: "a chemical name", page: new(page).put(greek, 0, 100, 10, "∼").put(roman, 5, 100, 10, "5 CO").put(roman, 25, 102, 7, "2")},
		{name: "a sum in a table", page: new(page).put(greek, 0, 50, 10, "≥").put(roman, 0, 100, 10, "1250").bar(0, 20, 101.2).put(roman, 0, 110, 10, "3400")},
		{
			name: "two rows of a table",
			page: new(page).put(mathItalic, 0, 100, 10, "n").put(roman, 20, 100, 10, "Time").bar(0, 40, 103).put(roman, 0, 113, 10, "1").put(roman, 20, 113, 10, "2.50"),
		},
	} {
		if got, confidence := c.page.read(); got != c.want || confidence < MinConfidence != c.doubtful {
			t.Errorf("%s: got %q with confidence %v, want %q", c.name, got, confidence, c.want)
		}
	}
}

func TestDisplayAlignsAtRelationsAndKeepsProse(t *testing.T) {
	font := &document.Font{}
	word := func(x, width float64, text, formula string) document.Word {
		w := document.Word{Text: text, Box: document.Box{X0: x, X1: x + width, Y1: 10}, Size: 10, Font: font}
		if formula != "" {
			w.Formula = &document.WordFormula{LaTeX: formula, Relation: formula[0] == '='}
		}
		return w
	}
	got := Display([]document.Line{
		{Box: document.Box{X1: 30}, Words: []document.Word{word(0, 10, "a", "a"), word(13, 17, "=b", "= b")}},
		{Box: document.Box{X0: 13, X1: 80}, Words: []document.Word{word(13, 17, "=c", "= c"), word(40, 10, "if", ""), word(53, 20, "50%", "")}},
	})
	if want := `\begin{aligned} a &= b \\ &= c \quad \text{if }50\% \end{aligned}`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

// FuzzFind scatters glyphs and bars closely, so that every rule meets what it doesn't expect.
func FuzzFind(f *testing.F) {
	for seed := range uint64(300) {
		f.Add(seed)
	}
	chars := []rune("xyf12=+−,.()[]{}|√∑∫→ˆ¯′\u0338/⎛⎝╭╮╰╯╞⏟\uFFFD limo")
	fonts := []string{roman, italic, greek, mathItalic, "CMR10", "CMSY10", "CMEX10", "CambriaMath"}
	f.Fuzz(func(t *testing.T, seed uint64) {
		random, p := rand.New(rand.NewPCG(seed, 1)), new(page)
		for x := 0.0; len(p.glyphs) < 60; x += float64(random.IntN(5)*5 - 5) {
			y := 100 + []float64{0, 0, 0, 0, -4, 2, -7, 7, 12}[random.IntN(9)]
			if random.IntN(8) == 0 {
				p.bar(x, x+float64(5+5*random.IntN(3)), y-2.5)
			}
			p.put(fonts[random.IntN(len(fonts))], x, y, []float64{10, 10, 7, 5}[random.IntN(4)], string(chars[random.IntN(len(chars))]))
			if g := &p.glyphs[len(p.glyphs)-1]; g.Font.Role != mathfont.Text {
				g.Ink = &document.Box{Y0: -0.7, X1: 0.5, Y1: []float64{0, 0, 1.5, -0.5}[random.IntN(4)]}
			}
		}
		words, _ := Find(p.glyphs, p.bars)
		for i, w := range words {
			if latex.Balance(w.LaTeX) != w.LaTeX || w.First >= w.End || w.End > len(p.glyphs) || i > 0 && w.First < words[i-1].End {
				t.Errorf("glyphs %d to %d: %s", w.First, w.End, w.LaTeX)
			}
			// Whatever the structure, no digit may be lost.
			for _, digit := range "12" {
				if slices.ContainsFunc(p.glyphs[w.First:w.End], func(g Glyph) bool { return g.Char == digit }) && !strings.ContainsRune(w.LaTeX, digit) {
					t.Errorf("%s has lost a %c of %s", w.LaTeX, digit, w.Text)
				}
			}
		}
	})
}

func TestRuleOverFootnotesIsNoFractionBar(t *testing.T) {
	for text, isFraction := range map[string]bool{"ships that came": true, "ships that came over that long grey sand bank each year": false} {
		p, width := new(page), 5*float64(len(text)+2)
		p.put(mathItalic, 0, 100, 10, "x").put(roman, 10, 100, 10, text).bar(0, width, 104).put(roman, 5, 114, 10, text)
		if got, _ := p.read(); strings.Contains(got, `\frac`) != isFraction {
			t.Errorf("%s: got %q", text, got)
		}
	}
}

func TestALongNumeratorAfterAnEqualsSign(t *testing.T) {
	const text = "total work injuries that needed medical care during this year"
	width := 5 * float64(len(text))
	p := new(page).put(mathItalic, 0, 100, 10, "r").put(roman, 8, 100, 10, "=").
		put(roman, 17, 93, 10, text).bar(17, 17+width, 97.5).put(roman, 17+width/2-12.5, 107, 10, "hours")
	if got, _ := p.read(); !strings.Contains(got, `\frac`) {
		t.Errorf("got %q", got)
	}
}

package latex

import (
	"encoding/xml"
	"errors"
	"io"
	"strings"
	"testing"
)

func TestLinear(t *testing.T) {
	for formula, want := range map[string]string{
		`x^2 = \frac{a+b}{2}`:                             "x² = (a + b)/2",
		`\sum_{j=1}^{n} a_j b_j`:                          "∑_(j=1)ⁿ a_j b_j",
		`\frac{1}{2}x - \frac{1}{2x}`:                     "(1/2)x − 1/(2x)",
		`-\sqrt[3]{x+1} \leq 10^{-3}`:                     "−³√(x + 1) ≤ 10⁻³",
		`f'(x) \not\in \mathbb{R}`:                        "f′(x) ∉ ℝ",
		`2\sin x \log(y)`:                                 "2 sin x log(y)",
		`\begin{pmatrix} a & b \\ c & d \end{pmatrix}`:    "(a, b; c, d)",
		`\left\{ \hat{x} \mid x \text{ is odd} \right\}`:  "{x\u0302 ∣ x is odd}",
		`\binom{n}{k} \unknown`:                           `(n choose k)\unknown`,
		`\begin{aligned} a &= b \\ &= c \\ \end{aligned}`: "a = b; = c",
	} {
		if got := Linear(formula); got != want {
			t.Errorf("Linear(%s) = %s, want %s", formula, got, want)
		}
	}
}

func TestMathML(t *testing.T) {
	for formula, want := range map[string]string{
		`x_i^2`:              `<msubsup><mi>x</mi><mi>i</mi><mn>2</mn></msubsup>`,
		`\frac12<\mathbb{Z}`: `<mrow><mfrac><mn>1</mn><mn>2</mn></mfrac><mo>&lt;</mo><mi>ℤ</mi></mrow>`,
		`\sum_k`:             `<munder><mo>∑</mo><mi>k</mi></munder>`,
		`\text{<b>&}`:        `<mtext>&lt;b&gt;&amp;</mtext>`,
	} {
		if got := MathML(formula, false); got != "<math>"+want+"</math>" {
			t.Errorf("MathML(%s) = %s, want %s", formula, got, want)
		}
	}
}

func TestSymbolsIgnoreSpelling(t *testing.T) {
	a, b := Symbols(`\left( \mathbf{x}_1 \le \dfrac{\alpha}{2} \right) \cdot y`), Symbols(`(x_{1} ≤ \frac α2)·y`)
	if string(a) != "(x1≤α2)⋅y" || string(b) != string(a) {
		t.Errorf("got %s and %s", string(a), string(b))
	}
}

func FuzzMathML(f *testing.F) {
	for _, seed := range []string{`\left<x\right`, `\begin{cases} a & \\[`, `\sqrt[`, `}{^_'\`, `\not`, `\text{"></math><script>`, strings.Repeat(`\frac{`, 500)} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, formula string) {
		Linear(formula)
		printable := strings.Map(func(c rune) rune { return min(max(c, ' '), 0xD7FF) }, formula) // XML has no controls
		decoder := xml.NewDecoder(strings.NewReader(MathML(printable, true)))
		for {
			token, err := decoder.Token()
			if errors.Is(err, io.EOF) {
				return
			}
			if err != nil {
				t.Fatal(err)
			}
			if start, ok := token.(xml.StartElement); ok && start.Name.Local[0] != 'm' {
				t.Fatalf("element %s", start.Name.Local)
			}
		}
	})
}

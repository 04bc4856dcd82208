package pipeline_test

import (
	"slices"
	"strings"
	"testing"

	"vlmocr/document"
	"vlmocr/internal/testutil/formulatest"
	"vlmocr/internal/testutil/pdftest"
	"vlmocr/output"
)

// hasFormulas checks that the document has just these formulas, and no doubt about them.
func (c converted) hasFormulas(want ...string) {
	c.t.Helper()
	var got []string
	for _, b := range c.Pages[0].Blocks {
		text := slices.Clone(b.Text)
		for cell := range b.Table.Cells() {
			text = append(text, cell.Text...)
		}
		for _, span := range text {
			if !span.Math {
				continue
			}
			if got = append(got, span.Text); b.Doubt != "" || b.Confidence < 0.9 {
				c.t.Errorf("%s has doubt %q and confidence %v", span.Text, b.Doubt, b.Confidence)
			}
		}
	}
	if !slices.EqualFunc(got, want, func(a, b string) bool { return formulatest.Tree(a) == formulatest.Tree(b) }) {
		c.t.Errorf("got:\n%s\nwant:\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func TestFormulasFromTeX(t *testing.T) {
	for _, name := range []string{"dvips", "times", "lualatex"} {
		t.Run(name, func(t *testing.T) {
			c := convertFile(t, "testdata/formulas/"+name+".pdf")
			c.hasFormulas(`S_n^2`, `f : X \to \mathbb{R}^n`, `\|f\|_\infty \leq 1`, `f'(x) \neq 0`,
				`a_{k+1} = \alpha a_k + \beta a_{k-1} + \gamma a_{k-2} + \delta a_{k-3} + \lambda a_{k-4} + \mu a_{k-5} + \theta a_{k-6} + \rho a_{k-7} + \sigma`,
				`x \mapsto \hat{x}_{i_j}`,
				`S_n = \sum_{j=1}^n \frac{\sqrt[3]{x_j^2 + 1}}{2j - 1} + \binom{n}{k},`,
				`\begin{aligned} \lim_{n\to\infty} S_n &= \int_0^1 (\frac{t}{2})^2 \sin t dt \\ &\leq \underbrace{a + b + c}_{\text{three terms}}. \end{aligned}`,
				`A = \begin{pmatrix} 1 & -\overline{z} \\ z & 0 \end{pmatrix}, s(x) = \begin{cases} 1 & \text{if} x > 0 \\ 0 & \text{otherwise} \end{cases}`,
				`\mathcal{H} \otimes \mathfrak{g}`, `O(h^2)`, `|h|^3`, `x_k > 1`, `x_k \leftarrow x_k/2`, `p^2 < 1`)
			c.has("# Bounds on the sum $S_n^2$ of squares", `\tag{1}`+"\n$$",
				`costs \$25 or \$30, weighs 12 kg, and emits CO<sub>2</sub> at 20% of the rate in Table 3 of [4].[^1]`,
				"- The space $", `| Midpoint | $\vert h\vert ^3$ | 30 |`,
				"1: **while** $x_k > 1$ **do**  \n2: \u2003", "3: **end while**", "[^1]: It holds for $p^2 < 1$ only.")
			c.lacks("$k$") // a lone letter stays text
			if c.count(document.TableBlock) != 1 {
				t.Error("the pseudo-code is a table")
			}
		})
	}
}

func TestFormulasFromLibreOffice(t *testing.T) {
	convertFile(t, "testdata/formulas/libreoffice.pdf").hasFormulas(`a^2 + b^2 = c^2`, `x = \frac{-b \pm \sqrt{b^2 - 4ac}}{2a}`, `w_i \geq 0`,
		`\mu = \frac{1}{n} \sum_{i=1}^n w_i x_i`, `A = \int_0^1 (\frac{x}{2})^3 dx`, `\hat{R} = \begin{bmatrix} 0 & -1 \\ 1 & 0 \end{bmatrix}`)
}

func TestFormulasAsPlainText(t *testing.T) {
	c := convertFile(t, "testdata/formulas/dvips.pdf")
	for _, text := range []string{c.encode(output.Text, output.Options{}), c.encode(output.Markdown, output.Options{PlainMath: true})} {
		if !strings.Contains(text, "f′(x) ≠ 0") || !strings.Contains(text, "O(h²)") || !strings.Contains(text, "(n choose k), (1)") || strings.Contains(text, `\frac`) {
			t.Errorf("got:\n%s", text)
		}
	}
	if !strings.Contains(c.encode(output.JSON, output.Options{PlainMath: true}), `\\frac`) {
		t.Error("the JSON has lost the LaTeX")
	}
}

func TestMatrixWithoutDelimitersIsOneDoubtfulFormula(t *testing.T) {
	for name, test := range map[string]struct {
		// x and y are where the stack of two rows begins. The formula's baseline is at 500.
		x, y   int
		broken bool
	}{"beside the formula": {225, 506, true}, "in the next column": {400, 506, false}, "below it": {225, 484, false}} {
		t.Run(name, func(t *testing.T) {
			pdf := pdftest.New()
			maths := codeFont{name: "CMMI10", means: itself}.add(pdf, "B=αβγδ+")
			pdf.Page().Lines(72, 200, prose...).Raw("BT 200 500 Td %s ET BT %d %d Td %s 0 -12 Td %s ET", maths.show("B="), test.x, test.y, maths.show("α+β"), maths.show("γ+δ"))
			b := convertPDF(t, pdf).block("B")
			if broken := b.Doubt == document.DoubtFormula && strings.Contains(b.PlainText(), `\delta`); broken != test.broken {
				t.Errorf("%q has the doubt %q", b.PlainText(), b.Doubt)
			}
		})
	}
}

func TestRaisedRingIsADegreeSign(t *testing.T) {
	pdf := pdftest.New()
	ring := codeFont{name: "CMSY7", means: itself}.add(pdf, "◦")
	small := strings.Replace(ring.show("◦"), " 10 Tf", " 7 Tf", 1)
	pdf.Page().Raw("BT 72 500 Td %s 4 Ts %s 0 Ts %s %s %s ET", pdftest.Show(pdftest.Regular, 10, "Keep it at 25"), small,
		pdftest.Show(pdftest.Regular, 10, "C and mark it with "), ring.show("◦"), pdftest.Show(pdftest.Regular, 10, " in the log."))
	convertPDF(t, pdf).has("at 25°C and", "with ◦ in")
}

func TestSyntaxOfACommandIsNoFormula(t *testing.T) {
	pdf := pdftest.New()
	maths := codeFont{name: "CMMI10", means: itself}.add(pdf, "<>αβ=")
	code := func(text string) string { return pdftest.Show(pdftest.Mono, 10, text) }
	pdf.Page().Lines(72, 200, prose...).
		Raw("BT 72 500 Td %s %s %s %s ET", pdftest.Show(pdftest.Regular, 10, "Where "), maths.show("α=β"), pdftest.Show(pdftest.Regular, 10, " holds, type "),
			code("size ")+maths.show("<")+code("width")+maths.show("><")+code("height")+maths.show(">"))
	convertPDF(t, pdf).hasFormulas(`\alpha = \beta`)
}

func TestDotLeadersAreNoFormula(t *testing.T) {
	pdf := pdftest.New()
	maths := codeFont{name: "CMMI10", means: itself}.add(pdf, ".,αβ=")
	pdf.Page().Lines(72, 200, prose...).
		Raw("BT 72 500 Td %s %s ET", pdftest.Show(pdftest.Regular, 10, "Take "), maths.show("α=β,...,β")).
		Raw("BT 72 450 Td %s %s %s ET", pdftest.Show(pdftest.Regular, 10, "Pipes"), maths.show(strings.Repeat(".", 30)), pdftest.Show(pdftest.Regular, 10, "12"))
	convertPDF(t, pdf).hasFormulas(`\alpha = \beta, ..., \beta`)
}

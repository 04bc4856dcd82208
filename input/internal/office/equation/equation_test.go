package equation

import (
	"regexp"
	"strings"
	"testing"

	"vlmocr/input/internal/office/xmltree"
)

func convert(t *testing.T, write func(*xmltree.Node) string, cases map[string]string) {
	// In the cases, 'x' is short for a run of text.
	run := regexp.MustCompile(`'([^']*)'`)
	for source, want := range cases {
		root, err := xmltree.Parse(t.Context(), strings.NewReader("<math>"+run.ReplaceAllString(source, "<r><t>$1</t></r>")+"</math>"), nil)
		if err != nil {
			t.Fatal(err)
		}
		if got := strings.Join(strings.Fields(write(root)), " "); got != want {
			t.Errorf("%s gives %s, want %s", source, got, want)
		}
	}
}

func TestOMML(t *testing.T) {
	convert(t, OMML, map[string]string{
		`'α≤𝑥%'<del>'y'</del>`: `\alpha \leq x\%`,
		`<sSup><e><f><num>'a'</num><den>'b'</den></f></e><sup>'2'</sup></sSup>`:                                `{\frac{a}{b}}^{2}`,
		`<rad><deg>'3'</deg><e>'x'</e></rad><rad><deg/><e>'y'</e></rad>`:                                       `\sqrt[3]{x}\sqrt{y}`,
		`<nary><naryPr><chr val="∑"/></naryPr><sub>'i'</sub><sup/><e>'x'</e></nary>`:                           `\sum_{i} x`,
		`<d><dPr><begChr val="{"/><endChr val=""/></dPr><e><eqArr><e>'a&amp;=1'</e><e>'b'</e></eqArr></e></d>`: `\left\{\begin{aligned} a&=1 \\ b \end{aligned}\right.`,
		`<func><fName>'log'</fName><e><acc><e>'x'</e></acc></e></func>`:                                        `\log \hat{x}`,
		`<m><mr><e>'a'</e><e>'b'</e></mr></m><r><rPr><nor/></rPr><t>per cent</t></r>`:                          `\begin{matrix} a & b \end{matrix}\text{per cent}`,
	})
}

func TestMathML(t *testing.T) {
	convert(t, MathML, map[string]string{
		`<mfrac><mi>π</mi><msqrt><mn>2.5</mn></msqrt></mfrac>`:                           `\frac{\pi}{\sqrt{2.5}}`,
		`<munder><mi>lim</mi><mi>n</mi></munder><mover><mi>v</mi><mo>→</mo></mover>`:     `\lim_{n} \vec{v}`,
		`<mfenced><mi>a</mi><msubsup><mi>b</mi><mn>1</mn><mn>2</mn></msubsup></mfenced>`: `\left(a,b_{1}^{2} \right)`,
		`<mfrac><mi>a</mi></mfrac>`: `a`,
		`<mmultiscripts><mi>C</mi><none/><mo>+</mo><mprescripts/><mn>6</mn><mn>14</mn></mmultiscripts>`: `{}_{6}^{14} C{}^{+}`,
		`<semantics><mi>x</mi><annotation encoding="application/x-tex">\chi</annotation></semantics>`:   `\chi`,
	})
}

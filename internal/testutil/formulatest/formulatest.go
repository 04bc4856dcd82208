// Package formulatest makes up formulas, and compares them by their structure.
package formulatest

import (
	"math/rand/v2"
	"regexp"
	"strings"

	"vlmocr/internal/text/latex"
)

var (
	layoutCommands = regexp.MustCompile(`\\(left|right)\b\.?|\\[bB]igg?[lrm]?\b|\\(limits|q?quad)\b|\\[,; ]`)
	synonyms       = strings.NewReplacer(`\\`, `\\`, `\tfrac`, `\frac`, `\dfrac`, `\frac`, `\mid`, "|", `\colon`, ":", `\mathscr`, `\mathcal`, `\text{ `, `\text{`, ` }`, "}")
)

// Tree is the same for two formulas that differ only in spelling, spacing and the size of brackets.
func Tree(formula string) string {
	rows := strings.Split(synonyms.Replace(formula), `\\`)
	for i, row := range rows {
		rows[i] = layoutCommands.ReplaceAllString(row, " ")
	}
	return latex.MathML(strings.Join(rows, `\\`), false)
}

// Generator makes up formulas. The same seed gives the same ones.
type Generator struct{ random *rand.Rand }

// NewGenerator returns a generator.
func NewGenerator(seed uint64) Generator { return Generator{rand.New(rand.NewPCG(seed, seed))} }

// Equation is two expressions with a relation. Only a display may have a matrix or cases.
func (g Generator) Equation(display bool) string {
	left, relation := g.term(1), g.pick(`= = = < \leq \geq \neq \in \subseteq \approx \to \mapsto \equiv \sim \Longrightarrow`)
	cell := func() string { return g.expression(0) }
	switch n := g.random.IntN(12); {
	case display && n == 0:
		kind := g.pick("pmatrix bmatrix vmatrix")
		return left + ` = \begin{` + kind + "} " + cell() + " & " + cell() + ` \\ ` + cell() + " & " + cell() + ` \end{` + kind + "}"
	case display && n == 1:
		return left + ` = \begin{cases} ` + cell() + ` & \text{if } ` + cell() + ` > 0 \\ ` + cell() + ` & \text{otherwise} \end{cases}`
	case display:
		return left + " " + relation + " " + g.expression(2)
	}
	return left + " " + relation + " " + g.expression(1)
}

func (g Generator) pick(choices string) string {
	all := strings.Fields(choices)
	return all[g.random.IntN(len(all))]
}

func (g Generator) letter() string {
	if g.random.IntN(3) == 0 {
		return g.pick(`\alpha \beta \gamma \delta \varepsilon \theta \lambda \mu \pi \rho \sigma \tau \phi \varphi \psi \omega \xi \Gamma \Delta \Phi \Omega`) + " "
	}
	return g.pick("a b c d f g h j k m n p q r s t u v w x y z A B F H L M N P R T V X Y")
}

func (g Generator) expression(depth int) string {
	text := g.term(depth)
	for range g.random.IntN(2) {
		text += " " + g.pick(`+ + - - \cdot \times \otimes \cup \pm`) + " " + g.term(depth)
	}
	return text
}

func (g Generator) index() string {
	switch g.random.IntN(7) {
	case 0:
		return g.letter() + g.pick("+ -") + g.pick("1 2")
	case 1:
		return g.letter() + g.pick("_ ^") + "{" + g.pick("1 2 i k") + "}"
	case 2, 3:
		return g.pick("0 1 2 3 12")
	}
	return g.letter()
}

func (g Generator) symbol() string {
	base := g.letter()
	switch g.random.IntN(10) {
	case 0:
		base = g.pick(`\hat \tilde \bar \dot \vec \overline`) + "{" + base + "}"
	case 1:
		base = g.pick(`\mathbb \mathcal \mathbf \mathfrak`) + "{" + g.pick("A C F N R Z") + "}"
	}
	switch g.random.IntN(8) {
	case 0, 1:
		return base + "_{" + g.index() + "}"
	case 2:
		return base + "^{" + g.index() + "}"
	case 3:
		return base + "_{" + g.index() + "}^{" + g.index() + "}"
	case 4:
		return base + g.pick(`' (x) (0,t)`)
	}
	return base
}

func (g Generator) term(depth int) string {
	if depth == 0 {
		return g.symbol()
	}
	inner := func() string { return g.expression(depth - 1) }
	switch g.random.IntN(14) {
	case 0, 1, 2:
		return `\frac{` + inner() + "}{" + inner() + "}"
	case 3:
		return g.pick(`\sqrt \sqrt \sqrt[3]`) + "{" + inner() + "}"
	case 4:
		return g.pick(`\sum \prod \bigcup`) + "_{" + g.letter() + "=1}^{" + g.index() + "} " + g.term(depth-1)
	case 5:
		return `\int_{0}^{` + g.index() + "} " + g.term(depth-1)
	case 6:
		return `\left(` + inner() + `\right)^{` + g.index() + "}"
	case 7:
		return g.pick(`\sin \log \exp \det`) + " " + g.symbol()
	case 8:
		return g.pick(`\lim \max \sup`) + "_{" + g.letter() + `\to\infty} ` + g.term(depth-1)
	case 9:
		pair := strings.Split(g.pick(`[~] \{~\} |~| \|~\| \langle~\rangle`), "~")
		return `\left` + pair[0] + " " + inner() + ` \right` + pair[1]
	case 10:
		return `\binom{` + g.symbol() + "}{" + g.letter() + "}"
	case 11:
		return g.pick("2 10 0.5") + g.symbol()
	}
	return g.symbol()
}

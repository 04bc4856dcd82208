// Package equation writes Office's equations and MathML as LaTeX. Start with [OMML] and [MathML].
package equation

import (
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// commandList has each character followed by the name of its command.
const commandList = `αalpha βbeta γgamma δdelta εvarepsilon ϵepsilon ζzeta ηeta θtheta ϑvartheta ιiota κkappa λlambda μmu µmu νnu
ξxi πpi ϖvarpi ρrho ϱvarrho σsigma ςvarsigma τtau υupsilon φvarphi ϕphi χchi ψpsi ωomega ΓGamma ΔDelta ∆Delta ΘTheta ΛLambda ΞXi
ΠPi ΣSigma ΥUpsilon ΦPhi ΨPsi ΩOmega ±pm ∓mp ×times ÷div ·cdot ⋅cdot ∙cdot ∘circ ⊕oplus ⊗otimes ≤leq ≥geq ≠neq ≈approx ≡equiv ∼sim
≃simeq ≅cong ∝propto ≪ll ≫gg ∈in ∉notin ∋ni ⊂subset ⊃supset ⊆subseteq ⊇supseteq ∪cup ∩cap ∖setminus ∅emptyset ∀forall ∃exists ¬neg
∧wedge ∨vee →rightarrow ←leftarrow ↔leftrightarrow ⇒Rightarrow ⇐Leftarrow ⇔Leftrightarrow ↦mapsto ↑uparrow ↓downarrow ∞infty ∂partial
∇nabla ℏhbar ℓell ∠angle ⊥perp ∥parallel ∣mid …ldots ⋯cdots ⋮vdots ⋱ddots ∑sum ∏prod ∐coprod ∫int ∬iint ∭iiint ∮oint ⋃bigcup ⋂bigcap
⋁bigvee ⋀bigwedge ⟨langle ⟩rangle 〈langle 〉rangle ⌊lfloor ⌋rfloor ⌈lceil ⌉rceil ‖Vert \backslash ~sim`

var commands = sync.OnceValue(func() map[rune]string {
	table := map[rune]string{
		'−': "-", '∗': "*", '′': "'", '″': "''", '{': `\{`, '}': `\}`, '#': `\#`, '$': `\$`, '%': `\%`, '&': `\&`, '_': `\_`, '^': `\hat{}`, '°': `{}^{\circ}`,
		'ℝ': `\mathbb{R}`, 'ℕ': `\mathbb{N}`, 'ℤ': `\mathbb{Z}`, 'ℚ': `\mathbb{Q}`, 'ℂ': `\mathbb{C}`, 'ⅆ': "d", 'ⅇ': "e", 'ⅈ': "i", 'ℎ': "h",
		'\u2061': "", '\u2062': "", '\u2063': "", '\u2064': "", '\u200b': "", // invisible operators
	}
	for entry := range strings.FieldsSeq(commandList) {
		r, size := utf8.DecodeRuneInString(entry)
		table[r] = `\` + entry[size:] + " "
	}
	return table
})

// symbols writes characters in math mode.
func symbols(text string) string {
	var out strings.Builder
	for _, r := range text {
		const italicFirst, italicLast = '𝐴', '𝑧' // PowerPoint stores variables as these
		if r >= italicFirst && r <= italicLast {
			r = []rune("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz")[r-italicFirst]
		}
		if command, known := commands()[r]; known {
			out.WriteString(command)
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

var textEscaper = strings.NewReplacer(`\`, `\textbackslash `, "{", `\{`, "}", `\}`, "#", `\#`, "$", `\$`, "%", `\%`, "&", `\&`, "_", `\_`, "^", `\^{}`, "~", `\~{}`)

func words(text string) string { return `\text{` + textEscaper.Replace(text) + "}" }

const functions = " arccos arcsin arctan arg cos cosh cot coth csc deg det dim exp gcd inf ker lg lim liminf limsup ln log max min sec sin sinh sup tan tanh "

// upright writes a name that is not set in italics, such as that of a function or a unit.
func upright(name string) string {
	switch {
	case name == "" || strings.ContainsFunc(name, func(r rune) bool { return r > unicode.MaxASCII || !unicode.IsLetter(r) }):
		return symbols(name)
	case strings.Contains(functions, " "+name+" "):
		return `\` + name + " "
	}
	return `\mathrm{` + name + "}"
}

// styled applies a font that MathML and OMML name alike.
func styled(formula, variant string) string {
	if command := map[string]string{"bold": `\mathbf`, "double-struck": `\mathbb`, "script": `\mathcal`, "fraktur": `\mathfrak`}[variant]; command != "" {
		return command + group(formula)
	}
	return formula
}

func group(formula string) string { return "{" + strings.TrimSpace(formula) + "}" }

// isAtom reports whether a formula is one character or one command.
func isAtom(formula string) bool {
	return utf8.RuneCountInString(formula) == 1 || strings.HasPrefix(formula, `\`) && !strings.ContainsFunc(formula[1:], func(r rune) bool { return !unicode.IsLetter(r) })
}

func scripts(base, sub, sup string) string {
	if base = strings.TrimSpace(base); !isAtom(base) {
		base = group(base)
	}
	if sub != "" {
		base += "_" + group(sub)
	}
	if sup != "" {
		base += "^" + group(sup)
	}
	return base + " "
}

func root(radicand, degree string) string {
	if degree == "" {
		return `\sqrt` + group(radicand)
	}
	return `\sqrt[` + degree + "]" + group(radicand)
}

func fenced(opening, body, closing string) string {
	delimiter := func(d string) string {
		if d == "" {
			return ". "
		}
		return symbols(d)
	}
	return `\left` + delimiter(opening) + body + `\right` + delimiter(closing)
}

func environment(name string, rows []string) string {
	return `\begin{` + name + "} " + strings.Join(rows, ` \\ `) + ` \end{` + name + "}"
}

// marksAbove and marksBelow have the commands for accents and braces, in their spacing and combining forms.
var (
	marksAbove = map[string]string{
		"^": `\hat`, "ˆ": `\hat`, "\u0302": `\hat`, "~": `\tilde`, "˜": `\tilde`, "\u0303": `\tilde`, "¯": `\overline`, "‾": `\overline`, "\u0304": `\bar`, "\u0305": `\overline`,
		"˙": `\dot`, "\u0307": `\dot`, "¨": `\ddot`, "\u0308": `\ddot`, "→": `\vec`, "\u20d7": `\vec`, "\u030c": `\check`, "\u0306": `\breve`, "⏞": `\overbrace`,
	}
	marksBelow = map[string]string{"_": `\underline`, "\u0332": `\underline`, "⏟": `\underbrace`}
)

// stacked puts something above or below a base. mark is that thing's plain text.
func stacked(base, script, mark string, above bool) string {
	marks, command, sub, sup := marksBelow, `\underset`, script, ""
	if above {
		marks, command, sub, sup = marksAbove, `\overset`, "", script
	}
	if accent := marks[mark]; accent != "" {
		return accent + group(base)
	}
	if takesLimits(base) {
		return scripts(base, sub, sup)
	}
	return command + group(script) + group(base)
}

func takesLimits(base string) bool {
	return strings.Contains(` \sum \prod \coprod \int \iint \oint \bigcup \bigcap \lim \max \min \sup \inf `, " "+strings.TrimSpace(base)+" ")
}

// fraction writes one of the kinds that OMML names.
func fraction(numerator, denominator, kind string) string {
	switch kind {
	case "noBar":
		return `\genfrac{}{}{0pt}{}` + group(numerator) + group(denominator)
	case "lin":
		return group(numerator) + "/" + group(denominator)
	}
	return `\frac` + group(numerator) + group(denominator)
}

// Package equation writes Office's equations and MathML as LaTeX. Start with [OMML] and [MathML].
package equation

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"vlmocr/internal/text/latex"
)

// special has the characters that LaTeX reserves, and those that only equation editors use.
func special(r rune) (command string, known bool) {
	switch r {
	case '{', '}', '#', '$', '%', '&', '_':
		return `\` + string(r), true
	case '\\':
		return `\backslash `, true
	case '^':
		return `\hat{}`, true
	case '~':
		return `\sim `, true
	case '′':
		return "'", true
	case '°':
		return `{}^{\circ}`, true
	case 'ⅆ', 'ⅇ', 'ⅈ', 'ℎ':
		return norm.NFKC.String(string(r)), true
	case '\u2061', '\u2062', '\u2063', '\u2064', '\u200b': // invisible operators
		return "", true
	}
	return "", false
}

// symbols writes characters in math mode.
func symbols(text string) string {
	var out strings.Builder
	for _, r := range text {
		if r >= '𝐴' && r <= '𝑧' || r >= '𝛢' && r <= '𝜛' { // PowerPoint stores variables as italic characters
			r, _ = utf8.DecodeRuneInString(norm.NFKC.String(string(r)))
		}
		if command, known := special(r); known {
			out.WriteString(command)
		} else if command, known := latex.Command(r); known && r > unicode.MaxASCII {
			out.WriteString(command + " ")
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// upright writes a name that is not set in italics, such as that of a function or a unit.
func upright(name string) string {
	if name == "" || strings.ContainsFunc(name, func(r rune) bool { return r > unicode.MaxASCII || !unicode.IsLetter(r) }) {
		return symbols(name)
	}
	if command := functionName(name); command != name {
		return command
	}
	return `\mathrm{` + name + "}"
}

// functionName gives the command for a name such as "sin", and leaves any other formula as it is.
func functionName(name string) string {
	if latex.IsOperatorName(name) || takesLimits(`\`+name) {
		return `\` + name + " "
	}
	return name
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
	return strings.Contains(` \sum \prod \coprod \int \iint \oint \bigcup \bigcap \lim \liminf \limsup \max \min \sup \inf \det \gcd `, " "+strings.TrimSpace(base)+" ")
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

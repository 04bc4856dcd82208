// Package latex works on formulas that are written in LaTeX. [Safe], [Balance] and
// [CutNumber] clean up what a model wrote. [MathML], [Linear] and [Symbols] give a
// formula in other forms, and [Command] is the table of symbols.
package latex

import (
	"regexp"
	"strings"
	"sync"
)

// patterns are compiled on first use, as a run without a model needs none.
var patterns = sync.OnceValue(func() (p struct{ markup, active, tag, trailing, number, wrapper *regexp.Regexp }) {
	p.markup = regexp.MustCompile(`(?is)<script\b.*?</script\s*>|</?(script|iframe|svg|img|style)\b[^<>]*>|<[a-z]+\s[^<>]*\b(on[a-z]{3,}|src|href|style)\s*=[^<>]*>`)
	// These load, link or restyle in KaTeX and MathJax; the first argument is the target.
	p.active = regexp.MustCompile(`\\(href|url|includegraphics|html[A-Z][a-z]+|require|unicode|style|class|cssId|data|mmlToken|label|input|include)\b\*?\s*(\[[^\]]*\])?\s*(\{[^{}]*\})?` +
		`|\\([gex]?def|let|futurelet|csname|(re)?newcommand|providecommand|(re)?newenvironment)\b`)
	p.tag = regexp.MustCompile(`\\(?:tag\*?|eqno)\s*(?:\{([^{}]*)\}|(\([^()]*\)))`)
	p.trailing = regexp.MustCompile(`(?:\\q?quad\s*|\\hfill\s*)+(?:\\(?:text|mathrm)\s*\{\s*(\([^()]*\))\s*\}|(\([^()]*\)))$`)
	p.number = regexp.MustCompile(`^\((?:(?:[A-Z]{1,3}[.-]?)?\d{1,4}(?:[.-]\d{1,3}){0,3}[a-z]?['′]?|\*{1,3}|[ivxIVX]{1,5})\)$`)
	p.wrapper = regexp.MustCompile(`\\(begin|end)\{(equation|displaymath|math)\*?\}`)
	return p
})

// Safe returns a formula on one line that can stand between dollar signs in
// Markdown: it cannot close them, and holds no tag, link or image even for a
// viewer that knows no maths.
func Safe(formula string) string {
	// Taking one thing out can bring the halves of another together.
	for before := ""; before != formula; {
		before = formula
		formula = patterns().markup.ReplaceAllString(formula, " ")
		formula = patterns().active.ReplaceAllString(formula, " ")
		formula = escapeMarkup(formula)
	}
	return formula
}

func escapeMarkup(formula string) string {
	formula = strings.ReplaceAll(formula, "`", "'")
	var out strings.Builder
	escaped := false
	for i := range len(formula) {
		c := formula[i]
		switch {
		case c == '$' && !escaped:
			c = ' '
		case c == '%' && !escaped:
			out.WriteByte('\\') // on one line, a comment would hide all that follows
		}
		out.WriteByte(c)
		// A space means nothing in maths, and undoes a tag or a link.
		if next := formula[i+1:]; next != "" && (c == '<' && (isLetter(next[0]) || strings.Contains("/!?", next[:1])) || c == ']' && next[0] == '(') {
			out.WriteByte(' ')
		}
		escaped = c == '\\' && !escaped
	}
	formula = strings.Join(strings.Fields(out.String()), " ")
	if backslashes := len(formula) - len(strings.TrimRight(formula, `\`)); backslashes%2 == 1 {
		return formula[:len(formula)-1]
	}
	return formula
}

// IsNumber reports whether s looks like an equation's number, such as (2a).
func IsNumber(s string) bool { return patterns().number.MatchString(s) }

// CutNumber separates a displayed formula from its number, which comes in brackets
// as it is printed. A formula with several numbers keeps them all.
func CutNumber(formula string) (rest, number string) {
	formula = strings.TrimSpace(patterns().wrapper.ReplaceAllString(formula, " "))
	for _, pattern := range []*regexp.Regexp{patterns().tag, patterns().trailing} {
		found := pattern.FindAllStringSubmatch(formula, 2)
		if len(found) != 1 {
			continue
		}
		number = "(" + strings.Trim(found[0][1]+found[0][2], "() ") + ")"
		if IsNumber(number) {
			return strings.TrimSpace(pattern.ReplaceAllString(formula, " ")), number
		}
	}
	return formula, ""
}

func isLetter(c byte) bool { return c|0x20 >= 'a' && c|0x20 <= 'z' }

package latex

import (
	"slices"
	"strings"
)

// group is something that was opened, by the text that closes it.
type group string

const (
	brace group = "}"
	fence group = `\right.`
)

// Balance closes the braces, \left and \begin that a formula leaves open, and
// drops the closers that close nothing. Lines with alignment marks get the environment
// that they lack. A balanced formula comes back as it is.
func Balance(formula string) string {
	var (
		out     strings.Builder
		open    []group
		aligned bool
	)
	closeDownTo := func(depth int) {
		for _, g := range slices.Backward(open[depth:]) {
			out.WriteString(string(g))
		}
		open = open[:depth]
	}
	// closes reports whether g is open, and closes what was opened after it.
	closes := func(g group) bool {
		for depth, candidate := range slices.Backward(open) {
			if candidate == g {
				closeDownTo(depth + 1)
				open = open[:depth]
				return true
			}
		}
		return false
	}
	for formula != "" {
		token := nextToken(formula)
		formula = formula[len(token):]
		switch {
		case token == "{":
			open = append(open, brace)
		case token == `\left`:
			open = append(open, fence)
		case strings.HasPrefix(token, `\begin{`):
			open = append(open, group(`\end`+strings.TrimPrefix(token, `\begin`)))
		case token == "&" || token == `\\`:
			// A fence cannot reach into the next cell either, so it ends and starts again.
			depth := len(open)
			for depth > 0 && open[depth-1] == fence {
				depth--
			}
			aligned = aligned || depth == 0 && token == "&"
			token = strings.Repeat(string(fence), len(open)-depth) + token + strings.Repeat(`\left.`, len(open)-depth)
		case token == `\right`:
			// A fence cannot reach out of its group; its bracket stays, at plain size.
			if len(open) == 0 || open[len(open)-1] != fence || !closes(fence) {
				token, formula = " ", strings.TrimPrefix(formula, ".")
			}
		case token == "}" || strings.HasPrefix(token, `\end{`):
			if !closes(group(token)) {
				token = " "
			}
		}
		out.WriteString(token)
	}
	closeDownTo(0)
	if aligned {
		return `\begin{aligned}` + strings.TrimSpace(out.String()) + `\end{aligned}`
	}
	return strings.TrimSpace(out.String())
}

// nextToken is a byte, an escaped byte, or a command; \begin and \end come with
// their environment's name.
func nextToken(s string) string {
	if s[0] != '\\' || len(s) == 1 {
		return s[:1]
	}
	end := lettersEnd(s, 1)
	if command := s[:end]; (command == `\begin` || command == `\end`) && strings.HasPrefix(s[end:], "{") {
		name := lettersEnd(s, end+1)
		for _, closer := range []string{"}", "*}"} {
			if strings.HasPrefix(s[name:], closer) {
				return s[:name+len(closer)]
			}
		}
	}
	return s[:max(end, 2)]
}

func lettersEnd(s string, from int) int {
	for from < len(s) && isLetter(s[from]) {
		from++
	}
	return from
}

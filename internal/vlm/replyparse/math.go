package replyparse

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"vlmocr/internal/text/unicodes"
)

var (
	lazyEnvironment = lazy(`^\\begin(\{(?:equation|align|gather|multline|eqnarray|displaymath)\*?\})`)
	lazyProseWord   = lazy(`\pL{3}|\||</?t[dh]`)
)

// findMath reads the formula that rest starts with, if it starts with one.
func findMath(before, rest string) (placeholder, bool) {
	switch {
	case strings.HasPrefix(rest, "$$"):
		a, ok := between(displayMath, rest, "$$", "$$")
		return a, ok && (hasMathSign(a.content) || standsAlone(before, rest, a) || !lazyProseWord().MatchString(a.content))
	case strings.HasPrefix(rest, `\[`): // or a bracket that was escaped: \[1\]
		a, ok := between(displayMath, rest, `\[`, `\]`)
		return a, ok && (hasMathSign(a.content) || standsAlone(before, rest, a) && strings.TrimSpace(a.content) != a.content)
	case strings.HasPrefix(rest, `\(`):
		return between(inlineMath, rest, `\(`, `\)`)
	case rest[0] == '$':
		a, ok := between(inlineMath, rest, "$", "$")
		return a, ok && !isMoney(before, a.content, rest[len(a.raw):])
	}
	if name := lazyEnvironment().FindStringSubmatch(rest); name != nil {
		a, ok := between(displayMath, rest, name[0], `\end`+name[1])
		a.content = a.raw
		return a, ok
	}
	return placeholder{}, false
}

// between finds the first closer that isn't escaped.
func between(kind placeholderKind, rest, opener, closer string) (placeholder, bool) {
	for at := len(opener); at < len(rest); at++ {
		switch {
		case strings.HasPrefix(rest[at:], closer):
			content := rest[len(opener):at]
			spansParagraphs := strings.Contains(strings.TrimSpace(content), "\n\n") && (kind == inlineMath || !hasMathSign(content))
			return placeholder{kind, rest[:at+len(closer)], content}, strings.Trim(content, "$ \t\n") != "" && !spansParagraphs
		case rest[at] == '\\':
			at++
		}
	}
	return placeholder{}, false
}

func standsAlone(before, rest string, a placeholder) bool {
	after := strings.TrimLeft(rest[len(a.raw):], " ")
	return startsLine(before) && (after == "" || after[0] == '\n' || after[0] == '(')
}

func hasMathSign(s string) bool { return strings.ContainsAny(s, `\^_=+`) }

// isMoney reports whether two dollar signs are currency, or a shell's, and what
// lies between them only text.
func isMoney(before, content, after string) bool {
	trimmed := strings.TrimSpace(content)
	first, next := unicodes.First(content), unicodes.First(after)
	padLeft, padRight := unicode.IsSpace(first), unicode.IsSpace(unicodes.Last(content))
	command := strings.Contains(strings.ReplaceAll(content, `\$`, ""), `\`)
	switch {
	case strings.Contains(content, "</t"): // the two are in different cells
		return true
	case padLeft != padRight:
		return true
	case padLeft: // document models write "$ x $"
		return !hasMathSign(content) && (utf8.RuneCountInString(trimmed) > 1 || !unicode.IsLetter(unicodes.First(trimmed)))
	case command || strings.ContainsAny(content, "^{"):
		return false
	case unicode.IsDigit(next), unicode.IsDigit(unicodes.Last(before)), strings.ContainsRune(",.;)", first):
		return true
	case unicode.IsDigit(first):
		return lazyProseWord().MatchString(content)
	}
	return next < utf8.RuneSelf && unicode.IsLetter(next) && lazyProseWord().MatchString(content)
}

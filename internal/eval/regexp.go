package eval

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/dlclark/regexp2"
	"github.com/dlclark/regexp2/syntax"
)

// matchTimeout stops catastrophic backtracking.
const matchTimeout = 5 * time.Second

// compilePythonRegexp compiles a pattern in Python's syntax, with ^ and $
// matching at each line. Go's regexp has no look-around or back-references.
func compilePythonRegexp(pattern string) (*regexp2.Regexp, error) {
	re, err := regexp2.Compile(translateRegexp(pattern), regexp2.Multiline)
	if err != nil {
		reason := err.Error()
		// The full message would quote the translation, not what the user wrote.
		if syntaxErr, ok := errors.AsType[*syntax.Error](err); ok {
			reason = fmt.Sprintf(string(syntaxErr.Code), syntaxErr.Args...)
		}
		return nil, fmt.Errorf("bad pattern %s: %s", quoteShort(pattern), reason)
	}
	re.MatchTimeout = matchTimeout
	return re, nil
}

// translateRegexp rewrites the Python constructs that regexp2's .NET syntax interprets differently.
func translateRegexp(pattern string) string {
	var out strings.Builder
	inClass := false
	for rest := pattern; rest != ""; {
		from, to := rest[:1], rest[:1]
		switch {
		case from == `\` && len(rest) > 1:
			from = rest[:2]
			to = translateEscape(from, inClass)
		case inClass && from == "[":
			to = `\[`
		case inClass:
			inClass = from != "]"
		case from == "[":
			// A "]" that comes first is a member, not the end.
			from = rest[:len(rest)-len(strings.TrimPrefix(strings.TrimPrefix(rest[1:], "^"), "]"))]
			to, inClass = from, true
		case strings.HasPrefix(rest, "(?P<"):
			from, to = "(?P<", "(?<"
		case strings.HasPrefix(rest, "(?P=") && strings.Contains(rest, ")"):
			from = rest[:strings.IndexByte(rest, ')')+1]
			to = `\k<` + from[len("(?P="):len(from)-1] + ">"
		case strings.HasPrefix(rest, "{,") && strings.HasPrefix(strings.TrimLeft(rest[2:], "0123456789"), "}"):
			to = "{0"
		}
		out.WriteString(to)
		rest = rest[len(from):]
	}
	return out.String()
}

func translateEscape(escape string, inClass bool) string {
	const (
		wordMembers  = `\p{L}\p{N}_`
		spaceMembers = `\x1c-\x1f\s`
		word         = `[` + wordMembers + `]`
		boundary     = `(?<=` + word + `)(?!` + word + `)|(?<!` + word + `)(?=` + word + `)`
	)
	switch {
	case escape == `\_` || escape == `\<` || escape == `\'`:
		return escape[1:]
	case inClass && escape == `\w`:
		return wordMembers
	case inClass && escape == `\s`:
		return spaceMembers
	case inClass:
		return escape
	}
	switch escape {
	case `\w`:
		return word
	case `\W`:
		return `[^` + wordMembers + `]`
	case `\s`:
		return `[` + spaceMembers + `]`
	case `\S`:
		return `[^` + spaceMembers + `]`
	case `\b`:
		return `(?:` + boundary + `)`
	case `\B`:
		return `(?!` + boundary + `)`
	case `\Z`:
		return `\z`
	}
	return escape
}

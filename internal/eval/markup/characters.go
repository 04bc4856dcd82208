// Package markup parses Markdown the way the benchmarks' scorers do. Start at [Plain] for its
// text and at [Tables] for its tables.
//
// The metrics are defined by Python programs, so white space, line ends, words and HTML follow
// Python's rules here rather than Go's or CommonMark's.
package markup

import (
	"html"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode"
)

// spaceClass is isSpace as a regular expression.
const spaceClass = `[\t-\r\x1c-\x1f\x{85}\p{Z}]`

func lazyRegexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

func isSpace(r rune) bool { return unicode.IsSpace(r) || 0x1c <= r && r <= 0x1f }

func isLineEnd(r rune) bool {
	return '\n' <= r && r <= '\r' || 0x1c <= r && r <= 0x1e || r == 0x85 || r == 0x2028 || r == 0x2029
}

// IsAlphanumeric reports whether r is a letter or a number of any script.
func IsAlphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) }

func isWord(r rune) bool { return r == '_' || IsAlphanumeric(r) }

func trimSpace(s string) string { return strings.TrimFunc(s, isSpace) }

func skipSpace(s string) string { return strings.TrimLeftFunc(s, isSpace) }

// IsBlank reports whether s holds only white space.
func IsBlank(s string) bool { return skipSpace(s) == "" }

// CollapseSpace trims s and replaces each run of white space with one space.
func CollapseSpace(s string) string { return strings.Join(strings.FieldsFunc(s, isSpace), " ") }

func splitLines(s string) []string {
	var lines []string
	s = strings.ReplaceAll(s, "\r\n", "\n")
	start := 0
	for i, r := range s {
		if isLineEnd(r) {
			lines = append(lines, s[start:i])
			start = i + len(string(r))
		}
	}
	if start < len(s) {
		lines = append(lines, s[start:])
	}
	return lines
}

// Lower is strings.ToLower with Unicode's two special cases: a dotted capital I
// keeps its dot, and a sigma that ends a word takes the final form.
func Lower(s string) string {
	var out strings.Builder
	for i, r := range s {
		switch {
		case r == 'İ':
			out.WriteString("i\u0307")
		case r == 'Σ' && endsWord(s[:i], s[i+len("Σ"):]):
			out.WriteRune('ς')
		default:
			out.WriteRune(unicode.ToLower(r))
		}
	}
	return out.String()
}

func endsWord(before, after string) bool {
	ignorable := func(r rune) bool {
		return strings.ContainsRune("'.:·‘’", r) || unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf, unicode.Lm, unicode.Sk)
	}
	cased := func(r rune) bool { return unicode.In(r, unicode.Lu, unicode.Ll, unicode.Lt) }
	return cased(lastRune(strings.TrimRightFunc(before, ignorable))) &&
		!cased(firstRune(strings.TrimLeftFunc(after, ignorable)))
}

var characterReference = lazyRegexp(`&(?:#[0-9]+|#[xX][0-9a-fA-F]+|[a-zA-Z0-9]+);?`)

// unescape decodes character references. It differs from html.UnescapeString in
// dropping control characters, and on very short and very long numbers.
func unescape(s string) string {
	if !strings.Contains(s, "&") {
		return s
	}
	return characterReference().ReplaceAllStringFunc(s, func(reference string) string {
		digits, numeric := strings.CutPrefix(strings.TrimSuffix(reference, ";"), "&#")
		if !numeric {
			return html.UnescapeString(reference)
		}
		base := 10
		if digits[0] == 'x' || digits[0] == 'X' {
			base, digits = 16, digits[1:]
		}
		code, err := strconv.ParseInt(digits, base, 32)
		if err != nil || code > unicode.MaxRune {
			return "\ufffd"
		}
		if isForbiddenInHTML(rune(code)) {
			return ""
		}
		return html.UnescapeString("&#" + strconv.FormatInt(code, 10) + ";")
	})
}

func isForbiddenInHTML(r rune) bool {
	control := 0 < r && r < ' ' && !strings.ContainsRune("\t\n\f\r", r) || r == 0x7f
	return control || unicode.Is(unicode.Noncharacter_Code_Point, r)
}

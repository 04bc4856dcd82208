package markup

import (
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

const lineBreakTag = `<br` + spaceClass + `*/?>`

var (
	commentOrBreak     = lazyRegexp(`(?s)<!--.*?-->|` + lineBreakTag)
	link               = lazyRegexp(`!?\[([^\]\n]*)\]\([^)\n]*\)`)
	styleTag           = lazyRegexp(`^</?(?:b|i|u|em|strong|sup|sub)>`)
	escapedPunctuation = lazyRegexp(`\\([[:punct:]])`)
)

// Plain returns the visible text of markdown on one line, without comments, link targets,
// emphasis or escapes, and with quotes and dashes normalized.
func Plain(markdown string) string {
	s := commentOrBreak().ReplaceAllString(markdown, " ")
	if strings.Contains(s, "](") {
		s = link().ReplaceAllString(s, "$1")
	}
	s = dropUnderscores(dropStarsAndStyleTags(s))
	s = escapedPunctuation().ReplaceAllString(s, "$1")
	return CollapseSpace(strings.Map(foldLookalike, norm.NFC.String(unescape(s))))
}

func dropStarsAndStyleTags(s string) string {
	out := make([]byte, 0, len(s))
	for i := 0; i < len(s); i++ {
		if s[i] == '*' && (i == 0 || s[i-1] != '\\') {
			continue
		}
		if s[i] == '<' {
			if tag := styleTag().FindString(s[i:]); tag != "" {
				i += len(tag) - 1
				continue
			}
		}
		out = append(out, s[i])
	}
	return string(out)
}

// dropUnderscores removes underscores at the edge of a word, and keeps snake_case.
func dropUnderscores(s string) string {
	out := make([]byte, 0, len(s))
	for i := 0; i < len(s); {
		if s[i] != '_' {
			out = append(out, s[i])
			i++
			continue
		}
		end := len(s) - len(strings.TrimLeft(s[i:], "_"))
		before, after := lastRune(s[:i]), firstRune(s[end:])
		if before == '\\' {
			out = append(out, '_')
			i++
			continue
		}
		opens := !isWord(before) && !isSpace(after)
		closes := (!isSpace(before) || end-i > 1) && !isWord(after)
		if !opens && !closes {
			out = append(out, s[i:end]...)
		}
		i = end
	}
	return string(out)
}

// firstRune and lastRune treat the edge of the text as a space.
func firstRune(s string) rune {
	if s == "" {
		return ' '
	}
	r, _ := utf8.DecodeRuneInString(s)
	return r
}

func lastRune(s string) rune {
	if s == "" {
		return ' '
	}
	r, _ := utf8.DecodeLastRuneInString(s)
	return r
}

func foldLookalike(r rune) rune {
	switch r {
	case '‘', '’', '‚':
		return '\''
	case '“', '”', '„':
		return '"'
	case '\u2011', '\u2012', '\u2013', '\u2014', '\u2212': // dashes and minus
		return '-'
	case '\u00b5': // micro sign to mu
		return '\u03bc'
	}
	return r
}

// Heading returns the title on a line that starts with one to six # and a space.
func Heading(line string) (title string, ok bool) {
	title = strings.TrimLeft(line, "#")
	level := len(line) - len(title)
	if level < 1 || level > 6 || title == "" || !isSpace(firstRune(title)) {
		return "", false
	}
	return CollapseSpace(title), true
}

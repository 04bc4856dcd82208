package markup

import (
	"regexp"
	"strings"
)

type attribute struct{ name, value string }

var (
	commentEnd       = lazyRegexp(`--` + spaceClass + `*>`)
	dataSection      = lazyRegexp(`(?i)^<!\[(?:cdata|rcdata|temp|ignore|include)\b`)
	dataSectionEnd   = lazyRegexp(`\]` + spaceClass + `*\]` + spaceClass + `*>`)
	condition        = lazyRegexp(`(?i)^<!\[(?:if|else|endif)\b`)
	conditionEnd     = lazyRegexp(`\]` + spaceClass + `*>`)
	scriptEnd        = lazyRegexp(`(?i)</` + spaceClass + `*script` + spaceClass + `*>`)
	styleEnd         = lazyRegexp(`(?i)</` + spaceClass + `*style` + spaceClass + `*>`)
	wellFormedEndTag = lazyRegexp(`^</` + spaceClass + `*([a-zA-Z][-.a-zA-Z0-9:_]*)` + spaceClass + `*>$`)
)

// scanHTML reports the tags and text of s to b. It recovers from broken markup
// as Python 3.11's html.parser does, which an HTML5 tokenizer would not: a stray
// "<" in prose decides which tables are seen. A construct that is never closed
// hides all that follows it.
func scanHTML(s string, b *tableBuilder) {
	for s != "" {
		open := strings.IndexByte(s, '<')
		if open < 0 {
			if !endsInsideReference(s) {
				b.text(unescape(s))
			}
			return
		}
		b.text(unescape(s[:open]))
		s = scanMarkup(s[open:], b)
	}
}

func endsInsideReference(s string) bool {
	const longestReference = 34
	amp := strings.LastIndexByte(s, '&')
	return amp >= 0 && len([]rune(s[amp:])) <= longestReference &&
		!strings.ContainsFunc(s[amp:], func(r rune) bool { return r == ';' || isSpace(r) })
}

// scanMarkup consumes the construct at the "<" that starts s, and returns the rest.
func scanMarkup(s string, b *tableBuilder) string {
	switch {
	case len(s) == 1:
		return ""
	case startsWithLetter(s[1:]):
		return scanStartTag(s, b)
	case s[1] == '/':
		return scanEndTag(s, b)
	case strings.HasPrefix(s, "<!--"):
		return after(s[len("<!--"):], commentEnd())
	case s[1] != '!' && s[1] != '?':
		b.text("<")
		return s[1:]
	case dataSection().MatchString(s):
		return after(s, dataSectionEnd())
	case condition().MatchString(s):
		return after(s, conditionEnd())
	}
	_, rest, _ := strings.Cut(s, ">")
	return rest
}

func scanEndTag(s string, b *tableBuilder) string {
	end := strings.IndexByte(s, '>') + 1
	if end == 0 {
		return ""
	}
	if match := wellFormedEndTag().FindStringSubmatch(s[:end]); match != nil {
		b.endTag(Lower(match[1]))
	} else if startsWithLetter(s[2:]) {
		name, _ := cutAt(s[2:], endsTagName)
		b.endTag(Lower(name))
	}
	return s[end:]
}

func scanStartTag(s string, b *tableBuilder) string {
	name, rest := cutAt(s[1:], endsTagName)
	name, rest = Lower(name), skipSeparators(rest)
	var attributes []attribute
	for startsAttribute(s[:len(s)-len(rest)], rest) {
		var a attribute
		a, rest = cutAttribute(rest)
		attributes, rest = append(attributes, a), skipSeparators(rest)
	}
	switch {
	case rest == "" || rest[0] == '=':
		return ""
	case strings.HasPrefix(rest, "/>"):
		b.startTag(name, attributes)
		b.endTag(name)
		return rest[2:]
	case rest[0] != '>':
		b.text(s[:len(s)-len(rest)])
		return rest
	}
	b.startTag(name, attributes)
	switch name {
	case "script":
		return scanRawText(rest[1:], scriptEnd(), b)
	case "style":
		return scanRawText(rest[1:], styleEnd(), b)
	}
	return rest[1:]
}

func scanRawText(s string, endTag *regexp.Regexp, b *tableBuilder) string {
	at := endTag.FindStringIndex(s)
	if at == nil {
		return ""
	}
	b.text(s[:at[0]])
	return s[at[0]:]
}

func startsAttribute(before, rest string) bool {
	previous := lastRune(before)
	return rest != "" && rest[0] != '/' && rest[0] != '>' &&
		(isSpace(previous) || strings.ContainsRune(`'"/`, previous))
}

func cutAttribute(s string) (attribute, string) {
	// The first character belongs to the name even when it is "=".
	tail, rest := cutAt(s[1:], func(r rune) bool { return isSpace(r) || strings.ContainsRune("/=>", r) })
	value, rest := cutValue(rest)
	return attribute{Lower(s[:1+len(tail)]), unescape(value)}, rest
}

// cutValue reads the "=value" that may follow an attribute's name.
func cutValue(s string) (value, rest string) {
	equals, afterEquals := cutAt(skipSpace(s), func(r rune) bool { return r != '=' })
	if equals == "" {
		return "", s
	}
	endsBareValue := func(r rune) bool { return r == '>' || isSpace(r) }
	start := skipSpace(afterEquals)
	if start == "" || start[0] != '"' && start[0] != '\'' {
		return cutAt(start, endsBareValue)
	}
	if value, rest, closed := strings.Cut(start[1:], start[:1]); closed {
		return value, rest
	}
	// The quote is never closed, so fall back to whichever unquoted form matches.
	switch {
	case len(start) < len(afterEquals):
		return "", start
	case len(equals) > 1:
		value, rest = cutAt(start, endsBareValue)
		return "=" + value, rest
	}
	return "", s
}

// skipSeparators skips spaces and slashes, but not the slash of "/>".
func skipSeparators(s string) string {
	for s = skipSpace(s); strings.HasPrefix(s, "/") && !strings.HasPrefix(s, "/>"); {
		s = skipSpace(s[1:])
	}
	return s
}

func endsTagName(r rune) bool { return strings.ContainsRune("\t\n\r\f />\x00", r) }

func startsWithLetter(s string) bool {
	return s != "" && ('a' <= s[0] && s[0] <= 'z' || 'A' <= s[0] && s[0] <= 'Z')
}

func cutAt(s string, stop func(rune) bool) (head, rest string) {
	if i := strings.IndexFunc(s, stop); i >= 0 {
		return s[:i], s[i:]
	}
	return s, ""
}

func after(s string, end *regexp.Regexp) string {
	if at := end.FindStringIndex(s); at != nil {
		return s[at[1]:]
	}
	return ""
}

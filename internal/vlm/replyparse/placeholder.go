package replyparse

import (
	"strconv"
	"strings"
)

// A placeholder is written as its index between these two noncharacters.
const (
	placeholderOpen  = '\ufdd0'
	placeholderClose = '\ufdd1'
)

type placeholderKind int

const (
	literal placeholderKind = iota
	inlineMath
	displayMath
	noteReference
	noteDefinition
)

// placeholder replaces text that Markdown's rules would damage, or don't know.
type placeholder struct {
	kind placeholderKind
	// raw is as written, and content is without the delimiters.
	raw, content string
}

type scanner struct {
	source       string
	out          strings.Builder
	placeholders []placeholder
}

// protect swaps maths, footnote marks and would-be markup for placeholders.
func protect(source string) (string, []placeholder) {
	s := scanner{source: source}
	fence := ""
	for at := 0; at < len(source); {
		if at == 0 || source[at-1] == '\n' {
			line, _, _ := strings.Cut(source[at:], "\n")
			before := fence
			if fence = fenceAfter(fence, line); before != "" || fence != "" {
				s.out.WriteString(line + "\n")
				at += len(line) + 1
				continue
			}
		}
		at += s.step(at)
	}
	return s.out.String(), s.placeholders
}

// maxPlaceholder bounds the search for a closing delimiter, so that an answer full of
// openers takes linear time. No formula is longer.
const maxPlaceholder = 6000

var lazyNote = lazy(`^\[\^([\pL\pN*†‡§¶.-]{1,8})\](:?)`)

// step deals with what starts at a place, and says how many bytes that was.
func (s *scanner) step(at int) int {
	before, rest := s.source[:at], s.source[at:min(at+maxPlaceholder, len(s.source))]
	switch rest[0] {
	case '$', '\\':
		if math, ok := findMath(before, rest); ok {
			return s.put(math)
		}
		if strings.HasPrefix(rest, `\$`) {
			return s.put(placeholder{literal, `\$`, "$"})
		}
		if len(rest) > 1 && rest[0] == '\\' && strings.Contains("\\`[<*~", rest[1:2]) {
			return s.copy(rest[:2])
		}
	case '`':
		ticks := rest[:len(rest)-len(strings.TrimLeft(rest, "`"))]
		line, _, _ := strings.Cut(rest[len(ticks):], "\n")
		if end := strings.Index(line, ticks); end >= 0 {
			return s.copy(rest[:end+2*len(ticks)])
		}
		return s.copy(ticks)
	case '[':
		if note := lazyNote().FindStringSubmatch(rest); note != nil {
			if note[2] != "" && startsLine(before) {
				s.out.WriteString("\n")
				return s.put(placeholder{noteDefinition, note[0], note[1]})
			}
			return s.put(placeholder{noteReference, strings.TrimSuffix(note[0], ":"), note[1]})
		}
	case '<':
		return s.tag(before, s.source[at:])
	case '~': // "10~20 and 30~40" strikes nothing out
		if !strings.HasSuffix(before, "~") && !strings.HasPrefix(rest, "~~") {
			return s.put(placeholder{literal, "~", "~"})
		}
	case '*': // nor is "2*3*4" emphasis
		if before != "" && len(rest) > 1 && isDigit(before[at-1]) && isDigit(rest[1]) {
			return s.put(placeholder{literal, "*", "*"})
		}
	}
	return s.copy(rest[:1])
}

func (s *scanner) copy(text string) int {
	s.out.WriteString(text)
	return len(text)
}

func (s *scanner) put(a placeholder) int {
	s.out.WriteString(string(placeholderOpen) + strconv.Itoa(len(s.placeholders)) + string(placeholderClose))
	s.placeholders = append(s.placeholders, a)
	return len(a.raw)
}

var (
	lazyTag      = lazy(`^<(/?)([a-zA-Z][a-zA-Z0-9]*)((?:[\s/]+[\w:-]+\s*=\s*(?:"[^"]*"|'[^']*'|[^\s<>]+)|\s+[\w-]+)*)\s*/?>`)
	lazyAutolink = lazy(`^<(https?://[^\s<>]+|[\w.+-]+@[\w.-]+)>`)
)

// tag lets through the HTML that the walk understands, drops what is active, and
// keeps the rest as text: a page may well print <stdin> or List<String>.
func (s *scanner) tag(before, rest string) int {
	near := rest[:min(len(rest), maxPlaceholder)]
	if end := strings.Index(near, "-->"); end >= 0 && strings.HasPrefix(near, "<!--") {
		return end + len("-->")
	}
	if link := lazyAutolink().FindString(near); link != "" {
		return s.copy(link)
	}
	match := lazyTag().FindStringSubmatch(near)
	if match == nil {
		return s.put(placeholder{literal, "<", "<"})
	}
	tag, closing, name, attributes := match[0], match[1] != "", strings.ToLower(match[2]), match[3]
	if attributes != "" && !strings.Contains(attributes, "=") { // "a <b and c> d"
		return s.put(placeholder{literal, "<", "<"})
	}
	if attributes == "" && isMention(before, near, name, len(tag)) {
		return s.put(placeholder{literal, "<", "<"})
	}
	switch name {
	case "script", "style", "svg", "iframe", "object":
		if end := strings.Index(strings.ToLower(near), "</"+name+">"); end >= 0 && !closing {
			return min(len(rest), end+len("</>")+len(name))
		}
	case "header", "footer":
		// Left open, it would take the rest of the page out of the text.
		if closing || strings.Contains(strings.ToLower(near), "</"+name+">") {
			s.out.WriteString("\n\n" + tag + "\n\n")
		}
	case "div", "center":
		s.out.WriteString("\n\n" + tag + "\n\n") // so that what they hold is read as Markdown
	case "table":
		if closing {
			s.out.WriteString(tag + "\n\n")
		} else {
			s.out.WriteString("\n\n" + tag)
		}
	case "input":
		if strings.Contains(attributes, "checked") {
			s.put(placeholder{literal, tag, "[x]"})
		} else if strings.Contains(attributes, "checkbox") {
			s.put(placeholder{literal, tag, "[ ]"})
		}
	case "img":
		s.out.WriteString(tag)
		if startsLine(before) {
			s.out.WriteString("\n\n")
		}
	default:
		if isKnownTag(name) {
			s.out.WriteString(tag)
		} else if attributes == "" && name != "html" && name != "body" {
			return s.put(placeholder{literal, "<", "<"})
		}
	}
	return len(tag)
}

// isMention reports whether a tag stands in a sentence as a word, as in "the <script>
// tag". Markup would touch its content, or be closed.
func isMention(before, rest, name string, length int) bool {
	before = strings.ToLower(before[max(0, len(before)-maxPlaceholder):])
	after := strings.ToLower(rest[length:])
	isWord := !startsLine(before) && strings.ContainsAny(before[len(before)-1:], ` ("`) && (after == "" || strings.ContainsAny(after[:1], " \n.,;:)\""))
	switch name {
	case "br", "td", "th", "tr", "li":
		return false // these are often left open
	case "script", "style", "svg", "iframe", "object":
		return isWord || rest[1] != '/' && !strings.Contains(after, "</"+name+">")
	}
	if rest[1] == '/' {
		return isWord && !strings.Contains(before, "<"+name)
	}
	return isWord && !strings.Contains(after, "</"+name+">")
}

func isKnownTag(name string) bool {
	switch name {
	case "a", "b", "strong", "i", "em", "u", "s", "del", "strike", "ins", "mark", "small", "span", "sup", "sub", "code", "tt", "br",
		"p", "pre", "hr", "blockquote", "h1", "h2", "h3", "h4", "h5", "h6", "ul", "ol", "li", "figure", "figcaption",
		"caption", "thead", "tbody", "tfoot", "tr", "th", "td", "colgroup", "col":
		return true
	}
	return false
}

func startsLine(before string) bool {
	before = strings.TrimRight(before, " ")
	return before == "" || before[len(before)-1] == '\n'
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

// splitPlaceholders calls text and found in turn for the parts of s.
func splitPlaceholders(s string, placeholders []placeholder, text func(string), found func(placeholder)) {
	for s != "" {
		var plain, index string
		plain, s, _ = strings.Cut(s, string(placeholderOpen))
		text(strings.ReplaceAll(plain, string(placeholderClose), ""))
		index, s, _ = strings.Cut(s, string(placeholderClose))
		if i, err := strconv.Atoi(index); err == nil && i >= 0 && i < len(placeholders) {
			found(placeholders[i])
		}
	}
}

// asWritten puts the placeholders back, for places where nothing is markup.
func asWritten(s string, placeholders []placeholder) string {
	var out strings.Builder
	splitPlaceholders(s, placeholders, func(plain string) { out.WriteString(plain) }, func(a placeholder) { out.WriteString(a.raw) })
	return clean(out.String())
}

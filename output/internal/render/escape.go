package render

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"vlmocr/document"
	"vlmocr/internal/text/unicodes"
)

// hazards says which Markdown delimiters in a text a renderer could pair up. One that has no
// partner is left alone, so that the Markdown stays readable as it is.
type hazards struct {
	text string
	// edges holds the offsets at which our own markup stands.
	edges                                               []int
	stars, underscores, ticks, tildes, dollars, bracket bool
}

func findHazards(spans document.Text) hazards {
	h := hazards{text: spans.String()}
	at := 0
	for _, s := range spans {
		if s.Style != (document.Style{}) {
			h.edges = append(h.edges, at, at+len(s.Text))
		}
		at += len(s.Text)
		h.stars = h.stars || s.Bold || s.Italic
		h.ticks = h.ticks || s.Code
		h.tildes = h.tildes || s.Struck
		h.dollars = h.dollars || s.Math
		h.bracket = h.bracket || s.Link != "" && strings.Count(h.text, "[") != strings.Count(h.text, "]")
	}
	h.stars = h.stars || h.hasTwoRuns("*")
	h.underscores = h.hasTwoRuns("_")
	h.ticks = h.ticks || h.hasTwoRuns("`")
	h.tildes = h.tildes || h.hasTwoRuns("~")
	h.dollars = h.dollars || strings.Count(h.text, "$") > 1
	h.bracket = h.bracket || strings.Contains(h.text, "](") || strings.Contains(h.text, "[^") || strings.Contains(h.text, "☐(") || strings.Contains(h.text, "☒(") || strings.Contains(h.text, "☑(")
	return h
}

// hasTwoRuns allows for our own markup cutting a run in two.
func (h *hazards) hasTwoRuns(sign string) bool {
	_, rest, found := strings.Cut(h.text, sign)
	if len(h.edges) == 0 {
		rest = strings.TrimLeft(rest, sign)
	}
	return found && strings.Contains(rest, sign)
}

func (h *hazards) atEdge(offset int) bool { return slices.Contains(h.edges, offset) }

// special marks the bytes that may need more than copying.
var special = func() (table [256]bool) {
	for _, c := range []byte("\\*_`~$[]<&|!(:\n\r\xe2") {
		table[c] = true
	}
	return table
}()

// text writes the next n bytes, escaped.
func (w *writer) text(n int) {
	all, end := w.hazards.text, w.at+n
	for w.at < end {
		if w.lineStart {
			if c := all[w.at]; c == ' ' || c == '\t' || c == '\n' || c == '\r' {
				w.at++
				continue
			}
			w.lineStart = false
			if skip := blockMarkerOffset(all[w.at:]); skip >= 0 && w.at+skip < end {
				w.out.WriteString(all[w.at:w.at+skip] + `\` + all[w.at+skip:w.at+skip+1])
				w.at += skip + 1
				continue
			}
		}
		start := w.at
		for w.at < end && !special[all[w.at]] {
			w.at++
		}
		w.out.WriteString(all[start:w.at])
		if w.at < end {
			w.specialChar()
		}
	}
}

// specialChar writes one character that may need escaping.
func (w *writer) specialChar() {
	c, size := utf8.DecodeRuneInString(w.hazards.text[w.at:])
	switch {
	case (c == '\n' || c == '\r') && w.place == paragraph:
		w.out.WriteString("  \n")
		w.lineStart = true
	case (c == '\n' || c == '\r') && w.place == pipeCell:
		w.out.WriteString("<br>")
	case c == '\n' || c == '\r':
		w.out.WriteByte(' ')
	case c == '☐' && !w.hazards.bracket:
		w.out.WriteString("[ ]")
	case (c == '☒' || c == '☑') && !w.hazards.bracket:
		w.out.WriteString("[x]")
	default:
		if w.needsEscape(c) {
			w.out.WriteByte('\\')
		}
		w.out.WriteRune(c)
	}
	w.at += size
}

// needsEscape reports whether a renderer would take the character at w.at for markup.
func (w *writer) needsEscape(c rune) bool {
	h := &w.hazards
	before, after := h.text[:w.at], h.text[w.at+1:]
	switch c {
	case '\\':
		return after == "" || h.atEdge(w.at+1) || after[0] < utf8.RuneSelf && after[0] != ' ' && !isWordByte(after[0]) || after[0] == '\xe2'
	case '*':
		return h.stars && (!isSpaced(before, after, "*") || len(h.edges) > 0)
	case '~':
		return h.tildes
	case '_':
		left, right := unicodes.Last(strings.TrimRight(before, "_")), unicodes.First(strings.TrimLeft(after, "_"))
		inWord := unicodes.Alphanumeric(left) && unicodes.Alphanumeric(right) && len(h.edges) == 0
		return h.underscores && !inWord && (!isSpaced(before, after, "_") || len(h.edges) > 0)
	case '`':
		return h.ticks
	case '$':
		return h.dollars
	case '[', ']':
		return h.bracket || w.inLink || w.place == linkText
	case '<':
		next := unicodes.First(after)
		tag, _, _ := strings.Cut(after, " ")
		return next < utf8.RuneSelf && unicode.IsLetter(next) || strings.ContainsRune("/!?", next) || strings.Contains(tag, "@")
	case '&':
		name, _, closed := strings.Cut(after[:min(len(after), 34)], ";")
		return closed && name != "" && !strings.ContainsAny(name, " &")
	case '|':
		return w.place == pipeCell
	case '!':
		return h.atEdge(w.at + 1) // before a link it makes an image
	case '(', ':':
		return h.atEdge(w.at) && strings.HasSuffix(w.out.String(), "]") // after a note's mark they make a link
	}
	return false
}

// isSpaced reports whether a run of signs has a space, or the text's end, on both sides.
func isSpaced(before, after, sign string) bool {
	before, after = strings.TrimRight(before, sign), strings.TrimLeft(after, sign)
	return (before == "" || strings.HasSuffix(before, " ")) && (after == "" || after[0] == ' ')
}

func isWordByte(c byte) bool { return c|0x20 >= 'a' && c|0x20 <= 'z' || c >= '0' && c <= '9' }

// blockMarkerOffset is the offset of the sign that would make a line begin a heading, a
// quote, a list, a rule, a fence, a table or a definition; or -1.
func blockMarkerOffset(text string) int {
	line, _, _ := strings.Cut(text, "\n")
	endsAt := func(i int) bool { return i >= len(line) || line[i] == ' ' || line[i] == '\t' || line[i] == '\r' }
	digits := len(line) - len(strings.TrimLeft(line, "0123456789"))
	switch c := line[0]; {
	case digits > 0:
		if digits < len(line) && (line[digits] == '.' || line[digits] == ')') && endsAt(digits+1) {
			return digits
		}
	case c == '>',
		c == '#' && endsAt(len(line)-len(strings.TrimLeft(line, "#"))),
		(c == '-' || c == '+' || c == '*') && endsAt(1),
		strings.Trim(line, "-=_*|: \t\r") == "",
		strings.HasPrefix(line, "```"), strings.HasPrefix(line, "~~~"),
		c == '[' && (strings.Contains(text, "]:") || len(line) > 2 && line[2] == ']' && strings.ContainsRune(" xX", rune(line[1]))):
		return 0
	}
	return -1
}

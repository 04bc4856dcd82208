package render

import (
	"strings"
	"unicode"

	"vlmocr/document"
	"vlmocr/internal/text/unicodes"
)

// place is where a text stands, which decides what could be misread.
type place int

const (
	paragraph place = iota
	// oneLine is a heading, where nothing begins a block and no break can be kept.
	oneLine
	pipeCell
	linkText
)

// inline renders styled text.
func inline(text document.Text, at place) string {
	spans := trimStyles(text)
	w := writer{place: at, hazards: findHazards(spans), lineStart: at == paragraph}
	w.out.Grow(len(w.hazards.text) + 16)
	w.links(spans)
	return w.out.String()
}

// trimStyles moves styles off the edges where Markdown's delimiters would not be read as
// such: off spaces, and off punctuation that touches other text.
func trimStyles(text document.Text) document.Text {
	out := make(document.Text, 0, len(text)+2)
	for i, s := range text {
		if s.Code || s.Sup || s.Sub || s.Math || s.Note {
			s.Bold, s.Italic, s.Struck = false, false, false
		}
		if s.Style == (document.Style{}) {
			out = out.Append(s)
			continue
		}
		emphasis := s.Bold || s.Italic || s.Struck
		core := strings.TrimLeftFunc(s.Text, unicode.IsSpace)
		if emphasis && i > 0 && core == s.Text && !unicode.IsSpace(unicodes.Last(text[i-1].Text)) {
			core = strings.TrimLeftFunc(core, isSpaceOrPunct)
		}
		lead := s.Text[:len(s.Text)-len(core)]
		if trimmed := strings.TrimRightFunc(core, unicode.IsSpace); emphasis && i+1 < len(text) && trimmed == core && !unicode.IsSpace(unicodes.First(text[i+1].Text)) {
			core = strings.TrimRightFunc(core, isSpaceOrPunct)
		} else {
			core = trimmed
		}
		trail := s.Text[len(lead)+len(core):]
		if emphasis && !strings.ContainsFunc(core, func(r rune) bool { return !isSpaceOrPunct(r) }) {
			s.Bold, s.Italic, s.Struck = false, false, false
		}
		// Two kinds of emphasis that touch make runs of stars that parsers split differently.
		if last := len(out) - 1; lead == "" && last >= 0 && isEmphasised(out[last].Style) && isEmphasised(s.Style) && out[last].Link == s.Link {
			s.Style = out[last].Style
		}
		edge := document.Style{Link: s.Link}
		out = out.Append(document.Span{Text: lead, Style: edge}, document.Span{Text: core, Style: s.Style}, document.Span{Text: trail, Style: edge})
	}
	for len(out) > 0 {
		if out[0].Text = strings.TrimLeftFunc(out[0].Text, unicode.IsSpace); out[0].Text != "" {
			break
		}
		out = out[1:]
	}
	for last := len(out) - 1; last >= 0; last-- {
		if out[last].Text = strings.TrimRightFunc(out[last].Text, unicode.IsSpace); out[last].Text != "" {
			break
		}
		out = out[:last]
	}
	return out
}

func isEmphasised(s document.Style) bool { return s.Bold || s.Italic || s.Struck }

func isSpaceOrPunct(r rune) bool {
	return unicode.IsSpace(r) || unicode.IsPunct(r) || unicode.IsSymbol(r)
}

// writer writes spans, and knows where in the whole text it is.
type writer struct {
	out     strings.Builder
	place   place
	hazards hazards
	// at is the offset in hazards.text of what is written next.
	at        int
	lineStart bool
	inLink    bool
}

func (w *writer) links(spans document.Text) {
	for len(spans) > 0 {
		address, n := spans[0].Link, 1
		for n < len(spans) && spans[n].Link == address {
			n++
		}
		group := spans[:n]
		spans = spans[n:]
		// A renderer links a printed address by itself.
		if w.inLink = address != "" && !isOwnAddress(group.String(), address); w.inLink {
			w.markup("[")
		}
		for _, s := range group {
			w.span(s)
		}
		if w.inLink {
			w.markup("](" + destination(address) + ")")
		}
	}
}

func isOwnAddress(text, address string) bool {
	bare := func(s string) string {
		for _, scheme := range [...]string{"https://", "http://", "mailto:"} {
			s = strings.TrimPrefix(s, scheme)
		}
		return strings.TrimRight(s, "/.,;)")
	}
	text = strings.Trim(text, " (<>")
	return text == "" || bare(text) == bare(address) && (strings.Contains(text, "://") || strings.HasPrefix(text, "www.") || strings.Contains(text, "@"))
}

func (w *writer) markup(s string) {
	w.out.WriteString(s)
	w.lineStart = w.lineStart && s == ""
}

func (w *writer) span(s document.Span) {
	var before, after string
	wrap := func(on bool, opening, closing string) {
		if on {
			before, after = before+opening, closing+after
		}
	}
	// Parsers count an escaped tilde into the run beside it.
	tildes := s.Struck && strings.Contains(w.hazards.text, "~")
	wrap(s.Struck && tildes, "<del>", "</del>")
	wrap(s.Struck && !tildes, "~~", "~~")
	wrap(s.Bold, "**", "**")
	wrap(s.Italic, "*", "*")
	wrap(s.Sup && !s.Note, "<sup>", "</sup>")
	wrap(s.Sub && !s.Note, "<sub>", "</sub>")
	w.markup(before)
	switch {
	case s.Note:
		w.verbatim(s, "[^", "]")
	case s.Math:
		w.verbatim(s, "$", "$")
	case s.Code:
		fence := fenceFor(s.Text, 1)
		if strings.HasPrefix(s.Text, "`") || strings.HasSuffix(s.Text, "`") {
			w.verbatim(s, fence+" ", " "+fence)
		} else {
			w.verbatim(s, fence, fence)
		}
	default:
		w.text(len(s.Text))
	}
	w.markup(after)
}

func (w *writer) verbatim(s document.Span, opening, closing string) {
	text := strings.ReplaceAll(strings.ReplaceAll(s.Text, "\n", " "), "\r", " ")
	if w.place == pipeCell && s.Math {
		text = strings.TrimSpace(barCommands.Replace(text))
	} else if w.place == pipeCell {
		text = strings.ReplaceAll(text, "|", `\|`)
	}
	w.markup(opening + text + closing)
	w.at += len(s.Text)
}

// barCommands spells a formula's bars out, as readers disagree on what an escaped one is in a table.
var barCommands = strings.NewReplacer(`\\`, `\\`, `\|`, `\Vert `, "|", `\vert `)

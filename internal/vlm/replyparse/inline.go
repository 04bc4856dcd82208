package replyparse

import (
	"net/url"
	"strings"

	"golang.org/x/net/html"

	"vlmocr/document"
	"vlmocr/internal/text/latex"
	"vlmocr/internal/text/unicodes"
)

// restyle applies an inline element to a style, and reports whether n is one.
func restyle(n *html.Node, style *document.Style) bool {
	switch n.Data {
	case "b", "strong":
		style.Bold = true
	case "i", "em":
		style.Italic = true
	case "s", "del", "strike":
		style.Struck = true
	case "sup":
		style.Sup, style.Sub = true, false
	case "sub":
		style.Sup, style.Sub = false, true
	case "a":
		style.Link = safeLink(attribute(n, "href"))
	case "u", "ins", "mark", "small", "span":
	default:
		return false
	}
	return true
}

// safeLink lets through the addresses that can only take a reader somewhere.
func safeLink(address string) string {
	u, err := url.Parse(address)
	if err != nil || strings.ContainsAny(address, " <>\"'`\\\ufdd0\ufdd1") {
		return ""
	}
	if (u.Scheme == "http" || u.Scheme == "https") && u.Host != "" || u.Scheme == "mailto" {
		return address
	}
	return ""
}

func (w *walker) addText(text string, s scope) {
	splitPlaceholders(text, w.placeholders, func(plain string) { w.addSpan(collapseSpace(clean(plain)), s) }, func(a placeholder) {
		s := s
		switch {
		case a.kind == literal:
			w.addSpan(a.content, s)
		case a.kind == noteDefinition && !s.inCell:
			w.flush()
			s.kind, s.marker = document.Footnote, &a.content
			w.addSpan(" ", s)
		case a.kind == noteReference || a.kind == noteDefinition:
			s.style = document.Style{Sup: true, Note: true}
			w.addSpan(a.content, s)
		case a.kind == displayMath && !s.inCell && s.kind != document.Heading:
			w.addFormula(a.content, s)
		default:
			w.addMath(a.content, s)
		}
	})
}

// Document models write a footnote's mark or an index as a formula with no base.
var lazyBareScript = lazy(`^\s*(?:\{\s*\}\s*)?([_^])\s*\{([^{}\\_^]+)\}\s*$`)

func (w *walker) addMath(formula string, s scope) {
	afterMath := len(w.text) > 0 && w.text[len(w.text)-1].Math
	if script := lazyBareScript().FindStringSubmatch(formula); script != nil && !afterMath {
		s.style.Sup, s.style.Sub = script[1] == "^", script[1] == "_"
		w.addSpan(strings.TrimSpace(script[2]), s)
		return
	}
	// Neighbours would merge into one span, which must be safe as a whole.
	if last := len(w.text) - 1; afterMath {
		formula, w.text = w.text[last].Text+" "+formula, w.text[:last]
	}
	s.style = document.Style{Math: true}
	w.addSpan(latex.Safe(formula), s)
}

func (w *walker) addSpan(text string, s scope) {
	if last := len(w.text) - 1; last < 0 {
		w.began = s
	} else if end := &w.text[last]; !s.style.Code && (strings.HasSuffix(end.Text, " ") || strings.HasSuffix(end.Text, "\n")) {
		text = strings.TrimPrefix(text, " ")
		if text == "\n" {
			end.Text = strings.TrimSuffix(end.Text, " ")
		}
	}
	w.text = w.text.Append(document.Span{Text: text, Style: s.style})
}

// collapseSpace makes each run of white space one space; but a wrapped line of
// Chinese or Japanese joins without any.
func collapseSpace(s string) string {
	const space = " \t\n"
	var out strings.Builder
	for {
		start := strings.IndexAny(s, space)
		if start < 0 {
			out.WriteString(s)
			return out.String()
		}
		word, rest := s[:start], strings.TrimLeft(s[start:], space)
		out.WriteString(word)
		if s[start] != '\n' || !unicodes.Ideographic(unicodes.Last(word)) || !unicodes.Ideographic(unicodes.First(rest)) {
			out.WriteByte(' ')
		}
		s = rest
	}
}

// trim takes the white space off both ends, in place.
func trim(text document.Text) document.Text {
	for len(text) > 0 {
		if text[0].Text = strings.TrimLeft(text[0].Text, " \n"); text[0].Text != "" {
			break
		}
		text = text[1:]
	}
	for last := len(text) - 1; last >= 0; last-- {
		if text[last].Text = strings.TrimRight(text[last].Text, " \n"); text[last].Text != "" {
			break
		}
		text = text[:last]
	}
	return text
}

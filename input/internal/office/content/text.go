package content

import (
	"slices"
	"strings"
	"unicode"

	"vlmocr/document"
	"vlmocr/internal/text/latex"
)

// Text builds styled text in linear time. The zero value is empty.
type Text struct {
	spans document.Text
	// pending is the last span, which may still grow.
	pending []byte
	style   document.Style
}

// Add appends text. It drops control characters and soft hyphens, which are not displayed.
func (t *Text) Add(s string, style document.Style) {
	if s = clean(s); s == "" {
		return
	}
	if style != t.style || style.Note || style.Math {
		t.endSpan()
		t.style = style
	}
	t.pending = append(t.pending, s...)
}

// AddCollapsed appends text in which any run of white space is one space, as in HTML.
func (t *Text) AddCollapsed(s string, style document.Style) {
	afterSpace := t.Last() == 0 || t.Last() == ' ' || t.Last() == '\n'
	t.Add(strings.Map(func(r rune) rune {
		wasSpace := afterSpace
		if afterSpace = r == ' ' || r == '\t' || r == '\n' || r == '\r' || r == '\f'; !afterSpace {
			return r
		} else if wasSpace {
			return -1
		}
		return ' '
	}, s), style)
}

// Append adds text that has its styles already.
func (t *Text) Append(text document.Text) {
	for _, s := range text {
		t.Add(s.Text, s.Style)
	}
}

// Math appends a formula in LaTeX.
func (t *Text) Math(formula string) {
	if t.style.Math && len(t.pending) > 0 {
		t.Add(" ", document.Style{}) // else the two formulas' dollar signs would touch
	}
	t.Add(latex.Safe(clean(formula)), document.Style{Math: true})
}

// Last returns the last byte, or 0 if the text is empty.
func (t *Text) Last() byte {
	if len(t.pending) == 0 {
		return 0
	}
	return t.pending[len(t.pending)-1]
}

// Break starts a new line, unless the text is empty.
func (t *Text) Break() {
	if t.Last() == ' ' {
		t.pending = t.pending[:len(t.pending)-1]
	} else if t.Last() == 0 {
		return
	}
	t.Add("\n", document.Style{})
}

func (t *Text) endSpan() {
	if len(t.pending) > 0 {
		t.spans, t.pending = append(t.spans, document.Span{Text: string(t.pending), Style: t.style}), t.pending[:0]
	}
}

// TakeVerbatim returns the text with its outer white space, and empties the builder.
func (t *Text) TakeVerbatim() document.Text {
	t.endSpan()
	spans := t.spans
	t.spans = nil
	return spans
}

// Take returns the text without its outer white space, and empties the builder.
func (t *Text) Take() document.Text { return Trim(t.TakeVerbatim()) }

// Trim removes the outer white space, in place.
func Trim(text document.Text) document.Text {
	for len(text) > 0 && isBlank(text[0].Text) {
		text = text[1:]
	}
	for len(text) > 0 && isBlank(text[len(text)-1].Text) {
		text = text[:len(text)-1]
	}
	if len(text) == 0 {
		return nil
	}
	last := &text[len(text)-1]
	last.Text = strings.TrimRightFunc(last.Text, unicode.IsSpace)
	text[0].Text = strings.TrimLeftFunc(text[0].Text, unicode.IsSpace)
	return slices.Clip(text)
}

// Plain makes trimmed text without a style.
func Plain(s string) document.Text {
	if s = strings.TrimSpace(clean(s)); s == "" {
		return nil
	}
	return document.Text{{Text: s}}
}

// Prefix puts a list number or the like before some text.
func Prefix(prefix string, text document.Text) document.Text {
	if prefix == "" {
		return text
	}
	var t Text
	t.Add(prefix+" ", document.Style{})
	t.Append(text)
	return t.Take()
}

// WithLink returns a copy of the text that links to an address.
func WithLink(text document.Text, address string) document.Text {
	return restyle(text, func(s *document.Style) { s.Link = Link(address) })
}

func restyle(text document.Text, change func(*document.Style)) document.Text {
	var t Text
	for _, s := range text {
		change(&s.Style)
		t.Add(s.Text, s.Style)
	}
	return t.Take()
}

// Link returns the address if it is safe to follow, and "" if it could run a script or
// leads to a local file or a place in the document.
func Link(address string) string {
	address = strings.TrimSpace(clean(address))
	scheme, _, found := strings.Cut(address, ":")
	if found && slices.Contains([]string{"http", "https", "ftp", "mailto", "tel"}, strings.ToLower(scheme)) {
		return address
	}
	return ""
}

// TickBox returns the character for a box.
func TickBox(ticked bool) string {
	if ticked {
		return "☒"
	}
	return "☐"
}

func isBlank(s string) bool { return strings.TrimSpace(s) == "" }

// clean also replaces invalid UTF-8, as strings.Map does.
func clean(s string) string {
	if strings.Contains(s, "\r") {
		s = strings.ReplaceAll(s, "\r\n", "\n")
	}
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\r' || r == '\v' || r == '\f':
			return '\n'
		case r < ' ' && r != '\n' && r != '\t', r == '\u00ad', r == '\ufeff':
			return -1
		}
		return r
	}, s)
}

// Flatten joins blocks into lines of text, for a cell, a note or a comment, which cannot
// hold blocks. The rest are the blocks that are not text: pictures, and what is omitted.
func Flatten(blocks []*document.Block) (text document.Text, rest []*document.Block) {
	var t Text
	for _, b := range blocks {
		if b.Omitted != "" || b.Embedded != nil {
			rest = append(rest, b)
			continue
		}
		t.Break()
		if b.Type == document.List {
			t.Add(b.Marker+" ", document.Style{})
		}
		t.Add(b.Description, document.Style{})
		t.Append(b.Text)
		if b.Table != nil {
			t.addRows(b.Table)
		}
	}
	return t.Take(), rest
}

// addRows writes a nested table a row a line.
func (t *Text) addRows(table *document.Table) {
	for r, row := range table.Rows {
		if r > 0 {
			t.Break()
		}
		for c, cell := range row {
			if c > 0 {
				t.Add(" | ", document.Style{})
			}
			t.Append(cell.Text)
		}
	}
}

package output

import (
	"bytes"
	"strings"

	"vlmocr/document"
	"vlmocr/output/internal/render"
)

// prose joins a document's fragments into Markdown or text.
func prose(doc *document.Document, format Format, opts Options) []byte {
	var out bytes.Buffer
	// indents holds where the text of each enclosing list item begins.
	var indents []int
	for _, e := range flow(doc, format, opts) {
		text := e.text(format)
		if text == "" {
			continue
		}
		gap := "\n\n"
		if e.block != nil && e.block.Type == document.List {
			bullet := render.Bullet(e.block)
			depth := min(max(e.block.Level, 1)-1, len(indents))
			// Only a list that starts at 1 can follow its parent without an empty line.
			if len(indents) > 0 && (depth < len(indents) || bullet == "- " || bullet[:len(bullet)-2] == "1") {
				gap = "\n"
			}
			indent := 0
			if depth > 0 {
				indent = indents[depth-1]
			}
			text, indents = render.Indent(text, indent), append(indents[:depth], indent+len(bullet))
		} else {
			indents = indents[:0]
		}
		if out.Len() > 0 {
			out.WriteString(gap)
		}
		out.WriteString(text)
	}
	if out.Len() > 0 {
		out.WriteByte('\n')
	}
	return out.Bytes()
}

var commentEscaper = strings.NewReplacer("-->", "- ->", "--!>", "- -!>", "\n", " ")

func (e entry) text(format Format) string {
	b := e.block
	switch {
	case b == nil && format == Markdown:
		return "<!-- " + commentEscaper.Replace(e.remark) + " -->"
	case b == nil:
		return "[" + e.remark + "]"
	case format == Markdown && b.Fragment != nil:
		return b.Fragment.Markdown
	case format == Markdown:
		return render.Markdown(b)
	case b.Fragment != nil && b.Fragment.Text != "":
		return b.Fragment.Text
	}
	return render.Text(b)
}

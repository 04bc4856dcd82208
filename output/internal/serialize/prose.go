package serialize

import (
	"bytes"
	"slices"
	"strings"

	"vlmocr/document"
	"vlmocr/output/internal/render"
)

// Prose joins a document's fragments into Markdown or text.
func Prose(doc *document.Document, opts Options) []byte {
	var out bytes.Buffer
	var joiner Joiner
	for _, e := range Entries(doc, opts) {
		var text string
		text, joiner = joiner.Next(e.Block, e.Text(opts.Plain))
		out.WriteString(text)
	}
	if out.Len() > 0 {
		out.WriteByte('\n')
	}
	return out.Bytes()
}

// Joiner sets fragments one after another. The zero value is at a text's start.
type Joiner struct {
	started bool
	// items are the list items that enclose what comes next.
	items []item
}

// item is a list item's level, and the column at which its text begins.
type item struct{ level, indent int }

// Next returns a fragment with the gap before it and its indent, and the state
// after it. The block may be nil.
func (j Joiner) Next(b *document.Block, fragment string) (string, Joiner) {
	if fragment == "" {
		return "", j
	}
	gap, next := "\n\n", Joiner{started: true}
	if b != nil && b.Type == document.List {
		bullet, level := render.Bullet(b), max(b.Level, 1)
		depth, indent := 0, 0
		for ; depth < len(j.items) && j.items[depth].level < level; depth++ {
			indent = j.items[depth].indent
		}
		// Only a list that starts at 1 can follow its parent without an empty line.
		if len(j.items) > 0 && (depth < len(j.items) || bullet == "- " || bullet[:len(bullet)-2] == "1") {
			gap = "\n"
		}
		fragment, next.items = render.Indent(fragment, indent), append(slices.Clip(j.items[:depth]), item{level, indent + len(bullet)})
	}
	if !j.started {
		gap = ""
	}
	return gap + fragment, next
}

var commentEscaper = strings.NewReplacer("-->", "- ->", "--!>", "- -!>", "\n", " ", "\r", " ")

// Text is the entry as Markdown or as plain text.
func (e Entry) Text(plain bool) string {
	b := e.Block
	switch {
	case b == nil && !plain:
		return "<!-- " + commentEscaper.Replace(e.Remark) + " -->"
	case b == nil:
		return "[" + e.Remark + "]"
	case !plain && b.Fragment != nil:
		return b.Fragment.Markdown
	case !plain:
		return render.Markdown(b)
	case b.Fragment != nil && b.Fragment.Text != "":
		return b.Fragment.Text
	}
	return render.Text(b)
}

package webpage

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"vlmocr/document"
	"vlmocr/input/internal/office/content"
	"vlmocr/input/internal/office/xmltree"
)

// Files returns the picture at an address, if the document itself holds it, and otherwise nil.
type Files func(address string) *document.Embedded

// walker turns elements into blocks.
type walker struct {
	*content.Builder
	files Files
	base  *url.URL
	// text is the paragraph so far, and after is what comes after it: its pictures and hidden parts.
	text  content.Text
	after []*document.Block
	// noteMarks has the mark of each footnote that has been referred to, by the note's ID.
	noteMarks map[string]string
	// listDepth counts the enclosing lists.
	listDepth int
	// omitting says that the blocks are omitted already, or that nothing may be.
	omitting bool
	// keepLines says that the line breaks of the source are displayed.
	keepLines bool
	inFrame   bool
}

// Add appends the blocks of an html element. files may be nil.
func Add(b *content.Builder, root *xmltree.Node, files Files) {
	w := &walker{Builder: b, files: files, noteMarks: map[string]string{}}
	w.base, _ = url.Parse(root.Child("head", "base").Attr("href")) // nil if it is no address
	blocks := w.capture(root.Child("body"), document.Style{})
	// A page that a script reveals must not come out empty.
	if !slices.ContainsFunc(blocks, func(b *document.Block) bool { return b.Omitted != document.OmitHidden }) {
		w.omitting = true
		blocks = w.capture(root.Child("body"), document.Style{})
	}
	b.Add(blocks...)
}

// capture returns the blocks of an element's children, and leaves the current paragraph open.
func (w *walker) capture(n *xmltree.Node, style document.Style) []*document.Block {
	text, after := w.text, w.after
	w.text, w.after = content.Text{}, nil
	blocks := w.Capture(func() {
		w.children(n, style)
		w.endParagraph()
	})
	w.text, w.after = text, after
	return blocks
}

func (w *walker) endParagraph() {
	w.Paragraph(w.text.Take())
	w.Add(w.after...)
	w.after = nil
}

func (w *walker) children(parent *xmltree.Node, style document.Style) {
	if parent == nil || w.Stopped() {
		return
	}
	for _, n := range parent.Children {
		if n.Name == "" {
			w.addText(n.Text, style)
		} else if !w.note(n, style) && !w.omit(n, style) {
			outer := w.keepLines
			if mode := content.CSS(n.Attr("style"), "white-space"); mode != "" || n.Name == "textarea" {
				w.keepLines = mode != "normal" && mode != "nowrap"
			}
			w.element(n, style)
			w.keepLines = outer
			// The items of a flexible box or a grid stand apart.
			if display := content.CSS(parent.Attr("style"), "display"); strings.HasSuffix(display, "flex") || strings.HasSuffix(display, "grid") {
				w.text.AddCollapsed(" ", style)
			}
		}
	}
}

func (w *walker) addText(text string, style document.Style) {
	for w.keepLines && strings.Contains(text, "\n") {
		var line string
		line, text, _ = strings.Cut(text, "\n")
		w.text.AddCollapsed(line, style)
		w.text.Break()
	}
	w.text.AddCollapsed(text, style)
}

// omit reads an element as omitted blocks if it is hidden or navigation, and reports whether it was.
func (w *walker) omit(n *xmltree.Node, style document.Style) bool {
	if w.omitting {
		return false
	}
	reason := omission(n)
	if reason == "" {
		return false
	}
	w.omitting = true
	w.after = append(w.after, w.Capture(func() {
		w.Omit(reason, func() { w.Add(w.capture(wrap(n), style)...) })
	})...)
	w.omitting = false
	return true
}

// note reads an element as a footnote if a mark refers to it, and reports whether it was.
func (w *walker) note(n *xmltree.Node, style document.Style) bool {
	mark, isNote := w.noteMarks[n.Attr("id")]
	if isNote = isNote && isBlock(n.Name); isNote {
		w.endParagraph()
		w.Add(w.Note(mark, func() { w.Add(w.capture(n, style)...) })...)
	}
	return isNote
}

func wrap(n *xmltree.Node) *xmltree.Node { return &xmltree.Node{Children: []*xmltree.Node{n}} }

func (w *walker) element(n *xmltree.Node, style document.Style) {
	if !isBlock(n.Name) {
		w.inline(n, style)
		return
	}
	w.endParagraph()
	switch n.Name {
	case "h1", "h2", "h3", "h4", "h5", "h6":
		w.heading(n, int(n.Name[1]-'0'), style)
	case "ul", "ol", "menu", "dir":
		w.list(n, style)
	case "li":
		w.item(n, content.Bullet, style)
	case "table":
		w.table(n, style)
	case "pre", "listing", "xmp", "plaintext":
		w.code(n)
	case "figcaption", "caption":
		text, rest := content.Flatten(w.capture(n, style))
		w.AddText(document.Caption, text)
		w.Add(rest...)
	default:
		if n.Attr("role") == "heading" {
			w.heading(n, n.Int("aria-level", 2), style)
			return
		}
		style.Bold = style.Bold || n.Name == "dt"
		w.children(n, withCSS(style, n))
		w.endParagraph()
	}
}

func isBlock(name string) bool {
	switch name {
	case "address", "article", "aside", "blockquote", "caption", "center", "dd", "details", "dialog", "dir", "div", "dl", "dt", "fieldset", "figcaption",
		"figure", "footer", "form", "h1", "h2", "h3", "h4", "h5", "h6", "header", "hgroup", "hr", "legend", "li", "listing", "main", "menu", "nav",
		"ol", "p", "plaintext", "pre", "search", "section", "summary", "table", "td", "th", "tr", "ul", "xmp":
		return true
	}
	return false
}

// leadingText joins the paragraphs at the start of some blocks, and returns the others.
func leadingText(blocks []*document.Block) (text document.Text, rest []*document.Block) {
	end := slices.IndexFunc(blocks, func(b *document.Block) bool {
		return b.Type != document.Paragraph && b.Type != document.Formula && b.Omitted == "" && b.Type != document.Figure
	})
	if end < 0 {
		end = len(blocks)
	}
	text, rest = content.Flatten(blocks[:end])
	return text, append(rest, blocks[end:]...)
}

func (w *walker) heading(n *xmltree.Node, level int, style document.Style) {
	text, rest := leadingText(w.capture(n, style))
	w.Heading(level, text)
	w.Add(rest...)
}

func (w *walker) list(n *xmltree.Node, style document.Style) {
	number, step := n.Int("start", 1), 1
	if _, reversed := n.Lookup("reversed"); reversed {
		number, step = n.Int("start", len(slices.Collect(n.All("li")))), -1
	}
	w.listDepth++
	for _, child := range n.Children {
		if child.Name != "li" {
			w.children(wrap(child), style)
		} else if !w.note(child, style) && !w.omit(child, style) {
			marker := content.Bullet
			if number = child.Int("value", number); n.Name == "ol" {
				marker = content.Numeral(number, cmp.Or(numberSample(child), numberSample(n))) + "."
			}
			number += step
			w.endParagraph()
			w.item(child, marker, style)
		}
	}
	w.endParagraph()
	w.listDepth--
}

func numberSample(list *xmltree.Node) string {
	switch cmp.Or(content.CSS(list.Attr("style"), "list-style-type"), content.CSS(list.Attr("style"), "list-style")) {
	case "decimal-leading-zero":
		return "01"
	case "lower-greek":
		return "α"
	case "lower-alpha", "lower-latin":
		return "a"
	case "upper-alpha", "upper-latin":
		return "A"
	case "lower-roman":
		return "i"
	case "upper-roman":
		return "I"
	}
	return list.Attr("type")
}

func (w *walker) item(n *xmltree.Node, marker string, style document.Style) {
	text, rest := leadingText(w.capture(n, style))
	if len(text) == 0 && marker != content.Bullet && len(rest) > 0 && rest[0].Type == document.Heading {
		rest[0].Text = content.Prefix(marker, rest[0].Text)
	} else if len(text) == 0 && marker != content.Bullet && len(rest) > 0 && (rest[0].Type == document.Code || rest[0].Table != nil) {
		w.Paragraph(content.Plain(marker))
	}
	w.Item(w.listDepth, marker, text)
	w.Add(rest...)
}

func (w *walker) code(pre *xmltree.Node) {
	var text content.Text
	var read func(*xmltree.Node)
	read = func(parent *xmltree.Node) {
		for _, n := range parent.Children {
			switch {
			case n.Name == "br":
				text.Add("\n", document.Style{})
			case n.Name != "script" && n.Name != "style" && n.Name != "button":
				text.Add(n.Text, document.Style{})
				if read(n); isBlock(n.Name) && text.Last() != '\n' {
					text.Break()
				}
			}
		}
	}
	read(pre)
	block := &document.Block{Type: document.Code, Text: document.Plain(strings.TrimRight(strings.TrimLeft(text.TakeVerbatim().String(), "\n"), " \t\n"))}
	for class := range strings.FieldsSeq(pre.Attr("class") + " " + pre.Child("code").Attr("class")) {
		if language, found := strings.CutPrefix(class, "language-"); found {
			block.Language = language
		}
	}
	w.Add(block)
}

package odf

import (
	"cmp"
	"strconv"
	"strings"

	"vlmocr/document"
	"vlmocr/input/internal/office/content"
	"vlmocr/input/internal/office/xmltree"
)

func (r *reader) blocks(parent *xmltree.Node) {
	for n := range parent.Elements() {
		if r.Stopped() {
			return
		}
		r.block(n)
	}
}

func (r *reader) block(n *xmltree.Node) {
	switch n.Name {
	case "tracked-changes":
	case "forms":
		r.readForms(n)
	case "p", "h":
		r.paragraph(n, "", 0)
	case "list":
		r.list(n, nil, 0)
	case "table":
		r.table(n)
	case "frame":
		r.frame(n, nil)
	case "annotation":
		r.comment(n, "")
	case "section":
		r.Omit(content.HiddenIf(n.Attr("display") == "none"), func() { r.blocks(n) })
	default:
		r.blocks(n)
	}
}

// paragraph appends a p or h element. It is a list item at that level if it has a marker.
func (r *reader) paragraph(n *xmltree.Node, marker string, level int) {
	name := n.Attr("style-name")
	role := r.styles.role(name)
	text := inline{reader: r, styles: r.styles}
	after := r.Capture(func() { text.read(n, r.styles.apply(textStyle{}, "paragraph", name)) })
	heading, _ := strconv.Atoi(role)
	if n.Name == "h" {
		heading = max(n.Int("outline-level", 1), 1)
		marker = cmp.Or(marker, r.outlineNumber(n, heading))
	}
	shown := text.shown.TakeVerbatim()
	if role == string(document.Code) && marker == "" {
		r.Code(shown.String())
		shown = nil
	}
	switch shown = content.Trim(shown); {
	case len(shown) == 0:
		// The first column of a table is often numbered like this.
		if r.inCells > 0 && marker != content.Bullet {
			r.Paragraph(content.Plain(marker))
		}
	case heading > 0:
		r.Heading(heading, content.Prefix(strings.TrimPrefix(marker, content.Bullet), shown))
	case marker != "":
		r.Item(level, marker, shown)
	case role == string(document.Caption):
		// The picture is anchored in its caption's paragraph, above the text.
		after = append(after, &document.Block{Type: document.Caption, Text: shown})
	default:
		r.Paragraph(shown)
	}
	r.Add(&document.Block{Type: document.Paragraph, Omitted: document.OmitHidden, Text: text.hidden.Take()})
	r.Add(after...)
}

func (r *reader) comment(n *xmltree.Node, place string) {
	r.Comment(n.Child("creator").Content(), func() {
		text, _ := content.Flatten(r.Capture(func() { r.blocks(n) }))
		r.AddText(document.Paragraph, content.Prefix(place, text))
	})
}

// inline collects a paragraph's text. Without a reader it reads nothing that is anchored in it.
type inline struct {
	reader        *reader
	styles        *styles
	shown, hidden content.Text
}

func (t *inline) target(style textStyle) *content.Text {
	if style.hidden {
		return &t.hidden
	}
	return &t.shown
}

func (t *inline) read(parent *xmltree.Node, style textStyle) {
	const maxSpaces = 200
	for _, n := range parent.Children {
		switch inner := style; n.Name {
		case "":
			t.target(style).AddCollapsed(content.Symbols(n.Text, style.font), style.Style)
		case "s":
			t.target(style).Add(strings.Repeat(" ", min(max(n.Int("c", 1), 1), maxSpaces)), style.Style)
		case "tab":
			t.target(style).Add("\t", style.Style)
		case "line-break":
			t.target(style).Add("\n", style.Style)
		case "span":
			t.read(n, t.styles.apply(style, "text", n.Attr("style-name")))
		case "a":
			inner.Link = content.Link(n.Attr("href"))
			t.read(n, inner)
		case "ruby-text":
			t.target(style).Add("("+n.Content()+")", style.Style)
		case "number", "script":
		case "fieldmark":
			t.tickBox(n)
		default:
			if t.reader == nil || !t.anchored(n) {
				t.read(n, style)
			}
		}
	}
}

// tickBox reads a form field that came from Word.
func (t *inline) tickBox(field *xmltree.Node) {
	if strings.HasSuffix(field.Attr("type"), "FORMCHECKBOX") {
		t.shown.Add(content.TickBox(field.Index("param", "name")["Checkbox_Checked"].Bool("value")), document.Style{})
	}
}

// anchored reads an element that is not part of the paragraph's text, and reports whether n is one.
func (t *inline) anchored(n *xmltree.Node) bool {
	switch r := t.reader; {
	case n.Name == "note":
		mark := content.Plain(n.Child("note-citation").Content()).String()
		t.shown.Add(mark, document.Style{Note: true})
		note := r.Note(mark, func() { r.blocks(n.Child("note-body")) })
		r.footnotes = append(r.footnotes, note...)
	case n.Name == "frame":
		r.frame(n, &t.shown)
	case n.Name == "control":
		t.shown.Add(r.controls[n.Attr("control")], document.Style{})
	case n.Name == "annotation" || n.Name == "g" || n.Child("p") != nil || n.Child("list") != nil: // a shape with text
		r.block(n)
	default:
		return false
	}
	return true
}

// readForms notes what each form control shows.
func (r *reader) readForms(forms *xmltree.Node) {
	for form := range forms.All("form") {
		for control := range form.Elements() {
			shown := control.Attr("current-value")
			if control.Name == "checkbox" || control.Name == "radio" {
				shown = content.TickBox(control.Attr("current-state") == "checked" || control.Bool("current-selected")) + " " + control.Attr("label")
			}
			r.controls[control.Attr("id")] = shown
		}
		r.readForms(form)
	}
}

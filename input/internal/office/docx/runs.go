package docx

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"vlmocr/document"
	"vlmocr/input/internal/office/content"
	"vlmocr/input/internal/office/equation"
	"vlmocr/input/internal/office/xmltree"
)

// inline collects a paragraph's content.
type inline struct {
	shown, hidden content.Text
	// after is what is anchored in the paragraph: pictures, text boxes and comments.
	after []*document.Block
	// fields are those that have begun and not ended, the innermost last.
	fields []field
}

// field is an instruction, and then the text that it gave when it was last updated.
type field struct {
	instruction []byte
	// hidden says that text is now part of an instruction, this field's or an outer one's.
	hidden, outerHidden bool
	link                string
	hasResult           bool
}

func (t *inline) field() *field {
	if len(t.fields) == 0 {
		return &field{}
	}
	return &t.fields[len(t.fields)-1]
}

func (t *inline) add(text string, style runStyle) {
	if len(t.fields) > 0 && text != "" {
		if t.field().hidden {
			return
		}
		style.Link, t.field().hasResult = cmp.Or(style.Link, t.field().link), true
	}
	if style.hidden {
		t.hidden.Add(text, style.Style)
	} else {
		t.shown.Add(text, style.Style)
	}
}

func (r reader) runs(parent *xmltree.Node, text *inline, style runStyle) {
	for n := range parent.Elements() {
		switch inner := style; n.Name {
		case "pPr", "sdtPr", "del", "moveFrom":
		case "r":
			if id := n.Val("rPr", "rStyle"); id != "" {
				inner = r.styles.get(id).run
				inner.Link, inner.hidden = style.Link, inner.hidden || style.hidden
			}
			r.run(n, text, inner.with(n.Child("rPr")))
		case "hyperlink":
			address := r.Part.URL(n.Attr("id"))
			if anchor := n.Attr("anchor"); anchor != "" {
				address += "#" + anchor
			}
			inner.Link = content.Link(address)
			r.runs(n, text, inner)
		case "fldSimple":
			inner.Link = cmp.Or(fieldLink(n.Attr("instr")), style.Link)
			if r.runs(n, text, inner); n.Find("t") == nil && n.Find("sym") == nil {
				text.add(r.computed(n.Attr("instr")), style)
			}
		case "oMath":
			text.shown.Math(equation.OMML(n))
		default:
			r.runs(n, text, style)
		}
	}
}

func (r reader) run(run *xmltree.Node, text *inline, style runStyle) {
	style = style.withPosition(run)
	for n := range run.Elements() {
		switch n.Name {
		case "t":
			text.add(content.Symbols(strings.ReplaceAll(n.Content(), "\n", " "), style.font), style)
		case "tab", "ptab":
			text.add("\t", style)
		case "br", "cr":
			text.add("\n", style)
		case "noBreakHyphen":
			text.add("-", style)
		case "sym", "symEx":
			text.add(symbol(n), style)
		case "ruby":
			r.runs(n.Child("rubyBase"), text, style)
			text.add("(", style)
			r.runs(n.Child("rt"), text, style)
			text.add(")", style)
		case "fldChar":
			r.fieldMark(n, text, style)
		case "instrText":
			f := text.field()
			f.instruction = append(f.instruction, n.Content()...)
		case "footnoteReference", "endnoteReference":
			custom := customMark(run, n)
			mark := r.footnote(strings.TrimSuffix(n.Name, "Reference"), n.Attr("id"), custom)
			if text.add(mark, runStyle{Style: document.Style{Note: true}, hidden: style.hidden}); custom != "" {
				return
			}
		case "commentReference":
			r.comment(n.Attr("id"))
		case "drawing", "pict", "object":
			r.Omit(content.HiddenIf(style.hidden), func() { r.drawing(n, &content.Picture{}) })
		}
	}
}

func (r reader) fieldMark(mark *xmltree.Node, t *inline, style runStyle) {
	switch current := t.field(); mark.Attr("fldCharType") {
	case "begin":
		t.add(formValue(mark.Child("ffData")), style)
		t.fields = append(t.fields, field{hidden: true, outerHidden: current.hidden, link: current.link})
	case "separate":
		current.hidden, current.link = current.outerHidden, cmp.Or(fieldLink(string(current.instruction)), current.link)
	case "end":
		t.fields = t.fields[:max(len(t.fields)-1, 0)]
		if !current.hasResult {
			t.add(r.computed(string(current.instruction)), style)
		}
	}
}

// formValue is what a tick box or a drop-down list shows. Other form fields have their text as a result.
func formValue(form *xmltree.Node) string {
	if box := form.Child("checkBox"); box != nil {
		return content.TickBox(cmp.Or(box.Child("checked"), box.Child("default")).On())
	}
	list := form.Child("ddList")
	entries := slices.Collect(list.All("listEntry"))
	if chosen := cmp.Or(list.Child("result"), list.Child("default")).Int("val", 0); chosen >= 0 && chosen < len(entries) {
		return entries[chosen].Attr("val")
	}
	return ""
}

// customMark returns the sign, such as an asterisk, that follows a note's reference in place of a number.
func customMark(run, reference *xmltree.Node) string {
	if !reference.Bool("customMarkFollows") {
		return ""
	}
	return cmp.Or(symbol(run.Child("sym")), run.Child("t").Content())
}

func symbol(sym *xmltree.Node) string {
	code, err := strconv.ParseInt(sym.Attr("char"), 16, 32)
	if err != nil {
		return ""
	}
	return content.Symbols(string(rune(code)), sym.Attr("font"))
}

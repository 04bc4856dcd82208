// Package docx reads Word documents, with tracked changes accepted. Start with [Open].
package docx

import (
	"cmp"
	"context"
	"strings"

	"vlmocr/document"
	"vlmocr/input/internal/office/archive"
	"vlmocr/input/internal/office/content"
	"vlmocr/input/internal/office/drawingml"
	"vlmocr/input/internal/office/xmltree"
)

// Open reads the document whose main part is given, as one page: the file does not say where pages end.
func Open(ctx context.Context, main *archive.Part, root *xmltree.Node) (*content.Document, error) {
	styleList, err := main.RelatedXML(ctx, "styles", keepStyleProperties)
	if err != nil {
		return nil, err
	}
	numberingList, err := main.RelatedXML(ctx, "numbering", nil)
	if err != nil {
		return nil, err
	}
	return &content.Document{Pages: []content.Page{func(b *content.Builder) {
		b.Lost("some of the document", main.CheckRelated())
		styles := newStyles(styleList)
		r := reader{Reader: drawingml.Reader{Builder: b, Part: main}, shared: &shared{
			main: main, section: root.Child("body", "sectPr"), styles: styles, numbering: newNumbering(numberingList, styles), notes: map[string]*noteList{},
		}}
		r.margins("header", document.Header)
		r.blocks(root.Child("body"))
		b.Add(r.footnotes...)
		r.margins("footer", document.Footer)
	}}}, nil
}

// reader reads one part: the body, the notes, or a header.
type reader struct {
	drawingml.Reader
	*shared
	inCell bool
}

// shared is what all of a document's parts use.
type shared struct {
	main *archive.Part
	// section has the properties of the last section.
	section   *xmltree.Node
	styles    *styles
	numbering *numbering
	// notes has the footnotes, endnotes and comments, by the kind of their part.
	notes     map[string]*noteList
	footnotes []*document.Block
	// A note cannot hold a note, nor a comment a comment.
	inNote, inComment bool
}

type noteList struct {
	reader reader
	byID   map[string]*xmltree.Node
	// marks has the mark of each note that has been read.
	marks map[string]string
	// numbered counts those whose mark is a number.
	numbered int
}

func (r reader) blocks(parent *xmltree.Node) {
	var text inline
	for n := range parent.Elements() {
		if r.Stopped() {
			return
		}
		switch n.Name {
		case "p":
			r.paragraph(n, &text)
		case "tbl":
			r.endParagraph(nil, &text)
			r.table(n)
		case "altChunk":
			r.Attach(r.File(n.Attr("id")))
		case "oMath", "oMathPara":
			r.paragraph(&xmltree.Node{Children: []*xmltree.Node{n}}, &text)
		case "sdt", "sdtContent", "customXml", "ins", "moveTo":
			r.blocks(n)
		}
	}
	r.endParagraph(nil, &text)
}

func (r reader) paragraph(p *xmltree.Node, text *inline) {
	properties := p.Child("pPr")
	style := r.styles.get(properties.Val("pStyle"))
	text.fields = nil
	text.after = append(text.after, r.Capture(func() { r.runs(p, text, runStyle{hidden: style.run.hidden}) })...)
	// A paragraph whose mark was deleted is joined to the next.
	if mark := properties.Child("rPr"); mark.Child("del") == nil && mark.Child("moveFrom") == nil {
		r.endParagraph(p, text)
	}
}

// endParagraph appends the text as the block that p's properties make it. p may be nil.
func (r reader) endParagraph(p *xmltree.Node, text *inline) {
	style := r.styles.get(p.Child("pPr").Val("pStyle")).with(p.Child("pPr"))
	marker, level := r.numbering.next(style)
	switch shown := text.shown.TakeVerbatim(); {
	case p == nil && len(shown) == 0:
	case style.kind == document.Code && marker == "":
		r.Code(shown.String())
	default:
		r.addParagraph(style, marker, level, content.Trim(shown))
	}
	r.Add(&document.Block{Type: document.Paragraph, Omitted: document.OmitHidden, Text: text.hidden.Take()})
	r.Add(text.after...)
	text.after = nil
}

func (r reader) addParagraph(style style, marker string, level int, text document.Text) {
	switch {
	case len(text) == 0:
		// The first column of a table is often numbered like this.
		if r.inCell && marker != content.Bullet {
			r.Paragraph(content.Plain(marker))
		}
	case style.heading > 0 && marker == content.Bullet:
		r.Heading(style.heading, text)
	case style.heading > 0:
		r.Heading(style.heading, content.Prefix(marker, text))
	case style.kind == document.Caption:
		r.AddText(document.Caption, content.Prefix(marker, text))
	case marker != "":
		r.Item(max(level, style.listLevel), marker, text)
	default:
		r.Paragraph(text)
	}
}

// in returns a reader for another part, and that part's root, which is nil if it cannot be read.
func (r reader) in(name, what string) (reader, *xmltree.Node) {
	part, root, err := r.Part.Archive.Load(r.Context(), name)
	if !r.Lost(what, err) {
		r.Part, r.inCell = part, false
	}
	return r, root
}

// margins appends the page headers or footers.
func (r reader) margins(kind string, blockType document.BlockType) {
	for _, name := range r.main.AllRelated(kind) {
		margin, root := r.in(name, "a page "+kind)
		r.Margin(blockType, func() { margin.blocks(root) })
	}
}

// note finds a footnote, an endnote or a comment. It returns the node only the first time.
// The note is numbered, unless it has a custom mark.
func (r reader) note(kind, id, custom string) (list *noteList, unread *xmltree.Node, mark string) {
	if list = r.notes[kind]; list == nil {
		list = &noteList{marks: map[string]string{}}
		r.notes[kind] = list
		if name := r.main.Related(kind + "s"); name != "" {
			var root *xmltree.Node
			list.reader, root = r.in(name, "the "+kind+"s")
			list.byID = root.Index(kind, "id")
		}
	}
	if mark, read := list.marks[id]; read || list.byID[id] == nil {
		return list, nil, mark
	}
	if mark = custom; mark == "" {
		properties, format := r.section.Child(kind+"Pr"), "decimal"
		if kind == "endnote" {
			format = "lowerRoman"
		}
		mark = numeral(properties.Child("numStart").Int("val", 1)+list.numbered, cmp.Or(properties.Val("numFmt"), format))
		mark = cmp.Or(mark, "*")
		list.numbered++
	}
	list.marks[id] = mark
	return list, list.byID[id], mark
}

// footnote queues a footnote or an endnote for the document's end, and returns its mark.
func (r reader) footnote(kind, id, custom string) string {
	if r.inNote {
		return ""
	}
	list, note, mark := r.note(kind, id, custom)
	if note != nil {
		r.inNote = true
		blocks := r.Note(mark, func() { list.reader.blocks(note) })
		// A note repeats its custom mark as text.
		if text := blocks[0].Text; custom != "" && len(text) > 0 {
			text[0].Text = strings.TrimPrefix(text[0].Text, custom)
			blocks[0].Text = content.Trim(text)
		}
		r.footnotes = append(r.footnotes, blocks...)
		r.inNote = false
	}
	return mark
}

func (r reader) comment(id string) {
	if list, comment, _ := r.note("comment", id, ""); comment != nil && !r.inComment {
		r.inComment = true
		r.Comment(comment.Attr("author"), func() { list.reader.blocks(comment) })
		r.inComment = false
	}
}

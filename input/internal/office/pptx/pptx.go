// Package pptx reads PowerPoint presentations. Start with [Open].
package pptx

import (
	"cmp"
	"maps"
	"slices"
	"sync"

	"vlmocr/document"
	"vlmocr/input/internal/office/archive"
	"vlmocr/input/internal/office/content"
	"vlmocr/input/internal/office/drawingml"
	"vlmocr/input/internal/office/xmltree"
)

type presentation struct {
	main *archive.Part

	mu sync.Mutex
	// templates has the layouts and masters that have been read.
	templates map[string]template
}

type template struct {
	part *archive.Part
	root *xmltree.Node
}

// Open makes a page of each slide of the presentation whose main part is given.
func Open(main *archive.Part, root *xmltree.Node) *content.Document {
	p := &presentation{main: main, templates: map[string]template{}}
	doc := &content.Document{}
	for id := range root.Child("sldIdLst").All("sldId") {
		doc.Pages = append(doc.Pages, func(b *content.Builder) { p.slide(b, main.Target(id.PrefixedAttr("id"))) })
	}
	return doc
}

func (p *presentation) slide(b *content.Builder, name string) {
	part, root, err := p.main.Archive.Load(b.Context(), name)
	if b.Failed(err) {
		return
	}
	b.Lost("some of the slide", part.CheckRelated())
	layout := p.template(b, part, "slideLayout")
	s := slide{Reader: drawingml.Reader{Builder: b, Part: part}, layout: layout.root, master: p.template(b, layout.part, "slideMaster").root}
	_, hasShow := root.Lookup("show")
	b.Omit(content.HiddenIf(hasShow && !root.Bool("show")), func() {
		shapes := b.Capture(func() { s.group(root.Child("cSld", "spTree")) })
		// Some programs export each slide as a picture in its background.
		if id := root.Child("cSld", "bg").Find("blip").Attr("embed"); id != "" && !slices.ContainsFunc(shapes, func(b *document.Block) bool { return b.Omitted == "" }) {
			b.Picture(content.Picture{File: s.File(id)})
		}
		b.Add(shapes...)
		p.notes(b, part)
		p.comments(s.Reader)
	})
}

// template returns the layout or master that a part is based on. It holds only bullets and
// positions for the slide, so one that cannot be read is left empty.
func (p *presentation) template(b *content.Builder, from *archive.Part, kind string) template {
	if from == nil {
		return template{}
	}
	name := from.Related(kind)
	p.mu.Lock()
	defer p.mu.Unlock()
	t, known := p.templates[name]
	if !known && name != "" {
		if part, root, err := from.Archive.Load(b.Context(), name); err == nil {
			t = template{part, root}
			p.templates[name] = t
		}
	}
	return t
}

func (p *presentation) notes(b *content.Builder, slide *archive.Part) {
	name := slide.Related("notesSlide")
	if name == "" {
		return
	}
	part, root, err := slide.Archive.Load(b.Context(), name)
	if b.Lost("the speaker notes", err) {
		return
	}
	b.SpeakerNotes(func() {
		for shape := range root.Descendants("sp") {
			if marginType(placeholderOf(shape)) == "" {
				drawingml.Reader{Builder: b, Part: part}.Body(shape.Child("txBody"))
			}
		}
	})
}

// comments reads both the old form and the threads of PowerPoint 365.
func (p *presentation) comments(r drawingml.Reader) {
	list, err := r.Part.RelatedXML(r.Context(), "comments", nil)
	if r.Lost("the comments", err) || list == nil {
		return
	}
	old, _ := p.main.RelatedXML(r.Context(), "commentAuthors", nil) // a comment can do without its author
	modern, _ := p.main.RelatedXML(r.Context(), "authors", nil)
	authors := old.Index("cmAuthor", "id")
	maps.Copy(authors, modern.Index("author", "id"))
	add := func(comment *xmltree.Node) {
		r.Comment(authors[comment.Attr("authorId")].Attr("name"), func() {
			r.AddText(document.Paragraph, content.Plain(comment.Child("text").Content()))
			r.Body(comment.Child("txBody"))
		})
	}
	for comment := range list.All("cm") {
		add(comment)
		for reply := range comment.Descendants("reply") {
			add(reply)
		}
	}
}

// placeholderOf returns a shape's ph element, or nil.
func placeholderOf(shape *xmltree.Node) *xmltree.Node { return shape.Child("", "nvPr", "ph") }

// roleOf reduces a placeholder's type to one that a master has.
func roleOf(placeholder *xmltree.Node) string {
	switch kind := cmp.Or(placeholder.Attr("type"), "body"); kind {
	case "title", "ctrTitle":
		return "title"
	case "dt", "ftr", "hdr", "sldNum":
		return kind
	}
	return "body"
}

// marginType is Header or Footer for what is repeated on each slide, and otherwise empty.
func marginType(placeholder *xmltree.Node) document.BlockType {
	switch roleOf(placeholder) {
	case "hdr":
		return document.Header
	case "dt", "ftr", "sldNum":
		return document.Footer
	}
	return ""
}

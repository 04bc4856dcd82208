package xlsx

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"

	"vlmocr/document"
	"vlmocr/input/internal/office/content"
	"vlmocr/input/internal/office/drawingml"
	"vlmocr/input/internal/office/xmltree"
)

// drawings appends the text boxes, pictures and charts that float over the cells.
func (s *worksheet) drawings() {
	name := s.Part.Related("drawing")
	if name == "" {
		return
	}
	part, root, err := s.Part.Archive.Load(s.Context(), name)
	if !s.Lost("a drawing", err) {
		s.shapes(drawingml.Reader{Builder: s.Builder, Part: part}, root)
	}
}

func (s *worksheet) shapes(r drawingml.Reader, parent *xmltree.Node) {
	for n := range parent.Elements() {
		switch {
		case n.Name == "sp" && n.Find("compatExt") != nil: // the shape of a form control
			s.labels[n.Find("cNvPr").Attr("id")] = r.Line(n.Child("txBody")).String()
		case n.Name == "txBody":
			r.Body(n)
		case n.Name == "pic":
			r.Pic(n)
		case n.Name == "graphicData" && n.Child("chart") != nil:
			r.ChartTitle(n.Child("chart"))
		case n.Name == "graphicData":
			r.Graphic(n)
		default:
			s.shapes(r, n)
		}
	}
}

// tickBoxes lists the form controls that can be ticked, each with the cell that it lies over.
func (s *worksheet) tickBoxes(controls *xmltree.Node) {
	for control := range controls.All("control") {
		properties := s.Load(control.PrefixedAttr("id"), "a form control")
		if kind := properties.Attr("objectType"); kind != "CheckBox" && kind != "Radio" {
			s.AddText(document.Paragraph, content.Plain(s.labels[control.Attr("shapeId")]))
			continue
		}
		col, _ := strconv.Atoi(control.Find("from").Child("col").Content())
		row, _ := strconv.Atoi(control.Find("from").Child("row").Content())
		place, _ := excelize.CoordinatesToCellName(col+1, row+1) // empty if it is outside the sheet
		label := cmp.Or(s.labels[control.Attr("shapeId")], control.Attr("name"))
		s.AddText(document.Paragraph, content.Plain(place+": "+content.TickBox(properties.Attr("checked") == "Checked")+" "+label))
	}
}

func (s *worksheet) comments() {
	threads, err := s.Part.RelatedXML(s.Context(), "threadedComment", nil)
	s.Lost("the comments", err)
	list, err := s.Part.RelatedXML(s.Context(), "comments", nil)
	s.Lost("the comments", err)
	add := func(author string, n *xmltree.Node, text document.Text) {
		s.Comment(author, func() { s.AddText(document.Paragraph, content.Prefix(n.Attr("ref")+":", text)) })
	}
	authors := slices.Collect(list.Child("authors").All("author"))
	for n := range list.Child("commentList").All("comment") {
		author := ""
		if i := n.Int("authorId", 0); i >= 0 && i < len(authors) {
			author = authors[i].Content()
		}
		// A thread has a copy for older versions of Excel, with a notice before it.
		if threads == nil || !strings.HasPrefix(author, "tc=") {
			add(author, n, richText(n.Child("text")))
		}
	}
	if threads != nil {
		people, _ := s.main.RelatedXML(s.Context(), "person", nil) // a comment can do without its author
		byID := people.Index("person", "id")
		for n := range threads.All("threadedComment") {
			add(byID[n.Attr("personId")].Attr("displayName"), n, content.Plain(n.Child("text").Content()))
		}
	}
}

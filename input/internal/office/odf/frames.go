package odf

import (
	"cmp"
	"path"
	"slices"

	"vlmocr/document"
	"vlmocr/input/internal/office/content"
	"vlmocr/input/internal/office/equation"
	"vlmocr/input/internal/office/numfmt"
	"vlmocr/input/internal/office/xmltree"
)

// frame appends a text box, a table, an object or a picture. A formula goes into line, if there is one.
// The frame's later children are only previews of its first.
func (r *reader) frame(frame *xmltree.Node, line *content.Text) {
	for n := range frame.Elements() {
		switch n.Name {
		case "text-box":
			r.blocks(n)
		case "table":
			r.table(n)
		case "object":
			r.embedded(n, line)
		case "object-ole":
			r.Degrade("an embedded object was not read; export the document as PDF to read it")
		case "image":
			box := boxOf(frame)
			r.Picture(content.Picture{
				File: r.archive.Embedded(n.Attr("href")), Alt: cmp.Or(frame.Child("desc").Content(), frame.Child("title").Content()),
				Width: box.Width(), Height: box.Height(),
			})
			r.blocks(n)
		default:
			continue
		}
		return
	}
}

// embedded reads a formula, a chart or another document.
func (r *reader) embedded(n *xmltree.Node, line *content.Text) {
	if r.inObject || r.Stopped() {
		return
	}
	root := n.Child("math")
	if root == nil {
		var err error
		if root, err = r.archive.XML(r.Context(), path.Join(n.Attr("href"), "content.xml"), nil); r.Lost("an embedded object", err) {
			return
		}
	}
	switch {
	case root.Name != "math":
		r.inObject = true
		r.object(root.Child("body", ""))
		r.inObject = false
	case line != nil:
		line.Math(equation.MathML(root))
	default:
		var formula content.Text
		formula.Math(equation.MathML(root))
		r.Paragraph(formula.Take())
	}
}

// object appends the body of a text document, or of a document inside another.
func (r *reader) object(body *xmltree.Node) {
	chart := body.Child("chart")
	if chart == nil {
		r.blocks(body)
		return
	}
	title, _ := content.Flatten(r.Capture(func() {
		r.blocks(chart.Child("title"))
		r.blocks(chart.Child("subtitle"))
	}))
	r.AddText(document.Caption, title)
	if r.inObject {
		simplifyChartTable(chart)
	}
	r.table(chart.Child("table"))
}

// simplifyChartTable changes the tree, which for an embedded object is parsed anew for each reading.
func simplifyChartTable(chart *xmltree.Node) {
	dates := chart.Find("date-scale") != nil && chart.Find("axis").Attr("axis-type") == "date"
	var numbers numfmt.Formatter
	for row := range chart.Child("table").Descendants("table-row") {
		for i, cell := range slices.Collect(row.Elements()) {
			// A list repeats the levels of a grouped category, and a date is stored as a count of days.
			p := cell.Child("p")
			if p == nil {
				continue
			}
			cell.Children = slices.DeleteFunc(cell.Children, func(n *xmltree.Node) bool { return n.Name == "list" })
			if i == 0 && dates && cell.Attr("value") != "" {
				p.Children = []*xmltree.Node{{Text: numbers.Display(cell.Attr("value"), numfmt.Format{Code: "yyyy-mm-dd"})}}
			}
		}
	}
}

func boxOf(shape *xmltree.Node) (box document.Box) {
	if shape.Name != "g" && shape.Name != "a" {
		x, y := content.Points(shape.Attr("x")), content.Points(shape.Attr("y"))
		return document.Box{X0: x, Y0: y, X1: x + content.Points(shape.Attr("width")), Y1: y + content.Points(shape.Attr("height"))}
	}
	for member := range shape.Elements() {
		if other := boxOf(member); box.Area() == 0 {
			box = other
		} else if other.Area() > 0 {
			box = box.Union(other)
		}
	}
	return box
}

func (r *reader) slide(page *xmltree.Node) {
	hidden := r.styles.property("drawing-page", page.Attr("style-name"), "drawing-page-properties", "visibility") == "hidden"
	r.Omit(content.HiddenIf(hidden), func() {
		r.group(page)
		r.SpeakerNotes(func() { r.group(page.Child("notes")) })
		for comment := range page.All("annotation") {
			r.comment(comment, "")
		}
	})
}

// group appends the title, and then the other shapes in reading order.
func (r *reader) group(parent *xmltree.Node) {
	var shapes []content.Shape
	for n := range parent.Elements() {
		switch class := n.Attr("class"); {
		case n.Name == "notes" || n.Name == "annotation" || n.Bool("placeholder"):
		case class == "title":
			title, rest := content.Flatten(r.Capture(func() { r.block(n) }))
			r.Heading(1, title)
			r.Add(rest...)
		case class == "header" || class == "footer" || class == "date-time" || class == "page-number":
			if parent.Name != "notes" {
				r.Margin(document.Footer, func() { r.block(n) })
			}
		case n.Name == "g":
			shapes = append(shapes, content.Shape{Box: boxOf(n), Blocks: r.Capture(func() { r.group(n) })})
		default:
			shapes = append(shapes, content.Shape{Box: boxOf(n), Blocks: r.Capture(func() { r.block(n) })})
		}
	}
	r.Shapes(shapes)
}

package pptx

import (
	"cmp"

	"vlmocr/document"
	"vlmocr/input/internal/office/content"
	"vlmocr/input/internal/office/drawingml"
	"vlmocr/input/internal/office/xmltree"
)

type slide struct {
	drawingml.Reader
	layout, master *xmltree.Node
}

// group appends the title, and then the other shapes in reading order.
func (s slide) group(parent *xmltree.Node) {
	var shapes []content.Shape
	for n := range parent.Elements() {
		if s.Stopped() {
			return
		}
		inherited := s.inherited(placeholderOf(n))
		read := func() {
			s.Omit(content.HiddenIf(n.Child("", "cNvPr").Bool("hidden")), func() { s.shape(n, inherited) })
		}
		if roleOf(placeholderOf(n)) == "title" {
			read()
		} else {
			shapes = append(shapes, content.Shape{Box: boxOf(append([]*xmltree.Node{n}, inherited...)), Blocks: s.Capture(read)})
		}
	}
	s.Shapes(shapes)
}

func (s slide) shape(n *xmltree.Node, inherited []*xmltree.Node) {
	switch n.Name {
	case "grpSp":
		s.group(n)
	case "pic":
		s.Pic(n)
	case "graphicFrame":
		s.Graphic(n.Child("graphic", "graphicData"))
	case "sp":
		if n.Child("spPr", "blipFill") != nil {
			s.Pic(n)
		}
		s.text(n, inherited)
	}
}

func (s slide) text(n *xmltree.Node, inherited []*xmltree.Node) {
	placeholder, body := placeholderOf(n), n.Child("txBody")
	switch {
	case roleOf(placeholder) == "title":
		s.Heading(1, s.Line(body))
	case marginType(placeholder) != "":
		s.Margin(marginType(placeholder), func() { s.Body(body) })
	case placeholder == nil || placeholder.Attr("type") == "subTitle":
		s.Body(body)
	default:
		s.Body(body, inherited[0].Child("txBody", "lstStyle"), inherited[1].Child("txBody", "lstStyle"), s.master.Child("txStyles", "bodyStyle"))
	}
}

// inherited returns the shapes of the layout and of the master that a placeholder takes
// its position and bullets from. Either may be nil.
func (s slide) inherited(placeholder *xmltree.Node) []*xmltree.Node {
	if placeholder == nil {
		return nil
	}
	find := func(template *xmltree.Node, matches func(*xmltree.Node) bool) *xmltree.Node {
		for shape := range template.Child("cSld", "spTree").All("sp") {
			if candidate := placeholderOf(shape); candidate != nil && matches(candidate) {
				return shape
			}
		}
		return nil
	}
	sameIndex := func(other *xmltree.Node) bool {
		return other.Int("idx", 0) == placeholder.Int("idx", 0) && roleOf(other) == roleOf(placeholder)
	}
	sameRole := func(other *xmltree.Node) bool { return roleOf(other) == roleOf(placeholder) }
	return []*xmltree.Node{cmp.Or(find(s.layout, sameIndex), find(s.layout, sameRole)), find(s.master, sameRole)}
}

// boxOf returns the position of the first shape that has one.
func boxOf(shapes []*xmltree.Node) document.Box {
	for _, n := range shapes {
		if transform := cmp.Or(n.Child("spPr", "xfrm"), n.Child("grpSpPr", "xfrm"), n.Child("xfrm")); transform != nil {
			x, y := drawingml.Offset(transform.Child("off"))
			width, height := drawingml.Size(transform.Child("ext"))
			return document.Box{X0: x, Y0: y, X1: x + width, Y1: y + height}
		}
	}
	return document.Box{}
}

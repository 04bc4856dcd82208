package docx

import (
	"slices"
	"strconv"
	"strings"

	"vlmocr/document"
	"vlmocr/input/internal/office/xmltree"
)

// outlineLevels is how many levels headings and lists have. The next outline level is body text.
const outlineLevels = 9

// style is a paragraph's or a run's style, with what it inherits.
type style struct {
	id string
	// kind is Caption, Code or empty.
	kind    document.BlockType
	heading int
	// list is the ID of a numbering, and level is the level in it, from 0, or -1 if it is not given.
	list  string
	level int
	// listLevel is the depth that a name such as "List Bullet 2" gives.
	listLevel int
	run       runStyle
}

type runStyle struct {
	document.Style
	hidden bool
	font   string
}

type styles struct {
	byID     map[string]*xmltree.Node
	resolved map[string]style
	depth    int
}

// keepStyleProperties drops the bulk of a list of styles, which is about tables.
func keepStyleProperties(_, n *xmltree.Node) (consumed bool, err error) {
	return n.Name == "lsdException" || n.Name == "tblStylePr", nil
}

func newStyles(root *xmltree.Node) *styles {
	return &styles{byID: root.Index("style", "styleId"), resolved: map[string]style{"": {level: -1}}}
}

func (s *styles) get(id string) style {
	const maxInheritance = 64 // styles can be based on each other in a circle
	if resolved, known := s.resolved[id]; known || s.depth > maxInheritance {
		return resolved
	}
	n := s.byID[id]
	s.depth++
	resolved := s.get(n.Val("basedOn"))
	s.depth--
	// Built-in styles have English names in every language.
	name := n.Val("name")
	if n == nil {
		name = id
	}
	resolved = resolved.with(n.Child("pPr")).named(strings.ToLower(name))
	resolved.id, resolved.run = id, resolved.run.with(n.Child("rPr"))
	s.resolved[id] = resolved
	return resolved
}

func (s style) named(name string) style {
	base := strings.TrimRight(name, " 0123456789")
	number, _ := strconv.Atoi(strings.TrimSpace(name[len(base):]))
	switch words := strings.Fields(name); {
	case base == "heading" && number > 0:
		s.heading = number
	case name == "title":
		s.heading = 1
	case name == "subtitle":
		s.heading = 0
	case name == "caption":
		s.kind = document.Caption
	case base == "list bullet" || base == "list number":
		s.listLevel = number
	case name == "code" || name == "code block" || name == "source code" || name == "sourcecode" || slices.Contains(words, "preformatted"):
		s.kind, s.run.Code = document.Code, true
	case name == "html code" || name == "verbatim char" || name == "source text":
		s.run.Code = true
	}
	return s
}

// with applies a pPr element.
func (s style) with(properties *xmltree.Node) style {
	if level := properties.Child("outlineLvl").Int("val", -1); level >= 0 {
		s.heading = (min(level, outlineLevels) + 1) % (outlineLevels + 1)
	}
	if list := properties.Val("numPr", "numId"); list != "" {
		s.list = list
	}
	s.level = properties.Child("numPr", "ilvl").Int("val", s.level)
	return s
}

// with applies an rPr element.
func (s runStyle) with(properties *xmltree.Node) runStyle {
	for n := range properties.Elements() {
		switch n.Name {
		case "b":
			s.Bold = n.On()
		case "i":
			s.Italic = n.On()
		case "strike":
			s.Struck = n.On()
		case "dstrike":
			s.Struck = s.Struck || n.On()
		case "vanish":
			s.hidden = n.On()
		case "vertAlign":
			s.Sup, s.Sub = n.Attr("val") == "superscript", n.Attr("val") == "subscript"
		case "rFonts":
			s.font = n.Attr("ascii")
		}
	}
	return s
}

// withPosition makes a superscript or a subscript of a few characters that are raised or lowered by hand.
func (s runStyle) withPosition(run *xmltree.Node) runStyle {
	// Word offers 3 points, which is 6 here. Smaller shifts, and those of whole words, only adjust the layout.
	const minShift, maxBytes = 5, 3
	if shift := run.Child("rPr", "position").Int("val", 0); max(shift, -shift) >= minShift && len(run.Child("t").Content()) <= maxBytes {
		s.Sup, s.Sub = shift > 0, shift < 0
	}
	return s
}

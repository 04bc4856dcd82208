package odf

import (
	"cmp"
	"strconv"
	"strings"

	"vlmocr/document"
	"vlmocr/input/internal/office/xmltree"
)

type styles struct {
	byName  map[styleName]*xmltree.Node
	lists   map[string]*xmltree.Node
	outline *xmltree.Node
	// fonts has the family of each font name.
	fonts map[string]string
}

type styleName struct{ family, name string }

func newStyles(groups ...*xmltree.Node) *styles {
	s := &styles{byName: map[styleName]*xmltree.Node{}, lists: map[string]*xmltree.Node{}, fonts: map[string]string{}}
	for _, group := range groups {
		for n := range group.Elements() {
			switch n.Name {
			case "style":
				s.byName[styleName{n.Attr("family"), n.Attr("name")}] = n
			case "list-style":
				s.lists[n.Attr("name")] = n
			case "font-face":
				s.fonts[n.Attr("name")] = n.Attr("font-family")
			case "outline-style":
				s.outline = n
			}
		}
	}
	return s
}

// find returns the first answer that a style or one of its ancestors gives. A style that
// the file does not define is asked by its name alone.
func (s *styles) find(family, name string, ask func(name string, style *xmltree.Node) string) string {
	const maxInheritance = 32 // styles can inherit in a circle
	for depth := 0; name != "" && depth < maxInheritance; depth++ {
		style := s.byName[styleName{family, name}]
		if answer := ask(name, style); answer != "" {
			return answer
		}
		name = style.Attr("parent-style-name")
	}
	return ""
}

// property returns an attribute of a style's properties, such as text-properties.
func (s *styles) property(family, name, group, attr string) string {
	return s.find(family, name, func(_ string, style *xmltree.Node) string { return style.Child(group).Attr(attr) })
}

// textStyle is how some text is set.
type textStyle struct {
	document.Style
	hidden bool
	font   string
}

// apply changes a text style as a named style does.
func (s *styles) apply(to textStyle, family, name string) textStyle {
	if s == nil || name == "" {
		return to
	}
	get := func(attr string) string { return s.property(family, name, "text-properties", attr) }
	if weight := get("font-weight"); weight != "" {
		const semibold = 600
		number, _ := strconv.Atoi(weight)
		to.Bold = weight == "bold" || number >= semibold
	}
	if slant := get("font-style"); slant != "" {
		to.Italic = slant != "normal"
	}
	if line := get("text-line-through-style"); line != "" {
		to.Struck = line != "none"
	}
	if position := get("text-position"); position != "" {
		to.Sub = strings.HasPrefix(position, "sub") || position[0] == '-'
		to.Sup = !to.Sub && position[0] != '0'
	}
	to.font = strings.Trim(cmp.Or(s.fonts[get("font-name")], get("font-family"), to.font), "'")
	to.Code = to.Code || name == "Source_20_Text"
	to.hidden = to.hidden || get("display") == "none"
	return to
}

// role returns what a paragraph's style makes it: a block type, or a heading's level in digits.
func (s *styles) role(name string) string {
	return s.find("paragraph", name, func(name string, style *xmltree.Node) string {
		switch name {
		case "Title":
			return "1"
		case "Subtitle":
			return string(document.Paragraph)
		case "Caption":
			return string(document.Caption)
		case "Preformatted_20_Text", "Source_20_Code":
			return string(document.Code)
		}
		if level, given := style.Lookup("default-outline-level"); given {
			return cmp.Or(level, string(document.Paragraph))
		}
		return ""
	})
}

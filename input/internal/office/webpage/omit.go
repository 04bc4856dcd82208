package webpage

import (
	"slices"
	"strings"

	"vlmocr/document"
	"vlmocr/input/internal/office/content"
	"vlmocr/input/internal/office/xmltree"
)

// omission says why an element is left out of the text, or is empty. Style sheets are not read.
func omission(n *xmltree.Node) document.Omission {
	role := n.Attr("role")
	switch {
	case n.Name == "nav" || n.Name == "search" || role == "navigation" || role == "search" || role == "menu" || role == "menubar":
		// An unclosed nav takes in the rest of the page.
		if n.Find("main") == nil && n.Find("article") == nil {
			return document.OmitNavigation
		}
	case mayBeMenu(n) && n.Find("h1") == nil && isMostlyLinks(n):
		return document.OmitNavigation
	}
	hidden, hasHidden := n.Lookup("hidden")
	css := n.Attr("style")
	// A tab that is not selected is content that the reader has yet to open.
	return content.HiddenIf(role != "tabpanel" && (hasHidden && hidden != "until-found" ||
		css != "" && (content.CSS(css, "display") == "none" || content.CSS(css, "visibility") == "hidden")))
}

var menuNames = []string{"nav", "navbar", "navigation", "menu", "breadcrumb", "breadcrumbs", "sidebar", "footer", "header", "pagination"}

func mayBeMenu(n *xmltree.Node) bool {
	switch n.Name {
	case "header", "footer":
		return true
	case "div", "ul", "ol", "aside":
		return n.Attr("role") == "banner" || n.Attr("role") == "contentinfo" || slices.Contains(menuNames, n.Attr("id")) || hasClass(n, menuNames...)
	}
	return false
}

// isMostlyLinks tells a menu from a header or footer that says something.
func isMostlyLinks(n *xmltree.Node) bool {
	const minLinks, minShare = 3, 0.7
	links, linked := 0, 0
	for a := range n.Descendants("a") {
		links, linked = links+1, linked+textLength(a)
	}
	return links >= minLinks && float64(linked) >= minShare*float64(textLength(n))
}

func textLength(n *xmltree.Node) int {
	length := len(strings.TrimSpace(n.Text))
	for _, child := range n.Children {
		if child.Name != "script" && child.Name != "style" {
			length += textLength(child)
		}
	}
	return length
}

func hasClass(n *xmltree.Node, names ...string) bool {
	for class := range strings.FieldsSeq(n.Attr("class")) {
		if slices.Contains(names, class) {
			return true
		}
	}
	return false
}

package webpage

import (
	"slices"
	"strings"
	"unicode"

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
	case mayBeMenu(n) && n.Find("h1") == nil && n.Find("main") == nil && isMostlyLinks(n), isSkipLink(n):
		return document.OmitNavigation
	}
	hidden, hasHidden := n.Lookup("hidden")
	css := n.Attr("style")
	// A tab that is not selected is content that the reader has yet to open.
	return content.HiddenIf(role != "tabpanel" && (hasHidden && hidden != "until-found" ||
		css != "" && (content.CSS(css, "display") == "none" || content.CSS(css, "visibility") == "hidden")))
}

// isSkipLink knows "Skip to content", which is there for those who use a keyboard.
func isSkipLink(n *xmltree.Node) bool {
	if n.Name != "a" || !strings.HasPrefix(n.Attr("href"), "#") {
		return false
	}
	class := strings.ToLower(n.Attr("class"))
	return strings.Contains(class, "skip") || strings.Contains(class, "jump-link")
}

func mayBeMenu(n *xmltree.Node) bool {
	switch n.Name {
	case "header", "footer":
		return true
	case "div", "ul", "ol", "aside":
		// Names are made of words, as in "site-footer" or "main_menu".
		for word := range strings.FieldsFuncSeq(n.Attr("role")+" "+n.Attr("id")+" "+n.Attr("class"), func(r rune) bool { return !unicode.IsLetter(r) }) {
			switch word {
			case "nav", "navbar", "navigation", "menu", "breadcrumb", "breadcrumbs", "pagination", "footer", "banner", "contentinfo":
				return true
			}
		}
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

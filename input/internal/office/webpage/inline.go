package webpage

import (
	"cmp"
	"encoding/base64"
	"net/url"
	"strings"

	"vlmocr/document"
	"vlmocr/input/internal/office/content"
	"vlmocr/input/internal/office/equation"
	"vlmocr/input/internal/office/xmltree"
	"vlmocr/internal/text/unicodes"
)

func (w *walker) inline(n *xmltree.Node, style document.Style) {
	if w.leaf(n, style) {
		return
	}
	switch n.Name {
	case "b", "strong":
		style.Bold = true
	case "i", "em", "cite", "dfn", "var":
		style.Italic = true
	case "s", "del", "strike":
		style.Struck = true
	case "code", "kbd", "samp", "tt":
		style.Code = true
	case "sup", "sub":
		style.Sup, style.Sub = n.Name == "sup", n.Name == "sub"
	case "a":
		if w.anchor(n) {
			return
		}
		style.Link = w.link(n.Attr("href"))
	}
	before, after := "", ""
	switch n.Name {
	case "q":
		before, after = "“", "”"
	case "rt":
		before, after = "(", ")"
	case "button", "label", "text", "textarea": // set apart by their boxes
		before, after = " ", " "
	case "tspan": // a line of an SVG drawing's text starts at a position of its own
		if n.Attr("x") != "" {
			before = " "
		}
	}
	switch content.CSS(n.Attr("style"), "display") {
	case "block", "flex", "grid", "list-item", "table", "table-row", "table-cell":
		before, after = " "+before, after+" "
	}
	w.text.AddCollapsed(before, style)
	w.children(n, withCSS(style, n))
	w.text.AddCollapsed(after, style)
}

// leaf reads an element whose children are not its text, and reports whether n is one.
func (w *walker) leaf(n *xmltree.Node, style document.Style) bool {
	switch n.Name {
	case "script":
		if strings.HasPrefix(n.Attr("type"), "math/tex") {
			w.text.Math(n.Content())
		}
	case "iframe":
		// Only one frame deep, as each level would be parsed again.
		if source := n.Attr("srcdoc"); source != "" && !w.inFrame {
			if root, err := Parse(source); !w.Failed(err) {
				w.inFrame = true
				w.after = append(w.after, w.capture(root.Child("body"), style)...)
				w.inFrame = false
			}
		}
	case "style", "template", "title", "desc", "metadata", "datalist", "rp", "noembed", "noframes", "audio", "video":
	case "br":
		w.text.Break()
	case "img":
		w.picture(n.Attr("src"), n.Attr("alt"), style)
	case "image":
		w.picture(n.Attr("href"), "", style)
	case "input", "select":
		w.text.AddCollapsed(formValue(n), style)
	case "math":
		w.text.Math(equation.MathML(n))
	default:
		// KaTeX, MathJax and MediaWiki put hidden MathML beside a drawing of it.
		if !hasClass(n, "katex", "MathJax", "mwe-math-element") || n.Find("math") == nil {
			return false
		}
		w.text.Math(equation.MathML(n.Find("math")))
	}
	return true
}

// anchor reads a link that is a footnote's mark or a sign without words, and reports whether n is one.
func (w *walker) anchor(n *xmltree.Node) bool {
	id, inPage := strings.CutPrefix(n.Attr("href"), "#")
	switch {
	case n.Attr("role") == "doc-noteref" || n.Attr("epub:type") == "noteref":
		mark := content.Plain(n.Content()).String()
		if inPage && id != "" {
			w.noteMarks[id] = mark
		}
		w.text.Add(mark, document.Style{Note: inPage, Sup: !inPage})
		return true
	case n.Attr("role") == "doc-backlink" || hasClass(n, "headerlink", "anchor", "hash-link", "header-anchor"):
		return inPage && !strings.ContainsFunc(n.Content(), unicodes.Alphanumeric)
	}
	return false
}

func withCSS(style document.Style, n *xmltree.Node) document.Style {
	css := n.Attr("style")
	if css == "" {
		return style
	}
	if weight := content.CSS(css, "font-weight"); weight != "" {
		style.Bold = strings.HasPrefix(weight, "bold") || len(weight) == len("600") && weight >= "600"
	}
	style.Italic = style.Italic || content.CSS(css, "font-style") == "italic"
	style.Struck = style.Struck || strings.Contains(content.CSS(css, "text-decoration"), "line-through")
	if position := content.CSS(css, "vertical-align"); position == "super" || position == "sub" {
		style.Sup, style.Sub = position == "super", position == "sub"
	}
	return style
}

func (w *walker) link(address string) string {
	if w.base != nil && w.base.IsAbs() && address != "" && address[0] != '#' {
		if resolved, err := w.base.Parse(strings.TrimSpace(address)); err == nil {
			address = resolved.String()
		}
	}
	return content.Link(address)
}

func formValue(n *xmltree.Node) string {
	if n.Name == "select" {
		var chosen []string
		for option := range n.Descendants("option") {
			if _, selected := option.Lookup("selected"); selected {
				chosen = append(chosen, option.Content())
			}
		}
		return " " + cmp.Or(strings.Join(chosen, ", "), n.Find("option").Content()) + " "
	}
	switch strings.ToLower(n.Attr("type")) {
	case "hidden", "password":
		return ""
	case "checkbox", "radio":
		_, ticked := n.Lookup("checked")
		return content.TickBox(ticked) + " "
	}
	return " " + n.Attr("value") + " "
}

func (w *walker) picture(address, alt string, style document.Style) {
	file := dataURL(address)
	if file == nil && w.files != nil {
		file = w.files(address)
	}
	// Without its picture, an icon in a sentence or a link is its words.
	if file == nil && (w.text.Last() != 0 || style.Link != "") {
		if alt != "" {
			w.text.AddCollapsed(" "+alt+" ", style)
		}
		return
	}
	figure := w.Capture(func() { w.Picture(content.Picture{File: file, Alt: alt}) })
	if w.text.Last() == 0 {
		w.Add(figure...)
	} else {
		w.after = append(w.after, figure...)
	}
}

// dataURL returns the picture in an address such as data:image/png;base64,... or nil.
func dataURL(address string) *document.Embedded {
	head, data, _ := strings.Cut(address, ",")
	kind, isImage := strings.CutPrefix(strings.TrimSpace(head), "data:image/")
	if !isImage || !strings.HasSuffix(kind, ";base64") || strings.HasPrefix(kind, "svg") {
		return nil
	}
	unescaped, _ := url.PathUnescape(data) // empty if it is not escaped properly
	decoded, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(strings.Join(strings.Fields(cmp.Or(unescaped, data)), ""), "="))
	if err != nil {
		return nil
	}
	kind, _, _ = strings.Cut(kind, ";")
	return content.InMemory("image."+strings.TrimPrefix(kind, "x-"), decoded)
}

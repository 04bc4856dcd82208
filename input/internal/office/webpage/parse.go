// Package webpage reads HTML from its own structure, and fetches nothing. Start with [Open],
// or with [Parse] and [Add] for HTML inside another format.
package webpage

import (
	"cmp"
	"regexp"
	"strings"
	"sync"

	"golang.org/x/net/html"

	"vlmocr/document"
	"vlmocr/input/internal/office/content"
	"vlmocr/input/internal/office/xmltree"
)

// Open reads a web page, or a fragment of one, as one page.
func Open(data []byte) (*content.Document, error) {
	decoded, err := content.Decode(data)
	if err != nil {
		return nil, err
	}
	root, err := Parse(decoded.Text)
	if err != nil {
		return nil, err
	}
	meta := root.Child("head").Index("meta", "name")
	return &content.Document{
		Metadata: document.Metadata{
			Title: strings.Join(strings.Fields(root.Child("head", "title").Content()), " "), Author: meta["author"].Attr("content"),
			Subject: meta["description"].Attr("content"), Keywords: meta["keywords"].Attr("content"), Creator: meta["generator"].Attr("content"),
		},
		Pages: []content.Page{func(b *content.Builder) {
			b.CheckEncoding(decoded)
			blocks := b.Capture(func() { Add(b, root, nil) })
			if b.Add(blocks...); len(blocks) == 0 && cmp.Or(root.Find("script"), root.Find("frame"), root.Find("iframe")) != nil {
				b.Degrade("the page has no text of its own, only scripts or frames; print it to PDF from a browser")
			}
		}},
	}, nil
}

// tableFragment matches rows or cells outside a table, whose tags a browser would drop.
var tableFragment = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?is)^\s*(<!--.{0,500}?-->\s*)*<(caption|colgroup|thead|tbody|tr|th|td)[\s>]`)
})

// typeface matches the tags that only change how text looks.
var typeface = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)</?(font|b|i|u)(\s[^<>]*)?>`) })

// Parse returns the html element, as a browser without scripts would build it.
func Parse(text string) (*xmltree.Node, error) {
	if strings.HasPrefix(text, "<?xml") {
		text = expandEmptyTags(text)
	}
	if tableFragment().MatchString(text) {
		text = "<table>" + text
	}
	root, err := html.ParseWithOptions(strings.NewReader(text), html.ParseOptionEnableScripting(false))
	if err != nil && typeface().MatchString(text) {
		// Old pages open these on every line and never close them.
		root, err = html.ParseWithOptions(strings.NewReader(typeface().ReplaceAllString(text, "")), html.ParseOptionEnableScripting(false))
	}
	if err != nil {
		return nil, xmltree.ErrTooDeep // any other text is valid HTML
	}
	return cmp.Or(convert(root).Child("html"), &xmltree.Node{}), nil
}

// ParseXHTML is Parse for text in which <title/> is an empty element, and not a start tag.
func ParseXHTML(text string) (*xmltree.Node, error) { return Parse(expandEmptyTags(text)) }

func expandEmptyTags(text string) string {
	var out strings.Builder
	tokens := html.NewTokenizer(strings.NewReader(text))
	tokens.AllowCDATA(true)
	for kind := tokens.Next(); kind != html.ErrorToken; kind = tokens.Next() {
		raw := string(tokens.Raw())
		if name, _ := tokens.TagName(); kind == html.SelfClosingTagToken && string(name) != "br" {
			raw = strings.TrimSuffix(raw, "/>") + "></" + string(name) + ">"
			tokens.NextIsNotRawText()
		} else if data, isData := strings.CutPrefix(raw, "<![CDATA["); isData { // HTML takes it for a comment
			raw = html.EscapeString(strings.TrimSuffix(data, "]]>"))
		}
		out.WriteString(raw)
	}
	return out.String()
}

func convert(n *html.Node) *xmltree.Node {
	if n.Type == html.TextNode {
		return &xmltree.Node{Text: n.Data}
	}
	// EPUB often gives MathML a prefix. Other prefixes stay, as Word's <o:p> is no paragraph.
	node := &xmltree.Node{Name: strings.TrimPrefix(strings.TrimPrefix(n.Data, "m:"), "mml:")}
	for _, a := range n.Attr {
		node.Attrs = append(node.Attrs, xmltree.Attr{Name: a.Key, Value: a.Val})
	}
	for child := range n.ChildNodes() {
		if child.Type == html.TextNode || child.Type == html.ElementNode {
			node.Children = append(node.Children, convert(child))
		}
	}
	return node
}

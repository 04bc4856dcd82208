// Package markdown splits a Markdown file into blocks that keep their source. Start with [Open].
package markdown

import (
	"bytes"
	"strconv"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/text"

	"vlmocr/document"
	"vlmocr/input/internal/office/content"
	"vlmocr/input/internal/office/webpage"
	"vlmocr/input/internal/office/xmltree"
)

// Open reads a file as one page. Each block's Fragment is its source, so Markdown output is the input.
func Open(data []byte) (*content.Document, error) {
	decoded, err := content.Decode(data)
	if err != nil {
		return nil, err
	}
	source := strings.NewReplacer("\r\n", "\n", "\r", "\n", "\x00", "").Replace(decoded.Text)
	if nestsTooDeep(source) {
		return nil, xmltree.ErrTooDeep
	}
	return &content.Document{Pages: []content.Page{func(b *content.Builder) {
		b.CheckEncoding(decoded)
		// The HTML is only parsed again.
		converter := goldmark.New(goldmark.WithExtensions(extension.Table, extension.Strikethrough, extension.TaskList), goldmark.WithRendererOptions(html.WithUnsafe()))
		r := reader{Builder: b, converter: converter, source: []byte(frontMatter(b, source))}
		r.read()
	}}}, nil
}

// nestsTooDeep spares the parser a line of thousands of quote or list markers, which takes it quadratic time.
func nestsTooDeep(source string) bool {
	for line := range strings.Lines(source) {
		markers := line[:len(line)-len(strings.TrimLeft(line, "> -+*.)0123456789"))]
		if strings.Count(markers, ">")+strings.Count(markers, "- ")+strings.Count(markers, "+ ")+strings.Count(markers, "* ")+strings.Count(markers, ". ") > xmltree.MaxDepth {
			return true
		}
	}
	return false
}

// frontMatter appends the YAML between two lines of dashes at the start, and returns the rest.
func frontMatter(b *content.Builder, source string) string {
	const fence = "---\n"
	yaml, rest, closed := strings.Cut(strings.TrimPrefix(source, fence), "\n"+fence)
	if !strings.HasPrefix(source, fence) || !closed || !strings.Contains(yaml, ":") {
		return source
	}
	b.Add(&document.Block{Type: document.Code, Language: "yaml", Text: content.Plain(yaml), Fragment: &document.Fragment{Markdown: fence + yaml + "\n---"}})
	return rest
}

type reader struct {
	*content.Builder
	converter goldmark.Markdown
	source    []byte
}

// read makes a block of each top-level element, and of each item of a top-level list.
func (r reader) read() {
	var nodes []ast.Node
	for n := r.converter.Parser().Parse(text.NewReader(r.source)).FirstChild(); n != nil; n = n.NextSibling() {
		if n.Kind() != ast.KindList {
			nodes = append(nodes, n)
			continue
		}
		for item := n.FirstChild(); item != nil; item = item.NextSibling() {
			nodes = append(nodes, item)
		}
	}
	start, itemIndex := 0, 0
	for i, n := range nodes {
		if itemIndex++; n.PreviousSibling() == nil {
			itemIndex = 0
		}
		end := len(r.source)
		if i+1 < len(nodes) {
			end = max(start, bytes.LastIndexByte(r.source[:min(max(nodes[i+1].Pos(), 0), end)], '\n')+1)
		}
		source := strings.TrimRight(strings.TrimLeft(string(r.source[start:end]), "\n"), " \t\n")
		block := r.block(n, itemIndex)
		if len(block.Text) == 0 && block.Table == nil {
			block = &document.Block{Type: document.Paragraph, Text: content.Plain(source)} // a rule, a comment or a link's definition
		}
		// Items are joined without an empty line, so one that the source has must be kept.
		if i+1 < len(nodes) && n.Kind() == ast.KindListItem && nodes[i+1].Kind() == ast.KindListItem && bytes.HasSuffix(r.source[start:end], []byte("\n\n")) {
			source += "\n"
		}
		block.Fragment, start = &document.Fragment{Markdown: source}, end
		if r.Add(block); r.Stopped() {
			return
		}
	}
}

// block gives a node's type and text, for the formats other than Markdown.
func (r reader) block(n ast.Node, itemIndex int) *document.Block {
	var rendered strings.Builder
	list, isItem := n.Parent().(*ast.List)
	if isItem {
		for child := n.FirstChild(); child != nil; child = child.NextSibling() {
			r.Failed(r.converter.Renderer().Render(&rendered, r.source, child))
		}
	} else {
		r.Failed(r.converter.Renderer().Render(&rendered, r.source, n))
	}
	root, err := webpage.Parse(rendered.String())
	r.Failed(err)
	blocks := r.Capture(func() { webpage.Add(r.Builder, root, nil) })
	if len(blocks) == 1 && !isItem && blocks[0].Omitted == "" && blocks[0].Type != document.Figure {
		return blocks[0]
	}
	block := &document.Block{Type: document.Paragraph}
	if block.Text, _ = content.Flatten(blocks); isItem {
		if block.Type, block.Level, block.Marker = document.List, 1, content.Bullet; list.IsOrdered() {
			block.Marker = strconv.Itoa(list.Start+itemIndex) + string(list.Marker)
		}
	}
	return block
}

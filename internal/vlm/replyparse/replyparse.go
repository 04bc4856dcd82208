// Package replyparse parses what a model wrote into blocks.
//
// Start with [Parse]. Every format is parsed the same way: the document models' tags are
// rewritten as HTML, maths and footnotes become placeholders, goldmark turns the
// Markdown into HTML, and one walk over that HTML makes the blocks. The walk takes
// only text, styles and safe links, so no markup of the model's gets through.
package replyparse

import (
	"bytes"
	"regexp"
	"strings"
	"sync"
	"unicode"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	goldhtml "github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
	"golang.org/x/net/html"

	"vlmocr/document"
	"vlmocr/vlm"
)

// Scale is the width and the height of the picture, in the units of a parsed box.
const Scale = 1000

// Reply is a model's answer as blocks.
type Reply struct {
	// Blocks have a Box only where the model gave one, in units of [Scale].
	Blocks []*document.Block
	// Regions holds the blocks that were given for each numbered region. It is
	// empty when the answer names none.
	Regions map[int][]*document.Block
	// RepeatsRegion says that the answer uses a region's number twice.
	RepeatsRegion bool
	// EmptyTables are the tables for which the model gave a box and no cells.
	EmptyTables []EmptyTable
}

// EmptyTable is the place of a table, on the picture and in [Reply.Blocks].
type EmptyTable struct {
	Box document.Box
	// Index is that of the block which follows it.
	Index int
}

// Parse reads an answer. Whatever it is given, the blocks are well formed.
func Parse(answer string, format vlm.Format) Reply {
	answer = clean(answer)
	switch format {
	case vlm.FormatGrounded:
		answer = groundedToHTML(answer)
	case vlm.FormatDocTags:
		answer = docTagsToHTML(answer)
	default:
		answer = dialectsToHTML(answer)
	}
	source, placeholders := protect(otslToHTML(answer))
	w := walker{placeholders: placeholders}
	if root, err := html.Parse(toHTML([]byte(widenTables(source)))); err == nil {
		w.walk(root, scope{})
	} else { // nested too deep to be a document
		w.addText(lazyAnyTag().ReplaceAllString(source, " "), scope{})
	}
	w.flush()
	return w.reply
}

// clean takes out control characters, and those that protect keeps for itself.
func clean(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' || r == placeholderOpen || r == placeholderClose || r == '\ufeff' {
			return -1
		}
		return r
	}, strings.ToValidUTF8(s, document.Unreadable))
}

// lazy compiles a pattern on first use, as a run without a model needs none.
func lazy(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

var lazyAnyTag = lazy(`</?[a-zA-Z][^<>]*>`)

// converter is CommonMark without two rules that would lose a page's text or
// shape: "[1]: Smith" defines no link, and an indent makes no code.
var converter = sync.OnceValue(func() goldmark.Markdown {
	blocks := []parser.BlockParser{
		parser.NewSetextHeadingParser(), parser.NewThematicBreakParser(), parser.NewListParser(), parser.NewListItemParser(),
		parser.NewATXHeadingParser(), parser.NewFencedCodeBlockParser(), parser.NewBlockquoteParser(), parser.NewHTMLBlockParser(),
		indentedParagraphs{parser.NewParagraphParser()},
	}
	options := []parser.Option{parser.WithInlineParsers(parser.DefaultInlineParsers()...)}
	for priority, p := range blocks {
		options = append(options, parser.WithBlockParsers(util.Prioritized(p, priority)))
	}
	return goldmark.New(
		goldmark.WithParser(parser.NewParser(options...)),
		goldmark.WithExtensions(extension.Table, extension.Strikethrough),
		goldmark.WithRendererOptions(goldhtml.WithUnsafe()), // the HTML is only parsed again
	)
})

type indentedParagraphs struct{ parser.BlockParser }

func (indentedParagraphs) CanAcceptIndentedLine() bool { return true }

var lazyItemNumber = lazy(`^\s*(\d{1,9}[.)])`)

func toHTML(source []byte) *bytes.Buffer {
	tree := converter().Parser().Parse(text.NewReader(source))
	// HTML would count the items afresh, and a page's numbers may skip.
	_ = ast.Walk(tree, func(n ast.Node, entering bool) (ast.WalkStatus, error) {
		if entering && n.Kind() == ast.KindListItem && n.Pos() >= 0 && n.Pos() < len(source) {
			if number := lazyItemNumber().FindSubmatch(source[n.Pos():]); number != nil {
				n.SetAttributeString("data-marker", number[1])
			}
		}
		return ast.WalkContinue, nil
	})
	var out bytes.Buffer
	_ = converter().Renderer().Render(&out, source, tree) // a bytes.Buffer takes everything
	return &out
}

var lazyDelimiterRow = lazy(`^\s*\|?(\s*:?-+:?\s*\|)+(\s*:?-+:?\s*)?$`)

// widenTables pads each pipe table's head to its longest row, as goldmark drops
// the cells that reach beyond the head.
func widenTables(source string) string {
	lines := strings.Split(source, "\n")
	fence := ""
	for i := 0; i < len(lines); i++ {
		if fence = fenceAfter(fence, lines[i]); fence != "" || i == 0 {
			continue
		}
		if !strings.Contains(lines[i-1], "|") || !lazyDelimiterRow().MatchString(lines[i]) {
			continue
		}
		head, width := i-1, 0
		for i = head; i < len(lines) && strings.Contains(lines[i], "|"); i++ {
			width = max(width, countCells(lines[i]))
		}
		row := strings.TrimRight(lines[head], " \t")
		indent := row[:len(row)-len(strings.TrimLeft(row, " "))]
		lines[head] = strings.TrimSuffix(row, "|") + "|" + strings.Repeat(" |", width-countCells(row))
		lines[head+1] = indent + "|" + strings.Repeat("---|", width)
		if i--; i+1 < len(lines) {
			lines[i] += "\n" // or the next line of prose would become a row
		}
	}
	return strings.Join(lines, "\n")
}

// AsPipeTable makes a table of rows with bars between their cells and no delimiter
// row, as models write a chart's data. Any other answer is returned as it is.
func AsPipeTable(answer string) string {
	head, body, _ := strings.Cut(answer, "\n")
	second, _, _ := strings.Cut(body, "\n")
	if !strings.Contains(head, "|") || !strings.Contains(second, "|") || lazyDelimiterRow().MatchString(second) {
		return answer
	}
	return head + "\n|---|\n" + body
}

func countCells(row string) int {
	row = strings.ReplaceAll(strings.TrimSpace(row), `\|`, "")
	return 1 + strings.Count(strings.TrimSuffix(strings.TrimPrefix(row, "|"), "|"), "|")
}

// fenceAfter gives the code fence that is open after a line, or "".
func fenceAfter(open, line string) string {
	line = strings.TrimSpace(line)
	if !strings.HasPrefix(line, "```") && !strings.HasPrefix(line, "~~~") {
		return open
	}
	info := strings.TrimLeft(line, line[:1])
	fence := line[:len(line)-len(info)]
	switch {
	case open == "" && !strings.Contains(info, "`"):
		return fence
	case open != "" && info == "" && strings.HasPrefix(fence, open):
		return ""
	}
	return open
}

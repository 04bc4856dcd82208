package output_test

import (
	"bytes"
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	rawHTML "github.com/yuin/goldmark/renderer/html"
	"golang.org/x/net/html"

	"vlmocr/document"
	"vlmocr/output"
)

// readFile reads a file, and converts any CRLF from the checkout to LF.
func readFile(t testing.TB, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(data), "\r\n", "\n")
}

// version1 returns a frozen fixture that must stay readable: change the code, never the file.
func version1(t testing.TB) string { return readFile(t, "testdata/version-1.json") }

func decode(t *testing.T, data string) *document.Document {
	t.Helper()
	doc, err := output.Decode([]byte(data))
	if err != nil {
		t.Fatal(err)
	}
	return doc
}

func encode(t *testing.T, doc *document.Document, format output.Format, opts output.Options) string {
	t.Helper()
	data, err := output.Encode(doc, format, opts)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// chunk is the format as a consumer reads it.
type chunk struct {
	ID, Document, Status, Text string
	Headings, Images           []string
	Footnotes                  map[string]string
	Pages                      []struct {
		Number               int
		Label, Status, Cause string
		Boxes                [][4]float64
	}
}

func chunksOf(t *testing.T, doc *document.Document, size int) (chunks []chunk) {
	t.Helper()
	for line := range strings.Lines(encode(t, doc, output.Chunks, output.Options{ChunkSize: size})) {
		var c chunk
		if err := json.Unmarshal([]byte(line), &c); err != nil {
			t.Fatal(err)
		}
		chunks = append(chunks, c)
	}
	return chunks
}

// documentOf returns a document with one page for each list of blocks.
func documentOf(pages ...[]*document.Block) *document.Document {
	doc := &document.Document{SchemaVersion: 1, Name: "test.pdf", PageCount: len(pages)}
	for i, blocks := range pages {
		page := document.NewPage(i + 1)
		page.Width, page.Height, page.Blocks = 612, 792, append(page.Blocks, blocks...)
		for j, b := range blocks {
			b.Source, b.Box = document.SourceText, document.Box{X0: 72, Y0: float64(20 * j), X1: 540, Y1: float64(20*j + 15)}
		}
		doc.Pages = append(doc.Pages, page)
	}
	return doc
}

func block(kind document.BlockType, text string) *document.Block {
	return &document.Block{Type: kind, Text: document.Plain(text)}
}

var viewer = goldmark.New(
	goldmark.WithExtensions(extension.Table, extension.Strikethrough, extension.TaskList, extension.Footnote),
	goldmark.WithRendererOptions(rawHTML.WithUnsafe()))

// view renders Markdown with raw HTML allowed, and parses the result.
func view(t *testing.T, markdown string) *html.Node {
	t.Helper()
	var page bytes.Buffer
	if err := viewer.Convert([]byte(markdown), &page); err != nil {
		t.Fatal(err)
	}
	return parseHTML(t, page.String())
}

func parseHTML(t *testing.T, page string) *html.Node {
	t.Helper()
	root, err := html.Parse(strings.NewReader(page))
	if err != nil {
		t.Fatal(err)
	}
	return root
}

func textOf(root *html.Node) string {
	var text strings.Builder
	for n := range root.Descendants() {
		if n.Type == html.TextNode {
			text.WriteString(n.Data)
		}
	}
	return text.String()
}

func elements(root *html.Node, name string) (found []*html.Node) {
	for n := range root.Descendants() {
		if n.Type == html.ElementNode && n.Data == name {
			found = append(found, n)
		}
	}
	return found
}

// checkHarmless checks for exactly the expected number of scripts, and no other way to run one.
func checkHarmless(t *testing.T, root *html.Node, scripts int) {
	t.Helper()
	if n := len(elements(root, "script")); n != scripts {
		t.Errorf("%d scripts, want %d", n, scripts)
	}
	for n := range root.Descendants() {
		for _, a := range n.Attr {
			isAddress := a.Key == "href" || a.Key == "src"
			value := strings.ToLower(strings.TrimSpace(a.Val))
			if strings.HasPrefix(a.Key, "on") || a.Key == "style" || isAddress && (strings.HasPrefix(value, "javascript:") || strings.HasPrefix(value, "data:text")) {
				t.Errorf("<%s %s=%q>", n.Data, a.Key, a.Val)
			}
		}
	}
}

func squeeze(text string) string { return strings.Join(strings.Fields(text), "") }

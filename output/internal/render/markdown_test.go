package render

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	unsafeHTML "github.com/yuin/goldmark/renderer/html"
	"golang.org/x/net/html"

	"vlmocr/document"
)

func TestOnlyWhatWouldBeMisreadIsEscaped(t *testing.T) {
	for text, want := range map[string]string{
		"2 * 3 = 6, snake_case_name, a < b, R&D, [12], $5, ~4, C:\\dir, #1": "",
		"Name: ______ Date: ______":                                         "",
		"p < 0.05*":                                                         "",
		"# of visitors":                                                     `\# of visitors`,
		"1984. A year":                                                      `1984\. A year`,
		"- no list":                                                         `\- no list`,
		"*not* <b>bold</b> &amp;":                                           `\*not\* \<b>bold\</b> \&amp;`,
		"![x](http://example.org/a.png)":                                    `!\[x\](http://example.org/a.png)`,
		"from $5 to $6":                                                     `from \$5 to \$6`,
		"Title\n===":                                                        "Title  \n\\===",
	} {
		if want == "" {
			want = text
		}
		if got := Markdown(&document.Block{Type: document.Paragraph, Text: document.Plain(text)}); got != want {
			t.Errorf("%q becomes %q, want %q", text, got, want)
		}
	}
}

func TestBlocks(t *testing.T) {
	bold, math := document.Style{Bold: true}, document.Style{Math: true}
	for want, b := range map[string]*document.Block{
		"**Note:** see **this**)s":   {Text: document.Text{{Text: "Note: ", Style: bold}, {Text: "see "}, {Text: "this)", Style: bold}, {Text: "s"}}},
		"$$\na+b \\tag{2a}\n$$":      {Type: document.Formula, Marker: "(2a)", Text: document.Text{{Text: "a+b", Style: math}}},
		`\$5 or $x$`:                 {Text: document.Text{{Text: "$5 or "}, {Text: "x", Style: math}}},
		"````go\n```\n````":          {Type: document.Code, Language: "go", Text: document.Plain("```")},
		"![A map](my%20map%281%29)":  {Type: document.Figure, Image: "my map(1)", Description: "A map"},
		"12) twelve  \n    thirteen": {Type: document.List, Marker: "12)", Text: document.Plain("twelve\nthirteen")},
		`## Written in C \#`:         {Type: document.Heading, Level: 2, Text: document.Plain("Written in C #")},
	} {
		if got := Markdown(b); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

// shown is the text that a reader of the Markdown sees, and the elements around it.
func shown(t *testing.T, markdown string) (text string, elements []string) {
	var page bytes.Buffer
	renderer := goldmark.New(goldmark.WithExtensions(extension.Table, extension.Strikethrough, extension.TaskList, extension.Footnote),
		goldmark.WithRendererOptions(unsafeHTML.WithUnsafe()))
	if err := renderer.Convert([]byte(markdown), &page); err != nil {
		t.Fatal(err)
	}
	for tokens := html.NewTokenizer(&page); tokens.Next() != html.ErrorToken; {
		switch token := tokens.Token(); token.Type {
		case html.TextToken:
			text += token.Data
		case html.StartTagToken, html.SelfClosingTagToken:
			elements = append(elements, token.Data)
		}
	}
	return text, elements
}

// TestTextStaysText renders random text full of markup, and parses it again.
func TestTextStaysText(t *testing.T) {
	pieces := strings.Split("a,word,é,1,12,., , , , ,\n,*,**,_,__,`,```,~,~~,#,-,+,=,>,<,<b>,<!--,&,&amp;,&#35;,[,],(,),[x],](,[^1],!,:,|,\\,$,\",—,@,http://a.b", ",")
	styles := []document.Style{{}, {}, {}, {}, {Bold: true}, {Italic: true}, {Bold: true, Italic: true}, {Struck: true}, {Sup: true}, {Code: true}, {Link: "https://example.org/a(b)"}}
	random := rand.New(rand.NewPCG(1, 2))
	squeeze := func(s string) string { return strings.Join(strings.Fields(s), "") }
	failures := 0
	for range 6000 {
		var text document.Text
		allowed := []string{"p", "br", "h2", "ul", "li", "table", "thead", "tbody", "tr", "th", "td"}
		for range 1 + random.IntN(4) {
			span := document.Span{Style: styles[random.IntN(len(styles))]}
			for range 1 + random.IntN(4) {
				span.Text += pieces[random.IntN(len(pieces))]
			}
			for element, on := range map[string]bool{"strong": span.Bold, "em": span.Italic, "del": span.Struck, "sup": span.Sup, "code": span.Code, "a": span.Link != ""} {
				if on {
					allowed = append(allowed, element)
				}
			}
			text = text.Append(span)
		}
		b := &document.Block{Text: text, Level: 2, Type: []document.BlockType{document.Paragraph, document.Heading, document.List, document.TableBlock}[random.IntN(4)]}
		if b.Type == document.TableBlock {
			b.Table = &document.Table{Columns: 1, Rows: [][]*document.Cell{{{RowSpan: 1, ColSpan: 1}}, {{Text: text, RowSpan: 1, ColSpan: 1 + random.IntN(2)}}}}
			allowed = append(allowed, "b", "i")
		}
		markdown := Markdown(b)
		got, elements := shown(t, markdown)
		if squeeze(got) != squeeze(text.String()) || slices.ContainsFunc(elements, func(e string) bool { return !slices.Contains(allowed, e) }) {
			t.Errorf("the %s %q is written as %q, and shows %q in %v", b.Type, text.String(), markdown, got, elements)
			if failures++; failures == 15 {
				t.FailNow()
			}
		}
	}
}

package output_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/html"

	"vlmocr/document"
	"vlmocr/output"
)

// TestMarkdownRoundTrip checks that no block's markup leaks into the next.
func TestMarkdownRoundTrip(t *testing.T) {
	for seed := range uint64(50) {
		doc := newAuthor(seed, markupSigns).document()
		var body, notes strings.Builder
		want := map[string]int{"h1": 0, "h2": 0, "h3": 0, "table": 0, "pre": 0, "li": 0, "img": 0, "blockquote": 0}
		for _, page := range doc.Pages {
			for _, b := range page.Blocks {
				want[elementFor(b)]++
				if b.Type == document.Footnote {
					notes.WriteString(displayedText(b)) // a viewer moves them to the end
				} else {
					body.WriteString(displayedText(b))
				}
			}
		}
		delete(want, "p")
		markdown := encode(t, doc, output.Markdown, output.Options{})
		root, got := view(t, markdown), map[string]int{}
		for name := range want {
			got[name] = len(elements(root, name))
		}
		for _, link := range elements(root, "a") {
			if slices.ContainsFunc(link.Attr, func(a html.Attribute) bool { return strings.HasPrefix(a.Val, "#fn") }) {
				link.FirstChild.Data = "" // a footnote's number or back link
			}
		}
		if !maps.Equal(got, want) {
			t.Errorf("seed %d shows %v, want %v", seed, got, want)
		}
		if got, want := squeeze(textOf(root)), squeeze(body.String()+notes.String()); got != want {
			at := 0
			for at < min(len(got), len(want)) && got[at] == want[at] {
				at++
			}
			at = max(0, at-20)
			t.Errorf("seed %d shows %.50q, want %.50q", seed, got[at:], want[at:])
		}
	}
}

func elementFor(b *document.Block) string {
	switch b.Type {
	case document.Heading:
		return "h" + string(rune('0'+b.Level))
	case document.List, document.Footnote:
		return "li"
	case document.TableBlock:
		return "table"
	case document.Code:
		return "pre"
	case document.Figure:
		return "img"
	}
	return "p"
}

// displayedText returns a block's text as a viewer without math support shows it, with dollar signs.
func displayedText(b *document.Block) string {
	if b.Type == document.Formula {
		return "$$" + b.Text.String() + "$$"
	}
	var out strings.Builder
	spans := b.Text
	for cell := range b.Table.Cells() {
		spans = append(spans, cell.Text...)
	}
	for _, s := range spans {
		if s.Math {
			out.WriteString("$" + s.Text + "$")
		} else if !s.Note {
			out.WriteString(s.Text)
		}
	}
	return out.String()
}

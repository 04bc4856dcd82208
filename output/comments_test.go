package output_test

import (
	"strings"
	"testing"

	"vlmocr/document"
	"vlmocr/output"
)

func TestCommentsAreShownOnlyOnRequest(t *testing.T) {
	page := document.NewPage(1)
	page.Blocks = []*document.Block{
		{Type: document.Paragraph, Source: document.SourceText, Text: document.Plain("Pay within 30 days.")},
		{Type: document.Comment, Source: document.SourceText, Omitted: document.OmitComment, Author: "Legal", Text: document.Plain("Make it 14.")},
	}
	doc := &document.Document{SchemaVersion: document.SchemaVersion, PageCount: 1, Pages: []*document.Page{page}}
	for format, want := range map[output.Format]string{
		output.Markdown: "**Comment by Legal:** Make it 14.", output.Text: "Comment by Legal: Make it 14.", output.Chunks: "Make it 14.",
	} {
		for _, shown := range []bool{true, false} {
			if got, err := output.Encode(doc, format, output.Options{Comments: shown}); err != nil || strings.Contains(string(got), want) != shown {
				t.Errorf("%s with Comments %v gives %q, %v", format, shown, got, err)
			}
		}
	}
}

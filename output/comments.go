package output

import (
	"slices"

	"vlmocr/document"
)

// withComments returns a copy of the document in which each comment is a labelled
// paragraph, so that no reader takes it for the document's own text.
func withComments(doc *document.Document) *document.Document {
	shown := *doc
	shown.Pages = make([]*document.Page, len(doc.Pages))
	for i, original := range doc.Pages {
		page := *original
		page.Blocks = slices.Clone(page.Blocks)
		for j, b := range page.Blocks {
			if b.Omitted != document.OmitComment {
				continue
			}
			label := "Comment:"
			if b.Author != "" {
				label = "Comment by " + b.Author + ":"
			}
			text := document.Text{{Text: label, Style: document.Style{Bold: true}}, {Text: " "}}.Append(b.Text...)
			page.Blocks[j] = &document.Block{Type: document.Paragraph, Box: b.Box, Source: b.Source, Text: text}
		}
		shown.Pages[i] = &page
	}
	return &shown
}

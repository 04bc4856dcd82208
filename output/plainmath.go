package output

import (
	"vlmocr/document"
	"vlmocr/output/internal/render"
)

// withPlainMath returns a copy of the document whose formulas are linear text.
func withPlainMath(doc *document.Document) *document.Document {
	plain := *doc
	plain.Pages = make([]*document.Page, len(doc.Pages))
	for i, original := range doc.Pages {
		page := *original
		page.Blocks = make([]*document.Block, len(original.Blocks))
		for j, b := range original.Blocks {
			page.Blocks[j] = render.WithoutLaTeX(b)
		}
		plain.Pages[i] = &page
	}
	return &plain
}

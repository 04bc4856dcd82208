package stages

import (
	"context"

	"vlmocr/document"
	"vlmocr/internal/text/comments"
	"vlmocr/output"
)

// Rendering adds a block for each reviewer's comment, and renders each block as Markdown or plain text.
func Rendering(opts output.Options) Stage {
	return cpuBound("rendering", func(_ context.Context, page *document.Page) error {
		comments.Place(page)
		output.Render(page, opts)
		return nil
	})
}

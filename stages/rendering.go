package stages

import (
	"context"

	"vlmocr/document"
	"vlmocr/output"
)

// Rendering gives each block its Markdown or plain text.
func Rendering(opts output.Options) Stage {
	return computing("rendering", func(_ context.Context, page *document.Page) error {
		output.Render(page, opts)
		return nil
	})
}

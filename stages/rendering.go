package stages

import (
	"context"

	"vlmocr/document"
	"vlmocr/output"
)

// Rendering renders each block as Markdown or plain text.
func Rendering(opts output.Options) Stage {
	return cpuBound("rendering", func(_ context.Context, page *document.Page) error {
		output.Render(page, opts)
		return nil
	})
}

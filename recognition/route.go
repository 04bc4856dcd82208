package recognition

import (
	"context"

	"vlmocr/document"
	"vlmocr/internal/textlayer"
)

func (r *router) Recognize(_ context.Context, page *document.Page) error {
	for _, b := range page.Blocks {
		textlayer.Fill(b)
		if b.Type == document.Unread {
			page.Fail("the page is a scan; " + r.NoModel)
			return nil
		}
	}
	return nil
}

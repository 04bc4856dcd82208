package correction

import (
	"context"

	"vlmocr/document"
	"vlmocr/internal/linebreak"
)

type blockCorrector struct{ Options }

func (blockCorrector) Correct(_ context.Context, page *document.Page) error {
	linebreak.MendPage(page)
	return nil
}

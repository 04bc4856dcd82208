package correction

import (
	"context"

	"vlmocr/document"
)

type pageCorrector struct{ Options }

func (pageCorrector) Correct(context.Context, *document.Page) error { return nil }

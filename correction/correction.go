// Package correction fixes what recognition read, block by block and then with
// the whole page in view.
//
// Start with [NewBlockCorrector] and [NewPageCorrector]. Every change to what a
// model read is recorded in the block's Corrections.
package correction

import (
	"context"

	"vlmocr/document"
	"vlmocr/internal/vlm/transcribe"
	"vlmocr/vlm"
)

// Corrector fixes a page. It is safe to use on several pages at once.
//
// A request that fails is a warning on the page. It returns an error only when
// the run must end: a [*vlm.StopError], or that of a context that is done.
type Corrector interface {
	Correct(ctx context.Context, page *document.Page) error
}

// Options set up a Corrector.
type Options struct {
	// Model reviews the text. Without it nothing is sent.
	Model *vlm.Model
	// DPI is that of the pictures sent; 0 leaves it to the model's profile.
	DPI float64
}

// NewBlockCorrector returns the Corrector that runs before blocks are rendered.
// It joins lines, spells out ligatures, balances LaTeX, and checks a model's text
// against the text layer. With a model, it has doubtful blocks read again.
func NewBlockCorrector(opts Options) Corrector {
	return blockCorrector{transcribe.New(opts.Model, opts.DPI)}
}

// NewPageCorrector returns the Corrector that runs on rendered blocks. It shows
// the model the page and its text, and makes those of its edits that are small.
// Without a model it does nothing.
func NewPageCorrector(opts Options) Corrector {
	return pageCorrector{transcribe.New(opts.Model, opts.DPI)}
}

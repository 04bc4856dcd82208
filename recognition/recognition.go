// Package recognition fills a page's blocks from the cheapest source that can be
// trusted: the text layer where it is sound, and a vision language model for the
// rest.
//
// Start with [New]. Inside, route.go decides what is sent, read.go asks for it,
// ladder.go says what follows a bad answer, apply.go puts an answer on the page,
// and settle.go deals with what no model read.
package recognition

import (
	"context"

	"vlmocr/document"
	"vlmocr/internal/ask"
	"vlmocr/vlm"
)

// Recognizer gives the blocks of a page their content. It is safe to use on
// several pages at once.
//
// What it cannot read shows in the page's status. It returns an error only when
// the run must end: a [*vlm.StopError], or that of a context that is done.
type Recognizer interface {
	Recognize(ctx context.Context, page *document.Page) error
}

// Mode says which sources may be used.
type Mode string

// The modes.
const (
	// Auto sends a model only what the text layer cannot answer.
	Auto Mode = "auto"
	// Text sends nothing.
	Text Mode = "text"
	// VLM sends every page.
	VLM Mode = "vlm"
)

// Options set up a Recognizer. The zero value reads text layers only.
type Options struct {
	// Mode is Auto when empty.
	Mode Mode
	// Model reads what the text layer cannot. Without it nothing is sent.
	Model *vlm.Model
	// SimpleModel, if set, is asked first for regions of plain text.
	SimpleModel *vlm.Model
	// FallbackModel, if set, is asked for what Model failed to read.
	FallbackModel *vlm.Model
	// DPI is that of the pictures sent; 0 leaves it to each model's profile.
	DPI float64
	// Lang names the languages to expect, as codes parted by commas.
	Lang string
	// DescribeFigures asks for alternative text, and for a chart's data.
	DescribeFigures bool
	// Layout sends every page, and takes the blocks' boxes and types from the model.
	Layout bool
	// NoModel is one line that says how to get a page read. It is the remedy
	// given when a model is needed and there is none.
	NoModel string
}

// New returns the Recognizer that the options describe.
func New(opts Options) Recognizer {
	r := &router{Options: opts}
	if opts.Mode != Text && opts.Model != nil {
		r.main = ask.New(opts.Model, opts.DPI)
		r.simple = ask.New(opts.SimpleModel, opts.DPI)
		r.fallback = ask.New(opts.FallbackModel, opts.DPI)
	}
	return r
}

// Package recognition fills a page's blocks from the cheapest source that can be
// trusted: the text layer where it is reliable, and for the rest a vision language
// model or, failing that, local OCR.
//
// Start with [New]. Inside, route.go decides what is sent, read.go asks for it,
// fallback.go says what follows a bad answer, apply.go puts an answer on the page,
// local.go has OCR read what no model did, and unread.go deals with what is left.
package recognition

import (
	"context"

	"vlmocr/document"
	"vlmocr/internal/vlm/transcribe"
	"vlmocr/vlm"
)

// Recognizer gives the blocks of a page their content. It is safe to use on
// several pages at once.
//
// What it cannot read shows in the page's status. It returns an error only when
// the run must end (a [*vlm.StopError], or that of a context that is done), or
// after a panic.
type Recognizer interface {
	Recognize(ctx context.Context, page *document.Page) error
}

// Mode says which sources may be used.
type Mode string

// The modes.
const (
	// Auto has a model, or else local OCR, read only what the text layer cannot answer.
	Auto Mode = "auto"
	// Text reads text layers and nothing else.
	Text Mode = "text"
	// OCR reads every page from its pixels, on this machine.
	OCR Mode = "ocr"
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
	// Local, if set, reads what no model does. It needs Arrange.
	Local *Local
	// Arrange finds and orders the blocks of a page whose Layer Local has read.
	Arrange func(ctx context.Context, page *document.Page) error
	// Split, if set, gives a scan's typed blocks in reading order, with no content.
	// A model that is made for crops is then sent those, and not the whole page.
	Split func(ctx context.Context, page *document.Page) ([]*document.Block, error)
	// DPI is that of the pictures sent; 0 leaves it to each model's profile.
	DPI float64
	// Lang names the languages to expect, as comma-separated codes.
	Lang string
	// DescribeFigures asks for alternative text, and for a chart's data.
	DescribeFigures bool
	// Layout sends every page, and takes the blocks' boxes and types from the model.
	Layout bool
	// Verify checks a model's reading of a scan against Local, or an old OCR layer.
	// What they disagree on is asked for again, and marked if they still do.
	Verify bool
	// NoModel is one line that says how to get a page read. It is the remedy
	// given when a model is needed and there is none.
	NoModel string
}

// New returns the Recognizer that the options describe.
func New(opts Options) Recognizer {
	r := &router{Options: opts}
	if opts.Mode == Text {
		r.Local = nil
	}
	if opts.Mode != Text && opts.Mode != OCR && opts.Model != nil {
		r.main = transcribe.New(opts.Model, opts.DPI)
		r.simple = transcribe.New(opts.SimpleModel, opts.DPI)
		r.fallback = transcribe.New(opts.FallbackModel, opts.DPI)
	}
	return r
}

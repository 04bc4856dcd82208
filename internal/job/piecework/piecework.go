// Package piecework lets the fleet convert a document in parts, on several machines,
// without making that a part of the pipeline's public API. Start with [Of].
package piecework

import (
	"context"

	"vlmocr/document"
	"vlmocr/internal/job/resume"
	"vlmocr/output"
)

// Of gives the converter inside a *pipeline.Pipeline. Package pipeline sets it.
var Of func(pipeline any) Converter

// Converter is the two halves of a conversion. It is safe to use concurrently.
type Converter interface {
	// Read takes some of a file's selected pages through the stages, and writes their
	// figures. choose is told how many are selected, and gives a range of their indexes.
	// Any error but a *vlm.StopError, a full disk and the cause of ctx is the file's own.
	Read(ctx context.Context, path string, to output.Destination, choose func(selected int) (from, to int)) (Part, error)
	// Join assembles all the parts of a document, in order, and writes it. The record
	// lacks only its Input and Files. It is settled unless some page is worth another try.
	Join(ctx context.Context, parts []Part, to output.Destination) (record resume.Record, settled bool, err error)
	// Stands reports whether converting the same input again would give nothing better.
	Stands(resume.Record) bool
	// Fingerprint is equal for converters that make the same parts.
	Fingerprint() string
}

// Part is some finished pages. It is the same after a trip through JSON.
type Part struct {
	// Document has only the part's pages, and Pages an entry for each of them.
	Document *document.Document `json:"document"`
	Pages    []Page             `json:"pages"`
}

// Page is what assembly needs to know of a page, beyond the page's own JSON.
type Page struct {
	Route string         `json:"route"`
	Doubt document.Doubt `json:"doubt,omitempty"`
	// Unopened is the error of the input stage.
	Unopened string `json:"unopened,omitempty"`
	// Unsettled says that the page's trouble may pass.
	Unsettled bool   `json:"unsettled,omitempty"`
	Preview   []byte `json:"preview,omitempty"`
}

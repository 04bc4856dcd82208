// Package output renders blocks, assembles finished pages into a document, and
// writes it as Markdown, text, JSON, chunks or a review page.
//
// Start with [Encode], which turns an assembled document into bytes. A run calls
// [Render] and [Writer.SavePage] on each page, then [Assemble] and [Writer.Write].
// [Decode] reads the JSON back.
package output

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"vlmocr/document"
	"vlmocr/output/internal/assemble"
	"vlmocr/output/internal/chunk"
	"vlmocr/output/internal/render"
	"vlmocr/output/internal/review"
	"vlmocr/output/internal/serialize"
)

// Format is a kind of output.
type Format string

// The formats.
const (
	Markdown Format = "markdown"
	Text     Format = "text"
	JSON     Format = "json"
	// Chunks is JSON Lines for retrieval: the Markdown in pieces, each with its place.
	Chunks Format = "chunks"
	// HTML is one self-contained page on which to check the result against the source.
	HTML Format = "html"
)

// Formats lists them all.
func Formats() []Format { return []Format{Markdown, Text, JSON, Chunks, HTML} }

// Extension is what a file of this format ends in, dot included. That of [Chunks]
// has two dots, so compare it as a suffix.
func (f Format) Extension() string {
	switch f {
	case Markdown:
		return ".md"
	case Text:
		return ".txt"
	case Chunks:
		return ".chunks.jsonl"
	}
	return "." + string(f)
}

// Images says what becomes of figures' pictures.
type Images string

// The choices.
const (
	// ImagesNone renders no picture; the words printed on a figure are still kept.
	ImagesNone Images = "none"
	// ImagesFiles writes them to a folder beside the output.
	ImagesFiles Images = "files"
	// ImagesEmbed puts them into the output as data URLs.
	ImagesEmbed Images = "embed"
)

// Options shape the output. The zero value is Markdown without pictures.
type Options struct {
	Formats []Format
	Images  Images
	// KeepHeaders keeps running heads, footers and page numbers in Markdown and text.
	KeepHeaders bool
	// PageMarkers marks where each page begins, and so joins nothing across pages.
	PageMarkers bool
	// ChunkSize is the most characters in a chunk's text; 0 is [DefaultChunkSize].
	ChunkSize int
}

// DefaultChunkSize is about 500 tokens of English, which common embedding models
// take whole.
const DefaultChunkSize = 2000

func (o Options) formats() []Format {
	if len(o.Formats) == 0 {
		return []Format{Markdown}
	}
	return o.Formats
}

// Render gives each block of a page its Fragment. The Markdown is always made,
// because page correction shows it to the model.
func Render(page *document.Page, opts Options) {
	withText := slices.Contains(opts.Formats, Text)
	for _, b := range page.Blocks {
		b.Fragment = &document.Fragment{Markdown: render.Markdown(b)}
		if withText {
			b.Fragment.Text = render.Text(b)
		}
	}
}

// Assemble settles what only the whole document can tell: running heads, heading
// levels, captions, and the paragraphs and tables that carry on over a column or
// a page. It depends on nothing but the finished pages.
func Assemble(doc *document.Document) { assemble.Document(doc) }

// Encode writes an assembled document in one format.
func Encode(doc *document.Document, format Format, opts Options) ([]byte, error) {
	switch format {
	case Markdown, Text:
		return serialize.Prose(doc, serialize.Options{Plain: format == Text, KeepHeaders: opts.KeepHeaders, PageMarkers: opts.PageMarkers}), nil
	case Chunks:
		return jsonLines(chunk.Split(doc, cmp.Or(max(opts.ChunkSize, 0), DefaultChunkSize), opts.KeepHeaders)...)
	case HTML:
		return review.Page(doc, opts.KeepHeaders)
	case JSON:
		return jsonLines(doc)
	}
	return nil, fmt.Errorf("unknown format %q", format)
}

func jsonLines[T any](values ...T) ([]byte, error) {
	var out bytes.Buffer
	enc := json.NewEncoder(&out)
	enc.SetEscapeHTML(false)
	for _, v := range values {
		if err := enc.Encode(v); err != nil {
			return nil, err
		}
	}
	return out.Bytes(), nil
}

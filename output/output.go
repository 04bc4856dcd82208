// Package output renders blocks, assembles finished pages into a document, and
// writes it as Markdown, text, JSON, chunks, a review page or spreadsheets.
//
// Start with [Encode], which turns an assembled document into bytes. A run calls
// [Render] and [Writer.SavePage] on each page, then [Assemble] and [Writer.Write].
// [Decode] reads the JSON back.
package output

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"vlmocr/document"
	"vlmocr/output/internal/assemble"
	"vlmocr/output/internal/chunk"
	"vlmocr/output/internal/render"
	"vlmocr/output/internal/review"
	"vlmocr/output/internal/serialize"
	"vlmocr/output/internal/spreadsheet"
)

// Format is a kind of output.
type Format string

// The formats.
const (
	Markdown Format = "markdown"
	Text     Format = "text"
	JSON     Format = "json"
	// Chunks is JSON Lines for retrieval: the Markdown in pieces, each with its location in the document.
	Chunks Format = "chunks"
	// HTML is one self-contained page for checking the result against the source.
	HTML Format = "html"
	// XLSX is a workbook with a sheet for each table.
	XLSX Format = "xlsx"
	// CSV is a file for each table. In one stream, an empty line separates them.
	CSV Format = "csv"
	// PDF is the source with an invisible text layer. It needs the source, so only a
	// pipeline writes it, through input.File.WritePDF.
	PDF Format = "pdf"
)

// Formats returns the formats that [Encode] can write: all but [PDF].
func Formats() []Format { return []Format{Markdown, Text, JSON, Chunks, HTML, XLSX, CSV} }

// AllFormats returns the formats that a pipeline can write.
func AllFormats() []Format { return append(Formats(), PDF) }

// Extension returns the format's file extension, including the dot. That of [Chunks] has two
// dots, so compare it as a suffix.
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

// Images selects how figures' images are saved.
type Images string

// The values of Images.
const (
	// ImagesNone renders no images. The text inside a figure is still kept.
	ImagesNone Images = "none"
	// ImagesFiles writes them to a folder beside the output.
	ImagesFiles Images = "files"
	// ImagesEmbed embeds them in the output as data URLs.
	ImagesEmbed Images = "embed"
)

// Options configure the output. The zero value is Markdown without images.
type Options struct {
	Formats []Format
	Images  Images
	// KeepHeaders keeps running headers, footers and page numbers in Markdown and text.
	KeepHeaders bool
	// PageMarkers marks where each page begins. Nothing is then joined across pages.
	PageMarkers bool
	// ChunkSize is the maximum number of characters in a chunk's text; 0 means [DefaultChunkSize].
	ChunkSize int
	// ChunkTokens, if set, replaces ChunkSize with a maximum number of cl100k_base tokens.
	ChunkTokens int `json:",omitzero"`
	// Comments shows reviewers' comments in every format. The JSON always has them.
	Comments bool `json:",omitzero"`
	// PlainMath writes formulas as linear text, such as x² + 1, and not as LaTeX. The JSON always has the LaTeX.
	PlainMath bool `json:",omitzero"`
}

// DefaultChunkSize is about 500 tokens of English, which fits common embedding models.
const DefaultChunkSize = 2000

func (o Options) formats() []Format {
	if len(o.Formats) == 0 {
		return []Format{Markdown}
	}
	return o.Formats
}

// Render sets the Fragment of each block on a page. Markdown is always rendered, because page
// correction shows it to the model.
func Render(page *document.Page, opts Options) {
	withText := slices.Contains(opts.Formats, Text)
	for _, b := range page.Blocks {
		// The blocks of a Markdown file come with their source.
		if !page.Structured || b.Fragment == nil {
			b.Fragment = &document.Fragment{Markdown: render.Markdown(b)}
		}
		if withText {
			b.Fragment.Text = render.Text(b)
		}
	}
}

// Assemble resolves what needs the whole document: running headers, heading levels, captions,
// and paragraphs and tables that continue across columns or pages. It depends only on the
// finished pages.
func Assemble(doc *document.Document) { assemble.Document(doc) }

// Encode writes an assembled document in one format.
func Encode(doc *document.Document, format Format, opts Options) ([]byte, error) {
	doc = opts.shown(doc, format)
	switch format {
	case Markdown, Text:
		return serialize.Prose(doc, serialize.Options{Plain: format == Text, KeepHeaders: opts.KeepHeaders, PageMarkers: opts.PageMarkers}), nil
	case Chunks:
		size := chunk.Size{Limit: cmp.Or(max(opts.ChunkTokens, 0), max(opts.ChunkSize, 0), DefaultChunkSize), InTokens: opts.ChunkTokens > 0}
		return jsonLines(chunk.SplitTo(doc, size, opts.KeepHeaders)...)
	case HTML:
		return review.Page(doc, opts.KeepHeaders)
	case JSON:
		return jsonLines(doc)
	case XLSX:
		return spreadsheet.XLSX(doc.Name, spreadsheet.Tables(doc))
	case CSV:
		return bytes.Join(csvTables(doc), []byte("\n")), nil
	case PDF:
		return nil, errors.New("a searchable PDF needs the document's source; have a pipeline write it")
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

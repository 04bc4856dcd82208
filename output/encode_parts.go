package output

import (
	"io"
	"strings"

	"vlmocr/document"
	"vlmocr/output/internal/review"
)

// EncodeTo is [Encode] to a writer. It needs far less memory for [HTML], which it
// writes one page at a time.
func EncodeTo(w io.Writer, doc *document.Document, format Format, opts Options) error {
	if format == HTML {
		return review.Write(w, opts.shown(doc, format), opts.KeepHeaders)
	}
	data, err := Encode(doc, format, opts)
	if err == nil {
		_, err = w.Write(data)
	}
	return err
}

// shown returns the document as a format shows it. The JSON always has all of it, unchanged.
func (o Options) shown(doc *document.Document, format Format) *document.Document {
	if o.Comments && format != JSON {
		doc = withComments(doc)
	}
	if o.PlainMath && format != JSON {
		doc = withPlainMath(doc)
	}
	return doc
}

// PageMarkdown returns one page of an assembled document as Markdown, without a final
// newline. Nothing is joined to it from other pages.
func PageMarkdown(page *document.Page, opts Options) string {
	data, _ := Encode(&document.Document{Pages: []*document.Page{page}}, Markdown, opts) // Markdown can't fail
	return strings.TrimSuffix(string(data), "\n")
}

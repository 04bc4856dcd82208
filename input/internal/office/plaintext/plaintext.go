// Package plaintext reads text files. Start with [Open].
package plaintext

import (
	"strings"

	"vlmocr/document"
	"vlmocr/input/internal/office/content"
)

// Open reads a file as one page.
func Open(data []byte) (*content.Document, error) {
	decoded, err := content.Decode(data)
	return &content.Document{Pages: []content.Page{func(b *content.Builder) {
		b.CheckEncoding(decoded)
		Add(b, decoded.Text)
	}}}, err
}

// Add appends a paragraph for each run of lines between empty ones. Line breaks and indents are kept.
func Add(b *content.Builder, text string) {
	var paragraph content.Text
	end := func() {
		b.AddText(document.Paragraph, document.Plain(strings.TrimRight(paragraph.TakeVerbatim().String(), " \t\n")))
	}
	for line := range strings.Lines(text) {
		if strings.TrimSpace(line) != "" {
			paragraph.Add(line, document.Style{})
		} else if end(); b.Stopped() {
			return
		}
	}
	end()
}

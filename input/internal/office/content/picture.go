package content

import (
	"bytes"
	"image"
	_ "image/gif" // for DecodeConfig
	_ "image/jpeg"
	_ "image/png"
	"path"
	"slices"
	"strings"

	"vlmocr/document"
)

// A picture may hold text if it is displayed at least this large, in points: a few lines
// of a column. Logos and icons are smaller.
const minTextWidth, minTextHeight, minTextArea = 100, 30, 15_000

// pointsPerPixel is the size of a pixel in CSS.
const pointsPerPixel = 0.75

// Picture is a picture in a document.
type Picture struct {
	// File is nil if the picture is only linked.
	File *document.Embedded
	Alt  string
	// Width and Height are as displayed, in points. If either is 0, the file's own size is used.
	Width, Height float64
}

// Picture appends a figure.
func (b *Builder) Picture(p Picture) {
	figure := &document.Block{Type: document.Figure, Embedded: p.File, Description: strings.Join(strings.Fields(clean(p.Alt)), " ")}
	switch {
	case p.File == nil:
	case slices.Contains([]string{".emf", ".wmf", ".emz", ".wmz", ".svm", ".pict", ".pct", ".wdp"}, strings.ToLower(path.Ext(p.File.Name))):
		if figure.Embedded = nil; p.mayHoldText() {
			b.Degrade("a drawing in a metafile format (EMF or WMF) was not read, and may hold text; export the document as PDF to read it")
		}
	case p.mayHoldText():
		figure.Doubt = document.DoubtPicture
	}
	b.Add(figure)
}

func (p Picture) mayHoldText() bool {
	if p.Width <= 0 || p.Height <= 0 {
		data, _ := p.File.Load() // whoever saves the picture reports the error
		config, _, err := image.DecodeConfig(bytes.NewReader(data))
		if err != nil {
			const iconBytes = 8 << 10
			return len(data) > iconBytes
		}
		p.Width, p.Height = float64(config.Width)*pointsPerPixel, float64(config.Height)*pointsPerPixel
	}
	return p.Width >= minTextWidth && p.Height >= minTextHeight && p.Width*p.Height >= minTextArea
}

// Attach appends a document that is to be converted in this place.
func (b *Builder) Attach(file *document.Embedded) {
	b.Add(&document.Block{Type: document.Unread, Embedded: file})
}

// InMemory makes an embedded file of data.
func InMemory(name string, data []byte) *document.Embedded {
	return &document.Embedded{Name: name, Load: func() ([]byte, error) { return data, nil }}
}

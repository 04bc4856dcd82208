package output

import (
	"context"
	"encoding/base64"
	"errors"
	"image"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"slices"

	"vlmocr/document"
	"vlmocr/internal/imaging/imageenc"
	"vlmocr/internal/sys/assetpath"
	"vlmocr/internal/sys/atomicfile"
)

// Destination says where one document is written. The zero value discards it.
type Destination struct {
	// Base is the path of the files without their extension. Figures go to the
	// folder Base + ".assets".
	Base string
	// Stream receives the output when Base is empty.
	Stream io.Writer
}

// Files lists the paths that will be written, excluding figures and, for [CSV], the tables after the first.
func (d Destination) Files(opts Options) (paths []string) {
	for _, format := range opts.formats() {
		if d.Base != "" {
			paths = append(paths, d.Base+format.Extension())
		}
	}
	return paths
}

// Writer writes one document.
type Writer struct {
	Options
	To Destination
	// Guard, if set, is called to write each file but the figures. It may refuse, and else calls write.
	Guard func(path string, write func() error) error
}

// SavePage crops the page's figures, keeps a preview for [HTML], and releases the page's
// pixels and words. It may be called concurrently for different pages, and for a page that
// failed.
func (w Writer) SavePage(ctx context.Context, page *document.Page) error {
	defer page.Release()
	if slices.Contains(w.Formats, HTML) && page.Pixels != nil && page.Bounds().Area() > 0 {
		// A failed preview doesn't affect the content, and the review page says that it is missing.
		page.Preview, _, _ = renderImage(ctx, page, previewView(page))
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
	}
	if w.Images != ImagesEmbed && (w.Images != ImagesFiles || w.To.Base == "") {
		return nil
	}
	count := 0
	for _, b := range page.Blocks {
		if !hasPicture(page, b) {
			continue
		}
		count++
		data, mimeType, err := pictureOf(ctx, page, b)
		switch {
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case errors.Is(err, image.ErrFormat):
			page.Warn("a picture is not saved, as its format is not supported")
			continue
		case err != nil:
			page.Degrade("a figure could not be rendered: " + err.Error())
			continue
		}
		address, err := w.store(assetpath.Figure(page.Number, count), data, mimeType)
		if err != nil {
			page.Degrade("a figure could not be saved: " + err.Error())
		}
		b.Edit(func(b *document.Block) { b.Image = address })
	}
	return nil
}

// store saves an image, and returns the URL that the output links to.
func (w Writer) store(name string, data []byte, mimeType string) (string, error) {
	if w.Images == ImagesEmbed {
		return "data:" + mimeType + ";base64," + base64.StdEncoding.EncodeToString(data), nil
	}
	if mimeType == imageenc.JPEG {
		name += ".jpg"
	} else {
		name += ".png"
	}
	folder := w.To.Base + assetpath.Suffix
	if err := atomicfile.Write(filepath.Join(folder, name), data); err != nil {
		return "", err
	}
	return (&url.URL{Path: filepath.Base(folder) + "/" + name}).String(), nil
}

// Write writes an assembled document in each format but [PDF], each file atomically. A failed
// document never overwrites an earlier output.
func (w Writer) Write(doc *document.Document) error {
	if w.To.Base == "" && w.To.Stream == nil {
		return nil
	}
	for _, format := range w.formats() {
		if err := w.writeFormat(doc, format); err != nil {
			return err
		}
	}
	return nil
}

func (w Writer) writeFormat(doc *document.Document, format Format) error {
	path := w.To.Base + format.Extension()
	switch {
	case format == PDF, w.To.Base != "" && doc.Status() == document.StatusFailed && exists(path):
		return nil
	case format == CSV && w.To.Base != "":
		for i, data := range csvFiles(doc) {
			if err := w.writeFile(assetpath.Table(w.To.Base, i+1), data); err != nil {
				return err
			}
		}
		return nil
	}
	data, err := Encode(doc, format, w.Options)
	if err != nil {
		return err
	}
	if w.To.Base != "" {
		return w.writeFile(path, data)
	}
	_, err = w.To.Stream.Write(data)
	return err
}

func (w Writer) writeFile(path string, data []byte) error {
	write := func() error { return atomicfile.Write(path, data) }
	if w.Guard == nil {
		return write()
	}
	return w.Guard(path, write)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return !errors.Is(err, os.ErrNotExist)
}

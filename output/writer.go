package output

import (
	"context"
	"encoding/base64"
	"errors"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"slices"

	"vlmocr/document"
	"vlmocr/internal/imaging/imageenc"
	"vlmocr/internal/sys/assetpath"
	"vlmocr/internal/sys/atomicfile"
	"vlmocr/internal/sys/cpulimit"
)

// Destination says where one document is written. The zero value discards it.
type Destination struct {
	// Base is the path of the files without their extension. Figures go to the
	// folder Base + ".assets".
	Base string
	// Stream receives the output when Base is empty.
	Stream io.Writer
}

// Files lists the paths that will be written, excluding figures.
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
}

const (
	// figureDPI keeps a chart's labels legible on a screen.
	figureDPI = 150
	// maxFigurePixels is about twice an A4 page at that resolution.
	maxFigurePixels = 4 << 20
	// figureMargin, in points, avoids clipping strokes on the edge.
	figureMargin = 1.5
	// previewDPI fills half a wide screen, and keeps footnotes legible.
	previewDPI = 110
	// maxPreviewPixels is a little more than an A4 page at that resolution.
	maxPreviewPixels = 1_500_000
)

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
	if w.Images != ImagesEmbed && (w.Images != ImagesFiles || w.To.Base == "") || page.Pixels == nil {
		return nil
	}
	count := 0
	for _, b := range page.Blocks {
		// A figure for which the model gave no bounding box has that of the whole page.
		if b.Type != document.Figure || b.Omitted != "" || b.Box.Area() == 0 || b.Source == document.SourceVLM && b.Box == page.Bounds() {
			continue
		}
		count++
		data, mimeType, err := renderImage(ctx, page, page.View(b.Box.Grow(figureMargin), figureDPI, maxFigurePixels))
		switch {
		case ctx.Err() != nil:
			return context.Cause(ctx)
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

// previewView returns a view of the page as displayed, which is the coordinate system of its boxes.
func previewView(page *document.Page) document.View {
	view := page.View(page.Bounds(), previewDPI, maxPreviewPixels)
	if view.Turn%2 == 1 {
		view.Width, view.Height = view.Height, view.Width
	}
	view.Turn = 0
	return view
}

func renderImage(ctx context.Context, page *document.Page, view document.View) (data []byte, mimeType string, err error) {
	img, err := page.Pixels.Render(ctx, view)
	if err != nil {
		return nil, "", err
	}
	err = cpulimit.Do(ctx, func(context.Context) (err error) {
		data, mimeType, err = imageenc.Encode(img)
		return err
	})
	return data, mimeType, err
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

// Write writes an assembled document in each format, each file atomically. A failed document
// never overwrites an earlier output.
func (w Writer) Write(doc *document.Document) error {
	if w.To.Base == "" && w.To.Stream == nil {
		return nil
	}
	for _, format := range w.formats() {
		data, err := Encode(doc, format, w.Options)
		path := w.To.Base + format.Extension()
		switch {
		case err != nil:
		case w.To.Base == "":
			_, err = w.To.Stream.Write(data)
		case doc.Status() != document.StatusFailed || !exists(path):
			err = atomicfile.Write(path, data)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return !errors.Is(err, os.ErrNotExist)
}

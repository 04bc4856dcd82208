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

// Destination says where one document goes. The zero value is nowhere.
type Destination struct {
	// Base is the path of the files without their extension. Figures go to the
	// folder Base + ".assets".
	Base string
	// Stream takes the output when there is no Base.
	Stream io.Writer
}

// Files lists the paths that will be written, figures aside.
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
	// maxFigurePixels is a whole A4 page at that resolution, twice over.
	maxFigurePixels = 4 << 20
	// figureMargin, in points, keeps strokes on the edge whole.
	figureMargin = 1.5
	// previewDPI fills half a wide screen, and keeps footnotes legible.
	previewDPI = 110
	// maxPreviewPixels is a little more than an A4 page at that resolution.
	maxPreviewPixels = 1_500_000
)

// SavePage crops the page's figures, keeps a preview of it for [HTML], and lets go
// of its pixels and words. It may be called for several pages at once, and for a
// page that failed.
func (w Writer) SavePage(ctx context.Context, page *document.Page) error {
	defer page.Release()
	if slices.Contains(w.Formats, HTML) && page.Pixels != nil && page.Bounds().Area() > 0 {
		// The review page says when it has no picture, and the content is none the worse.
		page.Preview, _, _ = photograph(ctx, page, previewOf(page))
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
	}
	if w.Images != ImagesEmbed && (w.Images != ImagesFiles || w.To.Base == "") || page.Pixels == nil {
		return nil
	}
	count := 0
	for _, b := range page.Blocks {
		// A figure that a model gave no box for has the whole page's.
		if b.Type != document.Figure || b.Omitted != "" || b.Box.Area() == 0 || b.Source == document.SourceVLM && b.Box == page.Bounds() {
			continue
		}
		count++
		data, mimeType, err := photograph(ctx, page, page.View(b.Box.Grow(figureMargin), figureDPI, maxFigurePixels))
		switch {
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case err != nil:
			page.Degrade("a figure could not be rendered: " + err.Error())
			continue
		}
		if b.Image, err = w.store(assetpath.Figure(page.Number, count), data, mimeType); err != nil {
			page.Degrade("a figure could not be saved: " + err.Error())
		}
		b.Fragment = nil
	}
	return nil
}

// previewOf plans a picture of the page as displayed, which is how boxes are measured.
func previewOf(page *document.Page) document.View {
	view := page.View(page.Bounds(), previewDPI, maxPreviewPixels)
	if view.Turn%2 == 1 {
		view.Width, view.Height = view.Height, view.Width
	}
	view.Turn = 0
	return view
}

func photograph(ctx context.Context, page *document.Page, view document.View) (data []byte, mimeType string, err error) {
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

// store returns the address that the output links a picture by.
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

// Write writes an assembled document in each format, each file whole or not at all.
// A document of which nothing was read replaces no earlier output.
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

package output

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"image/draw"
	_ "image/gif" // these four register formats that office files embed
	"net/http"

	_ "golang.org/x/image/bmp"
	_ "golang.org/x/image/tiff"
	_ "golang.org/x/image/webp"

	"vlmocr/document"
	"vlmocr/internal/imaging/imageenc"
	"vlmocr/internal/sys/cpulimit"
)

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
	// maxEmbeddedPixels is an A4 scan at 1,000 DPI. It bounds the memory of decoding one.
	maxEmbeddedPixels = 100_000_000
)

func hasPicture(page *document.Page, b *document.Block) bool {
	if b.Type != document.Figure || b.Omitted != "" {
		return false
	}
	// A figure for which the model gave no bounding box has that of the whole page.
	unplaced := b.Box.Area() == 0 || b.Source == document.SourceVLM && b.Box == page.Bounds()
	return b.Embedded != nil || page.Pixels != nil && !unplaced
}

// pictureOf returns a figure as PNG or JPEG.
func pictureOf(ctx context.Context, page *document.Page, b *document.Block) (data []byte, mimeType string, err error) {
	if b.Embedded == nil {
		return renderImage(ctx, page, page.View(b.Box.Grow(figureMargin), figureDPI, maxFigurePixels))
	}
	if data, err = b.Embedded.Load(); err != nil {
		return nil, "", err
	}
	if mimeType = http.DetectContentType(data); mimeType == imageenc.PNG || mimeType == imageenc.JPEG {
		return data, mimeType, nil
	}
	err = cpulimit.Do(ctx, func(context.Context) (err error) {
		data, mimeType, err = transcode(data)
		return err
	})
	return data, mimeType, err
}

// transcode encodes a picture again, on white.
func transcode(data []byte) ([]byte, string, error) {
	if size, _, err := image.DecodeConfig(bytes.NewReader(data)); err == nil && size.Width*size.Height > maxEmbeddedPixels {
		return nil, "", fmt.Errorf("it has more than %d pixels", maxEmbeddedPixels)
	}
	decoded, _, err := image.Decode(bytes.NewReader(data))
	if err != nil {
		return nil, "", err
	}
	opaque := image.NewRGBA(image.Rectangle{Max: decoded.Bounds().Size()})
	draw.Draw(opaque, opaque.Rect, image.White, image.Point{}, draw.Src)
	draw.Draw(opaque, opaque.Rect, decoded, decoded.Bounds().Min, draw.Over)
	return imageenc.Encode(opaque)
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

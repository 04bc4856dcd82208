package preprocess

import (
	"context"
	"image"
	"math"

	"vlmocr/document"
	"vlmocr/internal/imaging/imageenc"
	"vlmocr/internal/imaging/raster"
	"vlmocr/internal/sys/cpulimit"
	"vlmocr/profiling"
)

// Notes keeps small texts from run to run. Either method may do nothing.
type Notes interface {
	Get(key string) (text string, found bool)
	Put(key, text string)
}

// attached renders as its Rasterizer does: readers apply the chain themselves,
// and a figure is saved as it is.
type attached struct {
	document.Rasterizer
	chain Chain
	notes Notes
}

func (a attached) StoredJPEG(ctx context.Context, v document.View) []byte {
	if source, ok := a.Rasterizer.(imageenc.Source); ok {
		return source.StoredJPEG(ctx, v)
	}
	return nil
}

// Attach says how every reader is to prepare a page's pictures. notes, which may be
// nil, is where they keep what the chain measured.
func (c Chain) Attach(page *document.Page, notes Notes) {
	if page.Pixels != nil {
		page.Pixels = attached{page.Pixels, c, notes}
	}
}

// Of gives what was attached to a page, with the chain as it falls for that page.
func Of(page *document.Page) (Chain, Notes) {
	a, ok := page.Pixels.(attached)
	if !ok {
		return Chain{}, nil
	}
	id, _ := a.ID() // the error comes again when the picture is named
	return a.chain.For(id), a.notes
}

// Prepared is a view of a page after a chain.
type Prepared struct {
	Pixels raster.Plane
	// FromPage maps the page's points to those pixels.
	FromPage raster.Affine
	id       string
}

// Prepare renders a view, and applies a chain that [Of] gave.
func (c Chain) Prepare(ctx context.Context, page *document.Page, view document.View) (p Prepared, err error) {
	if p.id, err = page.Pixels.ID(); err != nil {
		return p, err
	}
	p.id += " prepared=" + c.String()
	err = cpulimit.Do(ctx, func(ctx context.Context) error {
		img, err := page.Pixels.Render(ctx, view)
		if err != nil {
			return err
		}
		defer profiling.Span(ctx, "preprocess")()
		img, frame := c.Apply(img)
		p.Pixels, p.FromPage = raster.PlaneOf(img), raster.OfView(view).Then(frame.FromSource)
		return nil
	})
	return p, err
}

// StandIn gives a scanned page that shows the prepared picture, with so many
// pixels to a point, and the map from its points to those of the real page.
func (p Prepared) StandIn(number int, pixelsPerPoint float64) (page *document.Page, back raster.Affine) {
	page = document.NewPage(number)
	page.Width, page.Height = float64(p.Pixels.Width)/pixelsPerPoint, float64(p.Pixels.Height)/pixelsPerPoint
	page.Layer = &document.Layer{Scan: true, MaxDPI: pixelsPerPoint * document.PointsPerInch, Color: p.Pixels.Channels > 1}
	page.Pixels = inMemory{p, pixelsPerPoint}
	return page, raster.Scale(pixelsPerPoint, pixelsPerPoint).Then(p.FromPage.Inverse())
}

// inMemory renders from a prepared picture, in the colours that it has.
type inMemory struct {
	Prepared
	pixelsPerPoint float64
}

func (m inMemory) ID() (string, error) { return m.id, nil }

func (m inMemory) Render(_ context.Context, v document.View) (image.Image, error) {
	out := raster.NewPlane(v.Width, v.Height, m.Pixels.Channels)
	raster.Warp(out, m.Pixels, raster.Scale(1/m.pixelsPerPoint, 1/m.pixelsPerPoint).Then(raster.OfView(v)), math.MaxUint8)
	return out.Image(), nil
}

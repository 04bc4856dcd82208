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

// TransformCache stores the transforms that adaptive operators detected, between runs. Either
// method may do nothing.
type TransformCache interface {
	Get(key string) (text string, found bool)
	Put(key, text string)
}

// chainRasterizer carries a page's chain but renders without it: OCR and models apply the
// chain themselves, and figures are saved unprocessed.
type chainRasterizer struct {
	document.Rasterizer
	chain Chain
	cache TransformCache
}

func (a chainRasterizer) StoredJPEG(ctx context.Context, v document.View) []byte {
	if source, ok := a.Rasterizer.(imageenc.Source); ok {
		return source.StoredJPEG(ctx, v)
	}
	return nil
}

// Attach sets the chain that OCR and models apply to a page's images. cache may be nil.
func (c Chain) Attach(page *document.Page, cache TransformCache) {
	if page.Pixels != nil {
		page.Pixels = chainRasterizer{page.Pixels, c, cache}
	}
}

// ChainFor returns the chain attached to a page, sampled for that page, and its cache.
func ChainFor(page *document.Page) (Chain, TransformCache) {
	a, ok := page.Pixels.(chainRasterizer)
	if !ok {
		return Chain{}, nil
	}
	id, _ := a.ID() // callers get the same error when they ask for the image's ID
	return a.chain.For(id), a.cache
}

// Prepared is a rendered view of a page after preprocessing.
type Prepared struct {
	Pixels raster.Plane
	// FromPage maps page coordinates to Pixels.
	FromPage raster.Transform
	id       string
}

// Prepare renders a view and applies a chain returned by [ChainFor].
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

// AsPage wraps the preprocessed image in a synthetic scanned page at the given resolution.
// toPage maps that page's coordinates to the original page's.
func (p Prepared) AsPage(number int, pixelsPerPoint float64) (page *document.Page, toPage raster.Transform) {
	page = document.NewPage(number)
	page.Width, page.Height = float64(p.Pixels.Width)/pixelsPerPoint, float64(p.Pixels.Height)/pixelsPerPoint
	page.Layer = &document.Layer{Scan: true, MaxDPI: pixelsPerPoint * document.PointsPerInch, Color: p.Pixels.Channels > 1}
	page.Pixels = memoryRasterizer{p, pixelsPerPoint}
	return page, raster.Scale(pixelsPerPoint, pixelsPerPoint).Then(p.FromPage.Inverse())
}

// memoryRasterizer renders from a preprocessed image, keeping its colour channels.
type memoryRasterizer struct {
	Prepared
	pixelsPerPoint float64
}

func (m memoryRasterizer) ID() (string, error) { return m.id, nil }

func (m memoryRasterizer) Render(_ context.Context, v document.View) (image.Image, error) {
	out := raster.NewPlane(v.Width, v.Height, m.Pixels.Channels)
	raster.Warp(out, m.Pixels, raster.Scale(1/m.pixelsPerPoint, 1/m.pixelsPerPoint).Then(raster.OfView(v)), math.MaxUint8)
	return out.Image(), nil
}

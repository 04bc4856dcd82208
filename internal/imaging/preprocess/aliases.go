package preprocess

import (
	"vlmocr/document"
	"vlmocr/internal/imaging/raster"
)

// Notes is the former name of TransformCache.
type Notes = TransformCache

// Of is the former name of ChainFor.
func Of(page *document.Page) (Chain, TransformCache) { return ChainFor(page) }

// StandIn is the former name of AsPage.
func (p Prepared) StandIn(number int, pixelsPerPoint float64) (*document.Page, raster.Affine) {
	return p.AsPage(number, pixelsPerPoint)
}

// Measures is the former name of IsAdaptive.
func (c Chain) Measures() bool { return c.IsAdaptive() }

// Moves is the former name of HasFixedTransform.
func (c Chain) Moves() bool { return c.HasFixedTransform() }

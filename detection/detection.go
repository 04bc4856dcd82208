// Package detection finds a page's typed blocks. Start with [Rules]; [OpenModel]
// gives the detector that uses a layout model.
package detection

import (
	"context"

	"vlmocr/detection/internal/rules"
	"vlmocr/document"
)

// Detector sets a page's Blocks from its Layer or its pixels. Each block gets a
// type, a box and its lines, but no text. Blocks are left in the order that the
// file draws them, which ordering takes as a hint.
//
// A Detector is called for several pages at once. An error fails the page.
type Detector interface {
	Detect(ctx context.Context, page *document.Page) error
}

// Rules returns the detector that works from the text layer's geometry and
// typography, with no model and no pixels.
func Rules() Detector { return byRules{} }

type byRules struct{}

func (byRules) Detect(ctx context.Context, page *document.Page) error {
	blocks, err := rules.Detect(ctx, page)
	if err != nil {
		return err
	}
	page.Blocks = blocks
	return nil
}

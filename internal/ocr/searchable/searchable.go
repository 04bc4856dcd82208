// Package searchable finds where each word of a finished page is printed, for the text
// layer of a searchable PDF. Start with [Place].
//
// The page's text becomes tokens (tokens.go), and the printed words that OCR, the text layer
// or the ink shows become slots (slots.go, ink.go). Tokens are paired with the slots that
// have the same text (match.go), and the rest are aligned by their widths (align.go).
// layout.go then gives each token its box.
package searchable

import (
	"cmp"
	"context"
	"slices"

	"vlmocr/document"
	"vlmocr/internal/sys/cpulimit"
	"vlmocr/profiling"
)

// OCR returns the words of a scan or, on another page, those in the given areas.
type OCR func(ctx context.Context, page *document.Page, areas []document.Box) ([]document.PlacedWord, error)

// Place returns the text that a page lacks in its file. The page must have its final
// blocks, its Layer and its Pixels. ocr may be nil; without it, or if it fails, words are
// found in the ink.
func Place(ctx context.Context, page *document.Page, ocr OCR) (*document.Overlay, error) {
	overlay := &document.Overlay{}
	blocks := missingBlocks(page)
	if len(blocks) == 0 {
		return overlay, nil
	}
	layer := page.Layer
	a := &aligner{page: page, tokens: tokenize(blocks)}
	a.rightToLeft = isRightToLeft(a.tokens)
	areas := unreadAreas(page, blocks)
	hasPixels := layer.Scan || len(areas) > 0

	err := cpulimit.Do(ctx, func(context.Context) error {
		a.addLayer(blocks)
		if !layer.PoorOCR && len(layer.Recognized) == 0 {
			a.addSlots(layerWords(page, func(w *document.Word) bool { return w.OldOCR }), false)
		}
		a.addSlots(layer.Recognized, false)
		a.matchText()
		return nil
	})
	if err == nil && ocr != nil && hasPixels && len(layer.Recognized) == 0 && a.lacksSlots() {
		words, _ := ocr(ctx, page, areas)
		a.addSlots(words, false)
	}
	if err == nil {
		err = cpulimit.Do(ctx, func(ctx context.Context) error {
			defer profiling.Span(ctx, "place words")()
			a.matchText()
			if hasPixels && a.lacksSlots() {
				// Without the ink, the words are still laid out in their blocks.
				if found, err := findInk(ctx, page, areas); err == nil {
					a.addInk(ctx, found)
				}
			}
			guessed := a.alignWidths(ctx)
			overlay.Words, overlay.Unplaced = a.layOut()
			overlay.Unplaced += guessed
			return nil // if the page's time ran out, some words have no slot, and none is lost
		})
	}
	overlay.ReplacesOCR = layer.OldOCR && len(overlay.Words) > 0
	return overlay, cmp.Or(err, context.Cause(ctx))
}

// missingBlocks returns the blocks whose text the file may lack.
func missingBlocks(page *document.Page) []*document.Block {
	layer := page.Layer
	if layer == nil || page.Pixels == nil {
		return nil
	}
	printed := slices.DeleteFunc(slices.Clone(page.Blocks), func(b *document.Block) bool {
		shown := []document.Omission{"", document.OmitRunningHead, document.OmitPageNumber, document.OmitLineNumber, document.OmitWatermark}
		return !slices.Contains(shown, b.Omitted) || b.PlainText() == ""
	})
	fromLayer := func(b *document.Block) bool { return b.Source == document.SourceText }
	reread := slices.DeleteFunc(slices.Clone(printed), fromLayer)
	hasGarbled := slices.ContainsFunc(layer.Words, func(w document.Word) bool { return isGarbled(&w) })
	switch {
	case len(reread) == 0:
		return nil
	case layer.OldOCR:
		// The old layer goes as a whole, and only if it is poor or all of it was read again.
		if !layer.PoorOCR && slices.ContainsFunc(printed, func(b *document.Block) bool { return fromLayer(b) && b.Omitted == "" }) {
			return nil
		}
		return printed
	case layer.Scan:
		return reread
	case !hasGarbled && len(layer.Images) == 0 && len(layer.Recognized) == 0:
		return nil
	}
	// These were read again for their structure. Their characters are in the file.
	return slices.DeleteFunc(reread, func(b *document.Block) bool {
		return b.Doubt == document.DoubtFormula || b.Doubt == document.DoubtInlineMath || b.Doubt == document.DoubtTable
	})
}

// unreadAreas returns where a page that is no scan shows the words that its file lacks:
// in pictures, and in garbled fonts.
func unreadAreas(page *document.Page, blocks []*document.Block) (areas []document.Box) {
	const margin = 4 // points of paper, which OCR needs around a line
	for _, b := range blocks {
		var area document.Box
		for _, img := range page.Layer.Images {
			if img.Box.Touches(b.Box) {
				area = area.Union(img.Box)
			}
		}
		for _, w := range page.Layer.Words {
			if isGarbled(&w) && w.Box.Touches(b.Box) {
				area = area.Union(w.Box.Grow(margin))
			}
		}
		if i := slices.IndexFunc(areas, area.Touches); area.Area() > 0 && i >= 0 {
			areas[i] = areas[i].Union(area)
		} else if area.Area() > 0 {
			areas = append(areas, area)
		}
	}
	return areas
}

// isReliable reports whether a word stays in the file and can be searched for.
func isReliable(w *document.Word) bool {
	return !w.OldOCR && !isGarbled(w) && (w.Hidden == "" || w.Hidden == document.OmitInvisible)
}

func isGarbled(w *document.Word) bool {
	return !w.OldOCR && w.Font != nil && w.Font.Garbled && w.Hidden == ""
}

package textlayer

import (
	"slices"

	"vlmocr/document"
)

// Shares of the page's area that pictures cover.
const (
	// fullPageCover allows for the margins that a scanner's software leaves.
	fullPageCover = 0.7
	// pastedScanCover is a scan pasted inside the margins of a page with no text.
	pastedScanCover = 0.5
	// lonePictureCover is a receipt on such a page; anything smaller is a logo.
	lonePictureCover = 0.08
)

// minScannerDPI tells that receipt from artwork, which is often coarser.
const minScannerDPI = 140

const (
	// stampMargin is the share of each side in which stamps and numbers are
	// added to a scan.
	stampMargin = 0.12
	// maxStampBytes is a short line, such as "Received" with a date.
	maxStampBytes = 40
	// maxStampSize, in points, tells a stamp from the title of a cover or a slide.
	maxStampSize = 15
	// minOutlinedLetters, more than a logo has, is text that was converted to
	// shapes. It takes more, up to a few lines, where there is real text too.
	minOutlinedLetters     = 30
	certainOutlinedLetters = 120
	maxLetterSize          = 40
)

// detectScan decides whether the page is a scan, and whether its
// words come from an earlier OCR run.
func (b *builder) detectScan() {
	layer := b.layer
	var cover, dpi float64
	for _, img := range layer.Images {
		share := img.Box.Area() / b.page.Area()
		cover += share
		if share >= lonePictureCover || len(layer.Images) > 8 {
			dpi = max(dpi, img.DPI)
		}
	}
	picture := b.lastPagePicture()
	liesUnderPicture := func(i int) bool {
		return picture >= b.runs[b.sources[i]].paintsBefore && b.paints[picture].box.Holds(layer.Words[i].Box)
	}
	var invisible []*document.Word
	var invisibleBytes, visibleBytes, bodyBytes int
	marginX, marginY := stampMargin*b.page.X1, stampMargin*b.page.Y1
	body := document.Box{X0: marginX, Y0: marginY, X1: b.page.X1 - marginX, Y1: b.page.Y1 - marginY}
	// A slide has its title near the edge, but it is wider than tall.
	onPaper := dpi >= minScannerDPI && b.page.Y1 > b.page.X1
	for i := range layer.Words {
		switch w := &layer.Words[i]; {
		case w.Hidden == document.OmitInvisible || w.Hidden != document.OmitClipped && cover >= fullPageCover && liesUnderPicture(i):
			invisible, invisibleBytes = append(invisible, w), invisibleBytes+len(w.Text)
		case w.Hidden == "":
			visibleBytes += len(w.Text)
			if w.Size > maxStampSize && !w.Slanted && (!onPaper || w.Box.Touches(body)) {
				bodyBytes += maxStampBytes + 1
			} else if body.Holds(w.Box) {
				bodyBytes += len(w.Text)
			}
		}
	}
	outlines := visibleBytes <= 2*maxStampBytes && b.outlinedLetters() >= min(minOutlinedLetters+2*visibleBytes, certainOutlinedLetters)
	switch {
	case invisibleBytes > visibleBytes && (cover >= lonePictureCover || outlines):
		layer.Scan, layer.OldOCR = true, true
		for _, w := range invisible {
			w.Hidden, w.Color, w.OldOCR = "", 0, true
		}
		mendQuotes(layer.Words)
		layer.PoorOCR = isPoorOCR(layer.Words)
	case outlines:
		layer.Scan = true
		return
	case cover >= fullPageCover && bodyBytes <= maxStampBytes,
		visibleBytes == 0 && (cover >= pastedScanCover || cover >= lonePictureCover && dpi >= minScannerDPI):
		layer.Scan = true
	default:
		return
	}
	layer.MaxDPI = dpi
}

// lastPagePicture is the index of the last opaque picture that fills most of the page, or -1.
func (b *builder) lastPagePicture() int {
	for i, p := range slices.Backward(b.paints) {
		if p.picture && p.opaque && p.box.Area() >= fullPageCover*b.page.Area() {
			return i
		}
	}
	return -1
}

// outlinedLetters counts the small filled shapes, each right beside the one
// drawn before it, as letters are and the dots of a chart are not.
func (b *builder) outlinedLetters() int {
	letters := 0
	var prev document.Box
	for _, s := range b.layer.Shapes {
		h := s.Box.Height()
		if !s.Filled || s.Rect || h > maxLetterSize || s.Box.Width() > maxLetterSize {
			continue
		}
		if gap := -s.Box.OverlapX(prev); s.Box.X0 > prev.X0 && gap > -h/4 && gap < h && s.Box.OverlapY(prev) > h/2 && s.Box.Width() != prev.Width() {
			letters++
		}
		prev = s.Box
	}
	return letters
}

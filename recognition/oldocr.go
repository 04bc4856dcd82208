package recognition

import (
	"context"
	"fmt"
	"slices"

	"vlmocr/document"
	"vlmocr/internal/imaging/raster"
	"vlmocr/internal/ocr"
	"vlmocr/internal/vlm/transcribe"
	"vlmocr/recognition/internal/proofread"
)

// proofreadOldOCR has local OCR correct an old OCR layer that is usable, but shows errors or has
// hardly any words. If OCR can't, the layer stays as it is.
func (r *router) proofreadOldOCR(ctx context.Context, page *document.Page, reasons map[*document.Block]unreadReason) error {
	layer := page.Layer
	if layer == nil || !layer.OldOCR || layer.PoorOCR || layer.MissingGlyphs || len(page.Answers) > 0 ||
		slices.ContainsFunc(page.Blocks, func(b *document.Block) bool { return b.Source != document.SourceText || reasons[b].failed }) {
		return nil
	}
	sparse := proofread.IsSparse(layer.Words)
	if !sparse && !proofread.HasErrors(layer.Words) || r.Local.Open() != nil || !sparse && !r.Local.scoresWords() {
		return nil
	}
	sheet, err := r.Local.reader.Page(ctx, page)
	if err != nil || sheet.Unsure {
		return transcribe.Fatal(ctx, err)
	}
	read := make([]proofread.Reading, len(sheet.Scores))
	for i, w := range sheet.Page.Layer.Words {
		w.Box, w.Size, w.Turn = sheet.ToPage.Box(w.Box), w.Size*sheet.ToPage.Zoom(), (w.Turn+sheet.ToPage.Turn())%4
		if w.Turn == 0 { // skew has made the box taller
			w.Box.Y0, w.Box.Y1 = w.Box.CenterY()-w.Size/2, w.Box.CenterY()+w.Size/2
		}
		read[i] = proofread.Reading{Word: w, Score: sheet.WordScores[i], LineScore: sheet.Scores[i]}
	}
	result := proofread.Correct(layer.Words, read, page.Bounds())
	if result.Changed == 0 {
		return nil
	}
	corrected := *layer
	corrected.Words = result.Words
	merged := &ocr.Result{Page: document.NewPage(page.Number), ToPage: raster.Shift(0, 0), Scores: result.Scores, Engine: sheet.Engine, Ink: sheet.Ink}
	merged.Page.Width, merged.Page.Height, merged.Page.Pixels, merged.Page.Layer = page.Width, page.Height, page.Pixels, &corrected
	blocks, err := r.blocksOf(ctx, page, merged, document.DoubtOldOCR)
	if err != nil {
		return transcribe.Fatal(ctx, err)
	}
	for _, b := range blocks {
		if b.Route = describe(document.DoubtOldOCR) + ": corrected by " + sheet.Engine; isInvisible(b) {
			b.Source, b.Route, b.Doubt, b.Confidence = document.SourceText, routeTextLayer, "", 0
		}
	}
	page.Blocks = blocks
	for _, number := range result.Replaced {
		page.Warn(fmt.Sprintf("a number may be misread: the file's OCR layer has %q where local OCR read %q", number[0], number[1]))
	}
	return nil
}

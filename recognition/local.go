package recognition

import (
	"cmp"
	"context"
	"slices"

	"vlmocr/document"
	"vlmocr/internal/imaging/ink"
	"vlmocr/internal/ocr"
	"vlmocr/internal/text/blockkind"
	"vlmocr/internal/text/blocktext"
	"vlmocr/internal/vlm/transcribe"
	"vlmocr/recognition/internal/garbled"
)

const (
	causeUnsure       = "OCR is unsure of much of the page; name its language with --lang, or have a model read it"
	causeScript       = "OCR left out letters that it could not read; name their language with --lang (and --ocr-engine tesseract, if PP-OCR lacks it), or have a model read the page"
	warnPictureScript = "a picture has text that OCR could not read; name its language with --lang, or have a model read it"
	warnNoText        = "OCR found no text on the page"
	// minBlockConfidence is the confidence under which --block-correction looks again.
	minBlockConfidence = 0.9
)

// readLocally has OCR read what is missed. What it reads leaves the page or gets
// SourceOCR; of the rest, reasons then says why.
func (r *router) readLocally(ctx context.Context, page *document.Page, reasons map[*document.Block]unreadReason) error {
	var content, wanted []*document.Block
	for _, b := range page.Blocks {
		if !blockkind.IsContent(b) {
			continue
		}
		content = append(content, b)
		if _, missed := reasons[b]; missed && (b.Type == document.Unread || b.Doubt == document.DoubtOldOCR || b.Doubt == document.DoubtGarbled || b.Doubt == document.DoubtPicture) {
			wanted = append(wanted, b)
		}
	}
	wanted = slices.DeleteFunc(wanted, func(b *document.Block) bool {
		return b.Doubt == document.DoubtPicture && r.Mode != OCR && !isWorthReading(ctx, page, b)
	})
	if len(wanted) == 0 && r.Mode != OCR {
		return nil
	}
	err := r.Local.Open()
	switch doubt := blockkind.MainDoubt(wanted); {
	case err != nil:
	case page.Layer != nil && page.Layer.MissingGlyphs:
		err = transcribe.ErrMissingGlyphs
	case r.Mode == OCR, doubt == document.DoubtScan, doubt == document.DoubtOldOCR, garbled.Throughout(content):
		err = r.readPageLocally(ctx, page, wanted, reasons)
	default:
		for _, b := range wanted {
			if err == nil {
				err = r.readBlockLocally(ctx, page, b, reasons[b])
			}
		}
	}
	if err == nil || transcribe.Fatal(ctx, err) != nil {
		return transcribe.Fatal(ctx, err)
	}
	for _, b := range wanted {
		m := reasons[b]
		m.local = transcribe.Reason(err)
		reasons[b] = m
	}
	if r.Mode == OCR && len(wanted) == 0 {
		page.Degrade("the text layer stands in for OCR: " + transcribe.Reason(err))
	}
	return nil
}

// readPageLocally swaps all that a reader sees on the page for OCR's reading.
func (r *router) readPageLocally(ctx context.Context, page *document.Page, wanted []*document.Block, reasons map[*document.Block]unreadReason) error {
	sheet, err := r.Local.reader.Page(ctx, page)
	if err != nil {
		return err
	}
	var m unreadReason
	if len(wanted) > 0 {
		m = reasons[wanted[0]]
	}
	doubt := blockkind.MainDoubt(wanted)
	blocks, err := r.blocksOf(ctx, page, sheet, doubt)
	if err != nil {
		return err
	}
	if len(sheet.Page.Layer.Words) == 0 {
		if m.failed || r.Mode != OCR && doubt != document.DoubtScan {
			return nil // it stays missed
		}
		if sheet.Ink != ink.None {
			page.Warn(warnNoText)
		}
		if sheet.Ink == ink.Plenty && len(blocks) == 0 {
			blocks = []*document.Block{{Type: document.Figure, Box: page.Bounds(), Source: document.SourceOCR}}
		}
	}
	page.Blocks = append(blocks, slices.DeleteFunc(page.Blocks, func(b *document.Block) bool { return !isInvisible(b) })...)
	noteFailure(page, m)
	if sheet.Unsure && sheet.Ink == ink.Plenty {
		page.Degrade(causeUnsure)
	} else if sheet.OtherScript {
		page.Degrade(causeScript)
	}
	if sheet.Coarse {
		page.Degrade(causeTooLarge)
	}
	return nil
}

// isInvisible reports whether a block is text that no picture of the page shows.
func isInvisible(b *document.Block) bool {
	return slices.Contains([]document.Omission{document.OmitInvisible, document.OmitNoContrast, document.OmitCovered, document.OmitClipped}, b.Omitted)
}

func noteFailure(page *document.Page, m unreadReason) {
	if m.failed {
		page.Degrade("local OCR stands in for the model: " + m.reason)
	}
}

// blocksOf takes a sheet through detection and ordering, and puts its blocks on the real page.
func (r *router) blocksOf(ctx context.Context, page *document.Page, sheet *ocr.Result, doubt document.Doubt) ([]*document.Block, error) {
	if sheet.Ink == ink.None {
		return []*document.Block{}, nil
	}
	if page.Layer != nil {
		page.Layer.Recognized = append(page.Layer.Recognized, placedWords(sheet)...)
	}
	if err := r.Arrange(ctx, sheet.Page); err != nil {
		return nil, err
	}
	for _, box := range sheet.Pictures {
		addFigure(sheet.Page, box)
	}
	turn := sheet.ToPage.Turn()
	for _, b := range sheet.Page.Blocks {
		blocktext.Fill(b)
		b.Source, b.Confidence = document.SourceOCR, sheet.Confidence(b.Box)
		b.Route = cmp.Or(describe(doubt), "every page is read by OCR") + ": read by " + sheet.Engine
		if b.Doubt == "" && b.Confidence < minBlockConfidence && b.Type != document.Figure {
			b.Doubt = document.DoubtScan
		}
		b.Box = sheet.ToPage.Box(b.Box).Intersect(page.Bounds())
		for cell := range b.Table.Cells() {
			cell.Box = sheet.ToPage.Box(cell.Box).Intersect(page.Bounds())
		}
		if b.Look != nil {
			b.Look.Turn = (b.Look.Turn + turn) % 4
		}
	}
	return sheet.Page.Blocks, nil
}

// readBlockLocally fixes a block's garbled words, or adds a picture's text after it.
func (r *router) readBlockLocally(ctx context.Context, page *document.Page, b *document.Block, m unreadReason) error {
	area := b.Box
	if b.Doubt == document.DoubtGarbled {
		area = area.Grow(2 * transcribe.Margin) // an engine needs paper around a line
	}
	sheet, err := r.Local.reader.Area(ctx, page, area)
	if err != nil {
		return err
	}
	if sheet.OtherScript && b.Doubt == document.DoubtPicture {
		page.Warn(warnPictureScript)
	}
	if sheet.Unsure || sheet.OtherScript && b.Doubt == document.DoubtGarbled {
		return nil
	}
	if b.Doubt == document.DoubtGarbled {
		if garbled.Replace(b, sheet.Page.Layer.Words, page.Width, page.Height) {
			b.Source, b.Doubt, b.Confidence = document.SourceOCR, "", sheet.Confidence(area)
			b.Route = describe(document.DoubtGarbled) + ": read by " + sheet.Engine
			noteFailure(page, m)
		}
		return nil
	}
	blocks, err := r.blocksOf(ctx, page, sheet, b.Doubt)
	if err != nil {
		return err
	}
	if holdsText(blocks) {
		blocks = slices.DeleteFunc(blocks, func(read *document.Block) bool { return read.Type == document.Figure || !area.Holds(read.Box) })
		for _, read := range blocks {
			keepRowsOnly(read)
			if read.Type == document.Header || read.Type == document.Footer { // of the picture, and not of the page
				read.Type, read.Omitted = document.Paragraph, ""
			}
		}
		page.Blocks = slices.Insert(page.Blocks, slices.Index(page.Blocks, b)+1, blocks...)
	} else if !setLabels(page, b, sheet) {
		return nil
	}
	b.Source, b.Route = document.SourceOCR, describe(b.Doubt)+": read by "+sheet.Engine
	noteFailure(page, m)
	return nil
}

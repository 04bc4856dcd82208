package ocr

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"vlmocr/document"
	"vlmocr/internal/imaging/ink"
	"vlmocr/internal/imaging/preprocess"
	"vlmocr/internal/imaging/raster"
	"vlmocr/internal/ocr/rulings"
	"vlmocr/internal/sys/cpulimit"
	"vlmocr/profiling"
)

// The scores under which a line is dropped, unless others are set. A speck is
// often taken for punctuation or a lone letter.
const (
	DefaultMinScore            = 0.5
	DefaultMinPunctuationScore = 0.8
)

const (
	// defaultDPI gives small print the 30 pixels to an em that engines are trained on.
	defaultDPI = 300
	// maxPixels holds a broadsheet at minDPI.
	maxPixels = 36 << 20
	// minDPI still reads ten-point print. A page too large for it is read in tiles.
	minDPI = 150
	// maxTiles bounds what one page can cost.
	maxTiles = 64
	// tileOverlap, in pixels, is longer than a word, so that one tile has each word whole.
	tileOverlap = 400
	// soundScore lies between the mean score of clean printed, over 0.9, and that of
	// handwriting or of a script that the engine doesn't know.
	soundScore = 0.8
	// maxDroppedShare of the length of the lines found may be specks and pictures.
	maxDroppedShare = 0.3
)

// Reader reads pages with an engine. It is safe to use concurrently.
type Reader struct {
	// Engine is called whenever there is something to read. Its error says how to get one.
	Engine func() (Engine, error)
	// DPI is that of the pictures read; 0 is 300.
	DPI                           float64
	MinScore, MinPunctuationScore float64

	memo memo
}

// Sheet is what was read.
type Sheet struct {
	// Page stands in for the real one. Its Layer holds the words and the rules.
	Page *document.Page
	// Back maps its points to those of the real page.
	Back raster.Affine
	// Scores are those of the Layer's Words.
	Scores []float64
	// Pictures are the boxes of what may be figures, on a page that was read in one piece.
	Pictures []document.Box
	// Engine is its name.
	Engine string
	Ink    ink.Amount
	// Unsure says that much of the text may be wrong or missing.
	Unsure bool
	// Coarse says that the page is too large to have been read at minDPI.
	Coarse bool
}

// Confidence is the mean score of the words in a box of the sheet's Page; 0 if there are none.
func (s *Sheet) Confidence(box document.Box) float64 {
	var sum, length float64
	for i, w := range s.Page.Layer.Words {
		if box.Holds(w.Box) {
			sum, length = sum+s.Scores[i]*float64(len(w.Text)), length+float64(len(w.Text))
		}
	}
	return math.Round(1000*sum/max(length, 1)) / 1000
}

// Page reads a whole page, after the chain that is attached to it.
func (r *Reader) Page(ctx context.Context, page *document.Page) (*Sheet, error) {
	if fit(page.Bounds(), 1) < r.leastDPI(page) {
		return r.Area(ctx, page, page.Bounds())
	}
	chain, _ := preprocess.Of(page)
	got, err := r.read(ctx, page, page.Bounds(), chain)
	if err != nil {
		return nil, err
	}
	// The rules' thresholds are in points, and an image file often says nothing true about its size.
	const minBodySize, usualBodySize, maxBodySize = 5, 10, 20
	scale := got.FromPage.Zoom()
	if size := bodySize(got.lines); size > 0 && (size < minBodySize*scale || size > maxBodySize*scale) && scanDPI(page) > 0 {
		scale = size / usualBodySize
	}
	sheet := &Sheet{Engine: got.engine}
	sheet.Page, sheet.Back = got.StandIn(page.Number, scale)
	err = cpulimit.Do(ctx, func(context.Context) error {
		toPoints := raster.Scale(1/scale, 1/scale)
		if em := bodySize(got.lines); em > 0 {
			for _, box := range findPictures(got.Pixels, em, wordBoxes(got.lines)) {
				sheet.Pictures = append(sheet.Pictures, toPoints.Box(box))
			}
		}
		got.moveTo(toPoints, 0)
		sheet.fill(got.printed)
		return nil
	})
	return sheet, err
}

// Area reads a part of a page where it lies, in tiles if it is large. The sheet's
// Page has the real one's size and pixels, so the chain only changes the tone.
func (r *Reader) Area(ctx context.Context, page *document.Page, area document.Box) (*Sheet, error) {
	area = area.Intersect(page.Bounds())
	sheet := &Sheet{Page: document.NewPage(page.Number), Back: raster.Shift(0, 0)}
	sheet.Page.Width, sheet.Page.Height, sheet.Page.Pixels = page.Width, page.Height, page.Pixels
	sheet.Page.Layer = &document.Layer{Scan: true, MaxDPI: scanDPI(page)}
	tiles, overlap := []document.Box{area}, 0.0
	if dpi := r.leastDPI(page); fit(area, 1) < dpi {
		dpi = min(dpi, fit(area, maxTiles/2)) // half, for the overlap and the rounding
		sheet.Coarse = dpi < r.leastDPI(page)
		overlap = tileOverlap * document.PointsPerInch / dpi
		tiles = cut(area, math.Sqrt(maxPixels)*document.PointsPerInch/dpi-2*overlap)
	}
	var all printed
	chain, _ := preprocess.Of(page)
	for _, tile := range tiles {
		got, err := r.read(ctx, page, tile.Grow(overlap).Intersect(area), chain.InPlace())
		if err != nil {
			return nil, err
		}
		got.moveTo(got.FromPage.Inverse(), got.turn)
		all.add(got.printed, tile)
		sheet.Engine = got.engine
	}
	sheet.fill(all)
	return sheet, nil
}

// fit is the resolution at which an area fills so many pictures.
func fit(area document.Box, pictures int) float64 {
	return document.PointsPerInch * math.Sqrt(float64(pictures)*maxPixels/max(1, area.Area()))
}

func (r *Reader) leastDPI(page *document.Page) float64 {
	// A camera's file claims 72 DPI, and has pixels to spare.
	const spareShare = 0.5
	return min(minDPI, cmp.Or(r.DPI, minDPI), cmp.Or(spareShare*scanDPI(page), minDPI))
}

func scanDPI(page *document.Page) float64 {
	if page.Layer == nil {
		return 0
	}
	return page.Layer.MaxDPI
}

// cut parts an area into equal tiles with sides of at most side.
func cut(area document.Box, side float64) (tiles []document.Box) {
	columns, rows := math.Ceil(area.Width()/side), math.Ceil(area.Height()/side)
	width, height := area.Width()/columns, area.Height()/rows
	for row := range int(rows) {
		for column := range int(columns) {
			x, y := area.X0+float64(column)*width, area.Y0+float64(row)*height
			tiles = append(tiles, document.Box{X0: x, Y0: y, X1: x + width, Y1: y + height})
		}
	}
	return tiles
}

// picture is one picture and what is printed on it.
type picture struct {
	preprocess.Prepared
	printed
	engine string
	// turn was undone in the rendering.
	turn document.Turn
}

func (r *Reader) read(ctx context.Context, page *document.Page, area document.Box, chain preprocess.Chain) (got picture, err error) {
	engine, err := r.Engine()
	if err != nil {
		return got, err
	}
	if page.Pixels == nil {
		return got, errors.New("the page has no picture")
	}
	view := page.View(area, cmp.Or(r.DPI, defaultDPI), maxPixels)
	view.Gray = true
	got.engine, got.turn = engine.Name(), view.Turn
	if got.Prepared, err = chain.Prepare(ctx, page, view); err != nil {
		return got, err
	}
	err = cpulimit.Do(ctx, func(context.Context) error {
		got.ink = ink.Measure(got.Pixels.Image(), got.FromPage.Zoom())
		return nil
	})
	if err != nil || got.ink == ink.None {
		return got, err
	}
	lines, err := r.memo.read(ctx, engine, got.Pixels)
	if err != nil {
		return got, err
	}
	err = cpulimit.Do(ctx, func(ctx context.Context) error {
		defer profiling.Span(ctx, "ocr typeset")()
		for _, l := range lines {
			length := max(l.Box().Width(), l.Box().Height())
			if got.found += length; l.Length() == 0 || l.Score < r.MinScore || l.mayBeASpeck() && l.Score < r.MinPunctuationScore {
				got.dropped += length
			} else {
				got.lines = append(got.lines, typeset(got.Pixels, l))
			}
		}
		if em := bodySize(got.lines); em > 0 {
			got.rules = rulings.Find(got.Pixels, em, wordBoxes(got.lines))
		}
		return nil
	})
	return got, err
}

// printed is lines and rules in some frame.
type printed struct {
	lines []setLine
	rules []document.Box
	// found is the length of all the engine's lines, and dropped that of the doubtful.
	found, dropped float64
	ink            ink.Amount
}

// moveTo maps everything by a move that turns it so many quarters.
func (p *printed) moveTo(move raster.Affine, turn document.Turn) {
	for i := range p.lines {
		l := &p.lines[i]
		l.size, l.turn = l.size*move.Zoom(), (l.turn+turn)%4
		for j := range l.words {
			l.words[j].Box = move.Box(l.words[j].Box)
		}
	}
	for i, rule := range p.rules {
		p.rules[i] = move.Box(rule)
	}
}

// add takes what belongs to a tile, and leaves its overlap to its neighbours.
func (p *printed) add(more printed, tile document.Box) {
	for _, l := range more.lines {
		if l.words = slices.DeleteFunc(l.words, func(w Word) bool { return !tile.Holds(w.Box) }); len(l.words) > 0 {
			p.lines = append(p.lines, l)
		}
	}
	p.rules, p.found, p.dropped = append(p.rules, more.rules...), p.found+more.found, p.dropped+more.dropped
	p.ink = max(p.ink, more.ink)
}

// font is that of every word read, as engines tell no typefaces apart.
var font = &document.Font{Name: "ocr"}

func (s *Sheet) fill(p printed) {
	layer := s.Page.Layer
	layer.OldOCR, layer.Rules, layer.Turn = true, p.rules, mainTurn(p.lines)
	s.Ink = p.ink
	markBold(p.lines)
	snapSizes(p.lines)
	for _, l := range drawingOrder(p.lines, layer.Turn, s.Page.Width, s.Page.Height) {
		for _, w := range l.words {
			// The baseline stays where it was measured.
			box := l.turn.Upright(w.Box, s.Page.Width, s.Page.Height)
			box.Y0 += document.Ascent * (box.Height() - l.size)
			box.Y1 = box.Y0 + l.size
			layer.Words = append(layer.Words, document.Word{
				Text: w.Text, Box: l.turn.Displayed(box, s.Page.Width, s.Page.Height), Size: l.size,
				Font: font, Style: document.Style{Bold: l.bold}, Turn: l.turn, Spaced: true,
			})
			s.Scores = append(s.Scores, l.score)
		}
	}
	s.Unsure = len(p.lines) > 0 && s.Confidence(s.Page.Bounds()) < soundScore || p.dropped > maxDroppedShare*p.found
}

func mainTurn(lines []setLine) document.Turn {
	var lengths [4]int
	for _, l := range lines {
		lengths[l.turn] += l.length
	}
	return document.Turn(slices.Index(lengths[:], slices.Max(lengths[:])))
}

func wordBoxes(lines []setLine) (boxes []document.Box) {
	for _, l := range lines {
		for _, w := range l.words {
			boxes = append(boxes, w.Box)
		}
	}
	return boxes
}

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

// The default scores below which a line is dropped. The second is higher because specks are
// often recognized as punctuation or a single letter.
const (
	DefaultMinScore            = 0.5
	DefaultMinPunctuationScore = 0.8
)

const (
	// defaultDPI gives small print the 30 pixels per em that engines are trained on.
	defaultDPI = 300
	// maxPixels is enough for a broadsheet at minDPI.
	maxPixels = 36 << 20
	// minDPI is enough for ten-point text. A page that exceeds maxPixels at minDPI is read in tiles.
	minDPI = 150
	// maxTiles limits the work for one page.
	maxTiles = 64
	// tileOverlap, in pixels, is longer than a word, so that every word is complete in some tile.
	tileOverlap = 400
	// minReliableScore lies between the mean score of clean print (over 0.9) and that of
	// handwriting or of a script that the engine doesn't support.
	minReliableScore = 0.8
	// maxDroppedShare is the fraction of the detected lines, by length, that specks and
	// pictures can account for.
	maxDroppedShare = 0.3
	// From minIllegibleLines, and minIllegibleShare of the lines by length, the cause is the script
	// and not a signature, an icon or a formula.
	minIllegibleLines, minIllegibleShare = 2, 0.1
)

// Reader runs OCR on pages. It is safe for concurrent use.
type Reader struct {
	// Engine is called for each image to be read. Its error says how to install an engine.
	Engine func() (Engine, error)
	// DPI is the rendering resolution; 0 means 300.
	DPI                           float64
	MinScore, MinPunctuationScore float64

	lineCache lineCache
}

// Result is the OCR output for a page or an area of one.
type Result struct {
	// Page is a synthetic page whose Layer holds the recognized words and the ruling lines.
	Page *document.Page
	// ToPage maps the coordinates of Page to those of the original page.
	ToPage raster.Transform
	// Scores has, for each of Page.Layer.Words, the confidence of its line, and WordScores its own [Word.Score].
	Scores, WordScores []float64
	// Pictures are the bounding boxes of possible figures. Only [Reader.Page] finds them, and
	// not on a tiled page.
	Pictures []document.Box
	// Engine is the engine's name.
	Engine string
	Ink    ink.Amount
	// Unsure means that much of the text may be wrong or missing.
	Unsure bool
	// OtherScript means that some lines have letters that the engine lacks, and leaves out.
	OtherScript bool
	// Coarse means that the page was too large to read at minDPI.
	Coarse bool
}

// Confidence returns the mean score of the words in a box on r.Page, or 0 if there are none.
func (r *Result) Confidence(box document.Box) float64 {
	var sum, length float64
	for i, w := range r.Page.Layer.Words {
		if box.Holds(w.Box) {
			sum, length = sum+r.Scores[i]*float64(len(w.Text)), length+float64(len(w.Text))
		}
	}
	return math.Round(1000*sum/max(length, 1)) / 1000
}

// Page reads a whole page, after applying its preprocessing chain.
func (r *Reader) Page(ctx context.Context, page *document.Page) (*Result, error) {
	if fittingDPI(page.Bounds(), 1) < r.requiredDPI(page) {
		return r.Area(ctx, page, page.Bounds())
	}
	chain, _ := preprocess.ChainFor(page)
	img, err := r.read(ctx, page, page.Bounds(), chain)
	if err != nil {
		return nil, err
	}
	// The layout heuristics use thresholds in points, and an image file's stated size is often
	// wrong. So a scan with an implausible font size is rescaled.
	const minBodySize, usualBodySize, maxBodySize = 5, 10, 20
	scale := img.FromPage.Zoom()
	if size := bodySize(img.lines); size > 0 && (size < minBodySize*scale || size > maxBodySize*scale) && scanDPI(page) > 0 {
		scale = size / usualBodySize
	}
	result := &Result{Engine: img.engine}
	result.Page, result.ToPage = img.AsPage(page.Number, scale)
	err = cpulimit.Do(ctx, func(context.Context) error {
		toPoints := raster.Scale(1/scale, 1/scale)
		if em := bodySize(img.lines); em > 0 {
			for _, box := range findPictures(img.Pixels, em, wordBoxes(img.lines)) {
				result.Pictures = append(result.Pictures, toPoints.Box(box))
			}
		}
		img.transform(toPoints, 0)
		result.fillLayer(img.content)
		return nil
	})
	return result, err
}

// Area reads part of a page, in tiles if it is large. The result's Page has the size and
// pixels of the original, so only the chain's tone operators are applied.
func (r *Reader) Area(ctx context.Context, page *document.Page, area document.Box) (*Result, error) {
	area = area.Intersect(page.Bounds())
	result := &Result{Page: document.NewPage(page.Number), ToPage: raster.Shift(0, 0)}
	result.Page.Width, result.Page.Height, result.Page.Pixels = page.Width, page.Height, page.Pixels
	result.Page.Layer = &document.Layer{Scan: true, MaxDPI: scanDPI(page)}
	tiles, overlap := []document.Box{area}, 0.0
	if dpi := r.requiredDPI(page); fittingDPI(area, 1) < dpi {
		dpi = min(dpi, fittingDPI(area, maxTiles/2)) // half, to allow for overlap and rounding
		result.Coarse = dpi < r.requiredDPI(page)
		overlap = tileOverlap * document.PointsPerInch / dpi
		tiles = splitIntoTiles(area, math.Sqrt(maxPixels)*document.PointsPerInch/dpi-2*overlap)
	}
	var read []tile
	chain, _ := preprocess.ChainFor(page)
	for _, box := range tiles {
		box = box.Grow(overlap).Intersect(area)
		img, err := r.read(ctx, page, box, chain.ToneOnly())
		if err != nil {
			return nil, err
		}
		img.transform(img.FromPage.Inverse(), img.turn)
		read, result.Engine = append(read, tile{img.content, box}), img.engine
	}
	result.fillLayer(stitch(read, area))
	return result, nil
}

// fittingDPI returns the resolution at which an area fills the given number of images of maxPixels.
func fittingDPI(area document.Box, images int) float64 {
	return document.PointsPerInch * math.Sqrt(float64(images)*maxPixels/max(1, area.Area()))
}

func (r *Reader) requiredDPI(page *document.Page) float64 {
	// A photograph claims 72 DPI, and has more pixels than OCR needs.
	const spareShare = 0.5
	return min(minDPI, cmp.Or(r.DPI, minDPI), cmp.Or(spareShare*scanDPI(page), minDPI))
}

func scanDPI(page *document.Page) float64 {
	if page.Layer == nil {
		return 0
	}
	return page.Layer.MaxDPI
}

// recognizedImage is a preprocessed image and the content found in it.
type recognizedImage struct {
	preprocess.Prepared
	content
	engine string
	// turn is the rotation that rendering removed.
	turn document.Turn
}

func (r *Reader) read(ctx context.Context, page *document.Page, area document.Box, chain preprocess.Chain) (img recognizedImage, err error) {
	engine, err := r.Engine()
	if err != nil {
		return img, err
	}
	if page.Pixels == nil {
		return img, errors.New("the page has no picture")
	}
	view := page.View(area, cmp.Or(r.DPI, defaultDPI), maxPixels)
	view.Gray = true
	img.engine, img.turn = engine.Name(), view.Turn
	if img.Prepared, err = chain.Prepare(ctx, page, view); err != nil {
		return img, err
	}
	err = cpulimit.Do(ctx, func(context.Context) error {
		img.ink = ink.Measure(img.Pixels.Image(), img.FromPage.Zoom())
		return nil
	})
	if err != nil || img.ink == ink.None {
		return img, err
	}
	lines, err := r.lineCache.read(ctx, engine, img.Pixels)
	if err != nil {
		return img, err
	}
	err = cpulimit.Do(ctx, func(ctx context.Context) error {
		defer profiling.Span(ctx, "ocr typeset")()
		for _, l := range lines {
			length := max(l.Box().Width(), l.Box().Height(), l.Illegible)
			if img.engine = cmp.Or(l.Engine, img.engine); l.Illegible > 0 {
				img.illegible = append(img.illegible, length)
			}
			if img.found += length; l.Length() == 0 || l.Score < r.MinScore || l.mayBeNoise() && l.Score < r.MinPunctuationScore {
				img.dropped += length
			} else {
				img.lines = append(img.lines, measureLine(img.Pixels, l))
			}
		}
		if em := bodySize(img.lines); em > 0 {
			img.rules = rulings.Find(img.Pixels, em, wordBoxes(img.lines))
		}
		return nil
	})
	return img, err
}

// content is text lines and ruling lines in one coordinate system.
type content struct {
	lines []measuredLine
	rules []document.Box
	// found is the total length of the detected lines, and dropped that of the low-confidence ones.
	found, dropped float64
	// illegible has the length of each line that is [Line.Illegible].
	illegible []float64
	ink       ink.Amount
}

// transform applies m to all coordinates. turn is the rotation that m includes.
func (p *content) transform(m raster.Transform, turn document.Turn) {
	for i := range p.lines {
		l := &p.lines[i]
		l.size, l.turn = l.size*m.Zoom(), (l.turn+turn)%4
		for j := range l.words {
			l.words[j].Box = m.Box(l.words[j].Box)
		}
	}
	for i, rule := range p.rules {
		p.rules[i] = m.Box(rule)
	}
}

// font is used for every word, because the engines don't identify typefaces.
var font = &document.Font{Name: "ocr"}

func (r *Result) fillLayer(p content) {
	layer := r.Page.Layer
	layer.OldOCR, layer.Rules, layer.Turn = true, p.rules, dominantTurn(p.lines)
	r.Ink = p.ink
	markBold(p.lines)
	clusterSizes(p.lines)
	narrowWideSpaces(p.lines)
	for _, l := range columnOrder(p.lines, layer.Turn, r.Page.Width, r.Page.Height) {
		for _, w := range l.words {
			// Resize the box around the measured baseline.
			box := l.turn.Upright(w.Box, r.Page.Width, r.Page.Height)
			box.Y0 += document.Ascent * (box.Height() - l.size)
			box.Y1 = box.Y0 + l.size
			layer.Words = append(layer.Words, document.Word{
				Text: w.Text, Box: l.turn.Displayed(box, r.Page.Width, r.Page.Height), Size: l.size,
				Font: font, Style: document.Style{Bold: l.bold}, Turn: l.turn, Spaced: true,
			})
			r.Scores, r.WordScores = append(r.Scores, l.score), append(r.WordScores, w.Score)
		}
	}
	r.Unsure = len(p.lines) > 0 && r.Confidence(r.Page.Bounds()) < minReliableScore || p.dropped > maxDroppedShare*p.found
	illegible := 0.0
	for _, length := range p.illegible {
		illegible += length
	}
	r.OtherScript = len(p.illegible) >= minIllegibleLines && illegible >= minIllegibleShare*p.found
}

func dominantTurn(lines []measuredLine) document.Turn {
	var lengths [4]int
	for _, l := range lines {
		lengths[l.turn] += l.length
	}
	return document.Turn(slices.Index(lengths[:], slices.Max(lengths[:])))
}

func wordBoxes(lines []measuredLine) (boxes []document.Box) {
	for _, l := range lines {
		for _, w := range l.words {
			boxes = append(boxes, w.Box)
		}
	}
	return boxes
}

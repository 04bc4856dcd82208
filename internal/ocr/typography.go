package ocr

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode"

	"vlmocr/document"
	"vlmocr/internal/imaging/raster"
	"vlmocr/internal/text/unicodes"
)

// measuredLine is a line with its estimated font size and weight. Its word boxes are one em
// tall and share a baseline.
type measuredLine struct {
	words       []Word
	turn        document.Turn
	score, size float64
	length      int
	// stroke is the width of the letters' strokes, in ems.
	stroke float64
	bold   bool
}

// How far glyphs extend above and below the baseline in most typefaces, in ems.
const (
	capHeight, dottedHeight, xHeight  = 0.71, 0.67, 0.49
	descent, commaDescent             = 0.21, 0.13
	ideographHeight, ideographDescent = 0.82, 0.1
)

// verticalExtent estimates how far a word extends above and below the baseline, in ems. known
// is false for a word of only punctuation.
func verticalExtent(text string) (above, below float64, known bool) {
	for _, r := range text {
		known = known || unicodes.Alphanumeric(r)
		switch {
		case unicodes.Ideographic(r) || unicode.Is(unicode.Hangul, r):
			above, below = max(above, ideographHeight), max(below, ideographDescent)
		case strings.ContainsRune("acegmnopqrsuvwxyz", r), unicode.IsLower(r) && unicode.Is(unicode.Cyrillic, r) && !strings.ContainsRune("бфйё", r):
			above = max(above, xHeight)
		case r == 'i' || r == 'j' || r == 't':
			above = max(above, dottedHeight)
		case !strings.ContainsRune(".,:;-–—_=+~", r):
			above = max(above, capHeight)
		}
		switch {
		case strings.ContainsRune("gjpqy()[]{}|@_çруфдцщ", r), unicodes.RightToLeft(r):
			below = max(below, descent)
		case strings.ContainsRune(",;Q", r):
			below = max(below, commaDescent)
		}
	}
	return above, below, known
}

// measureLine estimates a line's font size, baseline and stroke width. It measures each word
// separately, so that skew doesn't inflate the size.
func measureLine(img raster.Plane, l Line) measuredLine {
	width, height := float64(img.Width), float64(img.Height)
	measured := measuredLine{turn: l.Turn, score: l.Score, length: l.Length()}
	var sizes, baselines, strokes []weighted
	for _, w := range l.Words {
		box := l.Turn.Upright(w.Box, width, height)
		above, below, known := verticalExtent(w.Text)
		if !known {
			continue
		}
		ink, found := measureInk(img, w.Box, l.Turn)
		if !found {
			continue
		}
		size, weight := (ink.bottom-ink.top)/(above+below), float64(len(w.Text))
		if above == xHeight { // x-heights differ more between typefaces than capitals do
			weight /= 4
		}
		sizes = append(sizes, weighted{size, weight})
		baselines = append(baselines, weighted{box.Y0 + ink.bottom - below*size, weight})
		strokes = append(strokes, weighted{ink.stroke, weight})
	}
	box := l.Turn.Upright(l.Box(), width, height)
	const usualPadding = 1.3 // an engine's box height, in ems
	measured.size = max(1, cmp.Or(median(sizes), box.Height()/usualPadding))
	measured.stroke = median(strokes) / measured.size
	top := box.CenterY() - measured.size/2
	if len(baselines) > 0 {
		top = median(baselines) - document.Ascent*measured.size
	}
	for _, w := range l.Words {
		box := l.Turn.Upright(w.Box, width, height)
		box.Y0, box.Y1 = top, top+measured.size
		measured.words = append(measured.words, Word{w.Text, l.Turn.Displayed(box, width, height)})
	}
	return measured
}

// wordInk is in pixels, from the top of the word's upright box.
type wordInk struct{ top, bottom, stroke float64 }

// measureInk measures the contiguous inked rows around the middle of a box, which excludes
// descenders and ascenders of the adjacent lines.
func measureInk(img raster.Plane, box document.Box, turn document.Turn) (ink wordInk, found bool) {
	const (
		// margin, in pixels, includes the glyphs' anti-aliased edges.
		margin = 2
		// maxGap is the gap under the dot of an i, as a fraction of the box's height.
		maxGap = 0.07
		// minRuleFill is the inked fraction above which a row of a wide word is a ruling line,
		// as letters never fill that much.
		minRuleFill = 0.97
	)
	view := document.View{Region: box.Grow(margin), Turn: turn, Width: int(box.Width()) + 2*margin, Height: int(box.Height()) + 2*margin}
	if turn%2 == 1 {
		view.Width, view.Height = view.Height, view.Width
	}
	crop := raster.NewPlane(max(1, view.Width), max(1, view.Height), 1)
	raster.Warp(crop, img, raster.OfView(view), math.MaxUint8)
	if !raster.ToCoverage(crop) {
		return ink, false
	}
	inked, middle := make([]bool, crop.Height), -1
	for y := range inked {
		count := 0
		for _, coverage := range crop.Row(y) {
			count += int(coverage >> 7)
		}
		inked[y] = count > 0 && (crop.Width < 2*crop.Height || float64(count) < minRuleFill*float64(crop.Width))
		if distance := func(y int) int { return max(y-crop.Height/2, crop.Height/2-y) }; inked[y] && (middle < 0 || distance(y) < distance(middle)) {
			middle = y
		}
	}
	if middle < 0 {
		return ink, false
	}
	top, bottom := middle, middle
	for y := middle; y >= 0 && float64(top-y) <= 1+maxGap*float64(crop.Height); y-- {
		if inked[y] {
			top = y
		}
	}
	for bottom+1 < crop.Height && inked[bottom+1] {
		bottom++
	}
	// A stroke's area is its width times half its outline.
	var area, outline float64
	for y := max(top, 1); y <= bottom; y++ {
		row, above := crop.Row(y), crop.Row(y-1)
		for x := 1; x < len(row); x++ {
			dx, dy := float64(row[x])-float64(row[x-1]), float64(row[x])-float64(above[x])
			area, outline = area+float64(row[x]), outline+math.Sqrt(dx*dx+dy*dy)
		}
	}
	return wordInk{float64(top - margin), float64(bottom + 1 - margin), 2 * area / max(outline, 1)}, true
}

type weighted struct{ value, weight float64 }

// median returns the weighted median, or 0 for no values.
func median(values []weighted) float64 {
	slices.SortFunc(values, func(a, b weighted) int { return cmp.Compare(a.value, b.value) })
	rest := 0.0
	for _, v := range values {
		rest += v.weight / 2
	}
	for _, v := range values {
		if rest -= v.weight; rest <= 0 {
			return v.value
		}
	}
	return 0
}

// bodySize returns the font size of most of the text, or 0 if there is no text.
func bodySize(lines []measuredLine) float64 {
	var sizes []weighted
	for _, l := range lines {
		sizes = append(sizes, weighted{l.size, float64(l.length)})
	}
	return median(sizes)
}

const (
	// boldStroke is a multiple of the page's median stroke width. Regular text stays under
	// 1.15, and bold starts at 1.3.
	boldStroke = 1.22
	// minBoldLength keeps a single digit or bullet, whose strokes differ anyway, from being marked bold.
	minBoldLength = 3
	// sizeTolerance is the relative error of a measured font size. It is larger on short lines.
	sizeTolerance, shortSizeTolerance = 0.06, 0.13
	shortLine                         = 12
)

// markBold marks the lines whose strokes are thicker than the page's median.
func markBold(lines []measuredLine) {
	var strokes []weighted
	for _, l := range lines {
		strokes = append(strokes, weighted{l.stroke, float64(l.length)})
	}
	usual, body := median(strokes), bodySize(lines)
	for i, l := range lines {
		// Blur widens thin and thick strokes equally, so small text must be thicker in absolute terms.
		lines[i].bold = l.length >= minBoldLength && l.stroke*min(1, l.size/body) > boldStroke*usual
	}
}

// clusterSizes gives lines of similar size the same size, most common size first, because
// paragraphs and headings are distinguished by size.
func clusterSizes(lines []measuredLine) {
	var pending []*measuredLine
	for i := range lines {
		pending = append(pending, &lines[i])
	}
	near := func(l *measuredLine, size, tolerance float64) bool { return math.Abs(l.size-size) <= tolerance*size }
	for len(pending) > 0 {
		var commonest []weighted
		most := -1
		// Sampling the candidates keeps this linear.
		for i := 0; i < len(pending); i += 1 + len(pending)/64 {
			var similar []weighted
			length := 0
			for _, l := range pending {
				if near(l, pending[i].size, sizeTolerance) {
					similar, length = append(similar, weighted{l.size, float64(l.length)}), length+l.length
				}
			}
			if length > most {
				commonest, most = similar, length
			}
		}
		size := median(commonest)
		pending = slices.DeleteFunc(pending, func(l *measuredLine) bool {
			matches := near(l, size, sizeTolerance) || l.length < shortLine && !l.bold && near(l, size, shortSizeTolerance)
			if matches {
				l.size = size
			}
			return matches
		})
	}
}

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
		measured.words = append(measured.words, Word{w.Text, l.Turn.Displayed(box, width, height), w.Score})
	}
	return measured
}

// wordInk is in pixels, from the top of the word's upright box.
type wordInk struct{ top, bottom, stroke float64 }

// measureInk measures the contiguous inked rows around the middle of a box, which excludes
// descenders and ascenders of the adjacent lines.
func measureInk(img raster.Plane, box document.Box, turn document.Turn) (ink wordInk, found bool) {
	const margin = 2 // pixels, to include the glyphs' anti-aliased edges
	view := document.View{Region: box.Grow(margin), Turn: turn, Width: int(box.Width()) + 2*margin, Height: int(box.Height()) + 2*margin}
	if turn%2 == 1 {
		view.Width, view.Height = view.Height, view.Width
	}
	crop := raster.NewPlane(max(1, view.Width), max(1, view.Height), 1)
	raster.Warp(crop, img, raster.OfView(view), math.MaxUint8)
	if !raster.ToCoverage(crop) {
		return ink, false
	}
	eraseVerticalRules(crop)
	top, bottom, found := inkedRows(crop)
	if !found {
		return ink, false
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

// isInk is for a pixel's coverage.
func isInk(coverage byte) bool { return coverage > math.MaxInt8 }

// eraseVerticalRules clears the columns that are inked from the top or the bottom of a word's crop
// for most of its height, as a cell's border is.
func eraseVerticalRules(crop raster.Plane) {
	const minLength = 0.7
	inkedFrom := func(x, y, step int) (n int) {
		for ; n < crop.Height && crop.Row(y)[x] > math.MaxInt8/2; y += step {
			n++
		}
		return n
	}
	for x := range crop.Width {
		if float64(max(inkedFrom(x, 0, 1), inkedFrom(x, crop.Height-1, -1))) >= minLength*float64(crop.Height) {
			for y := range crop.Height {
				crop.Row(y)[x] = 0
			}
		}
	}
}

// inkedRows returns the first and last rows of the word in the middle of a crop. found is false if
// there is no ink, or if it runs on into an adjacent line.
func inkedRows(crop raster.Plane) (top, bottom int, found bool) {
	const (
		// maxGap is the gap under the dot of an i, as a fraction of the crop's height.
		maxGap = 0.07
		// minRuleFill is the inked fraction above which a row is a ruling line, as letters never fill
		// that much. A word narrower than the crop is tall may be a single T or E.
		minRuleFill, minNarrowRuleFill = 0.9, 0.97
	)
	inked, ruled, middle := make([]bool, crop.Height), make([]bool, crop.Height), -1
	distance := func(y int) int { return max(y-crop.Height/2, crop.Height/2-y) }
	for y := range inked {
		count, run, longest := 0, 0, 0
		for _, coverage := range crop.Row(y) {
			if run++; isInk(coverage) {
				count, longest = count+1, max(longest, run)
			} else {
				run = 0
			}
		}
		ruled[y] = float64(count) >= minNarrowRuleFill*float64(crop.Width) || crop.Width > crop.Height && float64(longest) >= minRuleFill*float64(crop.Width)
		if inked[y] = count > 0 && !ruled[y]; inked[y] && (middle < 0 || distance(y) < distance(middle)) {
			middle = y
		}
	}
	if middle < 0 {
		return 0, 0, false
	}
	for top = middle; top > 0 && inked[top-1]; {
		top--
	}
	for bottom = middle; bottom+1 < crop.Height && inked[bottom+1]; {
		bottom++
	}
	// Dots and accents are small, and end inside the crop. The line above does neither.
	dots := top
	for y := top - 1; y >= 0 && !ruled[y] && float64(dots-y) <= 1+maxGap*float64(crop.Height); y-- {
		if inked[y] {
			dots = y
		}
	}
	if dots > 0 && 3*(top-dots) <= 2*(bottom-top) && !ruled[dots-1] {
		top = dots
	}
	return top, bottom, top > 0 && bottom+1 < crop.Height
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

// narrowWideSpaces widens the words of a typewritten page into their spaces. Measured between
// the ink, those are nearly an em wide, and would pass for gaps between columns.
func narrowWideSpaces(lines []measuredLine) {
	// In ems: the widest gap that is surely a space, and the widest typewriter's space.
	const plainSpace, widestSpace = 0.5, 1.2
	// maxSpread allows for narrow letters beside a space. Two spaces are wider.
	const minSpaces, maxSpread = 8, 1.4
	var spaces []weighted
	for _, l := range lines {
		for i := 1; i < len(l.words) && l.turn == 0; i++ {
			a, b := l.words[i-1], l.words[i]
			if unicode.IsLetter(unicodes.Last(a.Text)) && unicode.IsLetter(unicodes.First(b.Text)) {
				spaces = append(spaces, weighted{(b.Box.X0 - a.Box.X1) / l.size, 1})
			}
		}
	}
	usual := median(spaces)
	if len(spaces) < minSpaces || usual <= plainSpace || usual > widestSpace {
		return
	}
	for _, l := range lines {
		for i := 1; i < len(l.words) && l.turn == 0; i++ {
			a, b := &l.words[i-1].Box, &l.words[i].Box
			if gap := b.X0 - a.X1; gap > plainSpace*l.size && gap < maxSpread*usual*l.size {
				spare := (gap - plainSpace*l.size) / 2
				a.X1, b.X0 = a.X1+spare, b.X0-spare
			}
		}
	}
}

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

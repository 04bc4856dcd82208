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

// setLine is a line whose type has been measured. Its words' boxes are one em
// high, on one baseline.
type setLine struct {
	words       []Word
	turn        document.Turn
	score, size float64
	length      int
	// stroke is the width of the letters' strokes, in ems.
	stroke float64
	bold   bool
}

// How far letters reach from the baseline in most typefaces, in ems.
const (
	tallReach, dottedReach, smallReach = 0.71, 0.67, 0.49
	descent, commaDescent              = 0.21, 0.13
	ideographReach, ideographDescent   = 0.82, 0.1
)

// reach says how far a word's ink goes above and below the baseline. Punctuation
// alone says nothing.
func reach(text string) (above, below float64, known bool) {
	for _, r := range text {
		known = known || unicodes.Alphanumeric(r)
		switch {
		case unicodes.Ideographic(r) || unicode.Is(unicode.Hangul, r):
			above, below = max(above, ideographReach), max(below, ideographDescent)
		case strings.ContainsRune("acegmnopqrsuvwxyz", r), unicode.IsLower(r) && unicode.Is(unicode.Cyrillic, r) && !strings.ContainsRune("бфйё", r):
			above = max(above, smallReach)
		case r == 'i' || r == 'j' || r == 't':
			above = max(above, dottedReach)
		case !strings.ContainsRune(".,:;-–—_=+~", r):
			above = max(above, tallReach)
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

// typeset measures a line word by word, so that a slope in it does no harm.
func typeset(img raster.Plane, l Line) setLine {
	width, height := float64(img.Width), float64(img.Height)
	set := setLine{turn: l.Turn, score: l.Score, length: l.Length()}
	var sizes, baselines, strokes []weighted
	for _, w := range l.Words {
		box := l.Turn.Upright(w.Box, width, height)
		above, below, known := reach(w.Text)
		if !known {
			continue
		}
		ink, found := measureInk(img, w.Box, l.Turn)
		if !found {
			continue
		}
		size, weight := (ink.bottom-ink.top)/(above+below), float64(len(w.Text))
		if above == smallReach { // x-heights differ more between typefaces than capitals do
			weight /= 4
		}
		sizes = append(sizes, weighted{size, weight})
		baselines = append(baselines, weighted{box.Y0 + ink.bottom - below*size, weight})
		strokes = append(strokes, weighted{ink.stroke, weight})
	}
	box := l.Turn.Upright(l.Box(), width, height)
	const usualPadding = 1.3 // an engine's box over the em
	set.size = max(1, cmp.Or(median(sizes), box.Height()/usualPadding))
	set.stroke = median(strokes) / set.size
	top := box.CenterY() - set.size/2
	if len(baselines) > 0 {
		top = median(baselines) - document.Ascent*set.size
	}
	for _, w := range l.Words {
		box := l.Turn.Upright(w.Box, width, height)
		box.Y0, box.Y1 = top, top+set.size
		set.words = append(set.words, Word{w.Text, l.Turn.Displayed(box, width, height)})
	}
	return set
}

// wordInk is in pixels, from the top of the word's upright box.
type wordInk struct{ top, bottom, stroke float64 }

// measureInk takes the rows of ink around the middle of a box, and so leaves out
// what reaches in from the lines above and below.
func measureInk(img raster.Plane, box document.Box, turn document.Turn) (ink wordInk, found bool) {
	const (
		// margin, in pixels, takes in the soft edges of the ink.
		margin = 2
		// maxGap, as a share of the box's height, is that under the dot of an i.
		maxGap = 0.07
		// ruleShare of a row is more than letters fill, in a word that is wider than high.
		ruleShare = 0.97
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
		for _, cover := range crop.Row(y) {
			count += int(cover >> 7)
		}
		inked[y] = count > 0 && (crop.Width < 2*crop.Height || float64(count) < ruleShare*float64(crop.Width))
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

// median is 0 for no values.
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

// bodySize is that of most of the text, or 0 if there is none.
func bodySize(lines []setLine) float64 {
	var sizes []weighted
	for _, l := range lines {
		sizes = append(sizes, weighted{l.size, float64(l.length)})
	}
	return median(sizes)
}

const (
	// boldStroke lies between the spread of one face's strokes, under 1.15 of the
	// median, and the stroke of its bold, from 1.3.
	boldStroke = 1.22
	// minBoldLength keeps a lone figure or bullet, whose strokes differ anyway, regular.
	minBoldLength = 3
	// sizeNoise is how far the measured sizes of one face stray; more on short lines.
	sizeNoise, shortSizeNoise = 0.06, 0.13
	shortLine                 = 12
)

// markBold finds the lines whose strokes are heavier than the page's.
func markBold(lines []setLine) {
	var strokes []weighted
	for _, l := range lines {
		strokes = append(strokes, weighted{l.stroke, float64(l.length)})
	}
	usual, body := median(strokes), bodySize(lines)
	for i, l := range lines {
		// Blur adds as much to a thin stroke as to a thick one, so small print must be heavier outright.
		lines[i].bold = l.length >= minBoldLength && l.stroke*min(1, l.size/body) > boldStroke*usual
	}
}

// snapSizes gives lines of about one size the same, commonest size first, as
// paragraphs and headings are told apart by size.
func snapSizes(lines []setLine) {
	var open []*setLine
	for i := range lines {
		open = append(open, &lines[i])
	}
	near := func(l *setLine, size, noise float64) bool { return math.Abs(l.size-size) <= noise*size }
	for len(open) > 0 {
		var commonest []weighted
		most := -1
		// A sample of the candidates keeps this linear.
		for i := 0; i < len(open); i += 1 + len(open)/64 {
			var like []weighted
			length := 0
			for _, l := range open {
				if near(l, open[i].size, sizeNoise) {
					like, length = append(like, weighted{l.size, float64(l.length)}), length+l.length
				}
			}
			if length > most {
				commonest, most = like, length
			}
		}
		size := median(commonest)
		open = slices.DeleteFunc(open, func(l *setLine) bool {
			snaps := near(l, size, sizeNoise) || l.length < shortLine && !l.bold && near(l, size, shortSizeNoise)
			if snaps {
				l.size = size
			}
			return snaps
		})
	}
}

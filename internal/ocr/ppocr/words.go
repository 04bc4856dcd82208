package ppocr

import (
	"slices"
	"strings"
	"unicode"

	"vlmocr/document"
	"vlmocr/internal/imaging/raster"
	"vlmocr/internal/ocr"
	"vlmocr/internal/text/unicodes"
)

// In pixels of a line's crop at full size, where an em is about 36.
const (
	// A gap of wordGap separates two words even if the recognizer output no space, as often
	// happens between table cells. CJK punctuation leaves wider gaps, so wideWordGap applies
	// there.
	wordGap, wideWordGap = 20, 44
	// Between letters, likelyWordGap is enough if the recognizer gave a space minSpaceScore.
	likelyWordGap, minSpaceScore = 7, 0.1
	// minSpace is narrower than any space, and wider than most gaps between letters.
	minSpace = 4
)

// line groups the characters into words, and finds their edges in the ink. A line with no
// characters has one empty word.
func (r reading) line() ocr.Line {
	line, toImage, width := ocr.Line{Turn: r.box.turn, Score: r.score()}, r.box.toCrop(r.size).Inverse(), len(r.inked)
	var word []string
	start, last, spaced := 0, character{}, false
	score := float32(1)
	endWord := func(end int) {
		// The bounding box of the skewed word would overlap the next line, so only the centre is mapped.
		x, y := toImage.Point(float64(start+end)/2, float64(r.size.height)/2)
		w, h := float64(max(end-start, 1))*r.box.length/float64(width)/2, r.box.height/2
		if r.box.turn%2 == 1 {
			w, h = h, w
		}
		line.Words = append(line.Words, ocr.Word{Text: logicalOrder(word), Box: document.Box{X0: x - w, Y0: y - h, X1: x + w, Y1: y + h}, Score: float64(score)})
		word, score = nil, 1
	}
	for _, c := range r.chars {
		c.x = min(c.x, width-1)
		if c.isSpace() || r.isRuling(c) {
			spaced = true
			continue
		}
		if word == nil {
			start = max(0, slices.Index(r.inked[:c.x+1], true), c.x-lineHeight)
		} else if from, to := widestGap(r.inked, last.x, c.x); spaced || float64(to-from) >= r.size.scale*wordGapBetween(last, c) && slices.Contains(r.inked[to:], true) {
			if to-from < minSpace {
				from, to = (last.x+c.x-minSpace)/2, (last.x+c.x+minSpace)/2
			}
			endWord(from)
			start = to
		}
		word, last, spaced, score = append(word, c.text), c, false, min(score, c.score)
	}
	end := width
	if word != nil {
		for end = min(end, last.x+lineHeight); end > last.x+1 && !r.inked[end-1]; {
			end--
		}
	}
	endWord(end)
	return line
}

// isRuling reports whether a character is a table's ruling line that was read as a bar. A typed bar
// is shorter, and so counts as ink.
func (r reading) isRuling(c character) bool {
	return c.text == "|" && !slices.ContainsFunc(r.marks, func(m span) bool {
		return m.to-m.from <= stride && m.from <= c.x+stride && m.to >= c.x-stride
	})
}

func wordGapBetween(before, after character) float64 {
	isWide := func(text string) bool {
		return unicodes.First(text) >= 0x2E80 || unicodes.Unspaced(unicodes.First(text))
	}
	if isWide(before.text) || isWide(after.text) {
		return wideWordGap
	}
	if after.spaceScore >= minSpaceScore && unicode.IsLetter(unicodes.First(after.text)) && !unicode.IsDigit(unicodes.First(before.text)) {
		return likelyWordGap
	}
	return wordGap
}

// halfInked is the coverage from which a pixel counts as ink.
const halfInked = 112

// inkedColumns reports which pixel columns have ink in the middle rows, which adjacent lines
// don't reach. It overwrites the crop. A column inked from top to bottom is a table's ruling line, and doesn't count.
func inkedColumns(crop raster.Plane) []bool {
	margin := crop.Height / 5
	inked := make([]bool, crop.Width)
	if !raster.ToCoverage(crop) {
		return inked
	}
	for y := margin; y < crop.Height-margin; y++ {
		for x, coverage := range crop.Row(y) {
			inked[x] = inked[x] || coverage > halfInked
		}
	}
	for x := range inked {
		inked[x] = inked[x] && min(crop.Gray(x, 1), crop.Gray(x, crop.Height/2), crop.Gray(x, crop.Height-2)) <= halfInked/2
	}
	return inked
}

// widestGap returns the widest run of blank columns that overlaps the range from left to right.
func widestGap(inked []bool, left, right int) (from, to int) {
	for x := left; x <= right; x++ {
		if inked[x] {
			continue
		}
		start := x
		for start > 0 && !inked[start-1] && start > left-stride {
			start--
		}
		for x < len(inked) && !inked[x] && x < right+stride {
			x++
		}
		if x-start > to-from {
			from, to = start, x
		}
	}
	return from, to
}

// logicalOrder converts a word from visual (left-to-right) to logical order. In a
// right-to-left word, only numbers and Latin letters keep their visual order.
func logicalOrder(characters []string) string {
	if !slices.ContainsFunc(characters, func(c string) bool {
		return unicodes.RightToLeft(unicodes.First(c)) && unicode.IsLetter(unicodes.First(c))
	}) {
		return strings.Join(characters, "")
	}
	isLeftToRight := func(i int) bool {
		if i < 0 || i >= len(characters) {
			return false
		}
		r := unicodes.First(characters[i])
		return unicode.IsDigit(r) || unicode.IsLetter(r) && !unicodes.RightToLeft(r)
	}
	var runs []string
	inRun := false
	for i, c := range characters {
		leftToRight := isLeftToRight(i) || isLeftToRight(i-1) && isLeftToRight(i+1) && strings.Contains(".,:/-٫٬", c)
		if leftToRight && inRun {
			runs[len(runs)-1] += c
		} else {
			runs = append(runs, c)
		}
		inRun = leftToRight
	}
	slices.Reverse(runs)
	return strings.Join(runs, "")
}

package rules

import (
	"math"
	"strconv"

	"vlmocr/detection/internal/lines"
	"vlmocr/document"
)

// minNumberedCodeLines is more numbers beside code than a list of a few commands has.
const minNumberedCodeLines = 4

// adoptListingNumbers gives the line numbers of a listing the type of its code, so that they stay
// on their lines. In a font of their own they would cut the listing up, and pass for notes' marks.
func adoptListingNumbers(words []document.Word) {
	var run []int // the numbers so far, which count up by one
	var code *document.Word
	last, coded := 0, 0
	finish := func() {
		for _, i := range run {
			if w := &words[i]; coded >= minNumberedCodeLines {
				base := lines.Baseline(w)
				w.Font, w.Size, w.Box.Y0, w.Box.Y1 = code.Font, code.Size, base-document.Ascent*code.Size, base+(1-document.Ascent)*code.Size
			}
		}
		run, coded = nil, 0
	}
	for i := range words {
		w := &words[i]
		if w.Font.Mono || !isSmallInteger(w.Text) || i > 0 && areLevel(&words[i-1], w) {
			continue
		}
		number, _ := strconv.Atoi(w.Text)
		if len(run) > 0 && (number != last+1 || math.Abs(words[run[0]].Box.X1-w.Box.X1) > tabSlack) {
			finish()
		}
		// Only code follows the number on its line, or nothing does.
		end := i + 1
		for end < len(words) && areLevel(w, &words[end]) && words[end].Font.Mono {
			end++
		}
		if end == i+1 && end < len(words) && areLevel(w, &words[end]) {
			finish()
			continue
		}
		if end > i+1 && (end == len(words) || !areLevel(w, &words[end])) {
			code, coded = &words[i+1], coded+1
		}
		run, last = append(run, i), number
	}
	finish()
}

func areLevel(a, b *document.Word) bool {
	return math.Abs(lines.Baseline(a)-lines.Baseline(b)) < max(a.Size, b.Size)/4
}

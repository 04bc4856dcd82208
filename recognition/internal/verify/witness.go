// Package verify checks a model's reading of a scan against OCR's.
//
// Neither is an authority. [Compare] finds where they disagree, the caller has the
// model read those lines again, and [Comparison.Resolve] takes the reading that two
// of the three share, or marks the dispute.
package verify

import (
	"strings"

	"vlmocr/document"
	"vlmocr/internal/ocr"
)

// minScore is the confidence from which a line of OCR may contradict a model.
const minScore = 0.85

// Witness is OCR's reading of a page.
type Witness struct {
	// lines are paragraphs of one printed line each, with a Box on the page and a Confidence.
	lines []*document.Block
	// unsure says that OCR dropped much of what it found, or letters that it lacks.
	unsure bool
	// complete says that OCR read all that is written, so what it lacks is not there.
	complete bool
}

// FromOCR makes a witness of what local OCR read.
func FromOCR(result *ocr.Result) Witness {
	w := Witness{lines: groupLines(result.Page, func(i int) float64 { return result.Scores[i] }), unsure: result.Unsure || result.OtherScript}
	for _, line := range w.lines {
		line.Box = result.ToPage.Box(line.Box)
	}
	w.complete = !w.unsure && len(result.Pictures) == 0 && len(w.ConfidentLines()) == len(w.lines)
	return w
}

// FromLayer makes a witness of a page's old OCR layer, which has no scores.
func FromLayer(page *document.Page) Witness {
	return Witness{lines: groupLines(page, func(int) float64 { return minScore })}
}

// ConfidentLines returns a block for each line that OCR is sure of.
func (w Witness) ConfidentLines() (lines []*document.Block) {
	for _, line := range w.lines {
		if line.Confidence >= minScore {
			lines = append(lines, line)
		}
	}
	return lines
}

// IsReliable reports whether OCR is sure of nearly all the page's lines.
func (w Witness) IsReliable() bool {
	const minShare = 0.8
	return !w.unsure && len(w.lines) > 0 && float64(len(w.ConfidentLines())) >= minShare*float64(len(w.lines))
}

// groupLines joins the words that follow each other closely on one baseline.
func groupLines(page *document.Page, score func(word int) float64) (lines []*document.Block) {
	const maxGapHeights = 3
	var text strings.Builder
	var line *document.Block
	var last document.Box
	end := func() {
		if line != nil {
			line.Text, lines = document.Plain(text.String()), append(lines, line)
			text.Reset()
		}
	}
	for i, w := range page.Layer.Words {
		if w.Hidden != "" {
			continue
		}
		box := w.Turn.Upright(w.Box, page.Width, page.Height)
		if line == nil || box.OverlapY(last) < box.Height()/2 || -box.OverlapX(last) > maxGapHeights*box.Height() {
			end()
			line = &document.Block{Type: document.Paragraph, Source: document.SourceOCR, Confidence: 1}
		} else {
			text.WriteByte(' ')
		}
		text.WriteString(w.Text)
		line.Box, line.Confidence, last = line.Box.Union(w.Box), min(line.Confidence, score(i)), box
	}
	end()
	return lines
}

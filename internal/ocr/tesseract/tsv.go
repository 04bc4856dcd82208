package tesseract

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"vlmocr/document"
	"vlmocr/internal/ocr"
)

// The columns of Tesseract's TSV.
const (
	levelColumn, leftColumn, textColumn = 0, 6, 11
	lineLevel, wordLevel                = "4", "5"
)

// parseTSV parses Tesseract's TSV output into lines.
func parseTSV(tsv string) (lines []ocr.Line) {
	var line ocr.Line
	endLine := func() {
		if len(line.Words) > 0 {
			line.Score /= float64(line.Length())
			lines = append(lines, orientAndPad(line))
		}
		line = ocr.Line{}
	}
	for row := range strings.Lines(tsv) {
		fields := strings.SplitN(row, "\t", textColumn+1)
		if fields[levelColumn] == lineLevel {
			endLine()
		}
		if len(fields) <= textColumn || fields[levelColumn] != wordLevel {
			continue
		}
		// Tesseract reads a table's vertical ruling lines as bars.
		text := strings.Trim(fields[textColumn], "| \r\n")
		if text == "" {
			continue
		}
		if text == "¢" && len(line.Words) == 0 {
			text = "•" // its English alphabet has no bullet
		}
		var n [5]float64 // left, top, width, height, confidence
		for i := range n {
			n[i], _ = strconv.ParseFloat(fields[leftColumn+i], 64)
		}
		line.Words = append(line.Words, ocr.Word{Text: text, Box: document.Box{X0: n[0], Y0: n[1], X1: n[0] + n[2], Y1: n[1] + n[3]}})
		line.Score += max(0, n[4]) / 100 * float64(len([]rune(text)))
	}
	endLine()
	return lines
}

// orientAndPad detects a line's direction, and pads its word boxes above and below.
func orientAndPad(line ocr.Line) ocr.Line {
	const padding = 0.2 // of a word's height
	box, first, last := line.Box(), line.Words[0].Box, line.Words[len(line.Words)-1].Box
	if line.Length() > 2 && box.Height() > 2*box.Width() {
		if line.Turn = 3; last.Y0 > first.Y0 {
			line.Turn = 1
		}
	} else {
		slices.SortStableFunc(line.Words, func(a, b ocr.Word) int { return cmp.Compare(a.Box.X0, b.Box.X0) })
	}
	for i := range line.Words {
		upright := line.Turn.Upright(line.Words[i].Box, 0, 0)
		pad := math.Ceil(padding * upright.Height())
		upright.Y0, upright.Y1 = upright.Y0-pad, upright.Y1+pad
		line.Words[i].Box = line.Turn.Displayed(upright, 0, 0)
	}
	return line
}

package recognition

import "vlmocr/internal/imaging/raster"

const (
	// rowContrast, in gray levels, is more than the shading of a table's rows has.
	rowContrast = 50
	// The ink of a line of text is between these heights, in points.
	minLineHeight, maxLineHeight = 3, 20
	// minStrokes cross a row of pixels in a few words. A chart's bar and its label have fewer.
	minStrokes = 8
	// minTextLines are more than a logo has.
	minTextLines = 4
	// In a picture of text, the lines have minLineShare of the inked rows of pixels, and
	// minLineCover of all rows.
	minLineShare, minLineCover = 0.8, 0.3
)

// isRowsOfText reports whether an image is lines of text with blank rows of pixels between them,
// apart from ruling lines. A chart's curves and a photograph leave no such gaps.
func isRowsOfText(img raster.Plane, pixelsPerPoint float64) bool {
	// Each row has its own background, so shading and horizontal rules are no ink.
	inked, down := make([]bool, img.Width*img.Height), make([]int, img.Width)
	for y := range img.Height {
		var counts [256]int
		for x := range img.Width {
			counts[img.Gray(x, y)]++
		}
		background := raster.Percentile(&counts, img.Width, 0.5)
		for x := range img.Width {
			if contrast := img.Gray(x, y) - background; max(contrast, -contrast) >= rowContrast {
				inked[y*img.Width+x] = true
				down[x]++
			}
		}
	}
	strokesIn := func(y int) (n int) {
		for x := 1; x < img.Width && y < img.Height; x++ {
			if isRule := 3*down[x] > 2*img.Height; inked[y*img.Width+x] && !inked[y*img.Width+x-1] && !isRule {
				n++
			}
		}
		return n
	}
	var lines, lineRows, inkedRows, height, most int
	for y := 0; y <= img.Height; y++ {
		// One or two strokes may be a descender, or the end of a rule.
		if n := strokesIn(y); n > 2 {
			height, most, inkedRows = height+1, max(most, n), inkedRows+1
			continue
		}
		if points := float64(height) / pixelsPerPoint; points >= minLineHeight && points <= maxLineHeight && most >= minStrokes {
			lines, lineRows = lines+1, lineRows+height
		}
		height, most = 0, 0
	}
	return lines >= minTextLines && float64(lineRows) >= max(minLineShare*float64(inkedRows), minLineCover*float64(img.Height))
}

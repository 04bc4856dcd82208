package raster

import "image"

const (
	// tileSize is the side of the squares that each get their own binarization threshold.
	tileSize = 64
	// tileStep is a sampling interval small enough to hit some stroke in a tile.
	tileStep = 3
	// minContrast, in gray levels, is more than paper grain.
	minContrast = 40
	// minLetterSize, in pixels, is the smallest that OCR or a model can read.
	minLetterSize = 4
)

// Components returns the bounding boxes of the connected components of dark pixels. On a page
// of text, most are letters.
func Components(p Plane) []image.Rectangle {
	thresholds := make([]int, (p.Width+tileSize-1)/tileSize)
	components := Label(p.Height, func(y int, runs Runs) Runs {
		row := p.Row(y)[p.Channels/4:]
		for i := range thresholds {
			if y%tileSize == 0 {
				thresholds[i] = threshold(p, i*tileSize, y)
			}
			for x, end, limit := i*tileSize, min((i+1)*tileSize, p.Width), thresholds[i]; limit > 0 && x < end; x++ {
				if int(row[x*p.Channels]) < limit {
					runs = runs.Add(x)
				}
			}
		}
		return runs
	})
	boxes := make([]image.Rectangle, len(components))
	for i, c := range components {
		boxes[i] = c.Rectangle
	}
	return boxes
}

// threshold returns the gray level that separates ink from background in a tile, or 0 if the
// tile is uniform.
func threshold(p Plane, left, top int) int {
	darkest, lightest := 255, 0
	for y := top; y < min(top+tileSize, p.Height); y += tileStep {
		for x := left + y%tileStep; x < min(left+tileSize, p.Width); x += tileStep {
			gray := p.Gray(x, y)
			darkest, lightest = min(darkest, gray), max(lightest, gray)
		}
	}
	if lightest-darkest < minContrast {
		return 0
	}
	return (darkest + lightest + 1) / 2
}

// LetterSize returns the longer side, in pixels, of a typical letter among the components: a
// little more than the x-height. It returns 0 if there are too few.
func LetterSize(components []image.Rectangle) int {
	const (
		minComponents = 8
		// maxLetterSize excludes ruling lines and pictures, and maxAspect dashes and whole words.
		maxLetterSize, maxAspect = 200, 3
	)
	// Weight by size, or dust and halftone dots would outnumber the letters.
	var weights [256]int
	count, total := 0, 0
	for _, m := range components {
		if size := max(m.Dx(), m.Dy()); size >= minLetterSize && size <= maxLetterSize && size <= maxAspect*min(m.Dx(), m.Dy()) {
			weights[size] += size
			count, total = count+1, total+size
		}
	}
	if count < minComponents {
		return 0
	}
	// Use less than the median, because touching letters form one larger component.
	return Percentile(&weights, total, 0.35)
}

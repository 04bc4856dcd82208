package ocr

import (
	"vlmocr/document"
	"vlmocr/internal/geometry"
	"vlmocr/internal/imaging/raster"
)

const (
	// pictureContrast, in gray levels from the background, is more than stains and shadows have.
	pictureContrast = 48
	// minPictureSide, in ems, is larger than a drop capital or an icon.
	minPictureSide = 5
	// minPictureFill is the fraction of its bounding box that a line drawing covers. An empty
	// frame covers only the border.
	minPictureFill = 0.2
	// maxPictureShare is the fraction of the page above which a patch is the page's background.
	maxPictureShare = 0.8
)

// findPictures returns the bounding boxes of large inked areas that aren't words. It samples
// the page on a grid of one em.
func findPictures(img raster.Plane, em float64, words []document.Box) (pictures []document.Box) {
	counts, total := img.Histogram()
	background, side := raster.Percentile(&counts, total, 0.5), max(int(em), 2)
	bounds := document.Box{X1: float64(img.Width), Y1: float64(img.Height)}
	index := geometry.NewIndex(bounds, len(words), func(i int) document.Box { return words[i] })
	var inked []document.Box
	for y := 0; y+side <= img.Height; y += side {
		for x := 0; x+side <= img.Width; x += side {
			square := document.Box{X0: float64(x), Y0: float64(y), X1: float64(x + side), Y1: float64(y + side)}
			isText := false
			for range index.Touching(square.Grow(em / 8)) {
				isText = true
			}
			if !isText && isInked(img, x, y, side, background) {
				inked = append(inked, square)
			}
		}
	}
	squares, sets := geometry.NewIndex(bounds, len(inked), func(i int) document.Box { return inked[i] }), geometry.NewSets(len(inked))
	for i, square := range inked {
		for j := range squares.Touching(square) {
			sets.Join(i, j)
		}
	}
	for _, group := range geometry.Group(sets, inked) {
		var box document.Box
		for _, square := range group {
			box = box.Union(square)
		}
		inside, filled := box.Grow(-float64(side)), 0.0
		for _, square := range group {
			filled += square.Intersect(inside).Area()
		}
		// A patch that touches the border is the scanner's lid or the edge of the book.
		if min(box.Width(), box.Height()) >= minPictureSide*em && filled >= minPictureFill*inside.Area() &&
			box.Area() < maxPictureShare*bounds.Area() && bounds.Grow(-float64(side)).Contains(box) {
			pictures = append(pictures, box)
		}
	}
	return pictures
}

// isInked reports whether a square has as much ink as a hairline across it.
func isInked(img raster.Plane, left, top, side, background int) bool {
	count := 0
	for y := top; y < top+side && count < side/2; y++ {
		for _, gray := range img.Row(y)[left : left+side] {
			if max(int(gray)-background, background-int(gray)) > pictureContrast {
				count++
			}
		}
	}
	return count >= side/2
}

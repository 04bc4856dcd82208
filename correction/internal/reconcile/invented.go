package reconcile

import (
	"slices"

	"vlmocr/document"
	"vlmocr/internal/text/blockkind"
	"vlmocr/internal/text/worddiff"
)

// dropInvented deals with a block or a cell that has nothing of the layer's.
func (c *comparison) dropInvented(start, end int) {
	words := c.read[start:end]
	b := words[0].Block
	if b.Omitted != "" || worddiff.Characters(words) == "" && b.Table != nil || c.mayBeDrawn(start, end) {
		return
	}
	record(b, words[0].Container.String(), "")
	if b.Table != nil && slices.ContainsFunc(c.wordsOf(b), c.isExact) {
		*words[0].Container = nil
	} else {
		b.Omitted = document.OmitInvented
	}
}

// mayBeDrawn reports whether the model may have read some unpaired words from what the
// layer cannot check: a scan, a garbled font, a picture, or letters drawn as shapes.
func (c *comparison) mayBeDrawn(start, end int) bool {
	needsPixels := func(j int) bool { return onPicture(c.layer[j]) || isGarbled(c.layer[j]) }
	if c.overScan || slices.ContainsFunc(c.Across(start, end), needsPixels) {
		return true
	}
	before, after := c.Neighbours(start, end)
	return c.roomForLetters(before, after) >= float64(len(worddiff.Characters(c.read[start:end])))/2
}

// roomForLetters estimates how many letters the images and shapes between two words
// of the layer could show. Either word may be [worddiff.None].
func (c *comparison) roomForLetters(before, after int) (letters float64) {
	const (
		// letterArea, in square points, is that of a small letter with its leading.
		letterArea = 40
		// maxLetterHeight, in points, is that of a poster's title.
		maxLetterHeight = 100
	)
	layer := c.page.Layer
	if layer == nil {
		return 0
	}
	top, bottom := 0.0, max(c.page.Width, c.page.Height)
	if before != worddiff.None {
		top = c.printed[before].box.Y0
	}
	if after != worddiff.None && c.printed[after].box.Area() > 0 {
		bottom = c.printed[after].box.Y1
	}
	isBetween := func(box document.Box) bool {
		box = layer.Turn.Upright(box, c.page.Width, c.page.Height)
		if top > bottom { // from the foot of one column to the head of the next
			return box.Y1 > top || box.Y0 < bottom
		}
		return box.Y1 > top && box.Y0 < bottom
	}
	for _, image := range layer.Images {
		// A picture under the neighbouring words is their background.
		under := func(j int) bool {
			return j != worddiff.None && layer.Turn.Upright(image.Box, c.page.Width, c.page.Height).Holds(c.printed[j].box)
		}
		if isBetween(image.Box) && (!under(before) || !under(after)) {
			letters += image.Box.Area() / letterArea
		}
	}
	for _, shape := range layer.Shapes {
		if height := shape.Box.Height(); shape.Filled && !shape.Rect && height > 0 && height < maxLetterHeight && isBetween(shape.Box) {
			letters += max(1, shape.Box.Width()/height) // one path may be a whole word
		}
	}
	return letters
}

// followsPicture reports whether b comes after a figure, or after its caption.
func (c *comparison) followsPicture(b *document.Block) bool {
	at := slices.Index(c.blocks, b)
	return slices.ContainsFunc(c.blocks[max(0, at-2):at], blockkind.IsPicture)
}

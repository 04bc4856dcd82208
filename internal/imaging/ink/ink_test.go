package ink

import (
	"image"
	"image/draw"
	"math/rand/v2"
	"testing"
)

const side, pixelsPerPoint = 400, 200.0 / 72

// paper returns a noisy background that darkens from left to right.
func paper() *image.Gray {
	random := rand.New(rand.NewPCG(1, 2))
	img := image.NewGray(image.Rect(0, 0, side, side))
	for i := range img.Pix {
		img.Pix[i] = uint8(245 - i%side/10 + random.IntN(7))
	}
	return img
}

// drawMarks darkens count rectangles of the given size, arranged in rows.
func drawMarks(img *image.Gray, count, width, height int, contrast uint8) *image.Gray {
	for n := range count {
		for y := range height {
			for x := range width {
				img.Pix[(20+n/12*40+y+width)*side+20+n%12*30+x+height/2] -= contrast
			}
		}
	}
	return img
}

func TestMeasure(t *testing.T) {
	color := image.NewRGBA(image.Rect(0, 0, side, side))
	draw.Draw(color, color.Rect, drawMarks(paper(), 60, 3, 20, 150), image.Point{}, draw.Src)
	for name, c := range map[string]struct {
		img  image.Image
		want Amount
	}{
		"blank paper":              {paper(), None},
		"specks and bleed-through": {drawMarks(drawMarks(paper(), 90, 3, 3, 180), 90, 4, 20, 18), None},
		"faint pencil":             {drawMarks(paper(), 12, 2, 20, 38), Little},
		"one digit":                {drawMarks(paper(), 1, 3, 20, 200), Little},
		"text":                     {drawMarks(paper(), 60, 3, 20, 150), Plenty},
		"text in colour":           {color, Plenty},
		"a single pixel":           {image.NewGray(image.Rect(0, 0, 1, 1)), None},
		"blank CMYK image":         {image.NewCMYK(image.Rect(0, 0, 40, 40)), None},
	} {
		if got := Measure(c.img, pixelsPerPoint); got != c.want {
			t.Errorf("%s: %d, want %d", name, got, c.want)
		}
	}
}

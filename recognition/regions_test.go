package recognition

import (
	"image"
	"image/draw"
	"testing"

	"golang.org/x/image/font"
	"golang.org/x/image/font/basicfont"
	"golang.org/x/image/math/fixed"

	"vlmocr/document"
	"vlmocr/internal/imaging/raster"
)

func TestIsRowsOfText(t *testing.T) {
	picture := func(rows int, more func(fill func(x0, y0, x1, y1 int))) raster.Plane {
		img := image.NewGray(image.Rect(0, 0, 300, 120))
		draw.Draw(img, img.Rect, image.White, image.Point{}, draw.Src)
		for row := range rows {
			pen := font.Drawer{Dst: img, Src: image.Black, Face: basicfont.Face7x13, Dot: fixed.P(10, 16+18*row)}
			pen.DrawString("Balance   1,393.5   949.9")
		}
		more(func(x0, y0, x1, y1 int) {
			draw.Draw(img, image.Rect(x0, y0, x1, y1), image.Black, image.Point{}, draw.Src)
		})
		return raster.PlaneOf(img)
	}
	grid := func(fill func(x0, y0, x1, y1 int)) {
		for i := range 6 {
			fill(0, 2+18*i, 300, 3+18*i)
			fill(2+59*i, 0, 3+59*i, 120)
		}
	}
	curves := func(fill func(x0, y0, x1, y1 int)) {
		for y := range 120 {
			for x := 190; x < 230; x += 10 {
				fill(x+y/2, y, x+y/2+2, y+1)
			}
		}
	}
	if !isRowsOfText(picture(6, grid), 1.4) {
		t.Error("a ruled table is not text")
	}
	if isRowsOfText(picture(6, curves), 1.4) || isRowsOfText(picture(2, grid), 1.4) {
		t.Error("a chart with a legend, or a logo, is text")
	}
}

func TestPicturesInOneGridAreJoined(t *testing.T) {
	for name, c := range map[string]struct {
		walls, words bool
		want         int
	}{"a grid": {true, false, 1}, "horizontal rules alone": {false, false, 2}, "a grid with real text": {true, true, 2}} {
		page := document.NewPage(1)
		page.Layer = &document.Layer{}
		for y := 100.0; y <= 200; y += 20 {
			page.Layer.Rules = append(page.Layer.Rules, document.Box{X0: 50, Y0: y, X1: 400, Y1: y})
		}
		if c.walls {
			page.Layer.Rules = append(page.Layer.Rules, document.Box{X0: 250, Y0: 100, X1: 250, Y1: 200})
		}
		if c.words {
			page.Layer.Words = []document.Word{{Text: "1", Box: document.Box{X0: 55, Y0: 105, X1: 60, Y1: 115}}}
		}
		page.Blocks = []*document.Block{
			{Type: document.Figure, Box: document.Box{X0: 260, Y0: 105, X1: 300, Y1: 195}},
			{Type: document.Figure, Doubt: document.DoubtPicture, Box: document.Box{X0: 100, Y0: 105, X1: 200, Y1: 155}},
		}
		if joinRuledPictures(page); len(page.Blocks) != c.want || c.want == 1 && !page.Blocks[0].Box.Contains(document.Box{X0: 50, Y0: 100, X1: 400, Y1: 200}) {
			t.Errorf("%s: %d blocks, the first at %v", name, len(page.Blocks), page.Blocks[0].Box)
		}
	}
}

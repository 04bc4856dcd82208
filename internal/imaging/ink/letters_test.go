package ink

import (
	"image"
	"image/draw"
	"math"
	"testing"

	"vlmocr/internal/imaging/raster"
	"vlmocr/internal/testutil/pdftest"
)

func TestMayHoldText(t *testing.T) {
	warped := func(img *image.Gray, degrees float64, side int) image.Image {
		out := raster.NewPlane(side, side, 1)
		raster.Warp(out, raster.PlaneOf(img), raster.Shift(-300, -200).Then(raster.Rotation(degrees)).Then(raster.Shift(float64(side)/2, float64(side)/2)), 255)
		return out.Image()
	}
	note := pdftest.Scan(110, "Please pay 1,250.00 before March")
	inverted := pdftest.Scan(110, "Please pay 1,250.00 before March")
	for i := range inverted.Pix {
		inverted.Pix[i] = 255 - inverted.Pix[i]
	}
	chart, landscape := pdftest.Scan(110), pdftest.Scan(110)
	for i := range 40 {
		draw.Draw(chart, image.Rect(100+12*i, 300-i, 108+12*i, 400), image.Black, image.Point{}, draw.Src)
	}
	for i := range landscape.Pix {
		landscape.Pix[i] = byte(128 + 100*math.Sin(float64(i%landscape.Stride)/40)*math.Cos(float64(i/landscape.Stride)/25))
	}
	for name, c := range map[string]struct {
		img  image.Image
		want bool
	}{
		"a short line": {note, true}, "light on dark": {inverted, true}, "sideways": {warped(note, 90, 800), true}, "skewed": {warped(note, 4, 800), true},
		"a few amounts": {pdftest.Scan(110, "128     940", "376     205", "417     863"), true},
		"a logo":        {pdftest.Scan(300, "Acme"), false}, "bars": {chart, false}, "shading": {landscape, false},
	} {
		if got := MayHoldText(c.img); got != c.want {
			t.Errorf("%s: %v", name, got)
		}
	}
}

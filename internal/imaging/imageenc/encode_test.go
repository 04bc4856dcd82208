package imageenc

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
	"math/rand/v2"
	"testing"
)

func TestTextIsEncodedLosslessly(t *testing.T) {
	gray, rgba := image.NewGray(image.Rect(0, 0, 40, 30)), image.NewRGBA(image.Rect(0, 0, 40, 30))
	for i := range 40 * 30 {
		gray.Pix[i] = byte(i)
		rgba.SetRGBA(i%40, i/40, color.RGBA{byte(i), byte(3 * i), 7, 255})
	}
	for _, img := range []image.Image{gray, rgba, gray.SubImage(image.Rect(5, 7, 30, 20)), rgba.SubImage(image.Rect(5, 7, 30, 20))} {
		data, mimeType, err := Encode(img)
		if err != nil || mimeType != PNG {
			t.Fatal(mimeType, err)
		}
		got, err := png.Decode(bytes.NewReader(data))
		if err != nil || got.Bounds().Size() != img.Bounds().Size() {
			t.Fatal(err)
		}
		origin := img.Bounds().Min
		for y := range got.Bounds().Dy() {
			for x := range got.Bounds().Dx() {
				if got.At(x, y) != img.At(origin.X+x, origin.Y+y) {
					t.Fatalf("the pixel at %d,%d of a %T differs", x, y, img)
				}
			}
		}
	}
}

func TestNoiseIsJPEG(t *testing.T) {
	img := image.NewGray(image.Rect(0, 0, 600, 600))
	_, _ = rand.NewChaCha8([32]byte{}).Read(img.Pix)
	data, mimeType, err := Encode(img)
	if _, format, _ := image.DecodeConfig(bytes.NewReader(data)); err != nil || mimeType != JPEG || format != "jpeg" {
		t.Errorf("got %s, which decodes as %q, and %v", mimeType, format, err)
	}
}

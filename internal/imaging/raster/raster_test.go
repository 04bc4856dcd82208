package raster

import (
	"image"
	"image/color"
	"slices"
	"testing"

	"vlmocr/document"
)

func TestOfViewAgreesWithTurn(t *testing.T) {
	box := document.Box{X0: 10, Y0: 20, X1: 30, Y1: 70}
	for turn := range document.Turn(4) {
		view := document.View{Region: document.Box{X1: 100, Y1: 200}, Turn: turn, Width: 100, Height: 200}
		if turn%2 == 1 {
			view.Width, view.Height = 200, 100
		}
		got := OfView(view).Box(box)
		if got != turn.Upright(box, 100, 200) || OfView(view).Inverse().Box(got) != box {
			t.Errorf("turn %d: %v", turn, got)
		}
	}
}

func TestWarp(t *testing.T) {
	src := Plane{[]byte{0, 40, 80, 120, 200, 240, 0, 40}, 4, 2, 4, 1}
	for name, c := range map[string]struct {
		transform     Transform
		width, height int
		want          []byte
	}{
		"a quarter turn is exact": {Rotation(90).Then(Shift(2, 0)), 2, 4, []byte{200, 0, 240, 40, 0, 80, 40, 120}},
		"shrinking averages":      {Scale(0.5, 0.5), 2, 1, []byte{120, 60}},
		"the outside is filled":   {Shift(2, 0), 4, 1, []byte{9, 9, 0, 40}},
	} {
		dst := NewPlane(c.width, c.height, 1)
		if Warp(dst, src, c.transform, 9); !slices.Equal(dst.Pix, c.want) {
			t.Errorf("%s: %v", name, dst.Pix)
		}
	}
}

func TestPlaneOfFlattensOnWhite(t *testing.T) {
	img := image.NewNRGBA64(image.Rect(0, 0, 2, 1))
	img.Set(1, 0, color.Black)
	if got := PlaneOf(img).Pix; !slices.Equal(got, []byte{255, 255, 255, 255, 0, 0, 0, 255}) {
		t.Error(got)
	}
}

func TestComponentsJoinTouchingPixels(t *testing.T) {
	p := NewPlane(200, 40, 1)
	for i := range p.Pix {
		x, y := i%200, i/200
		isU := x >= 50 && x < 80 && y >= 10 && y < 30 && (x < 55 || x >= 75 || y >= 25)
		if isDot := x >= 150 && x < 154 && y >= 5 && y < 9; !isU && !isDot {
			p.Pix[i] = 220
		}
	}
	if got := Components(p); !slices.Equal(got, []image.Rectangle{image.Rect(150, 5, 154, 9), image.Rect(50, 10, 80, 30)}) {
		t.Error(got)
	}
}

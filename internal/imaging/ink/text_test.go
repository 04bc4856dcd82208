package ink_test

import (
	"image"
	"math/rand/v2"
	"strings"
	"testing"

	"vlmocr/internal/imaging/ink"
	"vlmocr/internal/testutil/pdftest"
)

func TestCountTextErrsLow(t *testing.T) {
	lines := pdftest.Sentences(1, 20)
	printed := len(strings.NewReplacer(" ", "", ",", "", ".", "").Replace(strings.Join(lines, "")))
	for _, dpi := range []float64{100, 200} {
		if got := ink.CountText(pdftest.Scan(dpi, lines...)); got.Characters > printed || got.Characters < printed*2/3 || got.InLongLines == 0 {
			t.Errorf("%+v of %d characters at %v DPI", got, printed, dpi)
		}
	}
	if got := ink.CountText(pdftest.Scan(200, "North", "South")); got.Characters == 0 || got.InLongLines > 0 {
		t.Errorf("labels give %+v", got)
	}
}

func TestCountTextIgnoresPatterns(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for name, isInk := range map[string]func(x, y int) bool{
		"dots":   func(x, y int) bool { return x%14 < 6 && y%14 < 6 },
		"a grid": func(x, y int) bool { return x%40 == 0 || y%20 == 0 },
		"specks": func(int, int) bool { return random.IntN(10) == 0 },
	} {
		img := image.NewGray(image.Rect(0, 0, 400, 400))
		for i := range img.Pix {
			if !isInk(i%400, i/400) {
				img.Pix[i] = 0xff
			}
		}
		if got := ink.CountText(img); got.Characters > 0 {
			t.Errorf("%s give %+v", name, got)
		}
	}
}

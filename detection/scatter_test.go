package detection_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"testing"

	"vlmocr/detection"
	"vlmocr/document"
)

// scatteredPage has n short labels at random places, as a map has.
func scatteredPage(n int) *document.Page {
	random, font, layer := rand.New(rand.NewPCG(7, 8)), &document.Font{Name: "Text"}, &document.Layer{}
	for i := range n {
		x, y, size := 20+1950*random.Float64(), 20+1950*random.Float64(), float64(5+random.IntN(3))
		text := fmt.Sprint("N", i)
		layer.Words = append(layer.Words, document.Word{Text: text, Box: document.Box{X0: x, Y0: y, X1: x + size*float64(len(text))/2, Y1: y + size}, Size: size, Font: font})
	}
	return &document.Page{Number: 1, Width: 2000, Height: 2000, Layer: layer}
}

func TestDetectReturnsTheCause(t *testing.T) {
	cause := errors.New("out of time")
	ctx, cancel := context.WithCancelCause(t.Context())
	cancel(cause)
	page := scatteredPage(500)
	if err := detection.Rules().Detect(ctx, page); !errors.Is(err, cause) || len(page.Blocks) > 0 {
		t.Errorf("got %d blocks and the error %v", len(page.Blocks), err)
	}
}

// BenchmarkScatteredLabels should take about ten times as long for ten times the labels.
func BenchmarkScatteredLabels(b *testing.B) {
	for _, n := range []int{2000, 20000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			page := scatteredPage(n)
			for b.Loop() {
				if err := detection.Rules().Detect(b.Context(), page); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

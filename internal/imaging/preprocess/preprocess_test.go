package preprocess

import (
	"fmt"
	"image"
	"math"
	"slices"
	"strings"
	"testing"

	"vlmocr/document"
	"vlmocr/internal/imaging/raster"
	"vlmocr/internal/testutil/pdftest"
)

func apply(t *testing.T, text string, img image.Image) (image.Image, Frame) {
	t.Helper()
	chain, err := Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return chain.For("page").Apply(img)
}

func textImage(lines ...string) image.Image {
	return pdftest.Scan(150, lines...).SubImage(image.Rect(120, 130, 1050, 580))
}

func degrees(m raster.Transform) float64 { return math.Atan2(m.C, m.A) * 180 / math.Pi }

func TestDefaultChainCorrectsRotation(t *testing.T) {
	page := textImage(pdftest.Sentences(1, 12)...)
	for _, angle := range []float64{0, 90, 180, 270, 3, -8, 184} {
		_, frame := apply(t, fmt.Sprintf("rotate=%g,%s", angle, Default), page)
		if left := degrees(frame.FromSource); math.Abs(left) > 0.2 {
			t.Errorf("rotated by %g: %.2f degrees remain", angle, left)
		}
	}
}

func TestDefaultChainLeavesAnUprightPageAlone(t *testing.T) {
	for name, page := range map[string]image.Image{
		"Cyrillic": textImage(slices.Repeat([]string{"руда у пруда, дорогу друзья уже укрыли, и утро пришло в деревню."}, 12)...),
		"capitals": textImage(slices.Repeat([]string{"NOTICE TO ALL MARINERS OF THE NORTHERN HARBOUR"}, 12)...),
		"one word": textImage("gypsy"),
		"blank":    textImage(),
	} {
		if _, frame := apply(t, Default, page); frame.FromSource != raster.Shift(0, 0) {
			t.Errorf("%s: moved by %v", name, frame.FromSource)
		}
	}
}

func TestBoxesMapBackToTheSource(t *testing.T) {
	page, spot := textImage(), image.Rect(200, 100, 220, 120)
	plane := raster.PlaneOf(page)
	for y := spot.Min.Y; y < spot.Max.Y; y++ {
		clear(plane.Row(y)[spot.Min.X:spot.Max.X])
	}
	for _, text := range []string{"rotate=90", "flip=horizontal,resize=600", "flip=vertical,rotate=-20,contrast=1.2"} {
		img, frame := apply(t, text, page)
		chain, _ := Parse(text)
		components := raster.Components(raster.PlaneOf(img))
		if len(components) != 1 || chain.For("page").Plan(plane.Width, plane.Height) != frame {
			t.Fatalf("%s: components are %v, or the frame differs from the plan", text, components)
		}
		m := components[0]
		back := frame.FromSource.Inverse().Box(document.Box{X0: float64(m.Min.X), Y0: float64(m.Min.Y), X1: float64(m.Max.X), Y1: float64(m.Max.Y)})
		if math.Hypot(back.CenterX()-210, back.CenterY()-110) > 1.5 {
			t.Errorf("%s: the spot maps back to %v", text, back)
		}
	}
}

func TestToneOperators(t *testing.T) {
	for text, want := range map[string][2]byte{"brightness=1.5": {150, 255}, "contrast=0.5": {125, 175}, "normalise": {0, 255}, "decode,none": {100, 200}} {
		src := &image.Gray{Pix: []byte{100, 100, 100, 200, 200, 200}, Stride: 6, Rect: image.Rect(0, 0, 6, 1)}
		img, _ := apply(t, text, src)
		if pix := raster.PlaneOf(img).Pix; [2]byte{pix[0], pix[5]} != want || src.Pix[0] != 100 {
			t.Errorf("%s: %v from %v", text, pix, src.Pix)
		}
	}
}

func TestSamplingIsSeeded(t *testing.T) {
	chain, _ := Parse("seed=1,rotate=-5..5@0.3")
	other, _ := Parse("seed=2,rotate=-5..5@0.3")
	applied, differing := 0, 0
	for i := range 1000 {
		id := fmt.Sprint(i)
		sampled := chain.For(id)
		if sampled.String() != chain.For(id).String() || len(sampled.steps) > 0 && math.Abs(sampled.steps[0].low) > 5 {
			t.Fatalf("page %d: %s", i, sampled)
		}
		if applied += len(sampled.steps); sampled.String() != other.For(id).String() {
			differing++
		}
	}
	if applied < 250 || applied > 350 || differing < 300 {
		t.Errorf("applied to %d of 1000 pages; %d differ with another seed", applied, differing)
	}
}

func TestParseErrors(t *testing.T) {
	for text, want := range map[string]string{
		"sharpen": "no operator", "rotate": "degrees", "rotate=nan": "degrees", "rotate=5..-5": "degrees", "resize=1e9": "pixels",
		"flip=x": "horizontal", "deskew=3": "no value", "deskew@2": "probability", "seed=-1": "whole number", "deskew,": "no operator",
	} {
		if _, err := Parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", text, err)
		}
	}
}

// BenchmarkDefault measures what the default chain adds to each straight scan sent to a model.
func BenchmarkDefault(b *testing.B) {
	page := pdftest.Scan(200, pdftest.Sentences(1, 40)...)
	chain, _ := Parse(Default)
	for b.Loop() {
		chain.Apply(page)
	}
}

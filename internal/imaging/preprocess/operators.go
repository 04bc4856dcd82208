package preprocess

import (
	"math"

	"vlmocr/document"
	"vlmocr/internal/imaging/raster"
)

// operator has exactly one of tone, transform and detect.
type operator struct {
	name string
	// valueHelp describes the value, which is a number from min to max or one of choices.
	valueHelp string
	min, max  float64
	choices   []string

	// tone returns a mapping of gray levels.
	tone      func(value float64, p raster.Plane) func(gray float64) float64
	transform func(value float64, width, height int) raster.Transform
	// detect returns the correcting rotation, in degrees clockwise.
	detect func(orientation) float64
}

var noValue = []string{""}

var autoOrient = &operator{name: "auto-orient", valueHelp: "no value", choices: noValue, detect: func(p orientation) float64 { return -90 * float64(p.turn) }}

// deskew also corrects a photograph's perspective. That is no operator of its own, because the
// default chain is part of the keys under which answers are cached.
var deskew = &operator{name: "deskew", valueHelp: "no value", choices: noValue, detect: func(p orientation) float64 { return -p.skew }}

var operators = []*operator{
	autoOrient,
	deskew,
	{name: "resize", valueHelp: "the longer side in pixels, from 32 to 10000", min: 32, max: 10000, transform: resize},
	{name: "rotate", valueHelp: "degrees clockwise, from -360 to 360", min: -360, max: 360, transform: func(degrees float64, _, _ int) raster.Transform { return raster.Rotation(degrees) }},
	{name: "flip", valueHelp: "horizontal or vertical", choices: []string{"horizontal", "vertical"}, transform: flip},
	{name: "normalize", valueHelp: "no value", choices: noValue, tone: normalize},
	{name: "brightness", valueHelp: "a factor from 0.05 to 20", min: 0.05, max: 20, tone: brightness},
	{name: "contrast", valueHelp: "a factor from 0.05 to 20", min: 0.05, max: 20, tone: contrast},
}

func resize(side float64, width, height int) raster.Transform {
	factor := side / float64(max(width, height))
	return raster.Scale(factor, factor)
}

func flip(vertical float64, _, _ int) raster.Transform {
	if vertical == 1 {
		return raster.Scale(1, -1)
	}
	return raster.Scale(-1, 1)
}

// normalize makes the ink black and the paper white.
func normalize(_ float64, p raster.Plane) func(float64) float64 {
	// Ink may cover only a few thousandths of a page. A range smaller than minRange is the
	// grain of blank paper, which must not be amplified into ink.
	const darkest, lightest, minRange = 0.001, 0.99, 24
	counts, total := p.Histogram()
	low, high := float64(raster.Percentile(&counts, total, darkest)), float64(raster.Percentile(&counts, total, lightest))
	if high-low < minRange {
		low, high = 0, math.MaxUint8
	}
	return func(gray float64) float64 { return (gray - low) * math.MaxUint8 / (high - low) }
}

func brightness(factor float64, _ raster.Plane) func(float64) float64 {
	return func(gray float64) float64 { return factor * gray }
}

// contrast scales each gray level's distance from the image's mean.
func contrast(factor float64, p raster.Plane) func(float64) float64 {
	counts, total := p.Histogram()
	mean := 0.0
	for gray, n := range counts {
		mean += float64(gray*n) / float64(total)
	}
	return func(gray float64) float64 { return mean + factor*(gray-mean) }
}

// transformed returns the frame that contains all of f after a transform, and the transform
// translated into that frame.
func (f Frame) transformed(transform raster.Transform) (Frame, raster.Transform) {
	box := transform.Box(document.Box{X1: float64(f.Width), Y1: float64(f.Height)})
	transform = transform.Then(raster.Shift(-box.X0, -box.Y0))
	return Frame{f.FromSource.Then(transform), max(1, int(math.Round(box.Width()))), max(1, int(math.Round(box.Height())))}, transform
}

// workImage caches the detected orientation, which several operators use.
type workImage struct {
	raster.Plane
	detected *orientation
}

func (p *workImage) orientation() orientation {
	if p.detected == nil {
		// On a page of text, the middle third is a large enough sample.
		middle := p.Plane
		middle.Pix, middle.Height = p.Pix[p.Height/3*p.Stride:], p.Height/3
		components := raster.Components(middle)
		if len(components) < enoughComponents {
			components = raster.Components(p.Plane)
		}
		p.detected = new(detectOrientation(components))
	}
	return *p.detected
}

func (p *workImage) mapTones(tone func(float64) float64) *workImage {
	var table [256]byte
	for gray := range table {
		table[gray] = byte(min(max(math.Round(tone(float64(gray))), 0), math.MaxUint8))
	}
	out := raster.NewPlane(p.Width, p.Height, p.Channels)
	for y := range p.Height {
		row := out.Row(y)
		for i, gray := range p.Row(y) {
			if row[i] = table[gray]; p.Channels == 4 && i%4 == 3 {
				row[i] = math.MaxUint8
			}
		}
	}
	return &workImage{Plane: out}
}

// warp fills the exposed corners with the background level, so that they add no edges.
func (p *workImage) warp(transform raster.Transform, width, height int) *workImage {
	counts, total := p.Histogram()
	out := raster.NewPlane(width, height, p.Channels)
	raster.Warp(out, p.Plane, transform, byte(raster.Percentile(&counts, total, 0.5)))
	return &workImage{Plane: out}
}

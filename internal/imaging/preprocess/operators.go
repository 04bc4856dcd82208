package preprocess

import (
	"math"

	"vlmocr/document"
	"vlmocr/internal/imaging/raster"
)

// operator has one of tone, move and measure.
type operator struct {
	name string
	// takes describes the value: a number from min to max, or else one of words.
	takes    string
	min, max float64
	words    []string

	// tone gives what each shade becomes.
	tone func(value float64, p raster.Plane) func(shade float64) float64
	move func(value float64, width, height int) raster.Affine
	// measure gives the degrees to turn by, clockwise.
	measure func(pose) float64
}

var noValue = []string{""}

var autoOrient = &operator{name: "auto-orient", takes: "no value", words: noValue, measure: func(p pose) float64 { return -90 * float64(p.turn) }}

var operators = []*operator{
	autoOrient,
	{name: "deskew", takes: "no value", words: noValue, measure: func(p pose) float64 { return -p.skew }},
	{name: "resize", takes: "the longer side in pixels, from 32 to 10000", min: 32, max: 10000, move: resize},
	{name: "rotate", takes: "degrees clockwise, from -360 to 360", min: -360, max: 360, move: func(degrees float64, _, _ int) raster.Affine { return raster.Rotation(degrees) }},
	{name: "flip", takes: "horizontal or vertical", words: []string{"horizontal", "vertical"}, move: flip},
	{name: "normalize", takes: "no value", words: noValue, tone: normalize},
	{name: "brightness", takes: "a factor from 0.05 to 20", min: 0.05, max: 20, tone: brightness},
	{name: "contrast", takes: "a factor from 0.05 to 20", min: 0.05, max: 20, tone: contrast},
}

func resize(side float64, width, height int) raster.Affine {
	factor := side / float64(max(width, height))
	return raster.Scale(factor, factor)
}

func flip(vertical float64, _, _ int) raster.Affine {
	if vertical == 1 {
		return raster.Scale(1, -1)
	}
	return raster.Scale(-1, 1)
}

// normalize makes the ink black and the paper white.
func normalize(_ float64, p raster.Plane) func(float64) float64 {
	// Ink may be a few thousandths of a page. A smaller range than minRange is
	// the grain of blank paper, which must not be turned into ink.
	const darkest, lightest, minRange = 0.001, 0.99, 24
	counts, total := p.Histogram()
	low, high := float64(raster.Percentile(&counts, total, darkest)), float64(raster.Percentile(&counts, total, lightest))
	if high-low < minRange {
		low, high = 0, math.MaxUint8
	}
	return func(shade float64) float64 { return (shade - low) * math.MaxUint8 / (high - low) }
}

func brightness(factor float64, _ raster.Plane) func(float64) float64 {
	return func(shade float64) float64 { return factor * shade }
}

// contrast scales each shade's distance from the picture's mean.
func contrast(factor float64, p raster.Plane) func(float64) float64 {
	counts, total := p.Histogram()
	mean := 0.0
	for shade, n := range counts {
		mean += float64(shade*n) / float64(total)
	}
	return func(shade float64) float64 { return mean + factor*(shade-mean) }
}

// moved gives the frame that holds all of f after a move, and the move into it.
func (f Frame) moved(move raster.Affine) (Frame, raster.Affine) {
	box := move.Box(document.Box{X1: float64(f.Width), Y1: float64(f.Height)})
	move = move.Then(raster.Shift(-box.X0, -box.Y0))
	return Frame{f.FromSource.Then(move), max(1, int(math.Round(box.Width()))), max(1, int(math.Round(box.Height())))}, move
}

// picture is measured once, however many operators ask.
type picture struct {
	raster.Plane
	measured *pose
}

func (p *picture) pose() pose {
	if p.measured == nil {
		// The middle third of a page of text says as much as all of it.
		middle := p.Plane
		middle.Pix, middle.Height = p.Pix[p.Height/3*p.Stride:], p.Height/3
		marks := raster.Marks(middle)
		if len(marks) < enoughMarks {
			marks = raster.Marks(p.Plane)
		}
		p.measured = new(measurePose(marks))
	}
	return *p.measured
}

func (p *picture) toned(tone func(float64) float64) *picture {
	var table [256]byte
	for shade := range table {
		table[shade] = byte(min(max(math.Round(tone(float64(shade))), 0), math.MaxUint8))
	}
	out := raster.NewPlane(p.Width, p.Height, p.Channels)
	for y := range p.Height {
		row := out.Row(y)
		for i, shade := range p.Row(y) {
			if row[i] = table[shade]; p.Channels == 4 && i%4 == 3 {
				row[i] = math.MaxUint8
			}
		}
	}
	return &picture{Plane: out}
}

// warped fills new corners with the paper's shade, so that they make no edges.
func (p *picture) warped(move raster.Affine, width, height int) *picture {
	counts, total := p.Histogram()
	out := raster.NewPlane(width, height, p.Channels)
	raster.Warp(out, p.Plane, move, byte(raster.Percentile(&counts, total, 0.5)))
	return &picture{Plane: out}
}

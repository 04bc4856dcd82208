package geometry

import (
	"math"

	"vlmocr/document"
)

// PlaceWord maps a word's box through a transform that may rotate it. turn is the
// direction of its text before the transform.
func PlaceWord(text string, box document.Box, turn document.Turn, transform func(x, y float64) (float64, float64)) document.PlacedWord {
	length, height := box.Width(), box.Height()
	if turn%2 == 1 {
		length, height = height, length
	}
	// axis maps the line through the word's centre that has this length and direction.
	axis := func(length, angle float64) (dx, dy float64) {
		sin, cos := math.Sincos(angle)
		x0, y0 := transform(box.CenterX()-cos*length/2, box.CenterY()-sin*length/2)
		x1, y1 := transform(box.CenterX()+cos*length/2, box.CenterY()+sin*length/2)
		return x1 - x0, y1 - y0
	}
	angle := float64(turn) * math.Pi / 2
	dx, dy := axis(length, angle)
	x, y := transform(box.CenterX(), box.CenterY())
	return document.PlacedWord{
		Text: text, Angle: math.Atan2(dy, dx) * 180 / math.Pi,
		Box: BoxAround(x, y, math.Hypot(dx, dy), math.Hypot(axis(height, angle+math.Pi/2))),
	}
}

// BoxAround returns the box of that size whose centre is (x, y).
func BoxAround(x, y, width, height float64) document.Box {
	return document.Box{X0: x - width/2, Y0: y - height/2, X1: x + width/2, Y1: y + height/2}
}

// Offset returns how far b's centre lies from a's, along a's baseline and below it.
func Offset(a, b document.PlacedWord) (along, below float64) {
	sin, cos := math.Sincos(a.Angle * math.Pi / 180)
	dx, dy := b.Box.CenterX()-a.Box.CenterX(), b.Box.CenterY()-a.Box.CenterY()
	return dx*cos + dy*sin, dy*cos - dx*sin
}

// OnOneLine reports whether two words have about the same direction and baseline.
func OnOneLine(a, b document.PlacedWord) bool {
	const maxDegrees = 20
	_, below := Offset(a, b)
	return math.Abs(math.Remainder(a.Angle-b.Angle, 360)) < maxDegrees && math.Abs(below) < max(a.Box.Height(), b.Box.Height())/2
}

// Section returns the part of a word's place between two distances from its left end.
func Section(w document.PlacedWord, from, to float64) document.PlacedWord {
	sin, cos := math.Sincos(w.Angle * math.Pi / 180)
	shift := (from + to - w.Box.Width()) / 2
	w.Box = BoxAround(w.Box.CenterX()+shift*cos, w.Box.CenterY()+shift*sin, to-from, w.Box.Height())
	return w
}

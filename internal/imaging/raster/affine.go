// Package raster has the image operations that preprocessing, OCR and the layout model share,
// for *image.Gray and opaque *image.RGBA. Start with [Warp] and [Components].
package raster

import (
	"math"

	"vlmocr/document"
)

// Affine maps (x, y) to (A·x + B·y + X, C·x + D·y + Y).
type Affine struct{ A, B, X, C, D, Y float64 }

// Scale returns a scaling about the origin.
func Scale(x, y float64) Affine { return Affine{A: x, D: y} }

// Shift returns a translation. Shift(0, 0) is the identity.
func Shift(x, y float64) Affine { return Affine{A: 1, D: 1, X: x, Y: y} }

// Rotation returns a clockwise rotation about the origin, with y pointing down.
func Rotation(degrees float64) Affine {
	sin, cos := math.Sincos(degrees * math.Pi / 180)
	if math.Mod(degrees, 90) == 0 {
		sin, cos = math.Round(sin), math.Round(cos)
	}
	return Affine{A: cos, B: -sin, C: sin, D: cos}
}

// Then returns the transform that applies m and then n.
func (m Affine) Then(n Affine) Affine {
	x, y := n.Point(m.X, m.Y)
	return Affine{n.A*m.A + n.B*m.C, n.A*m.B + n.B*m.D, x, n.C*m.A + n.D*m.C, n.C*m.B + n.D*m.D, y}
}

// Inverse returns the inverse of m.
func (m Affine) Inverse() Affine {
	det := m.A*m.D - m.B*m.C
	return Shift(-m.X, -m.Y).Then(Affine{A: m.D / det, B: -m.B / det, C: -m.C / det, D: m.A / det})
}

// Point maps a point.
func (m Affine) Point(x, y float64) (float64, float64) {
	return m.A*x + m.B*y + m.X, m.C*x + m.D*y + m.Y
}

// Box returns the axis-aligned bounding box of the transformed b.
func (m Affine) Box(b document.Box) document.Box {
	x, y := m.Point(b.CenterX(), b.CenterY())
	w := (math.Abs(m.A)*b.Width() + math.Abs(m.B)*b.Height()) / 2
	h := (math.Abs(m.C)*b.Width() + math.Abs(m.D)*b.Height()) / 2
	// Round, so that coinciding edges compare equal.
	round := func(v float64) float64 { return math.Round(v*1e6) / 1e6 }
	return document.Box{X0: round(x - w), Y0: round(y - h), X1: round(x + w), Y1: round(y + h)}
}

// Zoom returns m's mean scale factor.
func (m Affine) Zoom() float64 { return math.Sqrt(math.Abs(m.A*m.D - m.B*m.C)) }

// OfView returns the transform from page coordinates to a view's pixels.
func OfView(v document.View) Affine {
	turn := Rotation(-90 * float64(v.Turn))
	r := turn.Box(v.Region)
	return turn.Then(Shift(-r.X0, -r.Y0)).Then(Scale(float64(v.Width)/r.Width(), float64(v.Height)/r.Height()))
}

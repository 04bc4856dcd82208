// Package raster has the image operations that preprocessing, OCR and the layout model share,
// for *image.Gray and opaque *image.RGBA. Start with [Warp] and [Components].
package raster

import (
	"math"

	"vlmocr/document"
)

// Transform is a homography. It maps (x, y) to (A·x + B·y + X, C·x + D·y + Y), divided by
// P·x + Q·y + 1. Unless it corrects a photograph's perspective, P and Q are 0 and it is affine.
type Transform struct {
	A, B, X, C, D, Y float64
	P, Q             float64 `json:",omitzero"`
}

// Scale returns a scaling about the origin.
func Scale(x, y float64) Transform { return Transform{A: x, D: y} }

// Shift returns a translation. Shift(0, 0) is the identity.
func Shift(x, y float64) Transform { return Transform{A: 1, D: 1, X: x, Y: y} }

// Rotation returns a clockwise rotation about the origin, with y pointing down.
func Rotation(degrees float64) Transform {
	sin, cos := math.Sincos(degrees * math.Pi / 180)
	if math.Mod(degrees, 90) == 0 {
		sin, cos = math.Round(sin), math.Round(cos)
	}
	return Transform{A: cos, B: -sin, C: sin, D: cos}
}

// Point is a position in an image.
type Point struct{ X, Y float64 }

// FromUnitSquare maps the unit square's corners, clockwise from the origin, to those of a convex quadrilateral.
func FromUnitSquare(c [4]Point) Transform {
	dx1, dy1, dx2, dy2 := c[1].X-c[2].X, c[1].Y-c[2].Y, c[3].X-c[2].X, c[3].Y-c[2].Y
	sx, sy := c[0].X-c[1].X+c[2].X-c[3].X, c[0].Y-c[1].Y+c[2].Y-c[3].Y
	det := dx1*dy2 - dx2*dy1
	p, q := (sx*dy2-dx2*sy)/det, (dx1*sy-sx*dy1)/det
	return Transform{
		A: c[1].X*(1+p) - c[0].X, B: c[3].X*(1+q) - c[0].X, X: c[0].X,
		C: c[1].Y*(1+p) - c[0].Y, D: c[3].Y*(1+q) - c[0].Y, Y: c[0].Y, P: p, Q: q,
	}
}

// IsAffine reports whether m keeps parallel lines parallel.
func (m Transform) IsAffine() bool { return m.P == 0 && m.Q == 0 }

// Then returns the transform that applies m and then n.
func (m Transform) Then(n Transform) Transform {
	return Transform{
		A: n.A*m.A + n.B*m.C + n.X*m.P, B: n.A*m.B + n.B*m.D + n.X*m.Q, X: n.A*m.X + n.B*m.Y + n.X,
		C: n.C*m.A + n.D*m.C + n.Y*m.P, D: n.C*m.B + n.D*m.D + n.Y*m.Q, Y: n.C*m.X + n.D*m.Y + n.Y,
		P: n.P*m.A + n.Q*m.C + m.P, Q: n.P*m.B + n.Q*m.D + m.Q,
	}.divided(n.Depth(m.X, m.Y))
}

// Inverse returns the inverse of m.
func (m Transform) Inverse() Transform {
	return Transform{
		A: m.D - m.Y*m.Q, B: m.X*m.Q - m.B, X: m.B*m.Y - m.X*m.D,
		C: m.Y*m.P - m.C, D: m.A - m.X*m.P, Y: m.X*m.C - m.A*m.Y,
		P: m.C*m.Q - m.D*m.P, Q: m.B*m.P - m.A*m.Q,
	}.divided(m.A*m.D - m.B*m.C)
}

func (m Transform) divided(w float64) Transform {
	return Transform{m.A / w, m.B / w, m.X / w, m.C / w, m.D / w, m.Y / w, m.P / w, m.Q / w}
}

// Depth returns the divisor at a point. It is 1 at the origin, and 0 on the horizon.
func (m Transform) Depth(x, y float64) float64 { return m.P*x + m.Q*y + 1 }

// Point maps a point.
func (m Transform) Point(x, y float64) (float64, float64) {
	w := m.Depth(x, y)
	return (m.A*x + m.B*y + m.X) / w, (m.C*x + m.D*y + m.Y) / w
}

// Near returns the affine transform that agrees with m around a point.
func (m Transform) Near(x, y float64) Transform {
	if m.IsAffine() {
		return m
	}
	u, v := m.Point(x, y)
	linear := Transform{A: m.A - u*m.P, B: m.B - u*m.Q, C: m.C - v*m.P, D: m.D - v*m.Q}.divided(m.Depth(x, y))
	return Shift(-x, -y).Then(linear).Then(Shift(u, v))
}

// Box returns the axis-aligned bounding box of the transformed b.
func (m Transform) Box(b document.Box) document.Box {
	x0, y0 := m.Point(b.X0, b.Y0)
	x1, y1 := m.Point(b.X1, b.Y0)
	x2, y2 := m.Point(b.X1, b.Y1)
	x3, y3 := m.Point(b.X0, b.Y1)
	// Round, so that coinciding edges compare equal.
	round := func(v float64) float64 { return math.Round(v*1e6) / 1e6 }
	return document.Box{X0: round(min(x0, x1, x2, x3)), Y0: round(min(y0, y1, y2, y3)), X1: round(max(x0, x1, x2, x3)), Y1: round(max(y0, y1, y2, y3))}
}

// Zoom returns m's mean scale factor at the origin.
func (m Transform) Zoom() float64 {
	m = m.Near(0, 0)
	return math.Sqrt(math.Abs(m.A*m.D - m.B*m.C))
}

// Turn returns m's rotation at the origin, to the nearest quarter turn.
func (m Transform) Turn() document.Turn {
	m = m.Near(0, 0)
	return document.Turn(int(math.Round(math.Atan2(m.C, m.A)*2/math.Pi)+4) % 4)
}

// OfView returns the transform from page coordinates to a view's pixels.
func OfView(v document.View) Transform {
	turn := Rotation(-90 * float64(v.Turn))
	r := turn.Box(v.Region)
	return turn.Then(Shift(-r.X0, -r.Y0)).Then(Scale(float64(v.Width)/r.Width(), float64(v.Height)/r.Height()))
}

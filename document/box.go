package document

import (
	"encoding/json"
	"math"
	"strconv"
)

// Box is a bounding box in points, with its origin at the top left of the page.
// In JSON it is [x0,y0,x1,y1].
type Box struct{ X0, Y0, X1, Y1 float64 }

// Width is the box's extent from left to right.
func (b Box) Width() float64 { return b.X1 - b.X0 }

// Height is the box's extent from top to bottom.
func (b Box) Height() float64 { return b.Y1 - b.Y0 }

// CenterX is halfway between the left and right edges.
func (b Box) CenterX() float64 { return (b.X0 + b.X1) / 2 }

// CenterY is halfway between the top and bottom edges.
func (b Box) CenterY() float64 { return (b.Y0 + b.Y1) / 2 }

// Area is zero for an empty or inverted box.
func (b Box) Area() float64 { return max(0, b.Width()) * max(0, b.Height()) }

// Union is the smallest box around both. The zero Box adds nothing.
func (b Box) Union(o Box) Box {
	if b == (Box{}) {
		return o
	}
	if o == (Box{}) {
		return b
	}
	return Box{min(b.X0, o.X0), min(b.Y0, o.Y0), max(b.X1, o.X1), max(b.Y1, o.Y1)}
}

// Intersect is the part that both share; it is inverted if they share none.
func (b Box) Intersect(o Box) Box {
	return Box{max(b.X0, o.X0), max(b.Y0, o.Y0), min(b.X1, o.X1), min(b.Y1, o.Y1)}
}

// OverlapX is the width that both share, or minus the gap between them.
func (b Box) OverlapX(o Box) float64 { return min(b.X1, o.X1) - max(b.X0, o.X0) }

// OverlapY is the height that both share, or minus the gap between them.
func (b Box) OverlapY(o Box) float64 { return min(b.Y1, o.Y1) - max(b.Y0, o.Y0) }

// Touches reports whether the boxes overlap or meet.
func (b Box) Touches(o Box) bool { return b.OverlapX(o) >= 0 && b.OverlapY(o) >= 0 }

// Contains reports whether all of o lies in b.
func (b Box) Contains(o Box) bool {
	return o.X0 >= b.X0 && o.Y0 >= b.Y0 && o.X1 <= b.X1 && o.Y1 <= b.Y1
}

// Holds reports whether the centre of o lies in b.
func (b Box) Holds(o Box) bool {
	x, y := o.CenterX(), o.CenterY()
	return x >= b.X0 && x <= b.X1 && y >= b.Y0 && y <= b.Y1
}

// Grow moves every edge outward by d.
func (b Box) Grow(d float64) Box { return Box{b.X0 - d, b.Y0 - d, b.X1 + d, b.Y1 + d} }

func (b Box) rounded() Box {
	// Adding 0 turns negative zero into zero.
	round := func(v float64) float64 { return math.Round(v*100)/100 + 0 }
	return Box{round(b.X0), round(b.Y0), round(b.X1), round(b.Y1)}
}

// MarshalJSON writes [x0,y0,x1,y1], to a hundredth of a point.
func (b Box) MarshalJSON() ([]byte, error) {
	out := make([]byte, 0, 32)
	b = b.rounded()
	for i, v := range [4]float64{b.X0, b.Y0, b.X1, b.Y1} {
		out = append(out, "[,,,"[i])
		out = strconv.AppendFloat(out, v, 'f', -1, 64)
	}
	return append(out, ']'), nil
}

// UnmarshalJSON reads [x0,y0,x1,y1].
func (b *Box) UnmarshalJSON(data []byte) error {
	var v [4]float64
	err := json.Unmarshal(data, &v)
	*b = Box{v[0], v[1], v[2], v[3]}
	return err
}

// Turn counts the quarter turns, clockwise, by which text is rotated as
// displayed. Vertical CJK has a Turn of 1: it too runs down, with lines from
// right to left.
type Turn uint8

// Upright maps a displayed box on a page of the given size into the frame in
// which text of this Turn reads from left to right.
func (t Turn) Upright(b Box, width, height float64) Box {
	switch t % 4 {
	case 1:
		return Box{b.Y0, width - b.X1, b.Y1, width - b.X0}
	case 2:
		return Box{width - b.X1, height - b.Y1, width - b.X0, height - b.Y0}
	case 3:
		return Box{height - b.Y1, b.X0, height - b.Y0, b.X1}
	}
	return b
}

// Displayed undoes [Turn.Upright]; width and height are still as displayed.
func (t Turn) Displayed(b Box, width, height float64) Box {
	if t%2 == 1 {
		width, height = height, width
	}
	return (4 - t%4).Upright(b, width, height)
}

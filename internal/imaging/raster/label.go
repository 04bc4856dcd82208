package raster

import (
	"image"
	"slices"

	"vlmocr/internal/geometry"
)

// Component is a connected piece of ink.
type Component struct {
	image.Rectangle
	Pixels int
}

// Runs is the ink in one row of pixels.
type Runs []run

type run struct{ from, to, label int }

// Add adds the pixel at x, which is to the right of all others.
func (r Runs) Add(x int) Runs {
	if last := len(r) - 1; last >= 0 && r[last].to == x {
		r[last].to++
		return r
	}
	return append(r, run{x, x + 1, -1})
}

// Label finds the connected components of an image, from the top. inkOf adds a row's ink to empty.
func Label(height int, inkOf func(y int, empty Runs) Runs) []Component {
	var (
		components     []Component
		sets           geometry.Sets
		above, current Runs
	)
	for y := range height {
		above, current = current, inkOf(y, above[:0])
		rest := above
		for i := range current {
			r := &current[i]
			for len(rest) > 0 && rest[0].to < r.from {
				rest = rest[1:]
			}
			for j := 0; j < len(rest) && rest[j].from <= r.to; j++ {
				if r.label < 0 {
					r.label = rest[j].label
				} else {
					sets.Join(r.label, rest[j].label)
				}
			}
			if r.label < 0 {
				r.label, sets, components = len(components), append(sets, int32(len(components))), append(components, Component{})
			}
			components[r.label].include(Component{image.Rectangle{image.Pt(r.from, y), image.Pt(r.to, y+1)}, r.to - r.from})
		}
	}
	for i := range components {
		if root := sets.Find(i); root != i {
			components[root].include(components[i])
			components[i] = Component{}
		}
	}
	return slices.DeleteFunc(components, Component.Empty)
}

func (c *Component) include(other Component) {
	c.Rectangle, c.Pixels = c.Union(other.Rectangle), c.Pixels+other.Pixels
}

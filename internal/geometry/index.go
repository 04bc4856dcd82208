// Package geometry finds boxes by place and groups them, without comparing all
// pairs. Start with [Index].
package geometry

import (
	"iter"
	"math"

	"vlmocr/document"
)

const (
	// boxesPerCell balances the cells that a query visits against the boxes in each.
	boxesPerCell = 4
	maxSide      = 96
	// maxCellsPerBox keeps large boxes out of the grid, which they would fill.
	maxCellsPerBox = 128
)

// Index is a grid over a fixed set of boxes.
type Index struct {
	bounds         document.Box
	columns, rows  int
	scaleX, scaleY float64
	boxes          []document.Box
	// entries[starts[c]:starts[c+1]] are the boxes in cell c.
	starts, entries []int32
	large           []int32
}

// NewIndex indexes n boxes, most of which lie within bounds.
func NewIndex(bounds document.Box, n int, box func(i int) document.Box) *Index {
	// Text is wider than it is tall, so the cells are too.
	side := math.Sqrt(float64(n) / boxesPerCell)
	x := &Index{bounds: bounds, columns: min(1+int(side/2), maxSide), rows: min(1+int(side*2), maxSide), boxes: make([]document.Box, n)}
	x.scaleX, x.scaleY = float64(x.columns)/max(bounds.Width(), 1), float64(x.rows)/max(bounds.Height(), 1)
	x.starts = make([]int32, x.columns*x.rows+2)
	for i := range n {
		x.boxes[i] = box(i)
		if !x.eachCell(i, func(cell int) { x.starts[cell+2]++ }) {
			x.large = append(x.large, int32(i))
		}
	}
	for c := 2; c < len(x.starts); c++ {
		x.starts[c] += x.starts[c-1]
	}
	x.entries = make([]int32, x.starts[len(x.starts)-1])
	for i := range n {
		x.eachCell(i, func(cell int) {
			x.entries[x.starts[cell+1]] = int32(i)
			x.starts[cell+1]++
		})
	}
	return x
}

func (x *Index) cell(px, py float64) (column, row int) {
	return clamp((px-x.bounds.X0)*x.scaleX, x.columns), clamp((py-x.bounds.Y0)*x.scaleY, x.rows)
}

func clamp(v float64, n int) int {
	switch {
	case v >= float64(n):
		return n - 1
	case v > 0:
		return int(v)
	}
	return 0
}

// eachCell visits the cells of box i, unless it is a large one.
func (x *Index) eachCell(i int, visit func(cell int)) bool {
	b := &x.boxes[i]
	c0, r0 := x.cell(b.X0, b.Y0)
	c1, r1 := x.cell(b.X1, b.Y1)
	if (c1-c0+1)*(r1-r0+1) > maxCellsPerBox {
		return false
	}
	for r := r0; r <= r1; r++ {
		for c := c0; c <= c1; c++ {
			visit(r*x.columns + c)
		}
	}
	return true
}

// Touching yields, once each and in no useful order, the boxes that touch area.
func (x *Index) Touching(area document.Box) iter.Seq[int] {
	return func(yield func(int) bool) {
		touches := func(b *document.Box) bool {
			return b.X0 <= area.X1 && b.X1 >= area.X0 && b.Y0 <= area.Y1 && b.Y1 >= area.Y0
		}
		for _, i := range x.large {
			if touches(&x.boxes[i]) && !yield(int(i)) {
				return
			}
		}
		c0, r0 := x.cell(area.X0, area.Y0)
		c1, r1 := x.cell(area.X1, area.Y1)
		for r := r0; r <= r1; r++ {
			for c := c0; c <= c1; c++ {
				cell := r*x.columns + c
				for _, i := range x.entries[x.starts[cell]:x.starts[cell+1]] {
					b := &x.boxes[i]
					if !touches(b) {
						continue
					}
					// A box in several cells is reported from the first that the query shares.
					if bc, br := x.cell(b.X0, b.Y0); max(bc, c0) == c && max(br, r0) == r && !yield(int(i)) {
						return
					}
				}
			}
		}
	}
}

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
	// maxSide bounds the grid, and fits an int8.
	maxSide = 96
	// maxCellsPerBox keeps large boxes out of the grid, which they would fill.
	maxCellsPerBox = 128
)

// Index is a grid over a fixed set of boxes.
type Index struct {
	bounds         document.Box
	columns, rows  int
	scaleX, scaleY float64
	boxes          []document.Box
	cells          []cellRange
	// entries[starts[c]:starts[c+1]] are the boxes in cell c.
	starts, entries []int32
	large           []int32
}

// NewIndex indexes n boxes, most of which lie within bounds.
func NewIndex(bounds document.Box, n int, box func(i int) document.Box) *Index {
	// Text is wider than it is tall, so the cells are too.
	side := math.Sqrt(float64(n) / boxesPerCell)
	x := &Index{bounds: bounds, columns: min(1+int(side/2), maxSide), rows: min(1+int(side*2), maxSide)}
	x.boxes, x.cells = make([]document.Box, n), make([]cellRange, n)
	x.scaleX, x.scaleY = float64(x.columns)/max(bounds.Width(), 1), float64(x.rows)/max(bounds.Height(), 1)
	x.starts = make([]int32, x.columns*x.rows+2)
	for i := range n {
		b := box(i)
		cells := x.cellsOf(b)
		if (int(cells.c1-cells.c0)+1)*(int(cells.r1-cells.r0)+1) > maxCellsPerBox {
			x.large, cells = append(x.large, int32(i)), noCells
		}
		x.boxes[i], x.cells[i] = b, cells
		for r := cells.r0; r <= cells.r1; r++ {
			for c := cells.c0; c <= cells.c1; c++ {
				x.starts[x.cell(c, r)+2]++
			}
		}
	}
	for c := 2; c < len(x.starts); c++ {
		x.starts[c] += x.starts[c-1]
	}
	x.entries = make([]int32, x.starts[len(x.starts)-1])
	for i, cells := range x.cells {
		for r := cells.r0; r <= cells.r1; r++ {
			for c := cells.c0; c <= cells.c1; c++ {
				next := &x.starts[x.cell(c, r)+1]
				x.entries[*next] = int32(i)
				*next++
			}
		}
	}
	return x
}

// cellRange has the first and last columns and rows that a box touches.
type cellRange struct{ c0, r0, c1, r1 int8 }

var noCells = cellRange{r1: -1}

func (x *Index) cellsOf(b document.Box) cellRange {
	return cellRange{
		int8(clamp((b.X0-x.bounds.X0)*x.scaleX, x.columns)), int8(clamp((b.Y0-x.bounds.Y0)*x.scaleY, x.rows)),
		int8(clamp((b.X1-x.bounds.X0)*x.scaleX, x.columns)), int8(clamp((b.Y1-x.bounds.Y0)*x.scaleY, x.rows)),
	}
}

func (x *Index) cell(column, row int8) int { return int(row)*x.columns + int(column) }

func clamp(v float64, n int) int {
	switch {
	case v >= float64(n):
		return n - 1
	case v > 0:
		return int(v)
	}
	return 0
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
		if len(x.entries) == 0 {
			return
		}
		query := x.cellsOf(area)
		for r := query.r0; r <= query.r1; r++ {
			for c := query.c0; c <= query.c1; c++ {
				cell := x.cell(c, r)
				for _, i := range x.entries[x.starts[cell]:x.starts[cell+1]] {
					// A box in several cells is reported from the first that the query shares.
					if own := x.cells[i]; touches(&x.boxes[i]) && max(own.c0, query.c0) == c && max(own.r0, query.r0) == r && !yield(int(i)) {
						return
					}
				}
			}
		}
	}
}

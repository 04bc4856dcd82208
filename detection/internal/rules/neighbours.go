package rules

import (
	"vlmocr/document"
	"vlmocr/internal/geometry"
)

// blockIndex finds blocks by place.
type blockIndex struct {
	blocks []*block
	index  *geometry.Index
	height float64
}

func isShown(b *block) bool { return b.Omitted == "" }

func (f *frame) indexBlocks(match func(*block) bool) blockIndex {
	x := blockIndex{height: f.bounds.Height()}
	for _, b := range f.blocks {
		if match(b) {
			x.blocks = append(x.blocks, b)
		}
	}
	x.index = geometry.NewIndex(f.bounds, len(x.blocks), func(i int) document.Box { return x.blocks[i].Box })
	return x
}

// any reports whether a block that touches the area passes the test.
func (x blockIndex) any(area document.Box, test func(*block) bool) bool {
	for i := range x.index.Touching(area) {
		if test(x.blocks[i]) {
			return true
		}
	}
	return false
}

// above is the nearest block over box, or nil.
func (x blockIndex) above(box document.Box) *block {
	return x.nearest(box, func(reach float64) document.Box {
		return document.Box{X0: box.X0, Y0: box.Y0 - reach, X1: box.X1, Y1: box.Y0}
	}, func(o document.Box) (float64, bool) { return box.Y0 - o.Y1, o.CenterY() < box.Y0 })
}

// below is the nearest block under box, or nil.
func (x blockIndex) below(box document.Box) *block {
	return x.nearest(box, func(reach float64) document.Box {
		return document.Box{X0: box.X0, Y0: box.Y1, X1: box.X1, Y1: box.Y1 + reach}
	}, func(o document.Box) (float64, bool) { return o.Y0 - box.Y1, o.CenterY() > box.Y1 })
}

// nearest looks in ever larger areas, so that a crowded page costs no more for each block.
func (x blockIndex) nearest(box document.Box, area func(reach float64) document.Box, distance func(document.Box) (float64, bool)) *block {
	for reach := x.height / 256; reach > 0 && reach <= x.height; reach *= 4 {
		found, best := -1, 0.0
		for i := range x.index.Touching(area(reach)) {
			o := x.blocks[i].Box
			if d, ok := distance(o); ok && o.OverlapX(box) > 0 && (found < 0 || d < best || d == best && i < found) {
				found, best = i, d
			}
		}
		if found >= 0 {
			return x.blocks[found]
		}
	}
	return nil
}

// rowOf returns some of the other blocks of one line that share b's baseline.
func (x blockIndex) rowOf(b *block, width float64) (row []*block) {
	const enough = 8
	last := b.lines[len(b.lines)-1]
	y := last.Box.CenterY()
	for i := range x.index.Touching(document.Box{Y0: y, X1: width, Y1: y}) {
		if o := x.blocks[i]; o != b && len(o.lines) == 1 && o.Table == nil && o.Type != document.Figure {
			if row = append(row, o); len(row) == enough {
				break
			}
		}
	}
	return row
}

package geometry

import "vlmocr/document"

// maxClusterSide bounds the raster on huge pages, at some cost in precision.
const maxClusterSide = 400

// Cluster joins the boxes that lie within about gap of each other. It paints them
// on a coarse raster, so its time doesn't depend on how many overlap.
func Cluster(bounds document.Box, gap float64, n int, box func(i int) document.Box) Sets {
	sets := NewSets(n)
	if n*n <= maxClusterSide*maxClusterSide/16 {
		for i := range n {
			for j, grown := 0, box(i).Grow(gap); j < i; j++ {
				if grown.Touches(box(j)) {
					sets.Join(i, j)
				}
			}
		}
		return sets
	}
	step := max(gap/2, max(bounds.Width(), bounds.Height())/maxClusterSide)
	columns, rows := int(bounds.Width()/step)+1, int(bounds.Height()/step)+1
	stride := columns + 1
	corners := func(i int) (c0, r0, c1, r1 int) {
		b := box(i).Grow(gap / 4)
		return clamp((b.X0-bounds.X0)/step, columns), clamp((b.Y0-bounds.Y0)/step, rows),
			clamp((b.X1-bounds.X0)/step, columns) + 1, clamp((b.Y1-bounds.Y0)/step, rows) + 1
	}
	// Each box marks its corners, and running sums then give the cover of each cell.
	cover := make([]int32, stride*(rows+1))
	for i := range n {
		c0, r0, c1, r1 := corners(i)
		cover[r0*stride+c0]++
		cover[r0*stride+c1]--
		cover[r1*stride+c0]--
		cover[r1*stride+c1]++
	}
	cells := NewSets(len(cover))
	for r := range rows {
		var across int32
		for at := r * stride; at < r*stride+columns; at++ {
			across += cover[at]
			cover[at] = across
			if r > 0 {
				cover[at] += cover[at-stride]
			}
			if cover[at] > 0 && at > r*stride && cover[at-1] > 0 {
				cells.Join(at, at-1)
			}
			if cover[at] > 0 && r > 0 && cover[at-stride] > 0 {
				cells.Join(at, at-stride)
			}
		}
	}
	firstIn := map[int]int{}
	for i := range n {
		c0, r0, _, _ := corners(i)
		region := cells.Find(r0*stride + c0)
		if first, ok := firstIn[region]; ok {
			sets.Join(first, i)
		} else {
			firstIn[region] = i
		}
	}
	return sets
}

package assemble

import (
	"math"
	"slices"

	"vlmocr/document"
)

// continueLists gives the items at the top of a page the depths that they had on the page
// before. From its own page, an inner item that comes first looks like an outer one.
func continueLists(pages []*document.Page) {
	// sameIndent, in points, allows for numbers of different widths.
	const sameIndent = 3
	var open []float64 // where the enclosing items start
	var prev placed
	carried := false
	for _, b := range runningText(pages) {
		if b.Block == nil || b.Type != document.List || b.Look == nil {
			if b.Block == nil || !b.Continues {
				open, carried = nil, false
			}
			continue
		}
		depth := slices.IndexFunc(open, func(x float64) bool { return math.Abs(x-b.Box.X0) < sameIndent })
		if prev.page != b.page {
			carried = depth > 0
		}
		if carried && depth < 0 && b.Box.X0 > open[len(open)-1] && b.Box.X0 < prev.Box.X1 {
			depth = len(open)
		}
		if carried = carried && depth >= 0; carried {
			retype(b.Block, document.List, depth+1)
		}
		open, prev = append(open[:min(len(open), max(0, b.Level-1))], b.Box.X0), b
	}
}

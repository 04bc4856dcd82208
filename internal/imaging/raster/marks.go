package raster

import (
	"image"
	"slices"

	"vlmocr/internal/geometry"
)

const (
	// tile is the side of the squares in which paper and ink are each of one shade.
	tile = 64
	// tileStep samples a tile finely enough to meet some stroke in it.
	tileStep = 3
	// minContrast, in grey levels, is more than the grain of paper.
	minContrast = 40
	// minLetter, in pixels, is the least that any reader can make out.
	minLetter = 4
)

// Marks gives the boxes of the patches of dark ink: mostly letters, on a page of text.
func Marks(p Plane) []image.Rectangle {
	type run struct{ from, to, mark int }
	var (
		boxes       []image.Rectangle
		sets        geometry.Sets
		above, here []run
		thresholds  = make([]int, (p.Width+tile-1)/tile)
	)
	for y := range p.Height {
		if y%tile == 0 {
			for i := range thresholds {
				thresholds[i] = threshold(p, i*tile, y)
			}
		}
		above, here = here, above[:0]
		row := p.Row(y)[p.Channels/4:]
		for i, limit := range thresholds {
			for x, end := i*tile, min((i+1)*tile, p.Width); limit > 0 && x < end; x++ {
				if int(row[x*p.Channels]) >= limit {
					continue
				}
				if last := len(here) - 1; last >= 0 && here[last].to == x {
					here[last].to++
				} else {
					here = append(here, run{x, x + 1, -1})
				}
			}
		}
		rest := above
		for i := range here {
			r := &here[i]
			for len(rest) > 0 && rest[0].to < r.from {
				rest = rest[1:]
			}
			for j := 0; j < len(rest) && rest[j].from <= r.to; j++ {
				if r.mark < 0 {
					r.mark = rest[j].mark
				} else {
					sets.Join(r.mark, rest[j].mark)
				}
			}
			box := image.Rectangle{image.Pt(r.from, y), image.Pt(r.to, y+1)}
			if r.mark < 0 {
				r.mark, sets, boxes = len(boxes), append(sets, int32(len(boxes))), append(boxes, box)
			}
			boxes[r.mark] = boxes[r.mark].Union(box)
		}
	}
	for i := range boxes {
		if root := sets.Find(i); root != i {
			boxes[root], boxes[i] = boxes[root].Union(boxes[i]), image.Rectangle{}
		}
	}
	return slices.DeleteFunc(boxes, image.Rectangle.Empty)
}

// threshold parts ink from paper in a tile, and is 0 if the tile is all one.
func threshold(p Plane, left, top int) int {
	darkest, lightest := 255, 0
	for y := top; y < min(top+tile, p.Height); y += tileStep {
		for x := left + y%tileStep; x < min(left+tile, p.Width); x += tileStep {
			shade := p.Shade(x, y)
			darkest, lightest = min(darkest, shade), max(lightest, shade)
		}
	}
	if lightest-darkest < minContrast {
		return 0
	}
	return (darkest + lightest + 1) / 2
}

// LetterSize is the longer side of a typical letter among some marks, in pixels:
// a little over the x-height. It is 0 if there are too few to tell.
func LetterSize(marks []image.Rectangle) int {
	const (
		minMarks = 8
		// maxLetter leaves out rules and pictures, and maxAspect dashes and whole words.
		maxLetter, maxAspect = 200, 3
	)
	// Each counts by its size, or dust and the dots of a halftone would outvote the text.
	var weights [256]int
	count, total := 0, 0
	for _, m := range marks {
		if size := max(m.Dx(), m.Dy()); size >= minLetter && size <= maxLetter && size <= maxAspect*min(m.Dx(), m.Dy()) {
			weights[size] += size
			count, total = count+1, total+size
		}
	}
	if count < minMarks {
		return 0
	}
	// Below the median, as letters that touch make one larger mark.
	return Percentile(&weights, total, 0.35)
}

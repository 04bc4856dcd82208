package textlayer

import (
	"cmp"
	"math"
	"slices"
	"unicode"

	"vlmocr/document"
	"vlmocr/internal/geometry"
	"vlmocr/internal/mupdf/display"
	"vlmocr/internal/text/unicodes"
)

// Distances between the characters of a vertical line, in ems.
const (
	// maxSolidPitch is less than that of horizontal lines, and so of a table's rows.
	maxSolidPitch = 1.13
	// maxPitch allows for a justified line, and for the room that ruby takes.
	maxPitch = 1.75
	// maxColumnDrift allows for a character that has made way for its ruby.
	maxColumnDrift = 0.35
	// maxPunctuationShift is how far a horizontal font's comma is moved, up and to the right.
	maxPunctuationShift = 0.8
	// maxCellWidth is that of two or three digits that stand upright in one cell.
	maxCellWidth = 1.25
	// minNeighborGap keeps a character of a horizontal line from passing for one of a vertical line.
	minNeighborGap = 0.3
)

const (
	// minColumnLength is the fewest characters that show text to be vertical.
	minColumnLength = 3
	// minLooseColumnLength is the same where they are spaced out; they must then have hiragana, as prose does.
	minLooseColumnLength = 8
)

// cell is one upright character, or a few digits, with nothing beside it.
type cell struct {
	from, to int
	// x is at its middle, and y on its baseline.
	x, y, size   float64
	char         rune
	above, below int
}

// readVertically turns the characters of a horizontal font that are placed one below the
// other into vertical text.
func (b *builder) readVertically() {
	cells := b.findCells()
	if len(cells) < minColumnLength {
		return
	}
	b.linkCells(cells)
	var columns, short [][]cell
	var boxes []document.Box
	for i := range cells {
		if cells[i].above >= 0 {
			continue
		}
		var column []cell
		for at := i; at >= 0; at = cells[at].below {
			column = append(column, cells[at])
		}
		if isVerticalLine(column) {
			columns, boxes = append(columns, column), append(boxes, columnBox(column))
		} else if slices.ContainsFunc(column, func(c cell) bool { return unicodes.Ideographic(c.char) }) {
			short = append(short, column)
		}
	}
	if len(columns) == 0 {
		return
	}
	// The end of a paragraph, short ruby and the text between Latin words go with the lines around them.
	index := geometry.NewIndex(b.page, len(boxes), func(i int) document.Box { return boxes[i] })
	for _, column := range short {
		for range index.Touching(columnBox(column).Grow(maxPitch * column[0].size)) {
			columns = append(columns, column)
			break
		}
	}
	b.rewriteColumns(columns)
}

func columnBox(column []cell) document.Box {
	first, last := column[0], column[len(column)-1]
	return document.Box{X0: first.x - first.size/2, X1: first.x + first.size/2, Y0: first.y - first.size, Y1: last.y}
}

func (b *builder) findCells() (cells []cell) {
	for from, to := range b.baselines() {
		for start, end := from, 0; start < to; start = end {
			g := &b.glyphs[start]
			r := &b.runs[g.run]
			for end = start + 1; end < to && (b.glyphs[end].flags&display.Continues != 0 || math.Abs(b.gapBetween(&b.glyphs[end-1], &b.glyphs[end])) < minNeighborGap*r.size); end++ {
			}
			last := &b.glyphs[end-1]
			if width := last.x + last.advance - g.x; r.isUpright() && width <= maxCellWidth*r.size && (g.char != ' ' || width > r.size/2) {
				cells = append(cells, cell{from: start, to: end, x: g.x + width/2, y: g.y, size: r.size, char: g.char, above: -1, below: -1})
			}
		}
	}
	return cells
}

// isCornerPunctuation reports whether c lies in one corner of its cell, which vertical text moves.
func isCornerPunctuation(c rune) bool { return c == '。' || c == '、' || c == '，' || c == '．' }

// linkCells links each cell to the nearest one of its size below it.
func (b *builder) linkCells(cells []cell) {
	index := geometry.NewIndex(b.page, len(cells), func(i int) document.Box {
		return document.Box{X0: cells[i].x, X1: cells[i].x, Y0: cells[i].y, Y1: cells[i].y}
	})
	for i := range cells {
		c := &cells[i]
		left, right, down := maxColumnDrift, maxPunctuationShift, maxPitch
		if isCornerPunctuation(c.char) {
			left, right, down = maxPunctuationShift, maxColumnDrift, maxPitch+maxPunctuationShift/2
		}
		best, probes := -1, 0
		for j := range index.Touching(document.Box{X0: c.x - left*c.size, X1: c.x + right*c.size, Y0: c.y + c.size/5, Y1: c.y + down*c.size}) {
			o := &cells[j]
			if probes++; probes > maxProbes {
				break
			}
			if o.above < 0 && math.Abs(o.size-c.size) < 0.2*c.size && (o.x-c.x <= maxColumnDrift*c.size || isCornerPunctuation(o.char)) && (best < 0 || o.y < cells[best].y) {
				best = j
			}
		}
		if best >= 0 {
			c.below, cells[best].above = best, i
		}
	}
}

func isVerticalLine(column []cell) bool {
	var ideographs, solid, hiragana int
	for i, c := range column {
		if unicodes.Ideographic(c.char) && (unicode.IsLetter(c.char) || isCornerPunctuation(c.char)) || unicode.Is(unicode.Hangul, c.char) {
			ideographs++
		}
		if unicode.Is(unicode.Hiragana, c.char) {
			hiragana++
		}
		if i > 0 && c.y-column[i-1].y <= maxSolidPitch*c.size {
			solid++
		}
	}
	return ideographs >= minColumnLength && 2*ideographs > len(column) && (2*solid >= len(column) || len(column) >= minLooseColumnLength && 5*hiragana >= len(column))
}

// rewriteColumns gives each column's glyphs a vertical baseline, and puts them together
// where the first of them was drawn.
func (b *builder) rewriteColumns(columns [][]cell) {
	starts := map[int][]glyph{}
	turned := map[int32]int32{}
	for _, column := range columns {
		middle := slices.SortedFunc(slices.Values(column), func(a, b cell) int { return cmp.Compare(a.x, b.x) })[(len(column)-1)/2].x
		var glyphs []glyph
		first, end := len(b.glyphs), math.Inf(-1)
		for i, c := range column {
			top := c.y - verticalTop*c.size
			if i > 0 && isCornerPunctuation(c.char) {
				top = end
			}
			if end = top + c.size; i+1 < len(column) && !isCornerPunctuation(column[i+1].char) {
				end = max(column[i+1].y-verticalTop*c.size, top+c.size/2)
			}
			for j := c.from; j < c.to; j++ {
				g := b.glyphs[j]
				b.glyphs[j].flags |= dropped
				if _, ok := turned[g.run]; !ok {
					turned[g.run] = b.copyRun(g.run, func(r *run) { r.dir, r.turn, r.width = point{0, 1}, 1, r.size })
				}
				g.point, g.advance, g.run = point{middle - (document.Ascent-0.5)*c.size, top}, end-top, turned[g.run]
				if j > c.from {
					g.flags |= display.Continues
				}
				glyphs = append(glyphs, g)
			}
			first = min(first, c.from)
		}
		starts[first] = glyphs
	}
	out := b.spare[:0]
	for i, g := range b.glyphs {
		if g.flags&dropped == 0 {
			out = append(out, g)
		} else {
			out = append(out, starts[i]...)
		}
	}
	b.glyphs, b.spare = out, b.glyphs
}

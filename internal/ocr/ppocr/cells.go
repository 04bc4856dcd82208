package ppocr

import (
	"context"
	"image"
	"math"
	"slices"
	"unicode"

	"vlmocr/document"
	"vlmocr/internal/geometry"
	"vlmocr/internal/onnx/crop"
	"vlmocr/internal/text/unicodes"
)

// In a closely set table, the detector misses some short cells, and takes others for one line
// that runs down the column. Both are found again from the connected components of the ink.

// In heights of the page's usual line box, which is about 1.3 ems.
const (
	// minLetterHeight is a little under the x-height.
	minLetterHeight = 0.28
	// maxLetterGap is a space, and maxSignGap the gap beside a decimal point or a minus sign.
	maxLetterGap, maxSignGap = 0.5, 0.3
	// A box of stackedHeight has room for two rows.
	stackedHeight = 1.4
	// maxRowOffset is how far the centres of one row's cells may differ.
	maxRowOffset = 0.25
	// maxCellLength is a number or a word. The detector doesn't miss longer text.
	maxCellLength = 6
	// columnReach is the distance to the next cell of a column, past a blank row.
	columnReach = 2.5
)

// minCellScore keeps out specks and chart symbols that happen to lie where a cell could.
const minCellScore = 0.85

// missedCell is a short run of letters that has no line box of its own.
type missedCell struct {
	box lineBox
	// stack is the index of the reading whose box holds this cell and others, or -1.
	stack int
}

// readMissedCells adds the readings of missed cells, and replaces each reading of stacked cells.
func (e *Engine) readMissedCells(ctx context.Context, img *crop.Image, r *recognizer, readings []reading, components []image.Rectangle) ([]reading, error) {
	cells := findMissedCells(readings, components, document.Box{X1: float64(img.Width), Y1: float64(img.Height)})
	boxes := make([]lineBox, len(cells))
	for i, c := range cells {
		boxes[i] = c.box
	}
	read, err := e.recognize(ctx, img, r, boxes, fullSize)
	if err != nil {
		return nil, err
	}
	return withCells(readings, cells, read), nil
}

// withCells takes the cells that were read clearly. A stack is replaced only by all of its cells,
// unless its own reading is noise.
func withCells(readings []reading, cells []missedCell, read []reading) []reading {
	isClear := func(r reading) bool {
		return r.score() >= minCellScore && slices.ContainsFunc(r.chars, func(c character) bool {
			return unicodes.Alphanumeric(unicodes.First(c.text)) && !isCJK(c.text)
		})
	}
	kept, replaced := map[int]bool{}, map[int]bool{}
	for i, c := range cells {
		if c.stack >= 0 && !isClear(read[i]) && readings[c.stack].score() >= noiseScore {
			kept[c.stack] = true
		}
	}
	var all []reading
	for i, c := range cells {
		if isClear(read[i]) && !kept[c.stack] {
			all, replaced[c.stack] = append(all, read[i]), true
		}
	}
	for i, r := range readings {
		if !replaced[i] {
			all = append(all, r)
		}
	}
	return all
}

// findMissedCells returns the runs of letters that no upright line holds, and that are level with
// some line and in a column with another.
func findMissedCells(readings []reading, components []image.Rectangle, bounds document.Box) (cells []missedCell) {
	height := usualHeight(readings)
	if height == 0 {
		return nil
	}
	boxes := make([]document.Box, len(readings))
	for i, r := range readings {
		boxes[i] = r.box.bounds()
	}
	index := geometry.NewIndex(bounds, len(boxes), func(i int) document.Box { return boxes[i] })
	find := func(area document.Box, match func(int) bool) int {
		for i := range index.Touching(area) {
			if match(i) {
				return i
			}
		}
		return -1
	}
	mayBeStack := func(i int) bool {
		return boxes[i].Height() > stackedHeight*height && boxes[i].Width() < maxCellLength*height && !slices.ContainsFunc(readings[i].chars, character.isSureCJK)
	}
	isRow := func(i int) bool {
		return readings[i].box.turn == 0 && readings[i].box.height <= stackedHeight*height && readings[i].score() >= clearScore
	}
	// rows counts the cells in each stack. Ink that is no cell shows that the box is something else.
	rows, other := map[int]int{}, map[int]bool{}
	var free []document.Box
	for _, c := range components {
		mark := document.Box{X0: float64(c.Min.X), Y0: float64(c.Min.Y), X1: float64(c.Max.X), Y1: float64(c.Max.Y)}
		if mark.Height() < height && mark.Width() < maxCellLength*height && find(mark, func(i int) bool { return !mayBeStack(i) && boxes[i].Holds(mark) }) < 0 {
			free = append(free, mark)
		} else if mark.Height() >= height {
			// The cells would lack this mark, which may be a capital of a word in large type.
			other[find(mark, func(i int) bool { return boxes[i].Intersect(mark) == mark && readings[i].score() >= noiseScore })] = true
		}
	}
	for _, run := range letterRuns(free, height, bounds) {
		stack := find(run, func(i int) bool { return boxes[i].Holds(run) })
		level := find(document.Box{X0: bounds.X0, Y0: run.CenterY(), X1: bounds.X1, Y1: run.CenterY()}, func(i int) bool {
			return isRow(i) && math.Abs(readings[i].box.y-run.CenterY()) < maxRowOffset*height && boxes[i].OverlapX(run) < 0
		})
		column := run
		column.Y0, column.Y1 = run.Y0-columnReach*height, run.Y1+columnReach*height
		if level < 0 || run.Width() > maxCellLength*height || run.Height() > height ||
			stack < 0 && find(column, func(i int) bool { return isRow(i) && boxes[i].Width() < 2*maxCellLength*height }) < 0 {
			other[stack] = true
			continue
		}
		rows[stack]++
		cells = append(cells, missedCell{lineBox{x: run.CenterX(), y: run.CenterY(), length: run.Width() + height/2, height: height}, stack})
	}
	return slices.DeleteFunc(cells, func(c missedCell) bool { return c.stack >= 0 && (other[c.stack] || rows[c.stack] < 2) })
}

// usualHeight returns the median height of the clearly read upright lines. It returns 0 if they are
// too few for a table, or if most of the text runs another way.
func usualHeight(readings []reading) float64 {
	const minLines = 6
	var heights []float64
	for _, r := range readings {
		if r.box.turn == 0 && r.score() >= clearScore && slices.ContainsFunc(r.chars, func(c character) bool { return !unicode.IsPunct(unicodes.First(c.text)) }) {
			heights = append(heights, r.box.height)
		}
	}
	if len(heights) < max(minLines, len(readings)/2) {
		return 0
	}
	slices.Sort(heights)
	return heights[len(heights)/2]
}

// letterRuns returns the bounding box of each run of letters that stand side by side. Points and
// signs widen a run, but make none.
func letterRuns(marks []document.Box, height float64, bounds document.Box) (runs []document.Box) {
	isLetter := func(mark document.Box) bool { return mark.Height() >= minLetterHeight*height }
	index, sets := geometry.NewIndex(bounds, len(marks), func(i int) document.Box { return marks[i] }), geometry.NewSets(len(marks))
	for i, mark := range marks {
		gap := maxSignGap * height
		if isLetter(mark) {
			gap = maxLetterGap * height
		}
		for j := range index.Touching(document.Box{X0: mark.X0 - gap, Y0: mark.Y0, X1: mark.X1 + gap, Y1: mark.Y1}) {
			if isLetter(marks[j]) && mark.OverlapY(marks[j]) >= min(mark.Height(), marks[j].Height())/3 {
				sets.Join(i, j)
			}
		}
	}
	for _, group := range geometry.Group(sets, marks) {
		var all, letters document.Box
		for _, mark := range group {
			if all = all.Union(mark); isLetter(mark) {
				letters = letters.Union(mark)
			}
		}
		if letters.Area() > 0 {
			runs = append(runs, document.Box{X0: all.X0, Y0: letters.Y0, X1: all.X1, Y1: letters.Y1})
		}
	}
	return runs
}

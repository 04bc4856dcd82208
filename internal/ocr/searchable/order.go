package searchable

import (
	"cmp"
	"slices"

	"vlmocr/document"
	"vlmocr/internal/geometry"
)

// step is a way in which the text may go on after a slot.
type step struct {
	to   int
	move move
	// extra is added to the cost of the move.
	extra float64
}

type move int

const (
	alongLine move = iota
	// overSpace crosses a wide space of a justified line, and overGap one between cells.
	overSpace
	overGap
	// toLineBelow stays in the column, and toNextRow goes down to an earlier one.
	toLineBelow
	toNextRow
	// toCellBeside goes to the right and up or down, as between cells of several lines.
	toCellBeside
)

// moveCosts depend on what the next token begins.
var moveCosts = [...][boundaries]float64{
	alongLine:    {nothing: 0, newBlock: 3, newRow: 6, newCell: 2},
	overSpace:    {nothing: 0.5, newBlock: 3, newRow: 6, newCell: 0},
	overGap:      {nothing: 3, newBlock: 2, newRow: 6, newCell: 0},
	toLineBelow:  {nothing: 0.3, newBlock: 0, newRow: 1, newCell: 6},
	toNextRow:    {nothing: 3, newBlock: 1, newRow: 0, newCell: 6},
	toCellBeside: {nothing: 6, newBlock: 4, newRow: 6, newCell: 1},
}

// skipSlotCost is for a bullet, a speck or a word that the text lacks.
const skipSlotCost = 2.5

func (s step) cost(next *token) float64 { return moveCosts[s.move][next.begins] + s.extra }

// line is the slots from first to last, with their box on the straightened page.
type line struct {
	first, last int
	box         document.Box
}

// lines returns the boxes so that the page's text runs from left to right, mirrored if need be.
func (a *aligner) lines() (lines []line) {
	if len(a.slots) == 0 {
		return nil
	}
	origin := document.PlacedWord{Angle: a.mainAngle()}
	current := line{}
	for i, s := range a.slots {
		x, y := geometry.Offset(origin, s.PlacedWord)
		if a.rightToLeft {
			x = -x
		}
		current.last, current.box = i, current.box.Union(geometry.BoxAround(x, y, s.Box.Width(), s.Box.Height()))
		if s.endsLine {
			lines, current = append(lines, current), line{first: i + 1}
		}
	}
	return lines
}

// mainAngle returns the direction of most of the slots.
func (a *aligner) mainAngle() float64 {
	var angles [4][]float64
	for _, s := range a.slots {
		angles[turnOf(s.PlacedWord)] = append(angles[turnOf(s.PlacedWord)], s.Angle)
	}
	return percentile(slices.MaxFunc(angles[:], func(x, y []float64) int { return cmp.Compare(len(x), len(y)) }), 0.5)
}

// percentile sorts the values, which must not be empty.
func percentile(values []float64, fraction float64) float64 {
	slices.Sort(values)
	return values[int(fraction*float64(len(values)-1)+0.5)]
}

// steps lists the likely steps from each slot. They follow both prose and tables, so that
// no reading order has to be guessed: the text itself decides.
func (a *aligner) steps() [][]step {
	lines := a.lines()
	near := neighboursOf(lines)
	steps := make([][]step, len(a.slots))
	for i, l := range lines {
		for _, s := range near.next(i) {
			next := lines[s.to]
			steps[l.last] = append(steps[l.last], step{next.first, s.move, s.extra})
			if next.last > next.first {
				steps[l.last] = append(steps[l.last], step{next.first + 1, s.move, s.extra + skipSlotCost})
			}
			if l.last > l.first {
				steps[l.last-1] = append(steps[l.last-1], step{next.first, s.move, s.extra + skipSlotCost})
			}
		}
		for s := l.first; s < l.last; s++ {
			steps[s] = append(steps[s], step{to: s + 1})
			if s+2 <= l.last {
				steps[s] = append(steps[s], step{to: s + 2, extra: skipSlotCost})
			}
		}
	}
	return steps
}

// neighbours has, for each line, the nearest on each side, or -1.
type neighbours struct {
	lines                     []line
	right, left, above, below []int
}

func neighboursOf(lines []line) neighbours {
	none := func() []int { return slices.Repeat([]int{-1}, len(lines)) }
	n := neighbours{lines, none(), none(), none(), none()}
	for i, l := range lines {
		for j, other := range lines {
			switch b := other.box; {
			case inOneRow(b, l.box):
				if b.X0 > l.box.X0 && (n.right[i] < 0 || b.X0 < lines[n.right[i]].box.X0) {
					n.right[i] = j
				} else if b.X0 < l.box.X0 && (n.left[i] < 0 || b.X0 > lines[n.left[i]].box.X0) {
					n.left[i] = j
				}
			case b.OverlapX(l.box) <= 0:
			case b.CenterY() > l.box.CenterY():
				if n.below[i] < 0 || comesBefore(b, lines[n.below[i]].box) {
					n.below[i] = j
				}
			case n.above[i] < 0 || b.Y0 > lines[n.above[i]].box.Y0:
				n.above[i] = j
			}
		}
	}
	return n
}

func inOneRow(a, b document.Box) bool { return a.OverlapY(b) > min(a.Height(), b.Height())/2 }

func comesBefore(a, b document.Box) bool {
	if inOneRow(a, b) {
		return a.X0 < b.X0
	}
	return a.CenterY() < b.CenterY()
}

const (
	// maxWideSpace, in ems, is the widest space of a justified line.
	maxWideSpace = 2.5
	// maxCellLines is how far up and down the next cell is looked for, and maxCellsInRow how far
	// back the start of the next row.
	maxCellLines, maxCellsInRow = 6, 32
	// detourCost is for each line that a step passes.
	detourCost = 0.3
)

// next returns the steps from a line. Each leads to a line's index.
func (n neighbours) next(from int) (steps []step) {
	add := func(to int, m move, extra float64) {
		if to >= 0 && to != from && !slices.ContainsFunc(steps, func(s step) bool { return s.to == to && s.move == m }) {
			steps = append(steps, step{to, m, extra})
		}
	}
	box := n.lines[from].box
	if r := n.right[from]; r >= 0 && n.isSpaceBetween(from, r) {
		add(r, overSpace, 0)
	} else {
		add(r, overGap, 0)
	}
	// The line below may begin under an earlier part of this one.
	add(n.below[from], toLineBelow, 0)
	inColumn := true
	for i, count := from, 0; i >= 0 && count < maxCellsInRow; i, count = n.left[i], count+1 {
		if inColumn {
			add(n.below[i], toLineBelow, 0)
		}
		// A row's first cell may have more lines than its last.
		for below, lines := n.below[i], 0; below >= 0 && lines < maxCellLines; below, lines = n.below[below], lines+1 {
			if n.left[i] < 0 || n.left[below] < 0 && lines == 0 {
				add(n.rowStart(below), toNextRow, 3*detourCost*float64(lines))
			}
		}
		inColumn = inColumn && n.left[i] >= 0 && n.isSpaceBetween(n.left[i], i)
	}
	if below := n.below[from]; below >= 0 {
		add(n.rowStart(below), toNextRow, detourCost)
	}
	for i, lines := n.above[from], 1; i >= 0 && lines < maxCellLines; i, lines = n.above[i], lines+1 {
		add(n.right[i], toCellBeside, detourCost*float64(lines))
	}
	// Cells may be centred between two lines.
	for j, other := range n.lines {
		if b := other.box; b.X0 > box.X1 && !inOneRow(b, box) && b.OverlapY(box) > -box.Height()/2 && (n.left[j] < 0 || n.lines[n.left[j]].box.X0 < box.X1) {
			add(j, toCellBeside, detourCost)
		}
	}
	return steps
}

func (n neighbours) isSpaceBetween(left, right int) bool {
	return -n.lines[left].box.OverlapX(n.lines[right].box) < maxWideSpace*n.lines[left].box.Height()
}

func (n neighbours) rowStart(i int) int {
	for n.left[i] >= 0 {
		i = n.left[i]
	}
	return i
}

package ink

import (
	"cmp"
	"image"
	"slices"

	"vlmocr/internal/geometry"
)

// Text estimates how much is written in an image, without reading it. It errs low:
// faint, skewed and scattered writing is not counted.
type Text struct {
	// Characters counts those that stand in lines, without the spaces.
	Characters int `json:"characters"`
	// InLongLines counts those in lines that are too long to be a figure's labels.
	InLongLines int `json:"in_long_lines"`
}

const (
	// textContrast leaves out what shows through thin paper.
	textContrast = 60
	// minLetterPixels is the least height at which a letter differs from noise.
	minLetterPixels = 4
	// minLineMarks in a row don't line up by chance.
	minLineMarks = 4
	// longLine, in characters, is about five words.
	longLine = 25
	// maxFill of its bounding box is ink in a letter. Dots and bars have more.
	maxFill = 0.75
)

// mark is a connected piece of ink: a letter, or letters that touch.
type mark struct {
	image.Rectangle
	pixels int
}

// CountText estimates the text in an upright image. In nearly every script a
// character is about as wide as the usual mark of its line is high.
func CountText(img image.Image) (text Text) {
	s := newScanner(img)
	marks := slices.DeleteFunc(s.marks(), func(m mark) bool {
		const maxAspect = 12 // a long word; a rule is flatter
		return m.Dy() < minLetterPixels || m.Dx() > maxAspect*m.Dy()
	})
	for _, line := range chainLines(marks, s.height) {
		n := countCharacters(line)
		if text.Characters += n; n >= longLine {
			text.InLongLines += n
		}
	}
	return text
}

// marks labels the connected components, a run of pixels at a time.
func (s *scanner) marks() []mark {
	var runs []mark
	var sets geometry.Sets
	background := 0
	isInk := func(x, y int) bool {
		if x%8 == 0 { // it changes only from tile to tile
			background = s.backgroundAt(x, y)
		}
		contrast := background - s.gray(x, y)
		return max(contrast, -contrast) >= textContrast
	}
	above := 0
	for y := range s.height {
		rowStart := len(runs)
		for x := 0; x < s.width; x++ {
			start := x
			for x < s.width && isInk(x, y) {
				x++
			}
			if x == start {
				continue
			}
			runs, sets = append(runs, mark{image.Rect(start, y, x, y+1), x - start}), append(sets, int32(len(runs)))
			for above < rowStart && runs[above].Max.X < start {
				above++
			}
			for i := above; i < rowStart && runs[i].Min.X <= x; i++ {
				sets.Join(i, len(runs)-1)
			}
		}
		above = rowStart
	}
	var marks []mark
	for i := len(runs) - 1; i >= 0; i-- { // a set's root is its first run
		if root := sets.Find(i); root == i {
			marks = append(marks, runs[i])
		} else {
			runs[root] = mark{runs[root].Union(runs[i].Rectangle), runs[root].pixels + runs[i].pixels}
		}
	}
	return marks
}

// chainLines links each mark to a neighbour of like height on its left.
func chainLines(marks []mark, height int) [][]mark {
	const maxHeightRatio, maxGapHeights = 2.5, 1.5
	slices.SortFunc(marks, func(a, b mark) int { return cmp.Compare(a.Min.X, b.Min.X) })
	sets := geometry.NewSets(len(marks))
	lastInRow := slices.Repeat([]int{-1}, height)
	for i, m := range marks {
		if j := lastInRow[(m.Min.Y+m.Max.Y)/2]; j >= 0 {
			low, high := float64(min(m.Dy(), marks[j].Dy())), float64(max(m.Dy(), marks[j].Dy()))
			if gap := float64(m.Min.X - marks[j].Max.X); high <= maxHeightRatio*low && gap <= maxGapHeights*high && gap > -low/2 {
				sets.Join(i, j)
			}
		}
		for y := m.Min.Y; y < m.Max.Y; y++ {
			lastInRow[y] = i
		}
	}
	return geometry.Group(sets, marks)
}

// countCharacters returns 0 for marks that only happen to be neighbours, as in a photograph.
func countCharacters(line []mark) int {
	if len(line) < minLineMarks {
		return 0
	}
	var heights []int
	width, aligned, solid := 0, 0, 0
	for i, m := range line {
		heights, width = append(heights, m.Dy()), width+m.Dx()
		if float64(m.pixels) > maxFill*float64(m.Dx()*m.Dy()) {
			solid++
		}
		if i > 0 {
			near := func(a, b int) bool { return 5*max(a-b, b-a) <= m.Dy() }
			if near(m.Max.Y, line[i-1].Max.Y) || near(m.Min.Y, line[i-1].Min.Y) {
				aligned++
			}
		}
	}
	if 3*aligned < 2*(len(line)-1) || 2*solid > len(line) {
		return 0
	}
	slices.Sort(heights)
	return width / heights[len(heights)/2]
}

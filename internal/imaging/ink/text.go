package ink

import (
	"cmp"
	"image"
	"slices"

	"vlmocr/internal/geometry"
	"vlmocr/internal/imaging/raster"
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
type mark = raster.Component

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

// marks finds the connected components of what stands out clearly from its background.
func (s *scanner) marks() []mark {
	return raster.Label(s.height, func(y int, runs raster.Runs) raster.Runs {
		row := s.row(y)
		for left := 0; left < s.width; left += tileSize {
			background := s.backgroundAt(left, y)
			for i, gray := range row[left:min(left+tileSize, s.width)] {
				if contrast := background - int(gray); contrast >= textContrast || contrast <= -textContrast {
					runs = runs.Add(left + i)
				}
			}
		}
		return runs
	})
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
		if float64(m.Pixels) > maxFill*float64(m.Dx()*m.Dy()) {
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

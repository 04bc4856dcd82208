// Package ink tells from pixels whether anything is written on a page. Start
// with [Measure].
package ink

import (
	"image"
	"slices"
)

// Amount is how much a page has on it.
type Amount int

// The amounts.
const (
	// None is bare paper, with at most specks and what shows through from behind.
	None Amount = iota
	// Little is a few marks: a word or two, or punch holes and a scanner's edge.
	Little
	Plenty
)

const (
	// minContrast, in grey levels from the paper around, lies between what shows
	// through a sheet (up to about 20) and light pencil (from about 35).
	minContrast = 27
	// minMarkPoints is the height of a small letter; dust is smaller.
	minMarkPoints = 3.5
	// The bounds in pixels hold when an image file says nothing true about its size.
	minMarkPixels, maxMarkPixels = 4, 10
	// strayMarks of under twice the least size are specks that happen to touch.
	strayMarks = 2
	// plentyMarks is about a line of print.
	plentyMarks = 40
	// tile is the side of the squares in which the paper's shade is taken as even.
	tile = 32
)

// Measure counts the marks in a picture that has so many pixels to a point. It
// stops early, so a page of text costs little.
func Measure(img image.Image, pixelsPerPoint float64) Amount {
	s := newSheet(img)
	minSize := min(max(int(minMarkPoints*pixelsPerPoint), minMarkPixels), maxMarkPixels)
	marks, large := 0, false
	for y := 0; y < s.height; y += 2 { // a mark that counts is seldom one pixel thin
		for x := range s.width {
			if !s.takeInk(x, y) {
				continue
			}
			size := s.traceMark(x, y)
			if size < minSize {
				continue
			}
			large = large || size >= 2*minSize
			if marks++; marks >= plentyMarks {
				return Plenty
			}
		}
	}
	if large || marks > strayMarks {
		return Little
	}
	return None
}

type sheet struct {
	width, height int
	shade         func(x, y int) int
	// paper holds each tile's shade plus one, and 0 until it is needed.
	paper   []int
	columns int
	seen    []bool
	stack   []image.Point
}

func newSheet(img image.Image) *sheet {
	bounds := img.Bounds()
	s := &sheet{width: bounds.Dx(), height: bounds.Dy(), columns: bounds.Dx()/tile + 1}
	s.paper, s.seen = make([]int, s.columns*(s.height/tile+1)), make([]bool, s.width*s.height)
	// In colour the darkest channel counts, so that yellow ink is ink.
	switch img := img.(type) {
	case *image.Gray:
		s.shade = func(x, y int) int { return int(img.Pix[y*img.Stride+x]) }
	case *image.RGBA:
		s.shade = func(x, y int) int { return int(slices.Min(img.Pix[y*img.Stride+4*x:][:3])) }
	default:
		s.shade = func(x, y int) int {
			r, g, b, _ := img.At(bounds.Min.X+x, bounds.Min.Y+y).RGBA()
			return int(min(r, g, b) >> 8)
		}
	}
	return s
}

// paperAt is the median shade of the tile, so that chalk on a board is ink too.
func (s *sheet) paperAt(x, y int) int {
	const step = 4
	known := &s.paper[y/tile*s.columns+x/tile]
	if *known == 0 {
		shades := make([]int, 0, tile*tile/(step*step))
		left, top := x-x%tile, y-y%tile
		for y := top; y < min(top+tile, s.height); y += step {
			for x := left; x < min(left+tile, s.width); x += step {
				shades = append(shades, s.shade(x, y))
			}
		}
		slices.Sort(shades)
		*known = shades[len(shades)/2] + 1
	}
	return *known - 1
}

// takeInk reports whether a pixel is ink that no mark has yet, and takes it.
func (s *sheet) takeInk(x, y int) bool {
	if x < 0 || y < 0 || x >= s.width || y >= s.height || s.seen[y*s.width+x] {
		return false
	}
	contrast := s.paperAt(x, y) - s.shade(x, y)
	s.seen[y*s.width+x] = true
	return max(contrast, -contrast) >= minContrast
}

// traceMark takes all the ink that touches a pixel, and gives its longer side.
func (s *sheet) traceMark(x, y int) int {
	extent := image.Rect(x, y, x+1, y+1)
	for s.stack = append(s.stack, image.Pt(x, y)); len(s.stack) > 0; {
		p := s.stack[len(s.stack)-1]
		s.stack = s.stack[:len(s.stack)-1]
		extent = extent.Union(image.Rect(p.X, p.Y, p.X+1, p.Y+1))
		for y := p.Y - 1; y <= p.Y+1; y++ {
			for x := p.X - 1; x <= p.X+1; x++ {
				if s.takeInk(x, y) {
					s.stack = append(s.stack, image.Pt(x, y))
				}
			}
		}
	}
	return max(extent.Dx(), extent.Dy())
}

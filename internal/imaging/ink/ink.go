// Package ink detects blank pages from their pixels. Start with [Measure].
package ink

import "image"

// Amount is how much content a page has.
type Amount int

// The amounts.
const (
	// None is a blank page, with at most specks and bleed-through from the other side.
	None Amount = iota
	// Little is a few marks: a word or two, or punch holes and the scanner's edge.
	Little
	Plenty
)

const (
	// minContrast, in gray levels from the local background, lies between bleed-through (up to
	// about 20) and light pencil (from about 35).
	minContrast = 27
	// minMarkPoints is the height of a small letter; dust is smaller.
	minMarkPoints = 3.5
	// These bounds in pixels guard against an image file whose stated size is wrong.
	minMarkPixels, maxMarkPixels = 4, 10
	// Up to maxNoiseMarks marks of under twice the minimum size are treated as specks that
	// happen to touch.
	maxNoiseMarks = 2
	// plentyMarks is about one line of text.
	plentyMarks = 40
	// tileSize is the side of the squares within which the background is assumed to be uniform.
	tileSize = 32
)

// Measure classifies an image by its number of marks (connected components of ink). It stops
// early, so a page of text is cheap.
func Measure(img image.Image, pixelsPerPoint float64) Amount {
	s := newScanner(img)
	minSize := min(max(int(minMarkPoints*pixelsPerPoint), minMarkPixels), maxMarkPixels)
	marks, large := 0, false
	for y := 0; y < s.height; y += 2 { // a mark large enough to count is rarely one pixel tall
		background := 0
		for x, gray := range s.row(y) {
			if x%tileSize == 0 {
				background = s.backgroundAt(x, y)
			}
			if contrast := background - int(gray); max(contrast, -contrast) < minContrast || !s.visitInk(x, y) {
				continue
			}
			size := s.floodFill(x, y)
			if size < minSize {
				continue
			}
			large = large || size >= 2*minSize
			if marks++; marks >= plentyMarks {
				return Plenty
			}
		}
	}
	if large || marks > maxNoiseMarks {
		return Little
	}
	return None
}

type scanner struct {
	width, height int
	gray          func(x, y int) int
	// row returns the gray levels of a row, valid until the next call.
	row func(y int) []byte
	// background caches each tile's gray level plus one; 0 means not computed yet.
	background []int
	columns    int
	seen       []bool
	stack      []image.Point
}

func newScanner(img image.Image) *scanner {
	bounds := img.Bounds()
	s := &scanner{width: bounds.Dx(), height: bounds.Dy(), columns: bounds.Dx()/tileSize + 1}
	s.background = make([]int, s.columns*(s.height/tileSize+1))
	converted := make([]byte, s.width)
	s.row = func(y int) []byte {
		for x := range converted {
			converted[x] = byte(s.gray(x, y))
		}
		return converted
	}
	// In colour the darkest channel counts, so that yellow ink is ink.
	switch img := img.(type) {
	case *image.Gray:
		s.gray = func(x, y int) int { return int(img.Pix[y*img.Stride+x]) }
		s.row = func(y int) []byte { return img.Pix[y*img.Stride:][:s.width] }
	case *image.RGBA:
		s.gray = func(x, y int) int {
			pixel := img.Pix[y*img.Stride+4*x:][:3]
			return int(min(pixel[0], pixel[1], pixel[2]))
		}
	default:
		s.gray = func(x, y int) int {
			r, g, b, _ := img.At(bounds.Min.X+x, bounds.Min.Y+y).RGBA()
			return int(min(r, g, b) >> 8)
		}
	}
	return s
}

// backgroundAt returns the median gray level of the pixel's tile, so that light text on a dark
// background counts as ink too.
func (s *scanner) backgroundAt(x, y int) int {
	cached := &s.background[y/tileSize*s.columns+x/tileSize]
	if *cached == 0 {
		*cached = s.medianGray(x-x%tileSize, y-y%tileSize) + 1
	}
	return *cached - 1
}

func (s *scanner) medianGray(left, top int) int {
	const step = 4
	var counts [256]uint8
	samples := 0
	for y := top; y < min(top+tileSize, s.height); y += step {
		for x := left; x < min(left+tileSize, s.width); x += step {
			counts[s.gray(x, y)]++
			samples++
		}
	}
	gray := len(counts) // paper is light, so the search is shorter from there
	for lighter := 0; lighter < samples-samples/2; lighter += int(counts[gray]) {
		gray--
	}
	return gray
}

// visitInk marks a pixel as visited, and reports whether it is ink that wasn't visited before.
func (s *scanner) visitInk(x, y int) bool {
	if s.seen == nil {
		s.seen = make([]bool, s.width*s.height)
	}
	if x < 0 || y < 0 || x >= s.width || y >= s.height || s.seen[y*s.width+x] {
		return false
	}
	contrast := s.backgroundAt(x, y) - s.gray(x, y)
	s.seen[y*s.width+x] = true
	return max(contrast, -contrast) >= minContrast
}

// floodFill visits all the ink connected to a pixel, and returns the longer side of its bounding box.
func (s *scanner) floodFill(x, y int) int {
	extent := image.Rect(x, y, x+1, y+1)
	for s.stack = append(s.stack, image.Pt(x, y)); len(s.stack) > 0; {
		p := s.stack[len(s.stack)-1]
		s.stack = s.stack[:len(s.stack)-1]
		extent = extent.Union(image.Rect(p.X, p.Y, p.X+1, p.Y+1))
		for y := p.Y - 1; y <= p.Y+1; y++ {
			for x := p.X - 1; x <= p.X+1; x++ {
				if s.visitInk(x, y) {
					s.stack = append(s.stack, image.Pt(x, y))
				}
			}
		}
	}
	return max(extent.Dx(), extent.Dy())
}

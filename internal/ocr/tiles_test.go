package ocr

import (
	"slices"
	"strings"
	"testing"

	"vlmocr/document"
)

const letterWidth = 10

// tileOf shows a line that begins at (0, y), as far as it lies in the box. shift moves the words'
// boxes, as no two readings agree exactly.
func tileOf(box document.Box, text string, y, shift float64) tile {
	line := measuredLine{size: letterWidth}
	spaced := true
	for i, c := range []rune(text) {
		letter := document.Box{X0: float64(i * letterWidth), Y0: y, X1: float64((i + 1) * letterWidth), Y1: y + letterWidth}
		if c == ' ' || !box.Contains(letter) {
			spaced = true
			continue
		}
		if spaced {
			line.words, spaced = append(line.words, Word{}), false
		}
		w := &line.words[len(line.words)-1]
		w.Text, w.Box = w.Text+string(c), w.Box.Union(document.Box{X0: letter.X0 + shift, Y0: y + shift, X1: letter.X1 + shift, Y1: letter.Y1 + shift})
	}
	return tile{content{lines: []measuredLine{line}}, box}
}

func stitchedLines(tiles []tile, area document.Box) (lines []string) {
	for _, l := range stitch(tiles, area).lines {
		var words []string
		for _, w := range l.words {
			words = append(words, w.Text)
		}
		lines = append(lines, strings.Join(words, " "))
	}
	return lines
}

func TestLinesAtSeamsAreNeitherCutNorDoubled(t *testing.T) {
	area := document.Box{X1: 600, Y1: 400}
	for _, text := range []string{
		"the seam lies in the middle words of this long line of text",
		"see https://example.org/a/very/long/address/in/one/word too",
		"市议会审议了明年的预算草案并批准了修缮道路学校和医院的十二项支出居民可以在三月十五日之前提出意见市议会将于周四开会",
	} {
		for _, y := range []float64{50, 161, 195, 229} { // clear of the seam across, and on it
			for _, shift := range []float64{-1.5, 1.5} {
				var tiles []tile
				for i, box := range splitIntoTiles(area, 200) {
					tiles = append(tiles, tileOf(box.Grow(40).Intersect(area), text, y, shift*float64(1-i%2*2)/2))
				}
				if got := stitchedLines(tiles, area); !slices.Equal(got, []string{text}) {
					t.Errorf("at %g: %q", y, got)
				}
			}
		}
	}
}

func TestEqualLinesOnDifferentRowsBothStay(t *testing.T) {
	area := document.Box{X1: 600, Y1: 400}
	tiles := []tile{tileOf(document.Box{X1: 600, Y1: 240}, "total 12", 190, 0), tileOf(document.Box{Y0: 160, X1: 600, Y1: 400}, "total 12", 201, 0)}
	if got := stitchedLines(tiles, area); len(got) != 2 {
		t.Errorf("%q", got)
	}
}

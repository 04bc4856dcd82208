package ocr

import (
	"strings"
	"testing"

	"vlmocr/document"
)

func TestHeadingsStayWithTheirColumns(t *testing.T) {
	line := func(text string, x0, x1, y float64) uprightLine {
		return uprightLine{measuredLine{words: []Word{{Text: text}}}, document.Box{X0: x0, Y0: y, X1: x1, Y1: y + 10}}
	}
	lines := []uprightLine{
		line("address", 200, 300, 0), line("abstract", 90, 140, 26), line("introduction", 260, 340, 26),
		line("left", 0, 240, 50), line("right", 260, 500, 50),
	}
	sortRegion(lines, 10)
	var got []string
	for _, l := range lines {
		got = append(got, l.words[0].Text)
	}
	if strings.Join(got, " ") != "address abstract left introduction right" {
		t.Error(got)
	}
}

func TestATableWithTwoWideHeadingsIsOrderedByRows(t *testing.T) {
	var lines []uprightLine
	add := func(x0, x1, y float64) {
		lines = append(lines, uprightLine{box: document.Box{X0: x0, Y0: y, X1: x1, Y1: y + 10}})
	}
	add(0, 120, 0)
	add(200, 320, 0)
	for y := 14.0; y < 100; y += 14 {
		for _, x := range []float64{0, 80, 200, 280} {
			add(x, x+30, y)
		}
	}
	sortRegion(lines, 10)
	for i := 1; i < len(lines); i++ {
		if lines[i].box.Y0 < lines[i-1].box.Y0 {
			t.Fatalf("%v comes after %v", lines[i].box, lines[i-1].box)
		}
	}
}

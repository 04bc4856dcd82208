package ppocr

import (
	"fmt"
	"image"
	"strings"
	"testing"

	"vlmocr/document"
)

func scored(text string, score float32, box lineBox) reading {
	r := reading{box: box}
	for _, c := range text {
		r.chars = append(r.chars, character{text: string(c), score: score})
	}
	return r
}

func (r reading) String() (text string) {
	for _, c := range r.chars {
		text += c.text
	}
	return text
}

func TestMissedCellsAreThoseInARowAndAColumn(t *testing.T) {
	// Eight rows, 30 pixels apart, have a label. The first two have an amount too.
	var table []reading
	for row := range 8 {
		table = append(table, scored("label", 1, lineBox{x: 100, y: 100 + 30*float64(row), length: 120, height: 30}))
	}
	table = append(table, scored("1.5", 1, lineBox{x: 400, y: 100, length: 50, height: 30}), scored("2.5", 1, lineBox{x: 400, y: 130, length: 50, height: 30}))
	amount := func(x, y int) []image.Rectangle {
		return []image.Rectangle{image.Rect(x-15, y-8, x-5, y+8), image.Rect(x-2, y+5, x+1, y+8), image.Rect(x+5, y-8, x+15, y+8)}
	}
	down := []reading{scored("35", 0.9, lineBox{x: 400, y: 175, length: 64, height: 44, turn: 1})}
	// "Tables" in twice the usual size: only its small letters are as low as a cell's.
	title := []reading{scored("Tables", 0.99, lineBox{x: 700, y: 157, length: 150, height: 60})}
	letters := []image.Rectangle{
		image.Rect(635, 139, 659, 171), image.Rect(662, 149, 680, 171), image.Rect(684, 139, 704, 171),
		image.Rect(708, 139, 714, 171), image.Rect(718, 149, 738, 171), image.Rect(742, 149, 758, 171),
	}
	for name, c := range map[string]struct {
		more []reading
		ink  []image.Rectangle
		want string
	}{
		"missed":            {nil, amount(400, 160), "400,160 in -1;"},
		"stacked":           {down, append(amount(400, 160), amount(400, 190)...), "400,160 in 10;400,190 in 10;"},
		"a large word":      {title, letters, ""},
		"already read":      {nil, amount(400, 130), ""},
		"between rows":      {nil, amount(400, 175), ""},
		"in no column":      {nil, amount(700, 160), ""},
		"a speck":           {nil, []image.Rectangle{image.Rect(398, 158, 402, 162)}, ""},
		"a label that runs": {down, []image.Rectangle{image.Rect(392, 153, 408, 165), image.Rect(392, 168, 408, 180), image.Rect(392, 183, 408, 195)}, ""},
	} {
		got := ""
		for _, cell := range findMissedCells(append(table[:10:10], c.more...), c.ink, document.Box{X1: 1000, Y1: 500}) {
			got += fmt.Sprintf("%g,%g in %d;", cell.box.x, cell.box.y, cell.stack)
		}
		if got != c.want {
			t.Errorf("%s: %q", name, got)
		}
	}
}

func TestAStackIsReplacedOnlyByAllOfItsCells(t *testing.T) {
	stack, cells := []reading{scored("EB", 0.95, lineBox{})}, []missedCell{{stack: 0}, {stack: 0}, {stack: -1}}
	for score, want := range map[float32]string{0.99: "[E B]", 0.6: "[EB]"} {
		read := []reading{scored("E", 1, lineBox{}), scored("B", score, lineBox{}), scored("·", 1, lineBox{})}
		if got := fmt.Sprint(withCells(stack, cells, read)); got != want {
			t.Errorf("with a score of %g: %s", score, got)
		}
	}
}

func TestDecimalsFollowThePage(t *testing.T) {
	points, commas := strings.Fields("1.5 2.5 3.5 4.5 5.5"), strings.Fields("1,5 2,5 3,5 4,5 5,5")
	for _, c := range []struct {
		page       []string
		text       string
		isDoubtful bool
		want       string
	}{
		{points, "492,1", true, "492.1"},
		{points, "0,061", true, "0.061"},
		{points, "41. 9", false, "41.9"},
		{commas, "41, 9", false, "41,9"},
		{points, "492,1", false, "492,1"},
		{points, "1,076", true, "1,076"},
		{points, "1, 2", false, "1, 2"},
		{points, "5, 10", true, "5, 10"},
		{commas, "492,1", true, "492,1"},
		{points[:2], "492,1", true, "492,1"},
	} {
		readings := []reading{scored(c.text, 1, lineBox{})}
		if c.isDoubtful {
			readings[0].chars[strings.Index(c.text, ",")].other = "."
		}
		for _, text := range c.page {
			readings = append(readings, scored(text, 1, lineBox{}))
		}
		if mendDecimals(readings); readings[0].String() != c.want {
			t.Errorf("%+v: %s", c, readings[0])
		}
	}
}

func TestAColumnKeepsItsOwnSeparator(t *testing.T) {
	var readings []reading
	for _, item := range strings.Fields("1.1 1.2 1.3") {
		readings = append(readings, scored(item, 1, lineBox{x: 100, length: 40}))
	}
	for _, price := range strings.Fields("1,50 2,50 3,50 4,50 5,50 6,50 7,50 8,50 9.50") {
		readings = append(readings, scored(price, 1, lineBox{x: 400, length: 50}))
	}
	item, price := &readings[2], &readings[len(readings)-1]
	item.chars[1].other, price.chars[1].other = ",", ","
	if mendDecimals(readings); item.String() != "1.3" || price.String() != "9,50" {
		t.Errorf("got %s and %s", item, price)
	}
}

func TestABarIsDroppedOnlyIfItIsARulingLine(t *testing.T) {
	for want, marks := range map[string][]span{"7": {{10, 30}}, "7|": {{10, 30}, {42, 45}}} {
		r := reading{box: lineBox{length: 60, height: lineHeight}, size: fullSize, inked: make([]bool, 60), marks: marks,
			chars: []character{{text: "7", x: 20, score: 1}, {text: "|", x: 44, score: 1}}}
		for _, m := range marks {
			for x := m.from; x < m.to; x++ {
				r.inked[x] = true
			}
		}
		if words := r.line().Words; len(words) != 1 || words[0].Text != want {
			t.Errorf("%v, want %s", words, want)
		}
	}
}

func TestAPageIsCoarseIfMostLinesAreSmall(t *testing.T) {
	small, large := lineBox{height: 12}, lineBox{height: 40}
	if !isCoarse([]lineBox{small, small, large}) || isCoarse([]lineBox{small, large, large}) {
		t.Error("a page is judged by a minority of its lines")
	}
}

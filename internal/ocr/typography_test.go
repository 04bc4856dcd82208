package ocr

import (
	"math"
	"testing"

	"golang.org/x/image/font/gofont/goregular"

	"vlmocr/document"
)

func TestRulingLinesAndAdjacentLinesDoNotEnlargeAWord(t *testing.T) {
	e := newFakeEngine()
	e.drawText(goregular.TTF, 10, 20, 30, 1, "Ships paying by weight gave up their berths in May")
	e.drawText(goregular.TTF, 10, 20, 70, 1, "Balanced")
	e.drawRule(19, 40, 19, 100)
	e.drawText(goregular.TTF, 10, 200, 70, 1, "15")
	e.drawRule(150, 61, 300, 61)
	e.drawText(goregular.TTF, 10, 20, 140, 1, "DATE")
	e.drawText(goregular.TTF, 10, 20, 148.5, 1, "TIME")
	result := e.read(t, 1)
	for _, text := range []string{"Balanced", "15", "TIME"} {
		if size := result.word(text).Size; math.Abs(size-10) > 1 {
			t.Errorf("%s has size %g", text, size)
		}
	}
}

func TestOnlyATypewritersSpacesAreNarrowed(t *testing.T) {
	for _, c := range []struct{ usual, gap, want float64 }{{9, 9, 5}, {9, 16, 16}, {3, 9, 9}, {20, 20, 20}} {
		line := func(gap float64) measuredLine {
			return measuredLine{size: 10, words: []Word{{Text: "Not", Box: document.Box{X1: 20}}, {Text: "found", Box: document.Box{X0: 20 + gap, X1: 90}}}}
		}
		lines := []measuredLine{line(c.gap)}
		for range 10 {
			lines = append(lines, line(c.usual))
		}
		narrowWideSpaces(lines)
		if got := lines[0].words[1].Box.X0 - lines[0].words[0].Box.X1; got != c.want {
			t.Errorf("%+v: %g", c, got)
		}
	}
}

func TestStemsAreNoRuleAndARuleThatTouchesARowIsOne(t *testing.T) {
	e := newFakeEngine()
	e.drawText(goregular.TTF, 10, 20, 40, 1, "Ships paying by weight")
	e.drawRule(18, 30, 18, 50)
	e.drawText(goregular.TTF, 10, 20, 100, 1, "Coal insurance and harbour dues")
	e.drawText(goregular.TTF, 10, 200, 100, 1, "Grain and timber lease")
	e.drawRule(20, 101, 305, 101)
	if rules := e.read(t, 1).Page.Layer.Rules; len(rules) != 1 || rules[0].Width() < 280 {
		t.Error(rules)
	}
}

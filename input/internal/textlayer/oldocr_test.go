package textlayer

import (
	"strings"
	"testing"

	"vlmocr/document"
	"vlmocr/internal/mupdf/display"
)

func wordsOf(text string) (words []document.Word) {
	x := 0.0
	for word := range strings.FieldsSeq(text) {
		width := 5 * float64(len([]rune(word)))
		words = append(words, document.Word{Text: word, Size: 10, Spaced: true, Box: document.Box{X0: x, X1: x + width, Y1: 10}})
		x += width + 3
	}
	return words
}

func TestNonsenseOCRLayerIsPoor(t *testing.T) {
	const prose = "We can consider the curve as given by the equation, and then find the slope at every point. "
	for text, want := range map[string]bool{
		prose + `2 x dx -\- x dy -\- y dx = 0 , ^== dy _ 2 x + y ^ t . `:            true,
		prose + `the st~te of th~ w\\orld {n 19o5 `:                                 true,
		prose + prose + prose + `a stray ^ mark `:                                   false,
		prose + "A 1 2 3 <0.05 4.2** ~40 B 5 6 7 <.01 >12 1.5* «mot» ____ | | * - ": false,
		"水 火 木 金 土 日 月 山 川 田 " + prose + prose + "~ ":                               false,
	} {
		if got := isPoorOCR(wordsOf(strings.Repeat(text, 4))); got != want {
			t.Errorf("%q: %v", text, got)
		}
	}
}

func TestQuotesOfAnOCRLayerAreMended(t *testing.T) {
	words := wordsOf("said, ‘‘ I live.’’ and “‘Tis so’ too” in “ 12 ” a \" so \" b")
	mendQuotes(words)
	got := ""
	for _, w := range words {
		if w.Spaced {
			got += " "
		}
		got += w.Text
	}
	if got != " said, “I live.” and “‘Tis so’ too” in “ 12 ” a \" so \" b" {
		t.Error(got)
	}
}

func TestStraightQuoteJoinsTheNearerWordAfterIt(t *testing.T) {
	words := wordsOf(`helmet. " A pesane`)
	words[0].Box.X1 -= 4
	if mendQuotes(words); words[2].Spaced || !words[1].Spaced {
		t.Errorf("%+v", words)
	}
}

func TestTightWordSpaces(t *testing.T) {
	// A bar stands for a gap of 0.12 em and a hash for one of 0.4, and no space character is drawn.
	for text, want := range map[string]string{
		"He|is|out|of|contract":        "He is out of contract",
		"com|m|itm|ents":               "commitments", // one letter has a wrong width
		"Rebecca|Armstrong":            "Rebecca Armstrong",
		"Table|1#Cost|of|the|new|quay": "Table 1 Cost of the new quay",
		"of|fice#staf|fed#by#two":      "office staffed by two",
		"of|fice":                      "office",
	} {
		type v = [4]float32
		list := display.List{{Kind: display.Page, V: v{0, 0, 600, 600}}, {Kind: display.Font}, {Kind: display.Run, Value: 0xff000000, V: v{10, 0, 0, -10}}}
		x := float32(100)
		for _, c := range text {
			if gap := map[rune]float32{'|': 1.2, '#': 4}[c]; gap > 0 {
				x += gap
				continue
			}
			list, x = append(list, display.Record{Kind: display.Glyph, Value: uint32(c), V: v{x, 300, 0.5}}), x+5
		}
		page, got := document.NewPage(1), ""
		if err := Build(t.Context(), list, page); err != nil {
			t.Fatal(err)
		}
		for _, w := range page.Layer.Words {
			if got != "" && !w.Glued {
				got += " "
			}
			got += w.Text
		}
		if got != want {
			t.Errorf("%q: %q", text, got)
		}
	}
}

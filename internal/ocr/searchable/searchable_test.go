package searchable

import (
	"context"
	"errors"
	"fmt"
	"image"
	"slices"
	"strings"
	"testing"

	"vlmocr/document"
)

// noPixels is a page that can't be drawn, so that only the given words guide the placing.
type noPixels struct{}

func (noPixels) ID() (string, error) { return "page", nil }

func (noPixels) Render(context.Context, document.View) (image.Image, error) {
	return nil, errors.New("no pixels")
}

// setLines returns the words of lines of 10-point text, 12 points apart.
func setLines(left, top float64, lines ...string) (words []document.PlacedWord) {
	for i, line := range lines {
		x, y := left, top+12*float64(i)
		for word := range strings.FieldsSeq(line) {
			width := 10 * ems(word)
			words, x = append(words, document.PlacedWord{Text: word, Box: document.Box{X0: x, Y0: y, X1: x + width, Y1: y + 10}}), x+width+3
		}
	}
	return words
}

func inLayer(words []document.PlacedWord, oldOCR bool) (layer []document.Word) {
	for _, w := range words {
		layer = append(layer, document.Word{Text: w.Text, Box: w.Box, Size: 10, Font: &document.Font{}, OldOCR: oldOCR})
	}
	return layer
}

func pageOf(layer document.Layer, blocks ...*document.Block) *document.Page {
	return &document.Page{Width: 600, Height: 800, Layer: &layer, Pixels: noPixels{}, Blocks: blocks}
}

func paragraph(source document.Source, text string) *document.Block {
	return &document.Block{Type: document.Paragraph, Source: source, Box: document.Box{X1: 600, Y1: 800}, Text: document.Plain(text)}
}

func place(t *testing.T, page *document.Page, ocr OCR) *document.Overlay {
	t.Helper()
	overlay, err := Place(t.Context(), page, ocr)
	if err != nil {
		t.Fatal(err)
	}
	return overlay
}

// describe gives each word with its top left corner.
func describe(words []document.PlacedWord) (out string) {
	for _, w := range words {
		out += fmt.Sprintf("%s@%.0f,%.0f ", w.Text, w.Box.X0, w.Box.Y0)
	}
	return out
}

func TestModelsWordsTakeThePlacesOfOCRs(t *testing.T) {
	// want maps a word of the layer to the word that OCR read at its left edge.
	for _, test := range []struct {
		text, read string
		want       map[string]string
	}{
		{"The old harbour opened in 1914 and soon grew", "The old hqrbcur opened in l9I4 and soon grew", map[string]string{"harbour": "hqrbcur", "1914": "l9I4"}},
		{"It is an international port of call", "It is an inter-\nnational port of call", map[string]string{"inter-": "inter-", "national": "national"}},
		{"It is a well-known port of call", "It is a well-\nknown port of call", map[string]string{"well-": "well-", "known": "known"}},
		{"The old harbour opened", "• The old harbour opened", map[string]string{"The": "The"}},
		{"The old harbour opened and soon grew", "The old har bour opened and soon grew", map[string]string{"harbour": "har", "opened": "opened"}},
		{"The old harbour opened and soon grew", "The oldharbour opened and soon grew", map[string]string{"old": "oldharbour", "opened": "opened"}},
	} {
		read := setLines(100, 100, strings.Split(test.read, "\n")...)
		ocr := func(context.Context, *document.Page, []document.Box) ([]document.PlacedWord, error) { return read, nil }
		overlay := place(t, pageOf(document.Layer{Scan: true}, paragraph(document.SourceVLM, test.text)), ocr)
		for text, under := range test.want {
			want := read[slices.IndexFunc(read, func(w document.PlacedWord) bool { return w.Text == under })]
			if want.Text = text; !strings.Contains(describe(overlay.Words), describe([]document.PlacedWord{want})) || overlay.Unplaced > 0 {
				t.Errorf("got %s with %d unplaced, want %v", describe(overlay.Words), overlay.Unplaced, want)
			}
		}
	}
}

func TestEqualAmountsStayInTheirCells(t *testing.T) {
	table := &document.Table{Columns: 2, Rows: make([][]*document.Cell, 2)}
	var read []document.PlacedWord
	for column := range 2 { // OCR goes down the columns
		for row := range 2 {
			word := setLines(100+100*float64(column), 100+20*float64(row), "30")[0]
			read, table.Rows[row] = append(read, word), append(table.Rows[row], &document.Cell{Text: document.Plain("30"), Box: word.Box.Grow(2)})
		}
	}
	page := pageOf(document.Layer{Scan: true, Recognized: read}, &document.Block{Source: document.SourceOCR, Table: table})
	if got := describe(place(t, page, nil).Words); got != "30@100,100 30@200,100 30@100,120 30@200,120 " {
		t.Error(got)
	}
}

func TestWordsWithNoPlaceAreKeptOnThePage(t *testing.T) {
	for _, count := range []int{1, 40, 5000} {
		text := "The harbour opened early" + strings.Repeat(" unprinted", count)
		for _, read := range [][]document.PlacedWord{nil, setLines(480, 785, "The harbour opened early")} {
			page := pageOf(document.Layer{Scan: true, Recognized: read}, paragraph(document.SourceVLM, text))
			overlay := place(t, page, nil)
			if len(overlay.Words) != 4+count || overlay.Unplaced != 4+count-len(read) {
				t.Errorf("of %d words, it has %d, and %d unplaced", 4+count, len(overlay.Words), overlay.Unplaced)
			}
			for _, w := range overlay.Words {
				if !page.Bounds().Contains(w.Box) {
					t.Fatalf("of %d words, one is at %v", count, w.Box)
				}
			}
		}
	}
}

func TestOnlyMissingTextIsAdded(t *testing.T) {
	const text = "The harbour opened in 1914 and soon grew"
	words := setLines(100, 100, text)
	picture := []document.Image{{Box: document.Box{X0: 50, Y0: 300, X1: 500, Y1: 500}}}
	own := paragraph(document.SourceText, text)
	own.Box = document.Box{X0: 90, Y0: 90, X1: 400, Y1: 120}
	invented := paragraph(document.SourceVLM, "Nothing like this is printed")
	invented.Omitted = document.OmitInvented
	for name, test := range map[string]struct {
		page     *document.Page
		words    int
		replaces bool
	}{
		"sound text":                   {page: pageOf(document.Layer{Words: inLayer(words, false)}, own)},
		"sound text, read again":       {page: pageOf(document.Layer{Words: inLayer(words, false), Images: picture}, paragraph(document.SourceVLM, text))},
		"sound text, misread":          {page: pageOf(document.Layer{Words: inLayer(words, false), Recognized: words}, paragraph(document.SourceOCR, strings.Replace(text, "1914", "l9I4", 1)))},
		"invented text":                {page: pageOf(document.Layer{Scan: true}, invented)},
		"sound old OCR":                {page: pageOf(document.Layer{Scan: true, OldOCR: true, Words: inLayer(words, true)}, own, paragraph(document.SourceVLM, "x"))},
		"poor old OCR, with no reader": {page: pageOf(document.Layer{Scan: true, OldOCR: true, PoorOCR: true, Words: inLayer(words, true)}, own)},
		"old OCR, all read again":      {pageOf(document.Layer{Scan: true, OldOCR: true, Words: inLayer(words, true)}, paragraph(document.SourceVLM, text)), 8, true},
		"a picture with the same text": {pageOf(document.Layer{Words: inLayer(words, false), Images: picture, Recognized: setLines(100, 350, text)}, own, paragraph(document.SourceOCR, text)), 8, false},
	} {
		if overlay := place(t, test.page, nil); len(overlay.Words) != test.words || overlay.ReplacesOCR != test.replaces || overlay.Unplaced > 0 {
			t.Errorf("%s: %+v", name, overlay)
		}
	}
}

func TestRightToLeftTextIsAlignedFromTheRight(t *testing.T) {
	// As OCR gives them: from the left, and here with no text.
	slots := setLines(100, 100, "ממממממממ ממ ממממ")
	for i := range slots {
		slots[i].Text = ""
	}
	page := pageOf(document.Layer{Scan: true, Recognized: slots}, paragraph(document.SourceVLM, "הנמל על המזרחיים"))
	if got := describe(place(t, page, nil).Words); got != "הנמל@156,100 על@143,100 המזרחיים@100,100 " {
		t.Error(got)
	}
}

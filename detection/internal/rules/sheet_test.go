package rules_test

import (
	"fmt"
	"strings"
	"testing"

	"vlmocr/detection/internal/rules"
	"vlmocr/document"
	"vlmocr/internal/text/blocktext"
)

// sheet builds a Letter page from words whose characters are half an em wide.
type sheet struct{ *document.Page }

func newSheet() sheet {
	return sheet{&document.Page{Number: 1, Width: 612, Height: 792, Layer: &document.Layer{}}}
}

type typeface struct {
	size         float64
	bold, italic bool
	font         *document.Font
}

var (
	serifFont = &document.Font{Name: "Serif"}
	plainType = typeface{size: 10, font: serifFont}
	smallType = typeface{size: 8, font: serifFont}
	tinyType  = typeface{size: 6, font: serifFont}
	boldType  = typeface{size: 10, bold: true, font: &document.Font{Name: "Serif-Bold"}}
	largeType = typeface{size: 16, font: serifFont}
	slantType = typeface{size: 10, italic: true, font: &document.Font{Name: "Serif-Italic"}}
	monoType  = typeface{size: 9, font: &document.Font{Name: "Mono", Mono: true}}
)

// write sets text with its top left corner at x and y.
func (s sheet) write(face typeface, x, y float64, text string) sheet {
	for word := range strings.FieldsSeq(text) {
		box := document.Box{X0: x, Y0: y, X1: x + face.size*float64(len([]rune(word)))/2, Y1: y + face.size}
		s.Layer.Words = append(s.Layer.Words, document.Word{
			Text: word, Box: box, Size: face.size, Font: face.font, Spaced: true, Style: document.Style{Bold: face.bold, Italic: face.italic},
		})
		x = box.X1 + face.size/2
	}
	return s
}

func (s sheet) centre(face typeface, y float64, text string) sheet {
	return s.write(face, (s.Width-face.size*float64(len([]rune(text)))/2)/2, y, text)
}

// paragraph sets n lines of 12 points each.
func (s sheet) paragraph(y float64, n int) sheet {
	for i := range n {
		text := "and the pilots brought the ships in over the bar on each tide of the year that they could find"
		if i == 0 {
			text = "Then the pilots brought the ships in over the bar on each tide of the year that they would see"
		}
		if i == n-1 {
			text = "and went home again."
		}
		s.write(plainType, 72, y+12*float64(i), text)
	}
	return s
}

func (s sheet) detect(t *testing.T) []*document.Block {
	t.Helper()
	blocks, err := rules.Detect(t.Context(), s.Page)
	if err != nil {
		t.Fatal(err)
	}
	for _, b := range blocks {
		blocktext.Fill(b)
	}
	return blocks
}

// blockWith returns the first block that has the text.
func (s sheet) blockWith(t *testing.T, text string) *document.Block {
	t.Helper()
	var all []string
	for _, b := range s.detect(t) {
		got := strings.Join(strings.Fields(b.Marker+" "+b.PlainText()), " ")
		if strings.Contains(got, text) {
			return b
		}
		all = append(all, fmt.Sprintf("%s %q", b.Type, got))
	}
	t.Fatalf("no block has %q:\n%s", text, strings.Join(all, "\n"))
	return nil
}

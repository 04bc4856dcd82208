package garbled

import (
	"testing"

	"vlmocr/document"
	"vlmocr/internal/text/blocktext"
)

func TestReplaceChangesOnlyGarbledWords(t *testing.T) {
	word := func(text string, x float64, garbled bool) document.Word {
		return document.Word{Text: text, Box: document.Box{X0: x, Y0: 100, X1: x + 30, Y1: 110}, Font: &document.Font{Garbled: garbled}}
	}
	b := &document.Block{Type: document.Heading, Lines: []document.Line{{Words: []document.Word{word("Sum:", 0, false), word("7RWDO", 40, true), word("GXH", 80, true)}}}}
	blocktext.Fill(b)
	read := []document.Word{word("5um:", 1, false), word("Total", 41, false), word("due", 79, false)}
	if Replace(b, read[:2], 600, 800) || b.Text.String() != "Sum: 7RWDO GXH" {
		t.Errorf("with a word unread: %s", b.Text)
	}
	if !Replace(b, read, 600, 800) || b.Text.String() != "Sum: Total due" || In(b) || b.Type != document.Heading {
		t.Errorf("%s %s", b.Type, b.Text)
	}
}

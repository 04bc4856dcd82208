package assemble

import (
	"testing"

	"vlmocr/document"
)

func TestABrokenWordJoinsTwoParagraphs(t *testing.T) {
	for _, c := range []struct {
		end  string
		top  float64
		want bool
	}{{"Planetary Sci-", 112, true}, {"Planetary Sci-", 130, false}, {"as follows -", 112, false}} {
		page := &document.Page{Width: 600, Height: 800}
		paragraph := func(text string, top float64) placed {
			return placed{&document.Block{Type: document.Paragraph, Text: document.Plain(text), Box: document.Box{X0: 72, Y0: top, X1: 300, Y1: top + 10}, Look: &document.Look{Size: 10, Lines: 1}}, page}
		}
		if continuesText(paragraph(c.end, 100), paragraph("ence, 20", c.top), false) != c.want {
			t.Errorf("%+v", c)
		}
	}
}

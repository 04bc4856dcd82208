package textlayer

import (
	"strings"
	"testing"
	"unicode"

	"vlmocr/document"
	"vlmocr/internal/mupdf/display"
)

func TestALineOfSmallCapitalsHasItsOwnFont(t *testing.T) {
	// Lower-case letters before the bar are drawn as shrunken capitals.
	for text, want := range map[string]bool{"Harbour|": true, "Harbour|master": false, "|HARBOUR": false} {
		list := display.List{{Kind: display.Page, V: [4]float32{0, 0, 600, 800}}, {Kind: display.Font}}
		shrunk, plain, _ := strings.Cut(text, "|")
		x := float32(72)
		for i, c := range shrunk + plain {
			size := float32(10)
			if i < len(shrunk) && unicode.IsLower(c) {
				size, c = 8, unicode.ToUpper(c)
			}
			list = append(list,
				display.Record{Kind: display.Run, Value: 0xff000000, V: [4]float32{size, 0, 0, -size}},
				display.Record{Kind: display.Glyph, Value: uint32(c), V: [4]float32{x, 100, 0.5}})
			x += size / 2
		}
		page := document.NewPage(1)
		if err := Build(t.Context(), list, page); err != nil {
			t.Fatal(err)
		}
		if name := page.Layer.Words[0].Font.Name; strings.HasSuffix(name, "SmallCaps") != want {
			t.Errorf("%q is in the font %q", text, name)
		}
	}
}

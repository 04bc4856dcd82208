package textlayer

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"vlmocr/document"
	"vlmocr/internal/mupdf/display"
)

// crowdedPage has n short words, each with a link, a line through it, a fill and a checkbox.
func crowdedPage(n int, letters string) display.List {
	type v = [4]float32
	list := display.List{{Kind: display.Page, V: v{0, 0, 6000, 6000}}, {Kind: display.Font}}
	for i := range n {
		x, y := float32(i*7919%5900), float32(20+i*104729%5897)
		list = append(list,
			display.Record{Kind: display.Shape, Flags: display.Filled | display.Rect | display.Opaque, Value: 0xffeeeeee, V: v{x, y - 8, x + 20, y + 2}},
			display.Record{Kind: display.Run, Value: 0xff000000, V: v{6, 0, 0, -6}})
		for j, c := range []rune(letters) {
			list = append(list, display.Record{Kind: display.Glyph, Value: uint32(c), V: v{x + 3*float32(j), y, 0.5}})
		}
		list = append(list,
			display.Record{Kind: display.Rule, Value: 0xff000000, V: v{x, y - 2, x + 6, y - 1.7}},
			display.Record{Kind: display.Checkbox, V: v{x - 8, y - 6, x - 2, y}})
	}
	return list
}

func TestBuildEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancelCause(t.Context())
	cause := errors.New("out of time")
	cancel(cause)
	page := document.NewPage(1)
	if err := Build(ctx, crowdedPage(10, "tide"), page); !errors.Is(err, cause) || page.Layer != nil {
		t.Errorf("got %v and the layer %v", err, page.Layer)
	}
}

// BenchmarkCrowdedPage should take about ten times as long for ten times the words.
func BenchmarkCrowdedPage(b *testing.B) {
	for _, letters := range []string{"tide", "漢の", "שם12", "िकसान"} {
		for _, n := range []int{2000, 20000} {
			b.Run(fmt.Sprint(letters, "/", n), func(b *testing.B) {
				list := crowdedPage(n, letters)
				for b.Loop() {
					if err := Build(b.Context(), list, document.NewPage(1)); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}

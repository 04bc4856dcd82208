package textlayer

import (
	"testing"

	"vlmocr/document"
	"vlmocr/internal/formula"
)

func TestACellsBorderIsNoFractionBar(t *testing.T) {
	b := &builder{page: document.Box{X1: 600, Y1: 800}, layer: &document.Layer{Rules: []document.Box{{X0: 200, Y0: 90, X1: 200, Y1: 130}}}}
	border, inside, crossing := document.Box{X0: 100, Y0: 100, X1: 200, Y1: 100}, document.Box{X0: 150, Y0: 110, X1: 195, Y1: 110}, document.Box{X0: 180, Y0: 120, X1: 220, Y1: 120}
	b.math.bars = []formula.Bar{{Box: border}, {Box: inside}, {Box: crossing}}
	if b.dropCellBorders(); len(b.math.bars) != 2 || b.math.bars[0].Box != inside {
		t.Error(b.math.bars)
	}
}

func TestAFractionThatFillsItsCellKeepsItsBar(t *testing.T) {
	b := &builder{page: document.Box{X1: 600, Y1: 800}, layer: &document.Layer{Rules: []document.Box{{X0: 199.8, Y0: 90, X1: 200.2, Y1: 130}}}}
	b.math.bars = []formula.Bar{{Box: document.Box{X0: 150, Y0: 110, X1: 198.81, Y1: 110.4}}}
	if b.dropCellBorders(); len(b.math.bars) != 1 {
		t.Error("the bar is taken for a border")
	}
}

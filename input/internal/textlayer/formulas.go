package textlayer

import (
	"vlmocr/internal/formula"
	"vlmocr/internal/mupdf/display"
)

type (
	mathState   struct{}
	formulaWord = formula.Word
)

func (b *builder) addOutline(*display.Record, string) {}
func (b *builder) addBar(*display.Record)             {}
func (b *builder) decodeMathGlyphs()                  {}
func (b *builder) findFormulas()                      {}
func (b *builder) fillFormulaWords()                  {}

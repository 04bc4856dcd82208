package textlayer

import (
	"strings"
	"testing"

	"vlmocr/document"
)

func TestWrongCodePage(t *testing.T) {
	for text, want := range map[string]int{
		"ksi´gi powo∏uje koƒczyny sk∏ad upowa˝niony g∏owa prowadzàcy koni": 7,
		"it´s don´t can´t won´t isn´t didn´t l´an":                         0,
		"a≤b x≥y p≈q": 0,
	} {
		b, font := &builder{layer: &document.Layer{}}, &document.Font{}
		for word := range strings.FieldsSeq(text) {
			b.layer.Words = append(b.layer.Words, document.Word{Text: word, Font: font})
		}
		if b.markMisencodedWords(); len(b.doubtfulWords) != want {
			t.Errorf("%q has %d doubtful words, want %d", text, len(b.doubtfulWords), want)
		}
	}
}

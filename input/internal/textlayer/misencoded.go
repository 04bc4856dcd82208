package textlayer

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"vlmocr/document"
)

// straySigns are where the Macintosh's Roman encoding has signs, and its Central European
// variants and their imitations have letters.
const straySigns = "´˝ˆ˜¸˘˙˚˛ˇ¯∏∑∫√≈∂∆◊ƒ≤≥¬"

// markMisencodedWords finds the fonts whose accented letters are mapped by the wrong code
// page, so that "księgę" reads "ksi´g´". Their widths and most of their words look right.
// One such sign may be an apostrophe or a product, so it takes several in several words.
func (b *builder) markMisencodedWords() {
	const minSigns, minWords = 3, 6
	type strays struct {
		signs map[rune]bool
		words int
	}
	byFont := map[*document.Font]*strays{}
	for i := range b.layer.Words {
		w := &b.layer.Words[i]
		sign := signBetweenLetters(w.Text)
		if sign == 0 || w.Formula != nil || w.Font.Math || b.layer.OldOCR {
			continue
		}
		if byFont[w.Font] == nil {
			byFont[w.Font] = &strays{signs: map[rune]bool{}}
		}
		byFont[w.Font].signs[sign] = true
		byFont[w.Font].words++
	}
	for i := 0; i < len(b.layer.Words) && len(byFont) > 0; i++ {
		w := &b.layer.Words[i]
		if s := byFont[w.Font]; s != nil && len(s.signs) >= minSigns && s.words >= minWords && utf8.RuneCountInString(w.Text) < len(w.Text) {
			b.doubtfulWords = append(b.doubtfulWords, i)
		}
	}
}

// signBetweenLetters is a stray sign with a small letter on each side, or 0.
func signBetweenLetters(text string) rune {
	var before, sign rune
	for _, c := range text {
		if sign >= utf8.RuneSelf && unicode.IsLower(before) && unicode.IsLower(c) && strings.ContainsRune(straySigns, sign) {
			return sign
		}
		before, sign = sign, c
	}
	return 0
}

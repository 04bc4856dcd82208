package textlayer

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"vlmocr/document"
	"vlmocr/internal/text/unicodes"
)

const (
	// minJudgedLength spares abbreviations and units, which need no vowel.
	minJudgedLength = 4
	// minJudgedWords is the fewest that a share means anything for.
	minJudgedWords = 4
	// A wrong character map spoils most words; a list of acronyms, some.
	garbledWordShare = 0.55
	// minSpellingAloneWords must be seen before spelling alone condemns a font.
	minSpellingAloneWords = 30
	// A few odd words confirm what the letters' widths suggest.
	suspectWordShare = 0.1
	// Sound OCR misreads a few words in a hundred.
	poorOCRWordShare = 0.12
	// maxJudgedWords is sample enough, and keeps the judgement cheap.
	maxJudgedWords = 80
	// maxConsonants is passed by few words in any language ("Angstschweiß").
	maxConsonants = 5
)

// spelling counts the words that no language would spell so.
type spelling struct{ words, odd int }

func (s spelling) worseThan(share float64) bool {
	return s.words >= minJudgedWords && float64(s.odd) > share*float64(s.words)
}

// add judges a word that is mostly Latin letters, and passes over any other.
func (s *spelling) add(word string) {
	word = strings.TrimFunc(word, unicode.IsPunct)
	if len(word) < minJudgedLength || strings.Contains(word, "://") {
		return
	}
	var length, letters, vowels, consonantRun, longestRun, switches int
	var prev rune
	for _, c := range word {
		length++
		switch lower := c | 0x20; {
		case c >= 0x250 && unicode.IsLetter(c):
			return
		case strings.ContainsRune("aeiouy", lower) && c >= 'A' || c >= 0xC0 && unicode.IsLetter(c):
			letters, vowels, consonantRun = letters+1, vowels+1, 0
		case lower >= 'a' && lower <= 'z':
			letters, consonantRun = letters+1, consonantRun+1
		default:
			consonantRun = 0
		}
		longestRun = max(longestRun, consonantRun)
		if length > 1 && (unicode.IsLower(prev) && unicode.IsUpper(c) || isStray(c) && unicode.IsLetter(prev) || isStray(prev) && unicode.IsLetter(c)) {
			switches++
		}
		prev = c
	}
	if length < minJudgedLength || 2*letters < length {
		return
	}
	s.words++
	if vowels == 0 && letters >= minJudgedLength || longestRun > maxConsonants-1 && 5*vowels < letters || switches >= 2 || vowels >= length && length > minJudgedLength {
		s.odd++
	}
}

// isStray reports whether c has no business between the letters of a word.
func isStray(c rune) bool {
	return c >= '0' && c <= '9' || c < utf8.RuneSelf && strings.ContainsRune("!\"#$%*:;<>?[\\]^`{|}~", c) || c >= 0xA1 && c <= 0xBF && c != 0xAD && c != 0xB4 && c != 0xB7
}

// judgeFonts finds the fonts whose character map is there, and wrong.
func (b *builder) judgeFonts() {
	for _, f := range b.fonts {
		fit := f.widths.fit()
		if f.Garbled || f.Math || f.Mono || f.symbols != nil || fit > soundFit {
			continue
		}
		var s spelling
		for i := range b.layer.Words {
			w := &b.layer.Words[i]
			if w.Font == f.Font && b.runs[b.sources[i]].color>>24 != 0 {
				if s.add(w.Text); s.words >= maxJudgedWords {
					break
				}
			}
		}
		f.Garbled = fit < garbledFit && s.worseThan(suspectWordShare) || s.words >= minSpellingAloneWords && s.worseThan(garbledWordShare)
	}
	b.judgeArabicFonts()
}

// judgeArabicFonts goes by a rule of the script: no letter comes three times running.
// It does where a wrong map has made a letter of the stroke that stretches words.
func (b *builder) judgeArabicFonts() {
	byFont := map[*document.Font]spelling{}
	for i := range b.layer.Words {
		w := &b.layer.Words[i]
		if first := unicodes.First(w.Text); first < utf8.RuneSelf || !unicode.Is(unicode.Arabic, first) {
			continue
		}
		s := byFont[w.Font]
		if s.words++; hasTripledLetter(w.Text) {
			s.odd++
		}
		byFont[w.Font] = s
	}
	for f, s := range byFont {
		f.Garbled = f.Garbled || s.words >= minSpellingAloneWords && s.worseThan(suspectWordShare)
	}
}

func hasTripledLetter(word string) bool {
	var last, beforeLast rune
	for _, c := range word {
		if c == last && c == beforeLast && unicode.Is(unicode.Lo, c) { // the stroke itself is Lm
			return true
		}
		last, beforeLast = c, last
	}
	return false
}

// isPoorOCR reports whether too many of an old OCR layer's words look misread.
func isPoorOCR(words []document.Word) bool {
	var s spelling
	for i := range words {
		if words[i].Hidden == "" {
			s.add(words[i].Text)
		}
	}
	return s.worseThan(poorOCRWordShare)
}

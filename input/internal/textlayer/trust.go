package textlayer

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"vlmocr/document"
	"vlmocr/internal/text/unicodes"
)

const (
	// minCheckedLength spares abbreviations and units, which need no vowel.
	minCheckedLength = 4
	// minCheckedWords is the fewest that a share means anything for.
	minCheckedWords = 4
	// A wrong character map spoils most words; a list of acronyms, some.
	garbledWordShare = 0.55
	// minSpellingAloneWords must be seen before spelling alone marks a font as garbled.
	minSpellingAloneWords = 30
	// A few odd words confirm what the letters' widths suggest.
	suspectWordShare = 0.1
	// maxCheckedWords is sample enough, and keeps the check cheap.
	maxCheckedWords = 80
	// maxConsonants is passed by few words in any language ("Angstschweiß").
	maxConsonants = 5
)

// spelling counts the words that no language would spell that way.
type spelling struct{ words, odd int }

func (s spelling) worseThan(share float64) bool {
	return s.words >= minCheckedWords && float64(s.odd) > share*float64(s.words)
}

// add checks a word that is mostly Latin letters, and skips any other.
func (s *spelling) add(word string) {
	word = strings.TrimFunc(word, unicode.IsPunct)
	if len(word) < minCheckedLength || strings.Contains(word, "://") {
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
		if length > 1 && (unicode.IsLower(prev) && unicode.IsUpper(c) || isUnlikelyInWord(c) && unicode.IsLetter(prev) || isUnlikelyInWord(prev) && unicode.IsLetter(c)) {
			switches++
		}
		prev = c
	}
	if length < minCheckedLength || 2*letters < length {
		return
	}
	s.words++
	if vowels == 0 && letters >= minCheckedLength || longestRun > maxConsonants-1 && 5*vowels < letters || switches >= 2 || vowels >= length && length > minCheckedLength {
		s.odd++
	}
}

// isUnlikelyInWord reports whether c is unlikely between the letters of a word.
func isUnlikelyInWord(c rune) bool {
	return c >= '0' && c <= '9' || c < utf8.RuneSelf && strings.ContainsRune("!\"#$%*:;<>?[\\]^`{|}~", c) || c >= 0xA1 && c <= 0xBF && c != 0xAD && c != 0xB4 && c != 0xB7
}

// detectGarbledFonts finds the fonts whose character map is present but wrong.
func (b *builder) detectGarbledFonts() {
	suspects := map[*font]*spelling{}
	for _, f := range b.fonts {
		if !f.Garbled && !f.Math && !f.Mono && !f.hasSymbols() && f.widths.fit() <= trustedFit {
			suspects[f] = &spelling{}
		}
	}
	for i := 0; i < len(b.layer.Words) && len(suspects) > 0; i++ {
		r := &b.runs[b.sources[i]]
		if s := suspects[r.font]; s != nil && s.words < maxCheckedWords && r.color>>24 != 0 && b.layer.Words[i].Font == r.font.Font {
			s.add(b.layer.Words[i].Text)
		}
	}
	for f, s := range suspects {
		f.Garbled = f.widths.fit() < garbledFit && s.worseThan(suspectWordShare) || s.words >= minSpellingAloneWords && s.worseThan(garbledWordShare)
	}
	b.detectGarbledArabicFonts()
}

// detectGarbledArabicFonts relies on no Arabic letter occurring three times in a row.
// That happens when a wrong map turns the tatweel, which stretches words, into a letter.
func (b *builder) detectGarbledArabicFonts() {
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
		if c == last && c == beforeLast && unicode.Is(unicode.Lo, c) { // the tatweel itself is Lm
			return true
		}
		last, beforeLast = c, last
	}
	return false
}

package textlayer

import (
	"math"
	"strings"
	"unicode"

	"vlmocr/document"
	"vlmocr/internal/text/unicodes"
)

// Shares of an old OCR layer's words.
const (
	// Good OCR misspells a few words in a hundred.
	poorOCRWordShare = 0.12
	// Good OCR has a stray sign in one word of a hundred.
	maxDebrisShare = 0.05
	// Formulas and drawings come out as single characters and stray signs, even where the prose
	// around them is sound. A table has as many single characters, but not the signs.
	maxFragmentShare, maxDebrisAmongFragments = 0.28, 0.015
)

// minDebrisWords are more than a logo or a stamp gives.
const minDebrisWords = 4

// isPoorOCR reports whether too many of an old OCR layer's words look misread.
func isPoorOCR(words []document.Word) bool {
	var s spelling
	var all, debris, fragments float64
	for i := range words {
		if words[i].Hidden != "" {
			continue
		}
		text := words[i].Text
		s.add(text)
		if all++; isDebris(text) {
			debris++
		}
		if strings.IndexFunc(text, unicodes.Alphanumeric) == strings.LastIndexFunc(text, unicodes.Alphanumeric) && !unicodes.Ideographic(unicodes.First(text)) {
			fragments++
		}
	}
	return s.worseThan(poorOCRWordShare) ||
		debris >= minDebrisWords && (debris > maxDebrisShare*all || debris > maxDebrisAmongFragments*all && fragments > maxFragmentShare*all)
}

// isDebris reports whether a word has a sign that OCR makes of what it can't read. It allows for
// the usual uses of those signs, as in "<0.05", "~40", "2.1**" and "«mot»".
func isDebris(word string) bool {
	if rest := strings.TrimLeft(word, "<>~"); len(rest) > 0 && (rest[0] == '.' || rest[0] >= '0' && rest[0] <= '9') {
		word = rest
	}
	if strings.Contains(word, "://") {
		return false
	}
	word = strings.Trim(strings.TrimRight(word, ".,;:)"), "*«»")
	return strings.ContainsAny(word, `^\~{}<>«»¬■*`)
}

// doubledQuotes are how OCR reads a double quotation mark whose strokes stand apart.
var doubledQuotes = strings.NewReplacer("‘‘", "“", "’’", "”")

// mendQuotes repairs the double quotation marks of an old OCR layer. Old print also sets a thin
// space after an opening one, which OCR takes for a word space.
func mendQuotes(words []document.Word) {
	for i := range words {
		w := &words[i]
		// On a word, a mixed pair may open a quotation inside another, so it counts only when alone.
		if w.Text = doubledQuotes.Replace(w.Text); w.Text == "“‘" || w.Text == "‘“" {
			w.Text = "“"
		}
		if i+1 == len(words) || w.Turn != 0 || w.Text != "“" && w.Text != `"` {
			continue
		}
		// The mark may also close a quotation, or stand for ditto. Then the word after it is no nearer than the one before.
		next, after, before := &words[i+1], gapOnLine(w, &words[i+1]), math.Inf(1)
		if i > 0 {
			before = gapOnLine(&words[i-1], w)
		}
		opens := after < before || w.Text == "“" && i > 0 && strings.HasSuffix(words[i-1].Text, ",")
		if opens && after < w.Size && unicode.IsLetter(unicodes.First(next.Text)) {
			w.Box.X1, next.Spaced = next.Box.X0, false
		}
	}
}

// gapOnLine is infinite unless b follows a on one line.
func gapOnLine(a, b *document.Word) float64 {
	if b.Box.X0 <= a.Box.X0 || a.Box.OverlapY(b.Box) <= a.Box.Height()/2 {
		return math.Inf(1)
	}
	return b.Box.X0 - a.Box.X1
}

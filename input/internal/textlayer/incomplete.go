package textlayer

import (
	"strings"
	"unicode"

	"vlmocr/document"
	"vlmocr/internal/text/unicodes"
)

// signGap, in ems, is the widest space between a sign and its number.
const signGap = 0.6

// markIncompleteWords gives an Incomplete font to the words that have lost a character,
// so that they are read from pixels. An unknown glyph that stands alone is a bullet or an
// icon, unless it is the sign or the unit of a number. It reports whether U+FFFD is left in
// any other word.
func (b *builder) markIncompleteWords() (unmarked bool) {
	words := b.layer.Words
	fonts := map[*document.Font]*document.Font{}
	for _, i := range b.doubtfulWords {
		w := &words[i]
		if w.Hidden != "" || w.Font.Garbled {
			continue
		}
		if w.Font.Math || b.layer.OldOCR || !strings.ContainsFunc(w.Text, unicodes.Alphanumeric) && !belongsToNeighbor(words, i) {
			unmarked = unmarked || len(w.Text) > len(document.Unreadable) && strings.Contains(w.Text, document.Unreadable)
			continue
		}
		if fonts[w.Font] == nil {
			fonts[w.Font] = new(*w.Font)
			fonts[w.Font].Garbled, fonts[w.Font].Incomplete = true, true
		}
		w.Font = fonts[w.Font]
	}
	return unmarked
}

func belongsToNeighbor(words []document.Word, i int) bool {
	w := &words[i]
	beside := func(j int, gap float64) bool {
		return j >= 0 && j < len(words) && words[j].Box.OverlapY(w.Box) > 0 && -words[j].Box.OverlapX(w.Box) < gap*max(w.Size, words[j].Size)
	}
	inLine := beside(i-1, signGap)
	return beside(i-1, wordGap) && unicodes.Alphanumeric(unicodes.Last(words[i-1].Text)) ||
		beside(i+1, wordGap) && unicodes.Alphanumeric(unicodes.First(words[i+1].Text)) ||
		inLine && (unicode.IsDigit(unicodes.Last(words[i-1].Text)) || beside(i+1, signGap) && unicode.IsDigit(unicodes.First(words[i+1].Text)))
}

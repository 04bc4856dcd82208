package proofread

import (
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

// A layer may lie beside its ink, as when a scan was cropped, scaled or deskewed after OCR. Boxes
// then pair unrelated words, and correcting one with the other would destroy the text.

// neighbours is how many groups on either side show whether a word's line is aligned.
const neighbours = 3

// alignment says for each group whether its two readings are similar enough to be of the same words.
type alignment []bool

func alignmentOf(groups []group) alignment {
	similar := make(alignment, len(groups))
	for i, g := range groups {
		oldWords, newWords := g.texts()
		old, fresh := alphanumerics(plain(oldWords)), alphanumerics(plain(newWords))
		similar[i] = 3*levenshtein.ComputeDistance(old, fresh) <= max(utf8.RuneCountInString(old), utf8.RuneCountInString(fresh))
	}
	return similar
}

// holdsOnPage reports whether at least half of the groups are similar.
func (a alignment) holdsOnPage() bool { return 2*a.count() >= len(a) }

// holdsAround reports whether at least half of the groups around group i are similar.
func (a alignment) holdsAround(i int) bool {
	before, after := a[max(0, i-neighbours):i], a[i+1:min(len(a), i+1+neighbours)]
	return 2*(before.count()+after.count()) >= len(before)+len(after)
}

func (a alignment) count() (n int) {
	for _, similar := range a {
		if similar {
			n++
		}
	}
	return n
}

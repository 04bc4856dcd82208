package proofread

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"

	"vlmocr/internal/text/unicodes"
)

const (
	// On a clear scan, sureScore for every character is seldom reached by a wrong word.
	sureScore = 0.9
	// certainScore is needed for a word that has little in common with the old one.
	certainScore = 0.99
	// likelyScore is enough for a word that the page has elsewhere, in place of one that it doesn't.
	likelyScore = 0.5
	// Where the page's other words show which reading is right, the new one must be right minLead
	// times as often. If not, the print is small or worn, and the recognizer is sure of many wrong words.
	minLead = 3
)

// judge decides between two readings of the same words.
type judge struct {
	// confirmed has the words, in lower case, on which both readings agree somewhere on the page.
	confirmed map[string]bool
	// clear says that the recognizer's scores can be believed.
	clear bool
}

func newJudge(groups []group) judge {
	j := judge{confirmed: map[string]bool{}}
	for _, g := range groups {
		if old, fresh := g.texts(); plain(old) == plain(fresh) {
			for _, word := range old {
				j.confirmed[strings.ToLower(stem(word))] = true
			}
		}
	}
	var better, worse int
	for _, g := range groups {
		old, fresh := g.texts()
		switch oldKnown, newKnown := j.areConfirmed(old), j.areConfirmed(fresh); {
		case g.score() < sureScore, len(old) == len(fresh) && alphanumerics(plain(old)) == alphanumerics(plain(fresh)):
		case newKnown && !oldKnown, slices.ContainsFunc(old, hasStraySign):
			better++
		case oldKnown && !newKnown, slices.ContainsFunc(fresh, hasStraySign):
			worse++
		}
	}
	j.clear = better >= minLead*worse
	return j
}

func (j judge) areConfirmed(words []string) bool {
	return !slices.ContainsFunc(words, func(w string) bool { return !isLetters(stem(w)) || !j.confirmed[strings.ToLower(stem(w))] })
}

// prefersNew reports whether the new reading of a group is better than the old one, which differs.
func (j judge) prefersNew(g group) bool {
	oldWords, newWords := g.texts()
	old, fresh := plain(oldWords), plain(newWords)
	score := g.score()
	oldKnown, newKnown := j.areConfirmed(oldWords), j.areConfirmed(newWords)
	damaged := slices.ContainsFunc(oldWords, hasStraySign)
	sameLetters := strings.ReplaceAll(old, " ", "") == strings.ReplaceAll(fresh, " ", "")
	length := max(utf8.RuneCountInString(old), utf8.RuneCountInString(fresh))
	switch {
	case score < likelyScore, isTypicalError(oldWords, newWords), mayChangeValue(old, fresh), dropsText(old, fresh):
		return false
	case fresh == old+"-", fresh == strings.ToLower(old):
		// Some engines drop every hyphen at the end of a line, or take a small s or v for a capital.
		return score >= certainScore || j.clear && score >= sureScore
	case len(newWords) < len(oldWords) && (sameLetters || singles(oldWords) < len(oldWords)) && !damaged:
		// The recognizer misses narrow spaces, and its score doesn't show it.
		return newKnown && !oldKnown
	case sameLetters:
		return newKnown || score >= sureScore && !oldKnown && strings.ContainsFunc(old, unicode.IsLetter)
	case !damaged && onlyOmits(old, fresh):
		return false
	case !damaged && levenshtein.ComputeDistance(old, fresh) > max(2, length/3):
		// The boxes may not be of the same words.
		return j.clear && score >= certainScore && !oldKnown && isLetters(stem(fresh)) && len(oldWords) == 1 && 3*min(len(old), len(fresh)) >= 2*length
	case oldKnown != newKnown && alphanumerics(old) != alphanumerics(fresh):
		return newKnown && (j.clear || score >= sureScore && length > len("the"))
	}
	return score >= sureScore && (j.clear || damaged)
}

// isTypicalError knows the recognizer's own mistakes: it drops the letters that it lacks, spaces out
// capitals, and takes old-style figures for letters.
func isTypicalError(oldWords, newWords []string) bool {
	old, fresh := plain(oldWords), plain(newWords)
	return strings.ContainsFunc(old, func(r rune) bool {
		return r > unicode.MaxASCII && unicode.IsLetter(r) && !strings.ContainsRune(fresh, r)
	}) ||
		singles(newWords) > singles(oldWords)+1 || slices.ContainsFunc(newWords, hasStraySign) ||
		strings.ContainsFunc(old, unicode.IsDigit) && !strings.ContainsFunc(old, unicode.IsLetter) && strings.ContainsFunc(fresh, unicode.IsLetter)
}

// valueSigns change what a number means, and the recognizer takes them for commoner signs.
const valueSigns = "‰±≤≥≠≈~×÷°½¼¾²³£€¥¢§"

var digitLookalikes = strings.NewReplacer("l", "1", "I", "1", "O", "0")

// mayChangeValue reports whether the new reading lacks a number's sign, or differs from a code such
// as "Al2O3" only in letters that look like digits. Its score can't decide either.
func mayChangeValue(old, fresh string) bool {
	if !strings.ContainsFunc(old, unicode.IsDigit) || !strings.ContainsFunc(fresh, unicode.IsDigit) {
		return false
	}
	return strings.ContainsFunc(old, func(r rune) bool { return strings.ContainsRune(valueSigns, r) && !strings.ContainsRune(fresh, r) }) ||
		!onlyOmits(numberSigns(fresh), numberSigns(digitLookalikes.Replace(old))) ||
		strings.ContainsFunc(fresh, unicode.IsUpper) && digitLookalikes.Replace(old) == digitLookalikes.Replace(fresh)
}

// areDifferentNumbers reports whether both readings are numbers with no letter, and their digits differ.
func areDifferentNumbers(old, fresh string) bool {
	a, b := alphanumerics(old), alphanumerics(fresh)
	return a != b && a != "" && b != "" && !strings.ContainsFunc(a+b, unicode.IsLetter)
}

// numberSigns returns the common signs that belong to a text's numbers: "-.%" for "-1.5%". A comma
// counts as a point, because the score does tell those two apart.
func numberSigns(text string) string {
	var signs []rune
	if strings.HasPrefix(text, "(") && strings.HasSuffix(text, ")") {
		signs = append(signs, '(') // a loss in a statement
	}
	var last rune
	for _, r := range strings.ReplaceAll(text, ",", ".") {
		switch {
		case strings.ContainsRune("-+$.", last) && unicode.IsDigit(r), last == '-' && strings.ContainsRune("$.", r):
			signs = append(signs, last)
		case r == '%':
			signs = append(signs, r)
		}
		last = r
	}
	return string(signs)
}

// dropsText reports whether the new reading lacks a digit of a number, or more letters than a
// misreading adds. It then covers only a part of the old words, however damaged those are.
func dropsText(old, fresh string) bool {
	const maxExtraLetters = 2 // "iii" for "m"
	lost := utf8.RuneCountInString(alphanumerics(old)) - utf8.RuneCountInString(alphanumerics(fresh))
	return lost > maxExtraLetters || lost > 0 && !strings.ContainsFunc(old, unicode.IsLetter)
}

// singles counts the words of one character.
func singles(words []string) (n int) {
	for _, w := range words {
		if utf8.RuneCountInString(w) == 1 {
			n++
		}
	}
	return n
}

var lookalikes = strings.NewReplacer("“", `"`, "”", `"`, "‘", "'", "’", "'", "–", "-", "—", "-", "−", "-", "\u00ad", "-", "¬", "-", "ﬁ", "fi", "ﬂ", "fl")

// plain joins words, without the differences in punctuation that OCR can't see.
func plain(words []string) string { return lookalikes.Replace(strings.Join(words, " ")) }

// onlyOmits reports whether fresh is old without some characters. A score says nothing about those.
func onlyOmits(old, fresh string) bool {
	for _, r := range fresh {
		_, rest, found := strings.Cut(old, string(r))
		if !found {
			return false
		}
		old = rest
	}
	return true
}

// alphanumerics returns a text's letters and digits, in lower case.
func alphanumerics(text string) string {
	return strings.Map(func(r rune) rune {
		if unicodes.Alphanumeric(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, text)
}

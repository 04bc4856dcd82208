package proofread

import (
	"strings"
	"unicode"

	"vlmocr/document"
	"vlmocr/internal/text/unicodes"
)

const (
	// minWords is less than a page of text has. A layer with fewer may have missed the rest.
	minWords = 40
	// Each word that is plainly misread stands for several that are not plain. A layer is worth
	// checking from minSigns of them, and minSignShare of its words.
	minSigns, minSignShare = 2, 0.0015
)

// IsSparse reports whether an old OCR layer has so few words that it may have missed most of the page.
func IsSparse(words []document.Word) bool { return len(words) < minWords }

// HasErrors reports whether some words of an old OCR layer are plainly misread. It needs no
// dictionary, because it compares the page's words with each other.
func HasErrors(words []document.Word) bool {
	tokens := tokensOf(words)
	counts, pairs := map[string]int{}, map[string]bool{}
	for i, t := range tokens {
		counts[stem(t.text)]++
		if i > 0 && isLetters(tokens[i-1].text) && stem(t.text) != "" {
			pairs[tokens[i-1].text+stem(t.text)] = true
		}
	}
	signs := 0
	for i, t := range tokens {
		word := stem(t.text)
		runTogether := len(word) > len("into") && (pairs[word] || beginsWithCommonWord(word, counts))
		// "and Subjected", on a page that also has "subjected".
		strayCapital := i > 0 && i+1 < len(tokens) && isLower(tokens[i-1].text) && isLower(tokens[i+1].text) && len(word) > len("The") &&
			strings.ContainsAny(word[:1], "COSUVWZ") && counts[strings.ToLower(word)] >= counts[word]
		if runTogether || strayCapital || hasStraySign(word) {
			signs++
		}
	}
	return signs >= minSigns && float64(signs) >= minSignShare*float64(len(tokens))
}

// beginsWithCommonWord reports whether a word is one of the page's frequent two-letter words,
// followed by another word that the page has more often than the whole: "ofthe".
func beginsWithCommonWord(word string, counts map[string]int) bool {
	const minCount = 5
	return counts[word[:2]] >= minCount && isLetters(word) && counts[word[2:]] > counts[word]
}

// hasStraySign reports whether a word has what print seldom does: a sign that OCR makes of
// specks, a digit or punctuation among small letters, or a letter that looks like a digit among digits.
func hasStraySign(word string) bool {
	if strings.Contains(word, "/") || strings.Contains(word, "@") {
		return false // an address
	}
	if strings.ContainsAny(word, `^\~{}|¬■`) {
		return true
	}
	var before, last rune
	for _, r := range stem(word) {
		if unicode.IsLower(before) && unicode.IsLower(r) && (unicode.IsDigit(last) || strings.ContainsRune("!;:?", last)) ||
			unicode.IsDigit(before) && unicode.IsDigit(r) && strings.ContainsRune("lIOo", last) {
			return true
		}
		before, last = last, r
	}
	return false
}

// stem is a word without the punctuation around it.
func stem(text string) string { return strings.Trim(text, `.,;:!?()[]"'“”‘’«»`) }

func isLetters(text string) bool {
	return text != "" && !strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) })
}

func isLower(text string) bool { return isLetters(text) && unicode.IsLower(unicodes.First(text)) }

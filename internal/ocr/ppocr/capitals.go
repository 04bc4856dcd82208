package ppocr

import (
	"slices"
	"strings"
	"unicode"

	"vlmocr/internal/text/unicodes"
)

// In small capitals, the recognizer takes the letters that differ only in size for lower case: "oFFENsE".

const (
	sameShapeLetters = "cosuvwxz"
	// minCapitalScore is far more than a capital gets where the letter is plainly small, as in "PDFs".
	minCapitalScore = 0.1
	// minCapitals, of other shapes, show that a word is in capitals.
	minCapitals = 3
)

// plausibleCapital returns the capital of a small letter, if it has the same shape and was a close second.
func plausibleCapital(c character, step []float32, alphabet []string) string {
	if c.score > 1-minCapitalScore || len(c.text) != 1 || !strings.Contains(sameShapeLetters, c.text) {
		return ""
	}
	capital := strings.ToUpper(c.text)
	if class := slices.Index(alphabet, capital); class >= 0 && step[class] >= minCapitalScore {
		return capital
	}
	return ""
}

// mendCapitals takes the capitals in each word that is then all in capitals.
func mendCapitals(chars []character) {
	for len(chars) > 0 {
		end := slices.IndexFunc(chars, func(c character) bool { return !unicode.IsLetter(unicodes.First(c.text)) })
		if end < 0 {
			end = len(chars)
		}
		word, capitals, doubtful := chars[:end], 0, 0
		for _, c := range word {
			if unicode.IsUpper(unicodes.First(c.text)) {
				capitals++
			} else if c.other == strings.ToUpper(c.text) {
				doubtful++
			}
		}
		if capitals >= minCapitals && capitals+doubtful == len(word) {
			for i, c := range word {
				word[i].text = strings.ToUpper(c.text)
			}
		}
		chars = chars[min(end+1, len(chars)):]
	}
}

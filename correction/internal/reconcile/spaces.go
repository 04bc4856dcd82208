package reconcile

import (
	"slices"
	"strings"
	"unicode"

	"vlmocr/document"
	"vlmocr/internal/text/unicodes"
	"vlmocr/internal/text/worddiff"
)

func countKeys(words []worddiff.Word) worddiff.Bag {
	counts := worddiff.Bag{}
	for _, w := range words {
		counts[w.Key]++
	}
	return counts
}

// alignSpaces merges the words of each reading that the other has as one word, so
// that the two pair up. Which spaces are right is decided later.
func (c *comparison) alignSpaces() {
	read, layer := countKeys(c.read), countKeys(c.layer)
	c.vocabulary = layer
	var words []worddiff.Word
	for start, end := range groups(c.read, read, layer) {
		words = append(words, merge(c.read[start:end]))
	}
	c.read, words = words, nil
	var printed []printedWord
	for start, end := range groups(c.layer, layer, read) {
		p := c.printed[start]
		for _, next := range c.printed[start+1 : end] {
			if p.symbolic = p.symbolic || next.symbolic; p.box.OverlapY(next.box) > 0 {
				p.box = p.box.Union(next.box)
			}
		}
		words, printed = append(words, merge(c.layer[start:end])), append(printed, p)
	}
	c.layer, c.printed = words, printed
}

// groups yields every word alone, or with those after it if together they spell a word
// that only the other reading has, and one of them is a word that only this one has.
func groups(words []worddiff.Word, own, other worddiff.Bag) func(yield func(start, end int) bool) {
	const maxGroup = 24 // a letter-spaced word, or a line without spaces
	return func(yield func(start, end int) bool) {
		for start, end := 0, 0; start < len(words); start = end {
			key, unmatched := "", false
			end = start + 1
			for i := start; i < min(len(words), start+maxGroup); i++ {
				w := words[i]
				if w.Container != words[start].Container || w.Container == nil || w.Math || w.Characters() == "" || isGarbled(w) {
					break
				}
				key, unmatched = key+w.Key, unmatched || own[w.Key] > other[w.Key]
				if unmatched && other[key] > own[key] {
					end = i + 1
				}
			}
			if !yield(start, end) {
				return
			}
		}
	}
}

func merge(words []worddiff.Word) worddiff.Word {
	w := words[0]
	if len(words) > 1 {
		w.Text, w.Key = worddiff.Join(words), worddiff.Characters(words)
	}
	return w
}

// hasBetterSpaces reports whether the model's division of the same characters into words
// is the likelier. The layer's spaces are guessed from gaps, and go wrong in tight or
// letter-spaced type. Models split numbers from their units, and run them together.
func (c *comparison) hasBetterSpaces(readWords, printedWords []worddiff.Word) bool {
	split := func(words []worddiff.Word) (string, []worddiff.Word) {
		text := worddiff.Join(appendSpaced(nil, words...))
		return text.String(), worddiff.Words(&document.Block{Text: text})
	}
	readText, read := split(readWords)
	printedText, printed := split(printedWords)
	bare := strings.NewReplacer(" ", "", "\n", "", "-", "").Replace
	if slices.ContainsFunc(printed, isMath) || bare(readText) != bare(printedText) || strings.Contains(readText, "- ") {
		return false
	}
	switch {
	case len(read) < len(printed):
		isFragment := func(w worddiff.Word) bool { return !isProse(w) || strings.HasSuffix(w.Text.String(), "-") }
		return !strings.ContainsFunc(readText, unicode.IsDigit) && slices.ContainsFunc(printed, isFragment) && count(read, isProse) == len(read)
	case len(read) == len(printed):
		return false
	}
	const minLabel = 4 // letters before a number, as in "Table 1" but not in "CO 2"
	isKnown := func(w worddiff.Word) bool { return c.vocabulary[w.Key] > 0 && isProse(w) }
	first := read[0].Text.String()
	return count(read, isProse) >= count(printed, isProse)+2 || count(read, isKnown) == len(read) ||
		len(read) == 2 && isProse(read[0]) && (isNumber(read[1]) && len(read[0].Key) >= minLabel ||
			strings.ContainsRune(".,;:", unicodes.Last(first)) && unicode.IsUpper(unicodes.First(read[1].Text.String())) && len(read[0].Key) >= minLabel)
}

// withPunctuationOf returns a word of the model's, of one span, with its spaces kept and the
// punctuation at its end replaced by the printed one.
func withPunctuationOf(printed, read worddiff.Word) worddiff.Word {
	text := printed.Text.String()
	span := read.Text[0]
	span.Text = strings.TrimRightFunc(span.Text, unicode.IsPunct) + text[len(strings.TrimRightFunc(text, unicode.IsPunct)):]
	read.Text = document.Text{span}
	return read
}

// Package worddiff compares two readings of a page word by word.
//
// Start with [Words], which splits blocks, and [Match], which pairs the words of
// two readings whatever order their blocks are in. [Bag] is the rough and quick
// comparison.
package worddiff

import (
	"regexp"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"vlmocr/document"
	"vlmocr/internal/text/latex"
	"vlmocr/internal/text/unicodes"
)

// Word is what stands between spaces, or one character of a script without them.
// A formula is never split.
type Word struct {
	// Space is the white space before it.
	Space string
	Text  document.Text
	// Key is equal for words that differ only in case, form or punctuation.
	Key string
	// Math says that it holds LaTeX.
	Math bool

	Block *document.Block
	// Container is the text of the block or cell that it is in; nil for a block's marker.
	Container *document.Text
}

// Texts lists a block's text, or those of its cells.
func Texts(b *document.Block) []*document.Text {
	if b.Table == nil {
		return []*document.Text{&b.Text}
	}
	var texts []*document.Text
	for cell := range b.Table.Cells() {
		texts = append(texts, &cell.Text)
	}
	return texts
}

// Words splits blocks into words.
func Words(blocks ...*document.Block) []Word {
	var words []Word
	for _, b := range blocks {
		if key := Key(b.Marker); key != "" && b.Type != document.Formula && IsAlphanumeric(key) {
			words = append(words, Word{Text: document.Plain(b.Marker), Key: key, Block: b})
		}
		for _, text := range Texts(b) {
			words = appendWords(words, b, text)
		}
	}
	return words
}

// plainInLaTeX matches a number, with or without a unit, that is set as a formula. It is
// none, and must face the text layer like any other word.
var plainInLaTeX = sync.OnceValue(func() *regexp.Regexp {
	const number = `[-\d.,\\$%~ ]`
	return regexp.MustCompile(`^(?:` + number + `*|\\(?:math|text)bf ?\{` + number + `+\} ?|` + number + `*\d` + number + `*\\(?:mathrm|text) ?\{[~ a-zA-Z]+\} ?)$`)
})

func appendWords(words []Word, b *document.Block, container *document.Text) []Word {
	word := Word{Block: b, Container: container}
	end := func() {
		if len(word.Text) > 0 {
			word.Key = Key(Printed(word.Text))
			words = append(words, word)
			word = Word{Block: b, Container: container}
		}
	}
	for _, span := range *container {
		if span.Math {
			word.Math = word.Math || !plainInLaTeX().MatchString(span.Text)
			word.Text = word.Text.Append(span)
			continue
		}
		start := 0
		take := func(to int) {
			word.Text = word.Text.Append(document.Span{Text: span.Text[start:to], Style: span.Style})
			start = to
		}
		for at, r := range span.Text {
			if space := unicode.IsSpace(r); space || unicodes.Unspaced(r) {
				take(at)
				end()
				if next := at + len(string(r)); space {
					word.Space += string(r)
					start = next
				} else {
					take(next)
					end()
				}
			}
		}
		take(len(span.Text))
	}
	end()
	return words
}

// Key keeps a word's letters and digits, or all of it if it has none.
func Key(word string) string {
	word = norm.NFKC.String(word)
	key := strings.Map(func(r rune) rune {
		if unicodes.Alphanumeric(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, word)
	if key == "" {
		return word
	}
	return key
}

// Characters returns the word's letters and digits in lower case; for LaTeX, those that it prints.
func (w Word) Characters() string {
	if IsAlphanumeric(w.Key) {
		return w.Key
	}
	return ""
}

// Characters joins those of several words.
func Characters(words []Word) string {
	var out strings.Builder
	for _, w := range words {
		out.WriteString(w.Characters())
	}
	return out.String()
}

// Printed returns a text with each formula replaced by the characters that it prints.
func Printed(text document.Text) string {
	var out strings.Builder
	for _, span := range text {
		if span.Math {
			span.Text = string(latex.Symbols(span.Text))
		}
		out.WriteString(span.Text)
	}
	return out.String()
}

// IsAlphanumeric reports whether s has a letter or a digit.
func IsAlphanumeric(s string) bool { return strings.ContainsFunc(s, unicodes.Alphanumeric) }

// Join puts words together again.
func Join(words []Word) document.Text {
	var text document.Text
	for i, w := range words {
		space := document.Span{Text: w.Space}
		if last := len(text) - 1; last >= 0 && text[last].Style == w.Text[0].Style && !text[last].Note && !text[last].Math {
			space.Style = text[last].Style
		}
		if i > 0 || w.Block.Type == document.Code {
			text = text.Append(space)
		}
		text = text.Append(w.Text...)
	}
	return text
}

// Bag counts the words of some blocks, apart from maths and punctuation.
type Bag map[string]int

// NewBag counts words.
func NewBag(words []Word) Bag {
	bag := Bag{}
	for _, w := range words {
		if !w.Math && IsAlphanumeric(w.Key) {
			bag[w.Key]++
		}
	}
	return bag
}

// Len is the number of words.
func (b Bag) Len() (n int) {
	for _, count := range b {
		n += count
	}
	return n
}

// ShareIn is the share of b's words that other has too; 0 if b has none.
func (b Bag) ShareIn(other Bag) float64 {
	shared := 0
	for key, count := range b {
		shared += min(count, other[key])
	}
	return float64(shared) / float64(max(1, b.Len()))
}

// Remove takes other's words out of b.
func (b Bag) Remove(other Bag) {
	for key, count := range other {
		b[key] = max(0, b[key]-count)
	}
}

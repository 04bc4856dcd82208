package reconcile

import (
	"strings"
	"unicode"

	"vlmocr/document"
	"vlmocr/internal/text/blockkind"
	"vlmocr/internal/text/latex"
	"vlmocr/internal/text/unicodes"
	"vlmocr/internal/text/worddiff"
)

// printedWord is how a word of the layer is printed.
type printedWord struct {
	// box is upright, and that of the word's first line.
	box document.Box
	// wraps says that a line ends inside the word.
	wraps bool
	// symbolic says that it has a maths font, or changes font.
	symbolic bool
}

// pictureKey is that of the word that marks a picture's place. It matches nothing.
const pictureKey = "\x00"

func (c *comparison) addLayerBlock(b *document.Block) {
	if blockkind.IsPicture(b) {
		c.layer, c.printed = append(c.layer, worddiff.Word{Key: pictureKey, Block: b}), append(c.printed, printedWord{})
		c.overScan = c.overScan || b.Type == document.Unread
	}
	lines := map[*document.Text][]document.Line{&b.Text: b.Lines}
	for cell := range b.Table.Cells() {
		lines[&cell.Text] = cell.Lines
	}
	words := worddiff.Words(b)
	for start, end := range texts(words) {
		c.printed = append(c.printed, describe(words[start:end], lines[words[start].Container])...)
	}
	c.layer = append(c.layer, words...)
}

// describe finds each word of a text in the lines that the text was made from. It
// counts letters and digits, which joining the lines does not change.
func describe(words []worddiff.Word, lines []document.Line) []printedWord {
	type source struct {
		document.Word
		line, length int
	}
	var sources []source
	for i, line := range lines {
		for _, w := range line.Words {
			text := w.Text
			if w.Formula != nil {
				text = string(latex.Symbols(w.Formula.LaTeX))
			}
			sources = append(sources, source{w, i, len(worddiff.Word{Key: worddiff.Key(text)}.Characters())})
		}
	}
	printed := make([]printedWord, len(words))
	for i, w := range words {
		length := len(w.Characters())
		for len(sources) > 1 && sources[0].length == 0 && (length > 0 || sources[0].Glued) {
			sources = sources[1:]
		}
		if len(sources) == 0 {
			break
		}
		first, p := sources[0], &printed[i]
		for p.box = first.Box; len(sources) > 0; {
			s := &sources[0]
			if p.wraps = s.line != first.line; !p.wraps {
				p.box = p.box.Union(s.Box)
			}
			p.symbolic = p.symbolic || s.Font != nil && first.Font != nil && (s.Font.Math || s.Font.Name != first.Font.Name)
			taken := min(length, s.length)
			if length, s.length = length-taken, s.length-taken; s.length == 0 {
				sources = sources[1:]
			}
			if length == 0 {
				break
			}
		}
	}
	return printed
}

// isGarbled reports whether a word of the layer has a character that is not known.
func isGarbled(w worddiff.Word) bool { return strings.Contains(w.Text.String(), document.Unreadable) }

func isMath(w worddiff.Word) bool { return w.Math }

func onPicture(w worddiff.Word) bool { return blockkind.IsPicture(w.Block) }

// isProse reports whether a word is neither a variable, a number nor a sign.
func isProse(w worddiff.Word) bool {
	isLetters := strings.TrimFunc(w.Key, unicode.IsLetter) == "" && !isGarbled(w) && !w.Math
	return isLetters && (len([]rune(w.Key)) > 1 || unicodes.Unspaced(unicodes.First(w.Key)))
}

// isNumber reports whether a word has digits and no letters.
func isNumber(w worddiff.Word) bool {
	return w.Key != "" && strings.TrimFunc(w.Key, unicode.IsDigit) == ""
}

func count(words []worddiff.Word, is func(worddiff.Word) bool) (n int) {
	for _, w := range words {
		if is(w) {
			n++
		}
	}
	return n
}

// hasProse reports whether most of some words are prose.
func hasProse(words []worddiff.Word) bool { return 2*count(words, isProse) > len(words) }

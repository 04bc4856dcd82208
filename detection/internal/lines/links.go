package lines

import (
	"slices"
	"strings"
	"unicode"

	"vlmocr/document"
	"vlmocr/internal/text/unicodes"
)

// maxUnlinkedWords is how many words at a line's end a link's area may fall short of.
const maxUnlinkedWords = 3

// widenLinks corrects links whose areas don't match their text, as where lines were justified
// after the areas were measured. Markup inside a word or a number would hide it from a search.
func widenLinks(ls []document.Line) {
	for n, l := range ls {
		words := l.Words
		for i := 1; i < len(words); i++ {
			if a, b := &words[i-1], &words[i]; a.Link != "" && b.Link == "" && areOneWord(a, b) {
				b.Link = a.Link
			} else if a.Link == "" && b.Link != "" && areOneWord(a, b) && isAlphanumeric(unicodes.Last(a.Text)) && !strings.Contains(b.Link, b.Text) {
				a.Link = b.Link
			}
		}
		if n+1 == len(ls) || len(ls[n+1].Words) == 0 || ls[n+1].Words[0].Link == "" {
			continue
		}
		next := &ls[n+1].Words[0]
		tail := words[max(0, len(words)-1-maxUnlinkedWords):]
		if last := slices.IndexFunc(tail, func(w document.Word) bool { return w.Link == next.Link }); last >= 0 {
			for i := last; i < len(tail) && (tail[i].Link == "" || tail[i].Link == next.Link) && tail[i].Color == next.Color; i++ {
				tail[i].Link = next.Link
			}
		}
	}
}

// areOneWord reports whether only a link's edge separates two pieces of text.
func areOneWord(a, b *document.Word) bool {
	end, start := unicodes.Last(a.Text), unicodes.First(b.Text)
	inNumber := unicode.IsDigit(end) && (start == '%' || start == '.' && len(b.Text) > 1) || end == '.' && unicode.IsDigit(start)
	return b.Glued && a.Font == b.Font && a.Size == b.Size && a.Color == b.Color && (inNumber || isAlphanumeric(end) && isAlphanumeric(start))
}

func isAlphanumeric(r rune) bool {
	return unicode.IsDigit(r) || unicode.IsLetter(r) && !unicodes.Unspaced(r)
}

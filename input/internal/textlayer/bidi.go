package textlayer

import (
	"cmp"
	"slices"
	"sort"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"vlmocr/internal/mupdf/display"
	"vlmocr/internal/text/unicodes"
)

// markInset, in points, puts a mark that begins where a glyph does on that glyph.
const markInset = 0.1

// cluster is one glyph's characters, with the marks over it.
type cluster struct {
	text       string
	start, end float64
}

// logicalOrder returns the text of a word that has right-to-left letters. Files draw such a
// word from either end, so only the glyphs' positions are trusted.
func logicalOrder(glyphs []glyph, dir point) string {
	var clusters, marks []cluster
	last := &clusters
	for _, g := range glyphs {
		at := along(glyphs[0].point, g.point, dir)
		switch c := (cluster{baseLetters(g.char), at, at + g.advance}); {
		case g.char == ' ':
		case g.flags&display.Continues != 0 && len(*last) > 0:
			(*last)[len(*last)-1].text += c.text
		case isMark(g.char):
			marks, last = append(marks, c), &marks
		default:
			clusters, last = append(clusters, c), &clusters
		}
	}
	if len(clusters) == 0 {
		clusters, marks = marks, nil
	}
	slices.SortStableFunc(clusters, func(a, b cluster) int { return cmp.Compare(b.start+b.end, a.start+a.end) })
	for _, mark := range marks {
		i := sort.Search(len(clusters)-1, func(i int) bool { return clusters[i].start <= (mark.start+mark.end)/2+markInset })
		clusters[i].text += mark.text
	}
	// Numbers and Latin letters inside it still run from the left.
	for i := 0; i < len(clusters); i++ {
		j := i
		for j < len(clusters) && (isLeftToRight(clusters[j]) || j > i && j+1 < len(clusters) && strings.Contains(".,:/-٫٬", clusters[j].text) && isLeftToRight(clusters[j+1])) {
			j++
		}
		slices.Reverse(clusters[i:j])
		i = max(i, j-1)
	}
	var text strings.Builder
	for _, c := range clusters {
		text.WriteString(c.text)
	}
	return norm.NFC.String(text.String())
}

func isLeftToRight(c cluster) bool {
	first := unicodes.First(c.text)
	return unicode.IsDigit(first) || unicode.IsLetter(first) && !unicodes.RightToLeft(first)
}

// baseLetters normalizes the presentation forms of Arabic and Hebrew letters.
func baseLetters(c rune) string {
	if c >= 0xFB1D && c <= 0xFEFC {
		return strings.TrimSpace(norm.NFKC.String(string(c)))
	}
	return string(c)
}

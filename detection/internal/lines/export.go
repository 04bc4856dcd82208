package lines

import (
	"slices"
	"strings"
	"unicode"

	"vlmocr/document"
	"vlmocr/internal/text/unicodes"
)

// In ems of the line.
const (
	// maxScriptSize is above the 0.58 to 0.8 that indices are set in.
	maxScriptSize = 0.9
	minRaise      = 0.18
	minLower      = 0.08
)

// Export gives the lines as a block holds them: in reading order, with raised
// and lowered words marked.
func Export(ls []*Line) []document.Line {
	out := make([]document.Line, len(ls))
	rightToLeft := RightToLeft(ls)
	for i, l := range ls {
		for j := range l.Words {
			w := &l.Words[j]
			if w.Sup = l.IsRaised(w); w.Sup && (w.Text == "◦" || w.Text == "∘") { // how TeX sets degrees
				w.Text, w.Sup = "°", false
			}
			w.Sub = w.Size < maxScriptSize*l.Size && Baseline(w)-l.Base > minLower*l.Size
		}
		out[i] = document.Line{Words: l.Words, Box: l.Box}
		if rightToLeft || len(l.Text) > l.Chars+len(l.Words) && strings.ContainsFunc(l.Text, unicodes.RightToLeft) {
			out[i].Words = logicalOrder(l.Words, rightToLeft)
		}
	}
	widenLinks(out)
	return out
}

// IsRaised reports whether w is a superscript of the line.
func (l *Line) IsRaised(w *document.Word) bool {
	return w.Size < maxScriptSize*l.Size && l.Base-Baseline(w) > minRaise*l.Size && !strings.Contains("®™©°′″'’", w.Text)
}

// RightToLeft reports whether most of the text is.
func RightToLeft(ls []*Line) bool {
	balance := 0
	for _, l := range ls {
		if l.RightToLeft {
			balance += l.Chars
		} else if strings.ContainsFunc(l.Text, unicode.IsLetter) {
			balance -= l.Chars
		}
	}
	return balance > 0
}

// logicalOrder puts words that stand from left to right into reading order. It
// is the Unicode bidirectional algorithm run backwards, on words, for two levels.
func logicalOrder(visual []document.Word, baseRightToLeft bool) []document.Word {
	n := len(visual)
	// +1 runs from the right, -1 from the left, and 0 takes after its neighbours.
	direction := make([]int, n)
	for i := range visual {
		switch rtl, ltr := unicodes.Direction(visual[i].Text); {
		case rtl > 0:
			direction[i] = 1
		case ltr > 0:
			direction[i] = -1
		}
	}
	base := -1
	if baseRightToLeft {
		base = 1
	}
	order := make([]int, 0, n)
	for i := 0; i < n; i++ {
		// A run against the base direction reaches to its last strong word.
		end := i
		for j := i; direction[i] == -base && j < n && direction[j] != base; j++ {
			if direction[j] == -base || baseRightToLeft && j == end+1 && unicode.IsDigit(unicodes.First(visual[j].Text)) {
				end = j
			}
		}
		for j := end; j >= i; j-- {
			order = append(order, j)
		}
		i = end
	}
	if baseRightToLeft {
		slices.Reverse(order)
	}
	words := make([]document.Word, n)
	for at, i := range order {
		w := visual[i]
		w.Glued = at > 0 && (order[at-1] == i-1 && visual[i].Glued || order[at-1] == i+1 && visual[i+1].Glued)
		if baseRightToLeft && direction[i] <= 0 {
			w.Text = moveEndPunctuation(w.Text)
		}
		words[at] = w
	}
	if baseRightToLeft {
		fixMirroredBrackets(words)
	}
	return words
}

// moveEndPunctuation takes the stop on the left of a number or a Latin word, in
// a line that runs from the right, to the word's end.
func moveEndPunctuation(text string) string {
	rest := strings.TrimLeft(text, ".,:;!?،؛؟")
	return rest + text[:len(text)-len(rest)]
}

// fixMirroredBrackets mirrors brackets if they close before they open. Files disagree on
// whether a mirrored glyph maps to the character meant or to the one shown.
func fixMirroredBrackets(words []document.Word) {
	first := slices.IndexFunc(words, func(w document.Word) bool { return strings.ContainsAny(w.Text, "()") })
	if first < 0 {
		return
	}
	text := words[first].Text
	at := strings.IndexAny(text, "()")
	opens := at == 0 && (len(text) > 1 || !words[first].Glued)
	if (text[at] == '(') == opens {
		return
	}
	mirror := strings.NewReplacer("(", ")", ")", "(", "[", "]", "]", "[")
	for i := range words {
		if _, ltr := unicodes.Direction(words[i].Text); ltr == 0 {
			words[i].Text = mirror.Replace(words[i].Text)
		}
	}
}

package formula

import (
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"vlmocr/document"
	"vlmocr/internal/text/latex"
)

// Space is what goes between two words of one formula that stand in one line.
func Space(a, b *document.Word) string {
	switch gap := (b.Box.X0 - a.Box.X1) / max(a.Size, b.Size); {
	case gap > 2*quadGap:
		return ` \qquad `
	case gap > quadGap && (b.Formula == nil || !b.Formula.Relation):
		return ` \quad `
	case gap > wordSpace && a.Formula != nil && b.Formula != nil && !b.Formula.Relation:
		return `\ `
	}
	return " "
}

// Display writes the lines of a displayed formula, with the prose that stands in them.
func Display(lines []document.Line) string {
	if len(lines) == 1 {
		return joinWords(lines[0].Words)
	}
	anchor, aligned := alignment(lines)
	environment := "gathered"
	if aligned {
		environment = "aligned"
	}
	rows := make([]string, len(lines))
	for i, l := range lines {
		if !aligned {
			rows[i] = joinWords(l.Words)
			continue
		}
		cut := slices.IndexFunc(l.Words, func(w document.Word) bool { return w.Box.X0 > anchor-alignSlack*w.Size })
		if cut < 0 {
			cut = len(l.Words)
		}
		indent := ""
		if cut == 0 && l.Words[0].Box.X0 > anchor+quadGap*l.Words[0].Size {
			indent = `\quad `
		}
		rows[i] = strings.TrimSpace(joinWords(l.Words[:cut]) + " &" + indent + joinWords(l.Words[cut:]))
	}
	return `\begin{` + environment + "} " + strings.Join(rows, ` \\ `) + ` \end{` + environment + "}"
}

// alignSlack, in ems, allows for relations of different widths that are centered on each other.
const alignSlack = 0.35

// alignment finds where the lines are aligned: at a relation, or else at their start.
func alignment(lines []document.Line) (x float64, ok bool) {
	// The first lines are enough to go by, and keep the search short.
	sample := lines[:min(len(lines), 12)]
	best := 0
	for _, l := range sample {
		for i := range l.Words {
			w := &l.Words[i]
			if i > 0 && (w.Formula == nil || !w.Formula.Relation) {
				continue
			}
			if score := alignScore(sample, w.Box.X0, alignSlack*w.Size); score > best {
				x, best = w.Box.X0, score
			}
		}
	}
	return x, best > 2*len(sample)
}

// alignScore is highest if every line has a relation at x, and lowest if they all run across it.
func alignScore(lines []document.Line, x, slack float64) (score int) {
	for _, l := range lines {
		switch {
		case slices.ContainsFunc(l.Words, func(w document.Word) bool { return w.Formula != nil && w.Formula.Relation && near(w.Box.X0, x, slack) }):
			score += 5
		case near(l.Box.X0, x, slack):
			score += 3
		case l.Box.X0 > x && l.Box.X0 < x+8*slack || l.Box.X1 < x:
			score += 2
		}
	}
	return score
}

// joinWords writes formulas and the text between them as one formula.
func joinWords(words []document.Word) string {
	var out strings.Builder
	for i := 0; i < len(words); {
		w := &words[i]
		space := ""
		if i > 0 {
			space = Space(&words[i-1], w)
		}
		if w.Formula != nil {
			out.WriteString(space + w.Formula.LaTeX)
			i++
			continue
		}
		if isVariable(w) {
			out.WriteString(space + signs(w.Text))
			i++
			continue
		}
		text, end := w.Text, i+1
		for ; end < len(words) && words[end].Formula == nil && !isVariable(&words[end]) && Space(&words[end-1], &words[end]) == " " && words[end].Sup == w.Sup && words[end].Sub == w.Sub; end++ {
			if !words[end].Glued {
				text += " "
			}
			text += words[end].Text
		}
		if text = strings.Map(withoutPieces, text); strings.TrimSpace(text) == "" {
			i = end
			continue
		}
		spaceAfter := end < len(words) && !words[end].Glued && Space(&words[end-1], &words[end]) == " "
		switch text = mixedText(text, space == " " && !w.Glued, spaceAfter); {
		case w.Sup:
			out.WriteString("{}^{" + text + "}")
		case w.Sub:
			out.WriteString("{}_{" + text + "}")
		case space == " " && (w.Glued && text != "" && !isASCIILetter(text[0]) || strings.Contains(".,;", text)):
			out.WriteString(text)
		default:
			out.WriteString(space + text)
		}
		i = end
	}
	return strings.TrimSpace(out.String())
}

// mixedText writes the words of some text as prose, and the digits and signs around them as they are.
func mixedText(text string, spaceBefore, spaceAfter bool) string {
	isProse := func(c rune) bool {
		_, known := latex.Command(c)
		return !known && !unicode.IsDigit(c) && c != ' '
	}
	first := strings.IndexFunc(text, isProse)
	if first < 0 {
		return signs(text)
	}
	end := len(strings.TrimRightFunc(text, func(c rune) bool { return !isProse(c) }))
	before, words, after := strings.TrimRight(text[:first], " "), text[first:end], strings.TrimLeft(text[end:], " ")
	if len(before) < first || first == 0 && spaceBefore {
		words = " " + words
	}
	if len(after) < len(text)-end || end == len(text) && spaceAfter {
		words += " "
	}
	return signs(before) + latex.Text(words) + signs(after)
}

func signs(text string) string {
	var w writer
	for _, c := range text {
		if command, known := latex.Command(c); known {
			w.put(command)
		} else if c == ' ' {
			w.put(`\ `)
		} else {
			w.put(greekCapitals.Replace(string(c)))
		}
	}
	return string(w.out)
}

// Confidence is that of the least certain formula among some words, or 0 if they have none.
func Confidence(words []document.Word) float64 {
	least := math.Inf(1)
	for i := range words {
		if f := words[i].Formula; f != nil {
			least = min(least, max(f.Confidence, 0.01))
		}
	}
	if least > 1 {
		return 0
	}
	return least
}

func withoutPieces(c rune) rune {
	if isPiece(c) {
		return -1
	}
	return c
}

// isVariable reports whether a word is a lone letter, which outside of a display is left as text.
func isVariable(w *document.Word) bool {
	c, size := utf8.DecodeRuneInString(w.Text)
	return w.Font != nil && w.Font.Math && size == len(w.Text) && unicode.IsLetter(c) && !w.Sup && !w.Sub
}

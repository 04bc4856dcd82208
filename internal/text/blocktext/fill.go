// Package blocktext turns the words that detection put in a block into the
// block's text. Start with [Fill].
package blocktext

import (
	"bytes"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"vlmocr/document"
	"vlmocr/internal/formula"
	"vlmocr/internal/text/unicodes"
)

// LineSeparator stands for a break that the author meant, until block
// correction has dealt with the newlines where lines merely wrapped.
const LineSeparator = "\u2028"

// Fill sets a block's text, and that of its cells, from its lines.
func Fill(b *document.Block) {
	b.Source = document.SourceText
	for cell := range b.Table.Cells() {
		cell.Text = joinLines(cell.Lines)
	}
	switch {
	case b.Type == document.Code:
		b.Text = document.Plain(preformatted(b.Lines))
	case b.Type == document.Formula && b.Confidence > 0 && hasFormula(b.Lines):
		b.Text = document.Text{{Text: formula.Display(b.Lines), Style: document.Style{Math: true}}}
	default:
		b.Text = joinLines(b.Lines)
	}
}

func hasFormula(lines []document.Line) bool {
	return slices.ContainsFunc(lines, func(l document.Line) bool { return formula.Confidence(l.Words) > 0 })
}

func joinLines(lines []document.Line) document.Text {
	var (
		text  document.Text
		run   = *bytes.NewBuffer(make([]byte, 0, 512)) // reused for each span
		style document.Style
	)
	restyle := func(s document.Style) {
		if s != style {
			text = text.Append(document.Span{Text: run.String(), Style: style})
			run.Reset()
			style = s
		}
	}
	for i, line := range lines {
		for j := range line.Words {
			w := &line.Words[j]
			gap := ""
			switch {
			case j > 0 && !w.Glued:
				gap = " "
			case j == 0 && i > 0 && lines[i-1].Break:
				gap = LineSeparator
			case j == 0 && i > 0 && !splitsHangul(lines, i):
				gap = "\n"
			}
			if w.Formula != nil && style.Math && gap != LineSeparator { // one formula, even over two lines
				if gap = " "; j > 0 {
					gap = formula.Space(&line.Words[j-1], w)
				}
				run.WriteString(gap + w.Formula.LaTeX)
				continue
			}
			if gap != "" {
				restyle(sharedStyle(style, w.Style))
				run.WriteString(gap)
			}
			if w.Formula != nil {
				restyle(document.Style{Math: true})
				run.WriteString(w.Formula.LaTeX)
			} else {
				restyle(w.Style)
				run.WriteString(w.Text)
			}
		}
	}
	return text.Append(document.Span{Text: run.String(), Style: style})
}

// splitsHangul reports whether line i begins inside a Korean word. Korean may wrap
// anywhere, so only a file that keeps the spaces at its lines' ends can tell.
func splitsHangul(lines []document.Line, i int) bool {
	above, first := lines[i-1].Words, &lines[i].Words[0]
	isHangul := func(r rune) bool { return r >= 0xAC00 && unicode.Is(unicode.Hangul, r) }
	return !first.Spaced && len(above) > 0 && isHangul(unicodes.First(first.Text)) && isHangul(unicodes.Last(above[len(above)-1].Text)) &&
		slices.ContainsFunc(lines[1:], func(l document.Line) bool { return len(l.Words) > 0 && l.Words[0].Spaced })
}

// sharedStyle is the style of the space between two words.
func sharedStyle(a, b document.Style) document.Style {
	s := document.Style{
		Bold: a.Bold && b.Bold, Italic: a.Italic && b.Italic, Code: a.Code && b.Code,
		Struck: a.Struck && b.Struck, Sup: a.Sup && b.Sup && !a.Note && !b.Note, Sub: a.Sub && b.Sub,
	}
	if a.Link == b.Link {
		s.Link = a.Link
	}
	return s
}

const (
	// blankLinePitch is the distance between two lines, in line pitches, from
	// which an empty line lies between them.
	blankLinePitch = 1.6
	// maxSpaces bounds an indent or gap, whatever odd sizes a file has.
	maxSpaces = 200
)

// mayTouch reports whether two characters can end and begin tokens with no space between.
func mayTouch(a, b rune) bool {
	return max(a, b) <= unicode.MaxASCII && (!unicodes.Alphanumeric(a) || !unicodes.Alphanumeric(b))
}

// preformatted lays fixed-width words out in character cells, as printed.
func preformatted(lines []document.Line) string {
	left, pitch := math.Inf(1), math.Inf(1)
	var width, chars float64
	for i, line := range lines {
		left = min(left, line.Box.X0)
		if i > 0 {
			pitch = min(pitch, max(line.Box.Y1-lines[i-1].Box.Y1, line.Box.Height()))
		}
		for _, w := range line.Words {
			width += w.Box.Width()
			chars += float64(utf8.RuneCountInString(w.Text))
		}
	}
	cell := max(width/max(chars, 1), 0.1)
	var out strings.Builder
	for i, line := range lines {
		if i > 0 {
			out.WriteByte('\n')
			if line.Box.Y1-lines[i-1].Box.Y1 >= blankLinePitch*pitch {
				out.WriteByte('\n')
			}
		}
		x := left
		for j, w := range line.Words {
			spaces := min(int(math.Round((w.Box.X0-x)/cell)), maxSpaces)
			// Some listings centre each token in its cells, which leaves small gaps between.
			if j > 0 && !w.Glued && (w.Spaced || !mayTouch(unicodes.Last(line.Words[j-1].Text), unicodes.First(w.Text))) {
				spaces = max(spaces, 1)
			}
			out.WriteString(strings.Repeat(" ", max(spaces, 0)))
			out.WriteString(w.Text)
			x = w.Box.X1
		}
	}
	return out.String()
}

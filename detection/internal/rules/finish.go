package rules

import (
	"math"
	"slices"
	"strings"

	"vlmocr/detection/internal/lines"
	"vlmocr/document"
	"vlmocr/internal/text/patterns"
	"vlmocr/internal/text/unicodes"
)

// finish gives a block its lines, its look and its doubt.
func (f *frame) finish(b *block) {
	if len(b.lines) == 0 {
		return
	}
	main := mainLine(b.lines)
	look := document.Look{Size: math.Round(main.Size*10) / 10, Turn: f.turn, Lines: len(b.lines)}
	look.Bold, look.Italic = every(b.lines, func(l *lines.Line) bool { return l.Bold }), every(b.lines, func(l *lines.Line) bool { return l.Italic })
	if b.Look != nil {
		look.Indented, look.Open = b.Look.Indented, b.Look.Open
	}
	if b.Type == document.Heading {
		look.TagLevel = int(main.Main.Tag.Heading)
	}
	b.Look = &look
	f.markDoubt(b)
	if b.Table != nil {
		return
	}
	breaks := b.Lines
	b.Lines = lines.Export(b.lines)
	for i := range breaks {
		b.Lines[i].Break = breaks[i].Break
	}
	if b.Marker != "" && b.Type != document.Formula {
		dropMarker(b.Block)
	}
	if b.Type == document.List && strings.Trim(b.Marker, "0123456789") == "" {
		b.Marker += "."
	}
	for _, l := range b.Lines {
		for i := range l.Words {
			f.restyle(b, &l.Words[i])
		}
	}
	for i := range b.Lines {
		b.Lines[i].Words = shortenLeaders(b.Lines[i].Words)
	}
}

// restyle keeps only the styles that set a word apart from its block.
func (f *frame) restyle(b *block, w *document.Word) {
	w.Code = w.Font.Mono && !f.body.mono && b.Type != document.Code && w.Link == ""
	if w.Code {
		w.Bold, w.Italic = false, false
	}
	switch b.Type {
	case document.Heading:
		w.Bold, w.Italic = false, w.Italic && !b.Look.Italic
	case document.Figure, document.Formula, document.Header, document.Footer:
		w.Bold, w.Italic, w.Code = false, false, false
	}
	if f.page.Layer.OldOCR { // its boxes are rough, so only a note's mark is believed
		w.Sup, w.Sub = w.Sup && len(w.Text) <= 2, false
	}
	w.Bold = w.Bold && !f.body.bold
	// One italic letter is a variable, and marking it would bury the text in stars.
	w.Italic = w.Italic && (!f.body.italic || b.Type == document.Heading) && (b.Look.Italic || !f.body.maths || len(w.Text) > 2)
}

// plainCell takes emphasis out of a cell, whose text is to stay as printed.
func plainCell(cell *document.Cell, minDots int) {
	for i, l := range cell.Lines {
		for i := range l.Words {
			l.Words[i].Bold, l.Words[i].Italic = false, false
		}
		cell.Lines[i].Words = dropLeaders(l.Words, minDots)
	}
}

// dropLeaders takes off the dots that lead from a row's label to its numbers.
func dropLeaders(words []document.Word, minDots int) []document.Word {
	dots, end := 0, len(words)
	for end > 0 && strings.Trim(words[end-1].Text, leaderDots) == "" {
		end--
		dots += len(words[end].Text)
	}
	if end == 0 {
		return words
	}
	last := &words[end-1]
	bare := strings.TrimRight(last.Text, leaderDots)
	if dots+len(last.Text)-len(bare) < minDots {
		return words
	}
	last.Text = bare
	return words[:end]
}

const (
	leaderDots = ".…·"
	// minLeaderDots is more than an ellipsis and a full stop.
	minLeaderDots = 5
)

// shortenLeaders makes an ellipsis of the dots in a line of contents.
func shortenLeaders(words []document.Word) []document.Word {
	for i := 0; i < len(words); i++ {
		w := &words[i]
		if at := strings.Index(w.Text, "....."); at >= 0 {
			w.Text = strings.TrimSpace(w.Text[:at] + " … " + strings.TrimLeft(w.Text[at:], leaderDots))
			continue
		}
		end := i
		for end < len(words) && words[end].Text == "." {
			end++
		}
		if end-i >= minLeaderDots {
			w.Text, w.Glued = "…", false
			words = slices.Delete(words, i+1, end)
		}
	}
	return words
}

// dropMarker takes a block's marker off the front of its words. In a line of mixed
// directions it may not come first after all, and is then no marker.
func dropMarker(b *document.Block) {
	words, rest := b.Lines[0].Words, b.Marker
	for len(words) > 0 && rest != "" && strings.HasPrefix(rest, words[0].Text) {
		rest, words = rest[len(words[0].Text):], words[1:]
	}
	switch {
	case rest == "":
	case len(words) > 0 && strings.HasPrefix(words[0].Text, rest):
		words[0].Text = words[0].Text[len(rest):]
	default:
		b.Type, b.Marker, b.Level = document.Paragraph, "", 0
		return
	}
	if b.Lines[0].Words = words; len(words) == 0 {
		b.Lines = b.Lines[1:]
	}
}

func (f *frame) markDoubt(b *block) {
	if b.Omitted != "" && !hasGarbled(b.lines) {
		return
	}
	switch {
	case hasGarbled(b.lines):
		b.Doubt = document.DoubtGarbled
	case f.page.Layer.PoorOCR:
		b.Doubt = document.DoubtOldOCR
	case b.Doubt == "":
		markMathDoubt(b)
	}
}

func hasGarbled(ls []*lines.Line) bool {
	for _, l := range ls {
		for i := range l.Words {
			if l.Words[i].Font.Garbled {
				return true
			}
		}
	}
	return false
}

// mainLine is the longest.
func mainLine(ls []*lines.Line) *lines.Line {
	return slices.MaxFunc(ls, func(a, b *lines.Line) int { return a.Chars - b.Chars })
}

func every(ls []*lines.Line, test func(*lines.Line) bool) bool {
	return !slices.ContainsFunc(ls, func(l *lines.Line) bool { return !test(l) })
}

// text joins a block's lines, for rules to look at.
func (b *block) text() string {
	if len(b.lines) == 1 {
		return b.lines[0].Text
	}
	parts := make([]string, len(b.lines))
	for i, l := range b.lines {
		parts[i] = l.Text
	}
	return strings.Join(parts, " ")
}

// breakAfter keeps the end of line i as a break in the text.
func (b *block) breakAfter(i int) {
	if b.Lines == nil {
		b.Lines = make([]document.Line, len(b.lines))
	}
	b.Lines[i].Break = true
}

// hiddenBlocks keeps the words that a reader doesn't see, a block for each run
// with one reason.
func hiddenBlocks(words []document.Word) (blocks []*document.Block) {
	for i := range words {
		w := &words[i]
		if i == 0 || w.Hidden != words[i-1].Hidden || !w.Box.Grow(2*w.Size).Touches(blocks[len(blocks)-1].Box) {
			blocks = append(blocks, &document.Block{Type: document.Paragraph, Omitted: w.Hidden, Lines: []document.Line{{}}})
		} else {
			prev := words[i-1]
			w.Glued = !w.Spaced && !w.Slanted && w.Box.OverlapY(prev.Box) > w.Size/2 && math.Abs(w.Box.X0-prev.Box.X1) < w.Size/10
		}
		b := blocks[len(blocks)-1]
		w.Style = document.Style{}
		b.Box = b.Box.Union(w.Box)
		b.Lines[0] = document.Line{Words: append(b.Lines[0].Words, *w), Box: b.Box}
	}
	return blocks
}

// addContents makes a block of a list of contents, with a line for each entry.
func (f *frame) addContents(ls []*lines.Line) {
	b := f.add(document.Paragraph, lines.JoinRows(ls))
	for i, l := range b.lines[:len(b.lines)-1] {
		if last := l.Words[len(l.Words)-1].Text; patterns.IsPageNumber(last) || !patterns.StartsLower(b.lines[i+1].Text) && unicodes.Last(last) != ',' {
			b.breakAfter(i)
		}
	}
}

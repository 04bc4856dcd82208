package rules

import (
	"math"
	"slices"
	"strings"

	"vlmocr/detection/internal/lines"
	"vlmocr/detection/internal/tables"
	"vlmocr/document"
)

// keywords begin the lines of pseudo-code.
var keywords = strings.Fields("for foreach forall while if else repeat until end return input output require ensure data result procedure function do then loop initialize")

// In ems.
const (
	// maxStepPitch allows for a tall formula or a rule between two lines of pseudo-code.
	maxStepPitch = 3.2
	// indentStep is the width of the em space that indents it.
	indentStep = 1
)

// minKeywordLines tells an algorithm from a paragraph that mentions one.
const minKeywordLines = 2

var indentFont = &document.Font{Name: "indent"}

// takePseudoCode keeps the lines under a caption "Algorithm 1" as they are printed. They make
// a paragraph and not a listing, because a listing can have no formulas.
func (f *frame) takePseudoCode() {
	for _, caption := range slices.Clone(f.free) {
		if !isAlgorithmCaption(caption) || f.stopped() {
			continue
		}
		area, ok := f.ruledArea(caption)
		if !ok {
			continue
		}
		var inside []*lines.Line
		for _, l := range f.free {
			if area.Holds(l.Box) && !f.isTurned(l) {
				inside = append(inside, l)
			}
		}
		if steps := lines.JoinRows(slices.Clone(inside)); countKeywordLines(steps) >= minKeywordLines {
			f.remove(inside)
			f.addPseudoCode(steps, area)
		}
	}
}

func isAlgorithmCaption(l *lines.Line) bool {
	const word = "algorithm "
	return len(l.Text) > len(word) && strings.EqualFold(l.Text[:len(word)], word) && (l.Words[0].Bold || l.Text[len(word)] <= '9')
}

// ruledArea is between the rule under a caption and the next one of the same length.
func (f *frame) ruledArea(caption *lines.Line) (area document.Box, ok bool) {
	em := caption.Size
	for _, r := range f.rules.Between(caption.Base, f.bounds.Y1) {
		switch {
		case r.From > caption.Box.X0+em || r.To < caption.Box.X1-em:
		case area == document.Box{}:
			if r.At > caption.Base+maxStepPitch*em {
				return area, false
			}
			area = document.Box{X0: r.From - em, Y0: r.At, X1: r.To, Y1: r.At}
		case math.Abs(r.To-area.X1) < em && r.At > area.Y0+em:
			area.Y1 = r.At
			return area, true
		}
	}
	return area, false
}

func isStepNumber(w *document.Word) bool {
	return w.Formula == nil && strings.Trim(w.Text, "0123456789:.") == ""
}

func countKeywordLines(steps []*lines.Line) (n int) {
	for _, l := range steps {
		w := &l.Words[0]
		if isStepNumber(w) && len(l.Words) > 1 {
			w = &l.Words[1]
		}
		if isStepNumber(&l.Words[0]) || slices.Contains(keywords, strings.ToLower(strings.TrimRight(w.Text, ":"))) {
			n++
		}
	}
	return n
}

// addPseudoCode indents with em spaces, which Markdown keeps.
func (f *frame) addPseudoCode(steps []*lines.Line, area document.Box) {
	firstWord := func(l *lines.Line) int {
		if len(l.Words) > 1 && isStepNumber(&l.Words[0]) {
			return 1
		}
		return 0
	}
	numbered := slices.ContainsFunc(steps, func(l *lines.Line) bool { return firstWord(l) == 1 })
	left := math.Inf(1)
	for _, l := range steps {
		if i := firstWord(l); i == 1 || !numbered {
			left = min(left, l.Words[i].Box.X0)
		}
	}
	for n, l := range steps {
		i := firstWord(l)
		w := l.Words[i]
		if depth := int(math.Round((w.Box.X0 - left) / (indentStep * l.Size))); depth > 0 {
			indent := document.Word{Text: strings.Repeat("\u2003", min(depth, 40)), Box: w.Box, Size: w.Size, Font: indentFont}
			indent.Box.X0, indent.Box.X1 = left, w.Box.X0
			l.Words[i].Spaced = false
			steps[n] = lines.New(slices.Insert(slices.Clone(l.Words), i, indent), l.First, l.Last)
		}
	}
	b := f.add(document.Paragraph, steps)
	for i := range len(steps) - 1 {
		b.breakAfter(i)
	}
	f.rules.Horizontal = slices.DeleteFunc(f.rules.Horizontal, func(r tables.Rule) bool {
		return r.At >= area.Y0 && r.At <= area.Y1 && r.From >= area.X0 && r.To <= area.X1+1
	})
}

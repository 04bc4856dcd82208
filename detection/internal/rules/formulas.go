package rules

import (
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"vlmocr/detection/internal/lines"
	"vlmocr/document"
	"vlmocr/internal/formula"
	"vlmocr/internal/geometry"
	"vlmocr/internal/text/patterns"
	"vlmocr/internal/text/unicodes"
)

const (
	relations = "=≠≈≡≤≥<>∝∈∉⊂⊆⊃⊇≃≅∼→↦⇒⇔≪≫"
	operators = "∑∏∫∮√∂∇⋃⋂"
)

// In ems.
const (
	// The parts of a formula stand this close, down and across.
	formulaGapY = 0.45
	formulaGapX = 2.5
	// minDisplayIndent sets a display off from the last line of a paragraph.
	minDisplayIndent = 0.9
)

var functionNames = []string{"sin", "cos", "tan", "exp", "log", "lim", "max", "min", "sup", "inf", "det", "arg", "mod", "dim", "ker", "cosh", "sinh", "tanh", "const"}

func isMathLetter(text string) bool {
	c := unicodes.First(text)
	return unicode.IsLetter(c) || strings.ContainsRune(operators, c)
}

// plainWords counts the first few words of ordinary language in a line.
func plainWords(l *lines.Line) (n int) {
	for i := range l.Words {
		w := &l.Words[i]
		if w.Formula != nil || w.Font.Math && unicodes.First(w.Text) > 0x7F || len(w.Text) < 3 || w.Size < 0.85*l.Size {
			continue
		}
		word := strings.TrimFunc(w.Text, func(r rune) bool { return !unicode.IsLetter(r) })
		if letters, capitals := patterns.Letters(word); letters >= 3 && capitals <= 1 && !w.Font.Math && !strings.ContainsAny(word, "(=+") && !slices.Contains(functionNames, word) {
			if n += 1 + letters/12; n > 2 {
				break // that is prose, however many more there are
			}
		}
	}
	return n
}

// takeFormulas finds displayed maths.
func (f *frame) takeFormulas() {
	f.takeDisplays()
	f.takeUnreadFormulas()
}

// takeUnreadFormulas finds the displays whose glyphs didn't give a formula: clusters of
// lines with few words and a relation or a big operator, set off from the text.
func (f *frame) takeUnreadFormulas() {
	isSeed := func(l *lines.Line) bool {
		if len(l.Text) == utf8.RuneCountInString(l.Text) { // ASCII is searched much faster
			return strings.ContainsAny(l.Text, "=<>")
		}
		return strings.ContainsAny(l.Text, relations+operators)
	}
	isPart := func(l *lines.Line) bool {
		words := plainWords(l)
		return !f.isTurned(l) && (words == 0 || words <= 2 && 4*words < len(l.Words))
	}
	if f.page.Layer.OldOCR || !slices.ContainsFunc(f.free, func(l *lines.Line) bool { return isSeed(l) && (!hasFormula(l) || isPart(l)) }) {
		return
	}
	f.foldInto(slices.DeleteFunc(slices.Clone(f.free), isPart))
	var parts, prose []*lines.Line
	for _, l := range f.free {
		if isPart(l) {
			parts = append(parts, l)
		} else {
			prose = append(prose, l)
		}
	}
	reach := func(l *lines.Line) document.Box {
		em := max(l.Size, f.body.size)
		return document.Box{X0: l.Box.X0 - formulaGapX*em, Y0: l.Box.Y0 - formulaGapY*em, X1: l.Box.X1 + formulaGapX*em, Y1: l.Box.Y1 + formulaGapY*em}
	}
	index := geometry.NewIndex(f.bounds, len(parts), func(i int) document.Box { return parts[i].Box })
	sets := geometry.NewSets(len(parts))
	for i, l := range parts {
		for j := range index.Touching(reach(l)) {
			if !patterns.IsEquationNumber(l.Text) && !patterns.IsEquationNumber(parts[j].Text) {
				sets.Join(i, j)
			}
		}
	}
	for _, cluster := range geometry.Group(sets, parts) {
		if !slices.ContainsFunc(cluster, isSeed) || !hasVariables(cluster) || isRead(cluster) {
			continue
		}
		number := f.equationNumber(lines.Bounds(cluster))
		if number == nil && (f.endsParagraph(cluster, prose) || !f.body.maths && !slices.ContainsFunc(cluster, hasScripts)) {
			continue
		}
		f.remove(cluster)
		b := f.add(document.Formula, lines.JoinRows(cluster))
		b.Doubt = document.DoubtFormula
		for _, l := range cluster {
			for _, w := range l.Words {
				b.Box = b.Box.Union(w.Box)
			}
		}
		if number != nil {
			f.remove([]*lines.Line{number})
			b.Marker, b.Box = number.Text, b.Box.Union(number.Box)
		}
	}
	f.foldInto(slices.DeleteFunc(slices.Clone(f.free), func(l *lines.Line) bool { return !isSeed(l) }))
}

// foldInto puts the stacked parts of inline maths, such as a numerator or a sum's
// limits, into the line that they interrupt, with the rest of that line.
func (f *frame) foldInto(hosts []*lines.Line) {
	if !f.body.maths {
		return
	}
	drawnAt := make(map[int]*lines.Line, len(f.free))
	for _, l := range f.free {
		drawnAt[l.First] = l
	}
	folded := map[*lines.Line]bool{}
	for _, host := range hosts {
		for part := drawnAt[host.Last+1]; part != nil && !folded[host] && interrupts(host, part); part = drawnAt[host.Last+1] {
			*host, folded[part] = *lines.Append(host, part), true
		}
	}
	f.take(func(l *lines.Line) bool { return folded[l] })
}

// maxLimitShift, in ems, is how far from the baseline the second line of limits stands.
const maxLimitShift = 2.2

func interrupts(host, part *lines.Line) bool {
	reach := 0.95
	if part.Size < 0.85*host.Size && part.Box.X1 > host.Box.X1-2*host.Size || strings.ContainsAny(part.Lead(), operators) {
		reach = maxLimitShift
	}
	return part.Box.X0-host.Box.X1 < 1.2*host.Size && part.Box.X0 > max(host.Box.X0, host.Box.X1-6*host.Size) && math.Abs(part.Base-host.Base) < reach*host.Size
}

// hasVariables tells a formula from a column of figures such as "< 0.05".
func hasVariables(cluster []*lines.Line) bool {
	var letters, figures int
	for _, l := range cluster {
		n, _ := patterns.Letters(l.Text)
		letters += n
		if n == 0 && len(l.Text) > 2 && patterns.IsNumeric(l.Text) {
			figures++
		}
	}
	return letters >= 2 && 2*figures < len(cluster)
}

func hasScripts(l *lines.Line) bool {
	return strings.ContainsAny(l.Text, operators) || slices.ContainsFunc(l.Words, func(w document.Word) bool { return w.Size < 0.85*l.Size || w.Font.Math })
}

// equationNumber finds the number that stands next on the right of a formula.
func (f *frame) equationNumber(box document.Box) *lines.Line {
	var nearest *lines.Line
	for _, l := range f.free {
		if l.Box.X0 > box.X1-1 && l.Box.OverlapY(box) > 0 && (nearest == nil || l.Box.X0 < nearest.Box.X0) {
			nearest = l
		}
	}
	if nearest == nil || !patterns.IsEquationNumber(nearest.Text) {
		return nil
	}
	return nearest
}

// endsParagraph reports whether the maths stands where a line of the text around it would.
func (f *frame) endsParagraph(cluster, prose []*lines.Line) bool {
	box := lines.Bounds(cluster)
	return patterns.IsMarker(cluster[0].Lead()) && cluster[0].Lead() != "−" || slices.ContainsFunc(prose, func(l *lines.Line) bool {
		sameLine := math.Abs(l.Base-cluster[0].Base) < l.Size/4 && l.Last+1 == cluster[0].First && box.X0-l.Box.X1 < maxStretch*l.Size && l.Tokens() > 1
		return sameLine || l.Box.OverlapX(box) > 0 && l.Box.OverlapY(box) > -0.6*l.Size && box.X0-l.Box.X0 < minDisplayIndent*l.Size
	})
}

// isRead reports whether lines have formulas, and stand clear of each other as text does.
func isRead(cluster []*lines.Line) bool {
	for i, l := range cluster[1:] {
		if shift := math.Abs(l.Base - cluster[i].Base); shift > l.Size/4 && shift < 0.9*max(l.Size, cluster[i].Size) || l.Box.OverlapX(cluster[i].Box) > l.Size && shift <= l.Size/4 {
			return false
		}
	}
	return slices.ContainsFunc(cluster, hasFormula)
}

// markMathDoubt gives a block the confidence of its least certain formula, and a doubt if
// that is low or if some of its maths is in no formula.
func markMathDoubt(b *block) {
	if b.Type == document.Code || b.Type == document.Figure {
		return
	}
	for _, l := range b.lines {
		if c := formula.Confidence(l.Words); c > 0 && (b.Confidence == 0 || c < b.Confidence) {
			b.Confidence = c
		}
	}
	switch {
	case (b.Confidence == 0 || b.Confidence >= formula.MinConfidence) && (b.Table != nil || !slices.ContainsFunc(b.lines, hasUnreadMath)):
	case b.Type == document.Formula:
		b.Doubt = document.DoubtFormula
	default:
		b.Doubt = document.DoubtInlineMath
	}
}

// hasUnreadMath reports whether text holds maths that plain characters, raised or
// lowered, can't render: a big operator, an unknown sign, or a stack.
func hasUnreadMath(l *lines.Line) bool {
	for i := range l.Words {
		w := &l.Words[i]
		if i > 0 && w.Formula == nil && l.Words[i-1].Formula != nil && unicode.IsMark(unicodes.First(w.Text)) {
			return true // an accent that found no base
		}
		if !w.Font.Math {
			continue
		}
		if w.Formula == nil && strings.ContainsAny(w.Text, "∑∏∫∮√⋃⋂"+document.Unreadable) {
			return true
		}
		if i+1 < len(l.Words) && l.Words[i+1].Box.OverlapX(w.Box) > w.Size/3 {
			return true
		}
	}
	return false
}

package formula

import (
	"math"
	"slices"

	"vlmocr/document"
	"vlmocr/internal/text/latex"
)

// In ems.
const (
	// barSlack is how far a bar's ends may be from those of what it spans.
	barSlack = 0.3
	// maxFractionGap is from the bar to the ink of a displayed fraction's short denominator.
	maxFractionGap = 0.8
	// maxReach is from a bar to a superscript, in ems of the script.
	maxReach = 1.7
	// maxPremiseGap is just over the space between the premises of a rule of inference.
	maxPremiseGap = 2.2
	// maxLineGap is from an overline or an underline to the ink.
	maxLineGap = 0.36
	// maxBarThickness is twice that of TeX's.
	maxBarThickness = 0.13
)

// side is above or below, as a sign of y.
type side float64

const above, below side = -1, 1

// distance is the space from one box to another on that side of it.
func (s side) distance(from, to document.Box) float64 {
	if s == above {
		return from.Y0 - to.Y1
	}
	return to.Y0 - from.Y1
}

func (s side) holds(from, to document.Box) bool { return (to.CenterY()-from.CenterY())*float64(s) > 0 }

// takeBars builds fractions, radicals, overlines, underlines and horizontal braces. It
// drops the other bars.
func (r *reader) takeBars(atoms []*atom) []*atom {
	if !slices.ContainsFunc(atoms, isBarLike) {
		return atoms
	}
	placeBars(atoms)
	out := make([]*atom, 0, len(atoms))
	for i := 0; i < len(atoms); i++ {
		line := atoms[i]
		if !isBarLike(line) {
			out = append(out, line)
			continue
		}
		over := out[len(out)-spanned(line, out, above):]
		under := atoms[i+1 : i+1+spanned(line, atoms[i+1:], below)]
		before := at(out, len(out)-1)
		isRadical := line.kind == bar && before != nil && startsRadical(before, line)
		if isRadical {
			under = atoms[i+1 : i+1+radicandLength(before, line, atoms[i+1:])]
		}
		var made *atom
		switch {
		case isRadical && len(under) > 0:
			over = out[len(out)-1-indexLength(out):]
			made = r.radical(over, under)
		case line.kind == bar && isFraction(line, over, under, at(out, len(out)-len(over)-1), at(atoms, i+1+len(under))):
			made = r.newAtom(atom{kind: fraction, centered: true, baseline: line.baseline, parts: []*row{r.parse(over), r.parse(under)}})
			made.size = max(made.parts[0].size, made.parts[1].size)
		case line.char != '⏟' && isLineOf(line, under, below):
			made, over = r.accented(line, '‾', under), nil
		case line.char != '⏞' && isLineOf(line, over, above) && !slices.ContainsFunc(over, isLongWord):
			made, under = r.accented(line, '_', over), nil
		default:
			if line.kind != bar {
				out = append(out, line)
			}
			continue
		}
		if line.kind == bar {
			r.usedBars[line.columns] = true
		}
		made.box, made.first, made.end = line.box, line.first, line.end
		made.include(over...)
		made.include(under...)
		out = append(out[:len(out)-len(over)], made)
		i += len(under)
	}
	return out
}

func isBarLike(a *atom) bool { return a.kind == bar || a.char == '⏞' || a.char == '⏟' }

func isLongWord(a *atom) bool { return a.kind == word && a.end-a.first > 3 }

// isProse reports whether atoms have more words than most numerators that are spelled out.
// The rule over a page's footnotes can be as wide as the text on both sides of it.
func isProse(atoms []*atom) bool {
	const maxWords = 8
	words := 0
	for _, a := range atoms {
		if isLongWord(a) {
			words++
		}
	}
	return words > maxWords
}

// maxSpanned bounds the search at each bar. It is more atoms than fit on two lines.
const maxSpanned = 400

// placeBars moves a bar that is drawn after its denominator or radicand to before it, where
// TeX draws it.
func placeBars(atoms []*atom) {
	for i, line := range atoms {
		if line.kind != bar {
			continue
		}
		to := i
		for to > 0 && i-to < maxSpanned && isWithin(line, atoms[to-1]) && below.holds(line.box, atoms[to-1].box) && atoms[to-1].box.Y0 < line.box.Y1+4*atoms[to-1].size+line.box.Width() {
			to--
		}
		copy(atoms[to+1:i+1], atoms[to:i])
		atoms[to] = line
	}
}

func isWithin(line, a *atom) bool {
	slack := 0.5 + 0.1*a.size
	if a.kind == symbol && isAccent(a.char) {
		slack = a.size / 2
	} else if line.kind != bar { // a font has braces in some sizes only
		slack = max(slack, a.box.Width()/2)
	}
	return a.kind != barrier && a.box.X0 > line.box.X0-slack && a.box.X1 < line.box.X1+slack
}

// spanned counts the atoms that hang together on one side of a bar: from the end of the list
// if that is above it, and from the start if below.
func spanned(line *atom, atoms []*atom, s side) (n int) {
	box, size := line.box, 0.0
	var last *atom
	var inner document.Box // without the bar
	for ; n < min(len(atoms), maxSpanned); n++ {
		a := atoms[n]
		if s == above {
			a = atoms[len(atoms)-1-n]
		}
		if !isWithin(line, a) || !s.holds(line.box, a.box) || s.distance(box, a.box) > maxReach*max(a.size, size, line.box.Height()*20) {
			break
		}
		if a.kind == bar && n > 0 && a.box.Width() > line.box.Width()-0.1 && last.kind != bar {
			break // it is the bar of the fraction that this one is in
		}
		// Once the atoms are centered on the bar, what is clear of them all is the next line of text.
		if n > 0 && s.distance(box, a.box) > 0 && near(inner.CenterX(), line.box.CenterX(), centerSlack*size) && !areStacked(last, a, s) {
			break
		}
		inner = inner.Union(a.box)
		box, size, last = box.Union(a.box), max(size, a.size), a
	}
	return n
}

// areStacked reports whether b, which is on that side of a, may be in one formula with it.
func areStacked(a, b *atom, s side) bool {
	upper, lower := a, b
	if s == above {
		upper, lower = b, a
	}
	takesLimits := func(base, limit *atom) bool {
		return (base.class == latex.Large || base.kind == word) && limit.smallerThan(base)
	}
	return isBarLike(a) || isBarLike(b) || upper.kind == symbol && (isAccent(upper.char) || upper.is("→⟶")) || takesLimits(a, b) || lower.class == latex.Large && takesLimits(lower, upper) ||
		near(a.baseline, b.baseline, 0.3*b.size)
}

// fills reports whether atoms reach both ends of a bar, with no gap wider than maxGap ems.
func fills(line *atom, atoms []*atom, em, maxGap float64) bool {
	box := bounds(atoms)
	return box.X0 < line.box.X0+barSlack*em && box.X1 > line.box.X1-barSlack*em && widestGap(atoms) < maxGap*em
}

func widestGap(atoms []*atom) (widest float64) {
	right := math.Inf(-1)
	for _, a := range atoms {
		if a.kind == bar {
			continue
		}
		if !math.IsInf(right, -1) {
			widest = max(widest, a.box.X0-right)
		}
		right = max(right, a.box.X1)
	}
	return widest
}

// isFraction takes the atoms that are drawn before and after it too, which may be nil.
func isFraction(line *atom, over, under []*atom, before, after *atom) bool {
	em := max(largest(over), largest(under))
	if largest(over) == 0 || largest(under) == 0 || line.box.Height() > maxBarThickness*em/0.7 || !fills(line, over, em, maxPremiseGap) && !fills(line, under, em, maxPremiseGap) {
		return false
	}
	onAxis := func(a *atom) bool {
		return a != nil && near(a.axis(), line.baseline, 0.2*em) && a.box.OverlapX(line.box) > -1.5*em
	}
	if areTableRows(line, over, under, after, em) || (isProse(over) || isProse(under)) && !onAxis(before) && !onAxis(after) {
		return false
	}
	clearance := above.distance(line.box, bounds(over))
	if max(clearance, below.distance(line.box, bounds(under))) > maxFractionGap*max(em, line.box.Height()*20) {
		return false
	}
	if middle := line.box.CenterX(); !near(bounds(over).CenterX(), middle, barSlack*em) || !near(bounds(under).CenterX(), middle, barSlack*em) {
		return false
	}
	// A superscript over a subscript with an overline begins right at its base.
	if before != nil && !before.centered && em < scriptRatio*before.size && near(before.box.X1, line.box.X0, 0.03*em) && before.class != latex.Opening && before.inMathFont() && under[0].kind != number {
		return false
	}
	isMath := func(a *atom) bool {
		return a.inMathFont() || a.kind > barrier || a.font != nil && a.font.onlyInFormulas
	}
	// With nothing beside it and no symbol in it, it may be a sum in a table, whose line is closer or longer.
	exact := clearance > 0.17*em && near(max(bounds(over).Width(), bounds(under).Width()), line.box.Width(), 0.05*em) && line.box.Width() < 2.2*em
	return exact || onAxis(before) || onAxis(after) || slices.ContainsFunc(over, isMath) || slices.ContainsFunc(under, isMath)
}

// areTableRows goes by the gaps between columns, and by another rule of the same length.
func areTableRows(line *atom, over, under []*atom, after *atom, em float64) bool {
	gapsOver, gapsUnder := widestGap(over) > quadGap*em, widestGap(under) > quadGap*em
	return gapsOver && gapsUnder || gapsOver && slices.ContainsFunc(over, isLongWord) || gapsUnder && slices.ContainsFunc(under, isLongWord) ||
		after != nil && after.kind == bar && near(after.box.X0, line.box.X0, 0.1) && near(after.box.X1, line.box.X1, 0.1)
}

// isLineOf reports whether a bar or a brace marks the atoms on that side of it.
func isLineOf(line *atom, atoms []*atom, s side) bool {
	em := largest(atoms)
	if em == 0 || line.kind == bar && !fills(line, atoms, em, quadGap) {
		return false
	}
	return line.kind != bar || s.distance(line.box, bounds(atoms)) < maxLineGap*em && line.box.Height() < maxBarThickness*em
}

func startsRadical(sign, line *atom) bool {
	return sign.is("√") && near(sign.box.X1, line.box.X0, 0.25*sign.size) && near(sign.box.Y0, line.box.Y0, 0.25*sign.size)
}

// radicandLength counts the atoms that are under a radical's bar and beside its sign.
func radicandLength(sign, line *atom, atoms []*atom) (n int) {
	for n < min(len(atoms), maxSpanned) && isWithin(line, atoms[n]) && below.holds(line.box, atoms[n].box) && atoms[n].box.CenterY() < sign.box.Y1+0.1*sign.size {
		n++
	}
	return n
}

// indexLength counts the atoms before a radical sign, which ends the list, that are its index.
func indexLength(atoms []*atom) (n int) {
	sign := atoms[len(atoms)-1]
	left := sign.box.X0 + 0.15*sign.size
	for ; n+1 < len(atoms); n++ {
		a := atoms[len(atoms)-2-n]
		if a.size > 0.78*sign.size || a.box.X1 < left || a.box.X0 > sign.box.X1 || !sign.box.Grow(0.2*sign.size).Touches(document.Box{X0: sign.box.X0, X1: sign.box.X1, Y0: a.box.Y1, Y1: a.box.Y1}) {
			break
		}
		if n > 0 && !near(a.size, atoms[len(atoms)-2].size, 0.1) {
			break
		}
		left = a.box.X0 - 0.05*a.size
	}
	return n
}

// radical takes the index, if any, followed by the sign.
func (r *reader) radical(sign, radicand []*atom) *atom {
	a := r.around(radical, radicand)
	if index := sign[:len(sign)-1]; len(index) > 0 {
		a.parts = append(a.parts, r.parse(index))
	}
	return a
}

// around makes an atom that stands on the baseline of its content.
func (r *reader) around(k kind, content []*atom) *atom {
	inner := r.parse(content)
	a := r.newAtom(atom{kind: k, parts: []*row{inner}, baseline: inner.baseline, size: inner.size, centered: inner.centered, first: content[0].first})
	a.include(content...)
	return a
}

// accented puts a mark on atoms. A bar stands for the character c.
func (r *reader) accented(mark *atom, c rune, content []*atom) *atom {
	a := r.around(accented, content)
	if a.char, a.wide, a.font = mark.char, mark.wide, mark.font; mark.kind == bar {
		a.char = c
	}
	return a
}

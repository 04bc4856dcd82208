package formula

import (
	"slices"

	"vlmocr/internal/formula/mathfont"
	"vlmocr/internal/text/latex"
)

// candidate is a run of a line's atoms that may be a formula.
type candidate struct {
	*row
	evidence evidence
	// continues says that the line before broke off in the middle of a formula.
	continues bool
	// open says that it ends its line, with an operator or inside brackets.
	open bool
}

// evidence is how much of a formula a candidate has.
type evidence uint8

const (
	// none is for numbers, units and signs that are as good as text.
	none evidence = iota
	// slight is for one special symbol, or for what plain text shows as well as LaTeX does.
	slight
	// strong is for variables with an operator, scripts or any other structure.
	strong
)

// minStrongFormulas makes a page one of mathematics, where slight evidence is enough.
// One is enough if the page has a font for variables.
const minStrongFormulas = 4

func (r *reader) keepFormulas(found []candidate) []candidate {
	count := 0
	for _, c := range found {
		if c.evidence == strong {
			count++
		}
	}
	needed := strong
	if count >= minStrongFormulas || count > 0 && (r.mathItalic || !r.textItalic) {
		needed = slight
	}
	kept := found[:0]
	previous := false
	for i, c := range found {
		next := i+1 < len(found) && found[i+1].continues && found[i+1].evidence >= needed
		if previous = c.evidence >= needed || c.continues && previous || next; previous {
			kept = append(kept, c)
		}
	}
	return kept
}

// split adds the candidates of one line of the page.
func (r *reader) split(found []candidate, atoms []*atom) []candidate {
	continues := len(found) > 0 && found[len(found)-1].open
	if continues {
		found[len(found)-1].open = false
	} else if !slices.ContainsFunc(atoms, r.mayBeMath) {
		return found
	}
	line := r.row(atoms)
	r.assignRoles(line)
	r.fillBrackets(line)
	for i := 0; i < len(line.atoms); {
		if line.atoms[i].role < neutral && (!line.atoms[i].is(":") || !line.links(i+1, 0)) {
			i++
			continue
		}
		end, depth := i+1, nesting(line.atoms[i])
		for ; end < len(line.atoms) && line.links(end, depth); end++ {
			depth += nesting(line.atoms[end])
		}
		last := line.atoms[end-1]
		c := candidate{continues: continues && i == 0}
		c.open = end == len(line.atoms) && (last.isOperator() || last.class == latex.Punctuation && last.role >= neutral)
		if run := trim(line.atoms[i:end], c); len(run) > 0 {
			c.row = &row{atoms: run, baseline: line.baseline, size: line.size, centered: line.centered}
			c.evidence = r.weigh(run)
			found = append(found, c)
		}
		i = end
	}
	return found
}

// mayBeMath is a quick test that spares most lines of prose the rest.
func (r *reader) mayBeMath(a *atom) bool {
	return a.kind > barrier || a.inMathFont() || a.class == latex.Relation && a.char != ':' || a.kind != barrier && a.font != nil && a.font.onlyInFormulas ||
		a.isLetter() || a.kind == word && a.end-a.first <= 2 && (a.bold || a.alphabet == mathfont.Italic && r.textItalic)
}

func nesting(a *atom) int {
	switch a.class {
	case latex.Opening:
		return 1
	case latex.Closing:
		return -1
	}
	return 0
}

// maxBracketed is the most atoms that fillBrackets looks through.
const maxBracketed = 60

// fillBrackets takes the words between a formula's brackets into it, as in {x : x is odd}.
func (r *reader) fillBrackets(line *row) {
	for i, open := range line.atoms {
		before := at(line.atoms, i-1)
		argument := before != nil && before.role >= variable && gap(before, open, line.size) < touchGap
		if open.class != latex.Opening || open.role < neutral || open.role != certain && !argument || open.is("([") && !argument {
			continue
		}
		depth := 0
		for j, a := range line.atoms[i:min(i+maxBracketed, len(line.atoms))] {
			if depth += nesting(a); depth > 0 {
				continue
			}
			for _, inner := range line.atoms[i : i+j] {
				if inner.role < neutral && inner.kind != barrier {
					inner.role = neutral
				}
				inner.enclosed = inner != open
			}
			a.enclosed = true
			break
		}
	}
}

// links reports whether atom i goes on with the formula that the one before it is in, which
// has depth brackets open.
func (line *row) links(i, depth int) bool {
	a, b, next := line.atoms[i-1], at(line.atoms, i), at(line.atoms, i+1)
	if b == nil || b.role == prose {
		return false
	}
	space := gap(a, b, line.size)
	switch {
	case space > quadGap:
		return false
	case b.enclosed:
		return true
	case b.role == punctuation:
		return linksPunctuation(a, b, next, depth, line.size)
	case space < thinGap || a.role == punctuation || a.isOperator() || a.class == latex.Punctuation || b.class == latex.Relation || b.class == latex.Punctuation:
		return true
	case b.class == latex.Binary: // unless it is the sign of what follows
		return next == nil || gap(b, next, line.size) > min(touchGap, space-thinGap)
	}
	spaced := func(a *atom) bool {
		return a.role == name || a.class == latex.Large || a.kind > barrier || a.is("…⋯|‖\\")
	}
	return depth > 0 && a.role > neutral && b.role > neutral || spaced(a) && (b.role > neutral || space < 0.3 || a.role == name) || spaced(b) && (a.role > neutral || space < 0.3 || b.role == name && a.class == latex.Closing) ||
		b.class == latex.Opening && next != nil && next.role == name && next.char == 'm' // (mod n)
}

// linksPunctuation tells a formula's comma or colon from the sentence's, by the space around it.
func linksPunctuation(a, mark, next *atom, depth int, em float64) bool {
	before := gap(a, mark, em)
	if mark.char == '!' {
		return before < touchGap
	}
	if next == nil {
		return mark.char == ':' && before > thinGap || mark.char == ',' && depth > 0
	}
	after := gap(mark, next, em)
	switch {
	case next.role == prose || next.role == punctuation && mark.char != ':' || after > quadGap:
		return false
	case mark.char == '.':
		return after < touchGap && next.kind == number
	case mark.char == ':':
		return before > 0.07 || after < touchGap
	}
	return after < 1.15*thinGap || depth > 0 || a.is("…") || next.is("…")
}

// trim takes off the brackets and the marks that belong to the sentence.
func trim(run []*atom, c candidate) []*atom {
	balance := 0
	for _, a := range run {
		balance += nesting(a)
	}
	for len(run) > 0 {
		first, last := run[0], run[len(run)-1]
		shared := func(a *atom) bool { return a.role <= neutral && !a.font.onlyInFormulas }
		switch {
		case balance > 0 && first.class == latex.Opening && shared(first) && !c.open:
			run, balance = run[1:], balance-1
		case balance < 0 && last.class == latex.Closing && shared(last) && !c.continues && last.scripts == nil:
			run, balance = run[:len(run)-1], balance+1
		case last.class == latex.Opening && shared(last):
			run, balance = run[:len(run)-1], balance-1
		case last.is(".,;") && last.scripts == nil && !c.open, first.is("•") && len(run) > 1:
			if last.is(".,;") {
				run = run[:len(run)-1]
			} else {
				run = run[1:]
			}
		default:
			return run
		}
	}
	return nil
}

// weigh counts what speaks for a formula.
func (r *reader) weigh(run []*atom) evidence {
	var t tally
	t.add(r, run, false)
	if len(run) == 3 && run[0].is("(") && run[2].is(")") && run[2].scripts == nil && run[1].alphabet == mathfont.Roman {
		run = run[1:2] // "(l)" is no more a formula than "l"
	}
	switch a := run[0]; {
	case len(run) == 1 && a.scripts == nil && !a.bold && (a.kind == word || a.isLetter()) && a.alphabet <= mathfont.Italic:
		return none // a lone letter reads as well in prose, and is easier to search for
	case t.unknown+t.code > 0 && t.variables == 0 && t.structures == 0:
		return none // icons, or the syntax of a command: {size <width>}
	case t.structures+t.scripts == 0 && isTyped(run):
		return none
	case t.structures > 0 && t.variables+t.signs > 0, t.variables > 0 && t.scripts > 0, t.variables > 1 && t.operators > 0:
		return strong
	case t.variables > 0 && (len(run) > 1 || a.role == certain || a.bold), t.structures > 0:
		return slight
	case t.operators > 0 && len(run) > 2, t.signs > 0 && (len(run) > 2 || t.scripts > 0 || a.is("∞∅∂∇ℵ")), t.scripts > 0 && a.kind == number && len(run) == 1:
		return slight
	}
	return none
}

// isTyped reports whether a run is code in a fixed-width font, or has a placeholder such as
// <name>. TeX would put space around a relation, and set a variable in a math font.
func isTyped(run []*atom) bool {
	if !slices.ContainsFunc(run, func(a *atom) bool { return a.font == nil || !a.font.Mono }) {
		return true
	}
	if slices.ContainsFunc(run, func(a *atom) bool { return a.isLetter() && a.inMathFont() }) {
		return false
	}
	for i := 2; i < len(run); i++ {
		open, name, end := run[i-2], run[i-1], run[i]
		if open.is("<") && name.kind == word && end.is(">") && max(gap(open, name, name.size), gap(name, end, name.size)) < touchGap {
			return true
		}
	}
	return false
}

type tally struct{ variables, signs, operators, scripts, structures, unknown, code int }

func (t *tally) add(r *reader, atoms []*atom, nested bool) {
	for i, a := range atoms {
		switch next := at(atoms, i+1); {
		case a.kind == accented && a.char == '_', a.char == '‾' && len(atoms) == 1 && !nested: // only what it marks tells it from a rule of a table
			t.scripts++
		case a.kind == accented:
			t.scripts++
			t.variables++
		case a.kind > barrier || a.class == latex.Large || isTall(a):
			t.structures++
		case a.kind == word && a.alphabet == mathfont.Typewriter:
			t.code++
		case a.char == 'μ' && next != nil && next.kind == word && next.alphabet == mathfont.Roman: // micro
		case a.isLetter(), a.role == variable, a.alphabet == mathfont.Blackboard, nested && a.kind == word && a.alphabet == mathfont.Italic && r.textItalic:
			t.variables++
		case a.char == '\uFFFD':
			t.unknown++
		case a.class == latex.Relation && a.char != ':', a.class == latex.Binary && i > 0 && a.char != '±' && !nested:
			t.operators++
		case a.inMathFont() && (IsSign(a.char) || a.is("⋅") && len(atoms) > 2) && !a.is("−±×."):
			t.signs++
		}
		for _, part := range a.parts {
			t.add(r, part.atoms, true)
		}
		if s := a.scripts; s != nil {
			for _, script := range [...]*row{s.sub, s.sup, s.under, s.over, s.preSub, s.preSup} {
				if script != nil && len(script.atoms) > 0 && (a.kind != number || !script.atoms[0].is("◦∘∗†")) { // degrees, or a note's mark
					t.scripts++
					t.add(r, script.atoms, true)
				}
			}
		}
	}
}

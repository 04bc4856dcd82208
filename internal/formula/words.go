package formula

import (
	"slices"
	"strings"
	"unicode"

	"vlmocr/internal/formula/mathfont"
	"vlmocr/internal/text/latex"
)

// role is what an atom on a line of the page says about being in a formula.
type role uint8

const (
	prose role = iota
	// punctuation is in a formula only if spaced as TeX would there.
	punctuation
	// neutral is a digit, a bracket or a sign that prose and formulas share.
	neutral
	// name is a word that is used as a symbol.
	name
	// variable is a letter of a text font that is used as one.
	variable
	// certain is found in formulas only.
	certain
)

// shortWords are English words that are as short as a product of variables or a function's name.
var shortWords = strings.Fields(`a an and any are as at be but by can do et al for has he if in is it its let may no nor not of on one or our per see
	set so the th to two up us use was we via all each from have that then this thus when with also both some such than`)

func isShortWord(text string) bool { return slices.Contains(shortWords, strings.ToLower(text)) }

// assignRoles first goes by each atom alone, and then lets the words beside a formula join it.
func (r *reader) assignRoles(line *row) {
	for _, a := range line.atoms {
		a.role = r.ownRole(a)
	}
	for i, a := range line.atoms {
		if letters := a.letters(); a.role == prose && letters != nil && r.isVariable(line, i, letters) {
			a.role = variable
		}
	}
	for range 2 { // a name may be the operand of another
		for i, a := range line.atoms {
			if a.role == prose && a.letters() != nil && r.isName(line, i) {
				a.role = name
			}
		}
	}
}

// letters is the word that an atom is, or has under an accent; or nil.
func (a *atom) letters() *atom {
	if a.kind == accented && len(a.parts[0].atoms) == 1 {
		a = a.parts[0].atoms[0]
	}
	if a.kind != word {
		return nil
	}
	return a
}

func (r *reader) ownRole(a *atom) role {
	w := a.letters()
	switch {
	case a.kind == barrier:
		return prose
	case w != nil && (w.inMathFont() || w.font.onlyInFormulas):
		if w.bold || w.wordEnd-w.wordFirst == 1 {
			return variable
		}
		return name
	case w != nil && (a == w || a.font != nil && !a.inMathFont()): // an accent of a text font may be part of the spelling
		return prose
	case a.kind == accented && a.font != nil && !a.inMathFont() && !slices.ContainsFunc(a.parts[0].atoms, func(b *atom) bool { return r.ownRole(b) >= variable || b.kind == number }):
		return prose
	case a.kind == number && a.alphabet == mathfont.Blackboard, a.kind > barrier:
		return certain
	case a.kind == number:
		if a.alphabet == mathfont.Italic && !a.inMathFont() && !r.textItalic {
			return prose
		}
		return neutral
	case a.is(",;:.!") && (!a.inMathFont() || a.font.Role == mathfont.Greek) && !a.font.onlyInFormulas:
		return punctuation
	case a.inMathFont() && IsSign(a.char) && !a.is(",;:.!"), a.char == 0:
		return certain
	case a.inMathFont() || a.font.onlyInFormulas && !isAccent(a.char):
		if a.isLetter() {
			return certain
		}
		return neutral
	case a.isLetter() && a.char != 'µ' && a.char != 'ı':
		return variable
	case a.is("()[]") && (r.ownRoman || a.alphabet == mathfont.Italic && !r.textItalic):
		return prose
	case a.is("()[]{}+=<>/|−…′″#&") || a.char > unicode.MaxASCII && a.class != latex.Ordinary && IsSign(a.char):
		return neutral
	}
	return prose
}

// isVariable reports whether a short word stands out from the prose as variables do: in bold,
// or in italics on a page that has no math italic.
func (r *reader) isVariable(line *row, i int, w *atom) bool {
	a, length := line.atoms[i], w.wordEnd-w.wordFirst
	italic := w.alphabet == mathfont.Italic
	if length > 3 || italic && !r.textItalic || !italic && !w.bold && w.alphabet != mathfont.Sans || w.char > unicode.MaxASCII {
		return false
	}
	standsOut, used := true, a.scripts != nil || a != w
	for _, step := range [...]int{-1, 1} {
		o := at(line.atoms, i+step)
		if o == nil {
			continue
		}
		space := gap(line.atoms[min(i, i+step)], line.atoms[max(i, i+step)], line.size)
		if l := o.letters(); l != nil && l.font == w.font && space < touchGap && (a != w || o != l) && l.wordEnd-l.wordFirst > 1 || o.is("'’") && space < touchGap {
			return false // part of a word with an accent or an apostrophe
		}
		listed := step < 0 && o.is(",") && i > 1 && line.atoms[i-2].role >= variable
		used = used || listed || o.role >= neutral && (o.isOperator() || space < thinGap && (o.role > neutral || step > 0 && o.class == latex.Opening))
		for j := i + step; j >= 0 && j < len(line.atoms) && j != i+4*step; j += step {
			if o := line.atoms[j]; o.kind == word && (o.wordEnd-o.wordFirst > 3 || o.wordEnd-o.wordFirst > 1 && isShortWord(r.text(o))) {
				standsOut = standsOut && o.font != w.font
				break
			}
		}
	}
	text := r.text(w)
	switch {
	case length > 1:
		return used && (!isShortWord(text) || standsOut || a.scripts != nil)
	case italic:
		return used || standsOut || text != "a" && text != "A"
	}
	return used || standsOut
}

// isName reports whether a word belongs to the formula beside it, as "Hom" or "det" may.
func (r *reader) isName(line *row, i int) bool {
	a, em := line.atoms[i], line.size
	before, after := at(line.atoms, i-1), at(line.atoms, i+1)
	if a.scripts != nil && (a.scripts.under != nil || a.scripts.sub != nil || r.hasSign(a.scripts.sup)) {
		return true
	}
	joins := func(o *atom) bool { return o != nil && o.role >= neutral }
	if !joins(before) && !joins(after) && (before == nil || before.role != punctuation) {
		return false
	}
	text := r.text(a.letters())
	known := latex.IsOperatorName(text) || text == "mod"
	tightAfter := joins(after) && gap(a, after, em) < thinGap
	tightBefore := joins(before) && gap(before, a, em) < thinGap
	switch {
	case known && joins(after) && (after.role > neutral || after.kind == number && joins(before) || gap(a, after, em) < 1.3*thinGap):
		return true
	case isShortWord(text) && (len(text) > 1 || !tightBefore) && (!tightAfter || after.class != latex.Opening):
		return false
	case tightAfter && after.class != latex.Closing && (after.role > neutral || after.class == latex.Opening || after.class == latex.Punctuation || after.is("|/") && tightBefore):
		return true
	case tightBefore && (before.role > neutral && before.class != latex.Closing && !before.isOperator() || before.is("/") && before.inMathFont()):
		return before.class == latex.Opening || before.class == latex.Punctuation || before.is("/") || len(text) == 1 && text != "s" || a.alphabet == mathfont.Italic && r.textItalic
	case tightBefore && (before.is(",") || before.kind == number && joins(after) && after.isOperator()):
		return true
	}
	// It is an operand if the operator has another one.
	short := len(text) <= 4 || strings.ContainsFunc(text[1:], unicode.IsUpper) || a.alphabet != mathfont.Roman && r.textItalic
	isOperator := func(o, other *atom) bool {
		return joins(o) && o.isOperator() && joins(other) && (o.role > neutral || other.role > neutral || other.class == latex.Closing)
	}
	return isOperator(before, at(line.atoms, i-2)) && (short || after == nil || after.role != prose) || isOperator(after, at(line.atoms, i+2)) && short
}

// hasSign reports whether a script has something that a footnote's mark or an ordinal wouldn't.
func (r *reader) hasSign(script *row) bool {
	return script != nil && slices.ContainsFunc(script.atoms, func(a *atom) bool {
		return r.ownRole(a) == certain && !a.is("−") || a.kind == word && a.alphabet == mathfont.Italic && r.textItalic && a.wordEnd-a.wordFirst == 1
	})
}

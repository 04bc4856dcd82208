package formula

import (
	"math"
	"strings"
	"unicode"

	"vlmocr/document"
	"vlmocr/internal/formula/mathfont"
	"vlmocr/internal/text/latex"
)

// kind says what an atom is, and what its parts are.
type kind uint8

const (
	symbol kind = iota
	// word is a run of letters in a text font, and number one of digits.
	word
	number
	// bar is a line that has found no place yet.
	bar
	// barrier is a glyph that can't be in a formula.
	barrier
	fraction // numerator and denominator
	radical  // radicand, and maybe an index
	accented // what is under the accent
	fence    // what is between the delimiters
	matrix   // the cells, row by row
)

// atom is a node of the layout tree.
type atom struct {
	// box is as wide as the advance, and as high as the ink. It includes scripts and limits.
	box document.Box
	// inkRight is beyond the box where an italic letter leans out of it.
	inkRight float64
	// baseline is the math axis instead, if centered is set.
	baseline, size float64
	// first and end are the range of its glyphs. A bar has its index in columns.
	first, end, columns int
	font                *Font
	parts               []*row
	scripts             *scripts
	// char is a symbol's character, an accent, or the opening delimiter; closer is the closing one.
	char, closer rune
	// wordEnd is the end of a word's or number's own glyphs, and wordFirst their start.
	wordFirst, wordEnd int32
	kind               kind
	class              latex.Class
	alphabet           mathfont.Alphabet
	role               role
	bold               bool
	// centered says that it is centered on the math axis, and has no baseline of its own.
	centered bool
	// wide marks an accent or an arrow that is stretched.
	wide bool
	// enclosed says that it is between the brackets of a formula.
	enclosed bool
	// unplaced says that it fits nowhere in the structure.
	unplaced bool
}

// scripts are the rows that are attached to an atom. Any of them may be nil.
type scripts struct{ sub, sup, under, over, preSub, preSup *row }

// row is atoms on one baseline.
type row struct {
	atoms          []*atom
	box            document.Box
	baseline, size float64
	// centered says that all atoms are, so that baseline is the math axis.
	centered bool
	// more holds further rows below it, as in a limit of several lines.
	more []*row
}

// In ems.
const (
	// axisHeight is where fraction bars and minus signs are, in nearly every math font.
	axisHeight = 0.25
	// thinGap is just over TeX's thin space, and under the tightest space between words.
	thinGap = 0.185
	// touchGap is above any kerning.
	touchGap = 0.1
	// quadGap is wider than any space that TeX puts into a formula by itself.
	quadGap = 0.85
)

// scriptRatio is above the size of a script over that of its base.
const scriptRatio = 0.88

func (r *reader) newAtom(a atom) *atom {
	if len(r.free) == 0 {
		r.free = make([]atom, 128)
	}
	p := &r.free[0]
	*p, r.free = a, r.free[1:]
	return p
}

func (a *atom) axis() float64 {
	if a.centered {
		return a.baseline
	}
	return a.baseline - axisHeight*a.size
}

func (a *atom) is(chars string) bool { return a.kind == symbol && strings.ContainsRune(chars, a.char) }

func (a *atom) smallerThan(b *atom) bool { return a.size < scriptRatio*b.size }

func (a *atom) inMathFont() bool { return a.font != nil && a.font.Role != mathfont.Text }

func (a *atom) isLetter() bool {
	return a.kind == symbol && unicode.IsLetter(a.char) && !isAccent(a.char)
}

func (a *atom) isOperator() bool { return a.class == latex.Binary || a.class == latex.Relation }

// include makes other atoms part of a's extent.
func (a *atom) include(others ...*atom) {
	for _, o := range others {
		a.box, a.inkRight = a.box.Union(o.box), max(a.inkRight, o.inkRight)
		a.first, a.end = min(a.first, o.first), max(a.end, o.end)
	}
}

func (a *atom) attach() *scripts {
	if a.scripts == nil {
		a.scripts = &scripts{}
	}
	return a.scripts
}

// gap is the space from a to b in ems. An italic letter's overhang is no space.
func gap(a, b *atom, em float64) float64 { return (b.box.X0 - max(a.box.X1, a.inkRight)) / em }

func near(a, b, tolerance float64) bool { return math.Abs(a-b) <= tolerance }

func bounds(atoms []*atom) (box document.Box) {
	for _, a := range atoms {
		box = box.Union(a.box)
	}
	return box
}

func largest(atoms []*atom) (size float64) {
	for _, a := range atoms {
		size = max(size, a.size)
	}
	return size
}

// at is nil beyond either end.
func at(atoms []*atom, i int) *atom {
	if i < 0 || i >= len(atoms) {
		return nil
	}
	return atoms[i]
}

// text is the characters of a word or a number.
func (r *reader) text(a *atom) string { return r.characters(int(a.wordFirst), int(a.wordEnd)) }

func (r *reader) characters(first, end int) string {
	var text strings.Builder
	for i := first; i < end; i++ {
		switch c, _, _ := unfold(r.glyphs[i].Char); {
		case c == '\u0338' && i+1 < end: // TeX draws the slash before the relation
			i++
			negated, ok := latex.Negate(r.glyphs[i].Char)
			if text.WriteRune(negated); !ok {
				text.WriteRune(c)
			}
		case c >= 'ﬀ' && c <= 'ﬄ':
			text.WriteString([...]string{"ff", "fi", "fl", "ffi", "ffl"}[c-'ﬀ'])
		case c != ' ' && !isPiece(c):
			text.WriteRune(c)
		}
	}
	return text.String()
}

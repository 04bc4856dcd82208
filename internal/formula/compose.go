package formula

import (
	"strings"
	"unicode"

	"vlmocr/internal/formula/mathfont"
	"vlmocr/internal/text/latex"
)

// compose adds an atom, or joins it with the last ones if they are pieces of one sign.
func (r *reader) compose(atoms []*atom, b *atom) []*atom {
	a := at(atoms, len(atoms)-1)
	switch {
	case a == nil:
	case a.kind == word && b.kind == word:
		if r.joinNames(a, b) {
			return atoms
		}
	case a.kind == word && b.is("−←→"):
		if r.joinLimitArrow(a, b) {
			return atoms
		}
	case a.kind != symbol:
	case r.joinBrace(a, b), b.kind == symbol && (joinStacked(a, b) || joinOverlapping(a, b)):
		return atoms
	case a.is("˙") && b.is("˙") && near(a.baseline, b.baseline, 0.01) && near(a.box.CenterX(), b.box.CenterX(), 0.35*a.size):
		a.become('¨', b)
		return atoms
	case b.is(".⋅·") && len(atoms) > 1:
		if joinDots(atoms[len(atoms)-2], a, b) {
			return atoms[:len(atoms)-1]
		}
	}
	return append(atoms, b)
}

func (a *atom) become(c rune, pieces ...*atom) bool {
	a.include(pieces...)
	a.char, a.class = c, latex.ClassOf(c)
	for _, p := range pieces {
		if p.inMathFont() {
			a.font = p.font
		}
	}
	return true
}

// joinNames makes one word of "lim sup" and the like, as a limit is centered under both.
func (r *reader) joinNames(a, b *atom) bool {
	if a.end-a.first != 3 || b.end-b.first != 3 || a.char != 'l' && a.char != 'a' || !near(gap(a, b, a.size), thinGap/2, thinGap/2+0.02) {
		return false
	}
	switch r.text(a) + r.text(b) {
	case "limsup", "liminf", "argmax", "argmin":
		a.include(b)
		a.wordEnd = b.wordEnd
		return true
	}
	return false
}

// joinLimitArrow gathers the arrow under "lim" that makes it a direct or an inverse limit.
func (r *reader) joinLimitArrow(a, b *atom) bool {
	if a.char != 'l' || b.box.CenterX() > a.box.X1 || b.box.CenterX() < a.box.X0 || !near(b.box.CenterY(), a.baseline+0.3*a.size, 0.3*a.size) || b.smallerThan(a) || r.text(a) != "lim" {
		return false
	}
	if a.include(b); b.char != '−' {
		a.closer = b.char
	}
	return true
}

// joinBrace gathers a horizontal brace, which is four tips with bars between them.
func (r *reader) joinBrace(a, b *atom) bool {
	if a.is("⏞⏟") && (b.char == a.char || b.char == unicode.ReplacementChar) && b.font == a.font && a.box.Grow(touchGap*a.size).Touches(b.box) && a.baseline == b.baseline {
		return a.become(a.char, b) // the pieces of an OpenType font
	}
	if !a.is("╭╰") || b.kind != bar && !b.is(mathfont.BraceTips) || !near(b.box.X0, a.box.X1, a.size/2) {
		return false
	}
	a.include(b)
	switch {
	case b.kind == bar:
		r.usedBars[b.columns] = true
	case a.char == '╭' && b.char == '╮':
		a.char = '⏞'
	case a.char == '╰' && b.char == '╯':
		a.char = '⏟'
	}
	return true
}

// stackedPieces has the sign that results, before the two that make it in either order.
var stackedPieces = []rune("(⎛⎜(⎛⎝(⎜⎝)⎞⎟)⎞⎠)⎟⎠⌈⎡⎢[⎡⎣⌊⎢⎣[⌈⎣[⌊⎡⌉⎤⎥]⎤⎦⌋⎥⎦]⌉⎦]⌋⎤{⎧⎪{⎧⎨{⎩⎪{⎩⎨}⎫⎪}⎫⎬}⎭⎪}⎭⎬↑↑|↓↓|")

// joinStacked gathers the pieces of a tall delimiter or radical.
func joinStacked(a, b *atom) bool {
	if !a.inMathFont() || a.font != b.font || !near(a.box.X0, b.box.X0, 0.05*a.size) || a.box.OverlapY(b.box) < -0.1*a.size || a.box.Contains(b.box) {
		return false
	}
	var c rune
	switch {
	case a.char == b.char && (a.is("|‖√⟦⟧") || isDelimiterPiece(a.char)), b.char == unicode.ReplacementChar && (isDelimiter(a.char) || a.char == '√'):
		c = a.char
	case a.char == unicode.ReplacementChar && (isDelimiter(b.char) || b.char == '√'):
		c = b.char
	case isDelimiterPiece(b.char) && isDelimiter(a.char):
		c = a.char
	}
	for i := 0; i < len(stackedPieces); i += 3 {
		if p, q := stackedPieces[i+1], stackedPieces[i+2]; p == a.char && q == b.char || p == b.char && q == a.char {
			c = stackedPieces[i]
		}
	}
	if c == 0 {
		return false
	}
	a.become(c, b)
	a.centered, a.baseline = true, a.box.CenterY()
	return true
}

// overlappingPieces has the sign that results, before the two that make it from left to right.
var overlappingPieces = []rune("↦╞→╞╞−↪╼→╼╼−↩←╾⟶−→−−−⟵←−⟵⟵−⟷←→⟷⟵→⟹=⇒===⟸⇐=⟸⟸=⟺⇐⇒⟺⟸⇒⊨|=⋈▷◁↠→→↠⟶→╌╌╌⇢╌⇢⇠⇠╌∬∫∫∭∬∫⇌⇀↽≅∼=≐.=")

// minOverlap, in ems, is less than TeX moves the pieces of an arrow together.
const minOverlap = 0.08

// joinOverlapping gathers arrows and negated relations.
func joinOverlapping(a, b *atom) bool {
	overlap := (a.box.X1 - b.box.X0) / a.size
	if a.is("∫∬") {
		overlap = (a.inkRight - b.box.X0) / a.size
	}
	piece := isPiece(a.char) || isPiece(b.char) || a.char == '\u0338' || b.char == '\u0338'
	if overlap < minOverlap && (!piece || overlap < -thinGap) || b.box.X0 < a.box.X0-a.size || a.smallerThan(b) || b.smallerThan(a) {
		return false
	}
	level := near(a.baseline, b.baseline, 0.05*a.size)
	if negate(a, b) || !level && !(a.is("∼.⇀") && near(a.baseline, b.baseline, 0.6*a.size)) {
		return a.end == b.end
	}
	for i := 0; i < len(overlappingPieces); i += 3 {
		if c := overlappingPieces[i]; overlappingPieces[i+1] == a.char && overlappingPieces[i+2] == b.char {
			if c == '↦' && a.wide {
				c = '⟼'
			}
			a.baseline, a.wide = b.baseline, true
			return a.become(c, b)
		}
	}
	return false
}

// negate joins a slash with the sign that it crosses.
func negate(a, b *atom) bool {
	slash, sign := a, b
	if b.is("\u0338/") && (a.class == latex.Relation || !a.is("\u0338/")) {
		slash, sign = b, a
	}
	crosses := slash.char == '\u0338' && (slash == a || b.inkRight < a.box.X1+touchGap*a.size) ||
		slash.char == '/' && sign.class == latex.Relation && a.box.OverlapX(b.box) > slash.box.Width()/2
	if !crosses || !near(a.baseline, b.baseline, 0.2*a.size) {
		return false
	}
	c, ok := latex.Negate(sign.char)
	if c == '∉' && slash.char != '/' {
		c, ok = '∈', false // \notin has another slash
	}
	a.baseline = sign.baseline
	a.become(c, b)
	if a.class = latex.Relation; !ok {
		a.closer = '\u0338'
	}
	return true
}

// joinDots makes an ellipsis of three evenly spaced dots.
func joinDots(a, b, c *atom) bool {
	em := c.size
	dx, dy := (c.box.X0-b.box.X0)/em, (c.baseline-b.baseline)/em
	if a.kind != symbol || a.char != c.char || b.char != c.char || !near((b.box.X0-a.box.X0)/em, dx, 0.05) || !near((b.baseline-a.baseline)/em, dy, 0.05) ||
		dx < -0.05 || dx > 0.8 || dy < -0.05 || dy > 0.6 {
		return false
	}
	switch {
	case dy > 0.1 && dx < 0.1:
		a.baseline = c.baseline
		return a.become('⋮', b, c)
	case dy > 0.1:
		a.baseline = c.baseline + 0.1*em
		return a.become('⋱', b, c)
	case strings.ContainsRune("⋅·", c.char):
		return a.become('⋯', b, c)
	}
	a.wide = dx*em > a.box.Width()+touchGap*em
	return a.become('…', b, c)
}

package formula

import (
	"math"
	"slices"
	"strings"
	"unicode"

	"vlmocr/internal/formula/mathfont"
	"vlmocr/internal/text/latex"
)

// writer turns a layout tree into LaTeX.
type writer struct {
	*reader
	out        []byte
	confidence float64
	// level counts the scripts that the output is inside of.
	level int
	style style
	// textSize is that of the formula's own line.
	textSize float64
}

// style is what TeX sizes fractions by.
type style uint8

const (
	eitherStyle style = iota
	displayStyle
	textStyle
)

// write cuts a formula before each relation, so that the lines of a display can be aligned.
func (r *reader) write(c candidate) (words []Word) {
	baseline := c.baseline
	if c.centered {
		baseline += axisHeight * c.size
	}
	w := writer{reader: r, textSize: c.size}
	if hasDisplayStyle(c.row) {
		w.style = displayStyle
	}
	for start := 0; start < len(c.atoms); {
		w.out, w.confidence = w.out[:0], 1
		end := start
		for end < len(c.atoms) && (end == start || !startsWord(c.row, end)) {
			end += w.next(c.row, end)
		}
		whole, first := *c.atoms[start], c.atoms[start]
		whole.include(c.atoms[start:end]...)
		box := whole.box
		word := Word{First: whole.first, End: whole.end, X0: box.X0, X1: box.X1, Baseline: baseline, Size: c.size}
		word.Text = r.characters(word.First, word.End)
		word.LaTeX, word.Bounds, word.Relation = strings.TrimSpace(string(w.out)), box, first.class == latex.Relation
		if slices.ContainsFunc(r.glyphs[word.First:word.End], func(g Glyph) bool { return g.scrambled }) {
			w.confidence *= unparsed
		}
		word.Confidence = math.Round(w.confidence*100) / 100
		if escapes := len(word.LaTeX) - len(strings.TrimRight(word.LaTeX, `\`)); escapes%2 == 1 {
			word.LaTeX += "," // a space came before a piece that has no LaTeX
		}
		if word.Text != "" && word.LaTeX != "" {
			words = append(words, word)
		}
		start = end
	}
	return words
}

func startsWord(line *row, i int) bool {
	a, before := line.atoms[i], line.atoms[i-1]
	return a.class == latex.Relation && before.class != latex.Relation && !a.enclosed && (a.char != ':' || i+1 < len(line.atoms) && line.atoms[i+1].is("=")) && gap(before, a, line.size) > thinGap
}

// put keeps a command apart from a letter that follows it, and a Markdown reader from
// seeing a tag or a link.
func (w *writer) put(s string) {
	if n := len(w.out); n > 0 && s != "" {
		last := w.out[n-1]
		if isASCIILetter(s[0]) && w.endsInCommand() || last == '<' && (isASCIILetter(s[0]) || strings.Contains("/!?", s[:1])) || last == ']' && s[0] == '(' {
			w.out = append(w.out, ' ')
		}
	}
	w.out = append(w.out, s...)
}

func isASCIILetter(c byte) bool { return c|0x20 >= 'a' && c|0x20 <= 'z' }

func (w *writer) endsInCommand() bool {
	i := len(w.out)
	for i > 0 && isASCIILetter(w.out[i-1]) {
		i--
	}
	return i > 0 && i < len(w.out) && w.out[i-1] == '\\'
}

// blank is only for the reader of the source.
func (w *writer) blank() {
	if n := len(w.out); n > 0 && w.level == 0 && w.out[n-1] != ' ' && w.out[n-1] != '{' {
		w.out = append(w.out, ' ')
	}
}

func (w *writer) row(line *row) {
	for i := 0; i < len(line.atoms); {
		i += w.next(line, i)
	}
	for _, more := range line.more {
		w.confidence *= unparsed
		w.put(`\ `)
		w.row(more)
	}
}

func (w *writer) group(before string, line *row) {
	w.put(before + "{")
	w.row(line)
	w.put("}")
}

// next writes atom i with the space before it, or several that make one phrase, and counts them.
func (w *writer) next(line *row, i int) int {
	a := line.atoms[i]
	if a.unplaced {
		w.confidence *= unparsed
	}
	if n := w.phrase(line, i); n > 0 {
		return n
	}
	if n := w.modulus(line, i); n > 0 {
		return n
	}
	w.space(line, i)
	s := a.scripts
	if s == nil {
		s = &scripts{}
	}
	if s.preSub != nil || s.preSup != nil {
		w.put("{}")
		w.scripts(s.preSub, s.preSup)
	}
	spaced := a.class == latex.Relation || a.is("|‖\\") && isSpaced(line, i) || a.class == latex.Binary && i > 0 && isOperand(line.atoms[i-1])
	if spaced && (i == 0 || line.atoms[i-1].class != latex.Relation) {
		w.blank()
	}
	w.withLimits(line, i, s)
	w.scripts(s.sub, s.sup)
	after := at(line.atoms, i+1)
	if after != nil && (spaced && after.class != latex.Relation || a.class == latex.Punctuation || a.class == latex.Large || a.scripts != nil && (after.isLetter() || after.kind != symbol)) {
		w.blank()
	}
	return 1
}

func isOperand(a *atom) bool { return a.class == latex.Ordinary || a.class == latex.Closing }

// space writes what the author added to TeX's own spacing.
func (w *writer) space(line *row, i int) {
	if i == 0 {
		return
	}
	a, b := line.atoms[i-1], line.atoms[i]
	space := gap(a, b, line.size)
	if space < -0.4 && !a.centered && a.scripts == nil && b.scripts == nil {
		w.confidence *= unparsed // they are printed over each other
	}
	plain := func(a *atom) bool {
		return a.kind != fraction && a.kind != fence && a.kind != matrix && !a.is("…⋯|‖\\△") && (a.kind != word || a.wordEnd-a.wordFirst == 1)
	}
	switch {
	case space > 2*quadGap:
		w.put(` \qquad `)
	case space > quadGap:
		w.put(` \quad `)
	case a.class == latex.Punctuation && space > 0.42:
		w.put(`\ `)
	case !isOperand(a) || b.class != latex.Ordinary && b.class != latex.Opening || !plain(a) || !plain(b) || w.textItalic && a.kind == word:
	case b.class == latex.Opening && space < 0.42: // \left( has a space of its own
	case space > 0.32:
		w.put(`\ `)
	case space > 0.15 && a.scripts == nil || space > 0.2:
		w.put(`\,`)
	}
}

func (w *writer) scripts(sub, sup *row) {
	if sup != nil {
		primes := 0
		for ; primes < len(sup.atoms) && sup.atoms[primes].is("′″‴") && sup.atoms[primes].scripts == nil; primes++ {
			w.put(strings.Repeat("'", int(sup.atoms[primes].char-'′')+1))
		}
		if last := at(sup.atoms, primes); last != nil && primes == len(sup.atoms)-1 && last.is("′") && last.scripts.sub == nil && last.scripts.sup != nil {
			w.put("'") // a power of what has the prime stands higher
			w.script("^", last.scripts.sup)
			sup = nil
		} else if primes > 0 {
			// A superscript must follow its primes at once.
			if rest := (&row{atoms: sup.atoms[primes:], size: sup.size}); len(rest.atoms) > 0 {
				w.script("^", rest)
			}
			sup = nil
		}
	}
	w.script("_", sub)
	w.script("^", sup)
}

func (w *writer) script(sign string, line *row) {
	if line == nil {
		return
	}
	w.level++
	defer func() { w.level-- }()
	w.put(sign + "{")
	start := len(w.out)
	w.stack(line)
	if len(w.out) == start+1 && sign != "" && (isASCIILetter(w.out[start]) || unicode.IsDigit(rune(w.out[start]))) {
		w.out = append(w.out[:start-1], w.out[start])
	} else {
		w.put("}")
	}
}

// stack writes a script or a limit, which may have several lines.
func (w *writer) stack(line *row) {
	if len(line.more) == 0 {
		w.row(line)
		return
	}
	w.put(`\substack{`)
	w.row(&row{atoms: line.atoms, size: line.size})
	for _, more := range line.more {
		w.put(` \\ `)
		w.row(more)
	}
	w.put("}")
}

// withLimits writes an atom with what stands over and under it.
func (w *writer) withLimits(line *row, i int, s *scripts) {
	a := line.atoms[i]
	switch {
	case s.under == nil && s.over == nil:
		w.nucleus(line, i)
	case a.is("→⟶←⟵") && (a.wide || s.over != nil && s.under != nil):
		command := `\xrightarrow`
		if a.is("←⟵") {
			command = `\xleftarrow`
		}
		if w.put(command); s.under != nil {
			w.script("[", s.under)
			w.put("]")
		}
		if s.over == nil {
			w.put("{}")
		}
		w.script("", s.over)
	case s.sub == nil && s.sup == nil && (a.class == latex.Large || a.kind == word && a.wordEnd-a.wordFirst > 1 || a.char == '⏞' || a.char == '⏟'):
		if w.nucleus(line, i); a.is("∫∬∭∮") {
			w.put(`\limits`)
		}
		w.scripts(s.under, s.over)
	case s.under != nil:
		w.put(`\underset`)
		w.script("", s.under)
		w.put("{")
		w.withLimits(line, i, &scripts{over: s.over})
		w.put("}")
	default:
		w.put(`\overset`)
		w.script("", s.over)
		w.put("{")
		w.nucleus(line, i)
		w.put("}")
	}
}

func (w *writer) nucleus(line *row, i int) {
	switch a := line.atoms[i]; a.kind {
	case symbol:
		w.symbol(line, i)
	case word:
		w.word(line, i)
	case number:
		if a.alphabet == mathfont.Blackboard || a.bold {
			w.styled(a, w.text(a))
		} else {
			w.put(w.text(a))
		}
	case fraction:
		w.fraction(a, line.size)
	case radical:
		if w.put(`\sqrt`); len(a.parts) > 1 {
			w.put("[")
			w.row(a.parts[1])
			w.put("]")
		}
		w.group("", a.parts[0])
	case accented:
		w.group(accentCommand(a), a.parts[0])
	case fence:
		w.fence(a)
	case matrix:
		w.matrix(a)
	default:
		w.confidence *= unparsed
	}
}

// fraction names the size where it isn't the one that TeX would choose.
func (w *writer) fraction(a *atom, em float64) {
	command, outer := `\frac`, w.style
	switch small := a.size < scriptRatio*em; {
	case w.level == 0 && outer == displayStyle && small:
		command = `\tfrac`
	case w.level == 0 && outer == textStyle && !small && w.textSize-a.size < 0.1:
		command = `\dfrac`
	}
	w.style = textStyle
	w.group(command, a.parts[0])
	w.group("", a.parts[1])
	w.style = outer
}

// hasDisplayStyle reports whether a row has a fraction or an operator that only a display would.
func hasDisplayStyle(line *row) bool {
	return slices.ContainsFunc(line.atoms, func(a *atom) bool {
		return a.kind == fraction && a.size > scriptRatio*line.size || a.class == latex.Large && (a.scripts != nil && a.scripts.under != nil || a.is("∫") && a.box.Height() > 2*line.size) ||
			a.kind == fence && hasDisplayStyle(a.parts[0])
	})
}

func accentCommand(a *atom) string {
	switch a.char {
	case '‾':
		return `\overline`
	case '_':
		return `\underline`
	case '⏞':
		return `\overbrace`
	case '⏟':
		return `\underbrace`
	case '→', '⟶':
		return `\overrightarrow`
	case '←', '⟵':
		return `\overleftarrow`
	}
	narrow, wide := accentCommands(a.char)
	if a.wide {
		return wide
	}
	return narrow
}

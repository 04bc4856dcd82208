package formula

import (
	"strings"
	"unicode"

	"vlmocr/internal/formula/mathfont"
	"vlmocr/internal/text/latex"
)

var alphabetCommands = [...]string{
	mathfont.Roman: `\mathrm`, mathfont.Calligraphic: `\mathcal`, mathfont.Script: `\mathscr`, mathfont.Blackboard: `\mathbb`,
	mathfont.Fraktur: `\mathfrak`, mathfont.Sans: `\mathsf`, mathfont.Typewriter: `\mathtt`,
}

// styled writes Latin letters or digits in an atom's alphabet.
func (w *writer) styled(a *atom, text string) {
	command := alphabetCommands[a.alphabet]
	switch {
	case a.bold && (a.alphabet == mathfont.Roman || a.kind == number && a.alphabet != mathfont.Blackboard):
		w.put(`\mathbf{` + text + "}")
	case a.bold && command != "":
		w.put(`\boldsymbol{` + command + "{" + text + "}}")
	case a.bold:
		w.put(`\boldsymbol{` + text + "}")
	case command != "":
		w.put(command + "{" + text + "}")
	default:
		w.put(text)
	}
}

// greekCapitals pairs those that look like Latin letters, and so have no command, with them.
var greekCapitals = strings.NewReplacer("Α", "A", "Β", "B", "Ε", "E", "Ζ", "Z", "Η", "H", "Ι", "I", "Κ", "K", "Μ", "M", "Ν", "N", "Ο", "O", "Ρ", "P", "Τ", "T", "Χ", "X", "ο", "o")

func (w *writer) symbol(line *row, i int) {
	a := line.atoms[i]
	command, known := latex.Command(a.char)
	if a.closer == '\u0338' {
		w.put(`\not`)
	}
	if spelling := w.bySpacing(line, i); spelling != "" {
		command = spelling
	}
	switch {
	case a.char == 0:
		w.put("{}")
	case isTall(a) && known:
		w.put(sizeCommand(a.box.Height()/a.size, a.class))
		w.put(delimiterCommand(a.char))
	case a.char < unicode.MaxASCII && a.isLetter():
		w.styled(a, string(a.char))
	case a.is("′″‴'’") && i > 0 && line.atoms[i-1].scripts == nil:
		w.put(strings.Repeat("'", max(int(a.char-'′'), 0)+1))
	case known && a.bold && (a.isLetter() || a.is("∇∂")):
		w.put(`\boldsymbol{` + command + "}")
	case known:
		if w.put(command); a.char == '√' {
			w.confidence *= unparsed // its bar wasn't found
		}
	case isPiece(a.char) || isAccent(a.char) || unicode.IsMark(a.char):
		w.confidence *= unparsed
	default:
		if a.char == unicode.ReplacementChar || !unicode.IsGraphic(a.char) {
			w.confidence *= unknownGlyph
		}
		if a.inMathFont() || a.isLetter() {
			w.put(greekCapitals.Replace(string(a.char)))
		} else {
			w.put(latex.Text(string(a.char)))
		}
	}
}

// isSpaced reports whether an atom has the space of an operator on both sides.
func isSpaced(line *row, i int) bool {
	a, before, after := line.atoms[i], at(line.atoms, i-1), at(line.atoms, i+1)
	return before != nil && after != nil && gap(before, a, line.size) > thinGap && gap(a, after, line.size) > thinGap && !before.isOperator() && !after.isOperator()
}

// bySpacing tells apart the signs that look the same, and that TeX spaces differently.
func (w *writer) bySpacing(line *row, i int) string {
	a, before, after := line.atoms[i], at(line.atoms, i-1), at(line.atoms, i+1)
	between := before != nil && after != nil
	spaced := isSpaced(line, i)
	switch {
	case a.is("|") && spaced:
		return `\mid`
	case a.is("|"):
		return "|"
	case a.is("‖") && spaced:
		return `\parallel`
	case a.is("‖"):
		return `\|`
	case a.char == '…' && !a.wide && a.end-a.first > 1 && w.level == 0:
		return "..."
	case a.char == '\\' && between && (w.level > 0 || gap(a, after, line.size) > 0.02):
		return `\setminus`
	case a.char == ':' && between && w.level == 0 && gap(before, a, line.size) < thinGap && gap(a, after, line.size) > 1.5*thinGap:
		return `\colon`
	case a.char == '-' && !a.inMathFont() && !w.textItalic:
		return `\text{-}`
	}
	return ""
}

// word writes a function's name, or letters in the alphabet of their font.
func (w *writer) word(line *row, i int) {
	a, after := line.atoms[i], at(line.atoms, i+1)
	text := w.text(a)
	limits := a.scripts != nil && (a.scripts.under != nil || a.scripts.over != nil)
	switch {
	case strings.ContainsFunc(text, func(c rune) bool { return c > unicode.MaxASCII }):
		w.put(latex.Text(text))
	case a.closer == '←':
		w.put(`\varprojlim`)
	case a.closer == '→':
		w.put(`\varinjlim`)
	case limits && len(text) > 1 && !latex.TakesLimits(text):
		w.put(`\operatorname*{` + strings.Replace(text, "argm", `arg\,m`, 1) + "}")
	case a.alphabet == mathfont.Italic && !w.textItalic && !a.bold && len(text) > 1:
		w.put(`\mathit{` + text + "}")
	case a.alphabet != mathfont.Roman && !limits || a.bold || len(text) == 1:
		w.styled(a, text)
	case latex.IsOperatorName(text):
		w.put(`\` + text)
	case text == "argmax" || text == "argmin":
		w.put(`\arg\` + text[len("arg"):])
	case text == "mod":
		w.blank()
		w.put(`\bmod `)
	case after != nil && (after.class == latex.Opening || after.kind == fence || after.class == latex.Ordinary && gap(a, after, line.size) > touchGap):
		w.put(`\operatorname{` + text + "}")
	default:
		w.styled(a, text)
	}
	if a.role == name && !latex.IsOperatorName(text) && !a.font.onlyInFormulas {
		w.confidence *= guessedWord
	}
}

// modulus writes "(mod n)" if that begins at atom i, and counts its atoms.
func (w *writer) modulus(line *row, i int) int {
	mod := at(line.atoms, i+1)
	if i == 0 || !line.atoms[i].is("(") || mod == nil || mod.kind != word || w.text(mod) != "mod" {
		return 0
	}
	depth := 1
	for end := i + 2; end < min(len(line.atoms), i+maxBracketed); end++ {
		if depth += nesting(line.atoms[end]); depth == 0 && line.atoms[end].scripts == nil {
			w.blank()
			w.group(`\pmod`, &row{atoms: line.atoms[i+2 : end], size: line.size})
			return end + 1 - i
		}
	}
	return 0
}

// wordSpace, in ems, is less than the space between words and more than that after a function's name.
const wordSpace = 0.215

// phrase writes the words of prose that begin at atom i, if any, and counts their atoms.
func (w *writer) phrase(line *row, i int) int {
	isText := func(a *atom) bool {
		return a != nil && a.scripts == nil && !a.inMathFont() && (a.kind == word && !a.bold && a.role != variable && a.alphabet != mathfont.Typewriter || a.is("-.,’'"))
	}
	first := line.atoms[i]
	if first.kind != word || !isText(first) {
		return 0
	}
	text, end, several := w.text(first), i+1, false
	if latex.IsOperatorName(text) || text == "mod" || first.alphabet == mathfont.Italic && w.textItalic && len(text) < 4 && (len(text) == 1 || !isShortWord(text)) {
		return 0
	}
	for ; isText(at(line.atoms, end)); end++ {
		a := line.atoms[end]
		space := gap(line.atoms[end-1], a, line.size)
		if a.font != first.font || space > quadGap || a.kind == word && latex.IsOperatorName(w.text(a)) || a.kind != word && !several && a.char == ',' {
			break
		}
		if space > touchGap {
			text += " "
		}
		text, several = text+w.characters(a.first, a.end), several || a.kind == word && (space > wordSpace || space < touchGap)
	}
	before, after := at(line.atoms, i-1), at(line.atoms, end)
	spaceBefore := before != nil && gap(before, first, line.size) > wordSpace && !before.isOperator()
	spaceAfter := after != nil && gap(line.atoms[end-1], after, line.size) > wordSpace && !after.isOperator()
	alone := before == nil && after == nil && w.level == 0 && len(text) > 4
	if !several && !alone && (len(text) == 1 || !spaceAfter && (!spaceBefore || after != nil)) {
		return 0
	}
	if spaceBefore && gap(before, first, line.size) > quadGap {
		w.space(line, i)
	} else if spaceBefore {
		text = " " + text
	}
	if spaceAfter {
		text += " "
	}
	w.blank()
	w.put(latex.Text(text))
	if after != nil {
		w.blank()
	}
	return end - i
}

package formula

import (
	"strings"
	"unicode"

	"vlmocr/document"
	"vlmocr/internal/formula/mathfont"
	"vlmocr/internal/text/latex"
)

// atoms makes an atom of each symbol, word, number and bar, in the order drawn.
func (r *reader) atoms(bars []Bar) []*atom {
	atoms := make([]*atom, 0, len(r.glyphs)/2)
	nextBar := 0
	for i := 0; i <= len(r.glyphs); {
		for ; nextBar < len(bars) && bars[nextBar].Before <= i; nextBar++ {
			box := bars[nextBar].Box
			atoms = r.compose(atoms, r.newAtom(atom{kind: bar, box: box, baseline: box.CenterY(), centered: true, first: i, end: i, columns: nextBar}))
		}
		if i == len(r.glyphs) {
			break
		}
		if r.glyphs[i].Char == ' ' {
			i++
			continue
		}
		a := r.symbol(i)
		if end := r.leaderEnd(i); end > i {
			a.kind, a.end = barrier, end
		}
		// An accent belongs to one letter, and no word reaches past a bar.
		if last := at(atoms, len(atoms)-1); (a.kind == word || a.kind == number) && (last == nil || last.kind != symbol || !isAccent(last.char)) {
			limit := len(r.glyphs)
			if nextBar < len(bars) {
				limit = min(limit, bars[nextBar].Before)
			}
			r.extendWord(a, limit)
		}
		i = a.end
		atoms = r.compose(atoms, a)
	}
	return atoms
}

// minLeaderDots is more than two ellipses have.
const minLeaderDots = 7

// leaderEnd returns the end of the dot leader that begins at glyph i, or i. An index's leaders
// are often in a math font.
func (r *reader) leaderEnd(i int) int {
	end, dots := i, 0
	for j := i; j < len(r.glyphs) && (r.glyphs[j].Char == '.' || r.glyphs[j].Char == ' ') && r.glyphs[j].Y == r.glyphs[i].Y; j++ {
		if r.glyphs[j].Char == '.' {
			end, dots = j+1, dots+1
		}
	}
	if dots < minLeaderDots {
		return i
	}
	return end
}

// minTallHeight, in ems, is more than an ordinary bracket's height and less than that of \big.
const minTallHeight = 1.12

// minTallBar allows for the fonts whose ordinary bars are taller than their brackets.
const minTallBar = 1.25

func (r *reader) symbol(i int) *atom {
	g := &r.glyphs[i]
	a := r.newAtom(atom{
		box: document.Box{X0: g.X, X1: g.X + g.Advance}, baseline: g.Y, size: g.Size, font: g.Font,
		first: i, end: i + 1, wordFirst: int32(i), wordEnd: int32(i + 1),
	})
	a.char, a.alphabet, a.bold = unfold(g.Char)
	top, bottom := usualHeights(a.char)
	if g.Ink != nil && g.Ink.Height() > 0 {
		top, bottom, a.inkRight = g.Ink.Y0, g.Ink.Y1, g.X+g.Ink.X1*g.Width
		if isAccent(a.char) {
			a.box.X0, a.box.X1 = g.X+g.Ink.X0*g.Width, a.inkRight
		}
	}
	a.box.Y0, a.box.Y1 = g.Y+top*g.Size, g.Y+bottom*g.Size
	if g.Font == nil {
		a.kind = barrier
		return a
	}
	if a.char == g.Char || lookalikes[g.Char] != 0 {
		a.alphabet, a.bold = g.alphabet(), g.Font.Bold || g.Bold && g.Font.Role != mathfont.Symbols && !g.Font.inProse
	}
	switch upright := g.Font.Role == mathfont.Text || a.alphabet == mathfont.Roman && !a.bold; {
	case a.char >= '0' && a.char <= '9':
		a.kind = number
	case upright && isWordLetter(a.char):
		a.kind = word
	default:
		a.class = latex.ClassOf(a.char)
		// LibreOffice stretches an ordinary bracket to any height.
		stretched := g.Size > minTallHeight*g.Width && isDelimiter(a.char)
		if stretched {
			a.size = g.Width
		}
		if g.Ink != nil && (a.class == latex.Large || isDelimiter(a.char) && (stretched || bottom-top > minTallHeight && (a.class != latex.Ordinary || bottom-top > minTallBar) || g.Font.Role == mathfont.Extension)) {
			a.centered, a.baseline = true, a.box.CenterY()
		}
	}
	return a
}

func (g *Glyph) alphabet() mathfont.Alphabet {
	switch {
	case g.Font.Role == mathfont.Unicode:
		return mathfont.Roman
	case g.Font.Role != mathfont.Text:
		return g.Font.Alphabet
	case g.Font.Mono:
		return mathfont.Typewriter
	case g.Italic:
		return mathfont.Italic
	case g.Font.inProse:
		return mathfont.Roman
	}
	return g.Font.Alphabet
}

// isWordLetter leaves out Greek, and the signs that Unicode counts as letters.
func isWordLetter(c rune) bool {
	if c < unicode.MaxASCII {
		return c|0x20 >= 'a' && c|0x20 <= 'z'
	}
	_, isSign := latex.Command(c)
	return !isSign && unicode.IsLetter(c) && !isAccent(c) && !unicode.Is(unicode.Greek, c)
}

// overhangOfF, in ems, is how far an italic f leans out of its box.
const overhangOfF = 0.14

// extendWord adds the letters or digits that follow without a space.
func (r *reader) extendWord(a *atom, limit int) {
	first := &r.glyphs[a.first]
	for ; a.end < limit; a.end++ {
		g := &r.glyphs[a.end]
		fits := a.kind == word && isWordLetter(g.Char) && g.Char < firstMathLetter || a.kind == number && g.Char >= '0' && g.Char <= '9'
		if !fits || g.Font != first.Font || g.Size != first.Size || !near(g.Y, first.Y, 0.02*g.Size) || g.X > a.box.X1+touchGap*g.Size || g.X < a.box.X0 {
			break
		}
		top, bottom := usualHeights(g.Char)
		a.box.X1, a.box.Y0, a.box.Y1 = max(a.box.X1, g.X+g.Advance), min(a.box.Y0, g.Y+top*g.Size), max(a.box.Y1, g.Y+bottom*g.Size)
	}
	a.wordEnd = int32(a.end)
	if last := &r.glyphs[a.end-1]; last.Italic && last.Char == 'f' {
		a.inkRight = a.box.X1 + overhangOfF*a.size
	}
}

// usualHeights estimates where a text font's ink begins and ends, in ems below the baseline.
func usualHeights(c rune) (top, bottom float64) {
	switch c {
	case 'a', 'c', 'e', 'm', 'n', 'o', 'r', 's', 'u', 'v', 'w', 'x', 'z', ':':
		return -0.45, 0
	case 'g', 'p', 'q', 'y', ';':
		return -0.45, 0.2
	case 'j', 'Q':
		return -0.68, 0.2
	case '(', ')', '[', ']', '{', '}', '/', '|':
		return -0.75, 0.25
	case '+', '<', '>':
		return -0.55, 0.05
	case '=', '-', '−':
		return -0.37, -0.13
	case '.':
		return -0.1, 0
	case ',':
		return -0.1, 0.18
	}
	if (c < '0' || c > 'Z') && (c < 'a' || c > 'z') && isAccent(c) {
		return -0.7, -0.53
	}
	return -0.68, 0
}

// Unicode's mathematical alphabets, each of which comes in these styles in this order.
const (
	firstMathLetter, firstMathGreek, firstMathDigit, lastMathDigit = 0x1D400, 0x1D6A8, 0x1D7CE, 0x1D7FF

	latinStyles = "RiIcCfbFsSsSt"
	greekStyles = "RiISS"
	digitStyles = "RbsSt"
)

var (
	mathGreek = []rune("ΑΒΓΔΕΖΗΘΙΚΛΜΝΞΟΠΡϴΣΤΥΦΧΨΩ∇αβγδεζηθικλμνξοπρςστυφχψω∂ϵϑϰϕϱϖ")
	// letterlike has a character, its letter and its style, for those encoded apart from their alphabet.
	letterlike = []rune("ℎhiℬBcℰEcℱFcℋHcℐIcℒLcℳMcℛRcℯecℊgcℴocℭCfℌHfℨZfℂCbℍHbℕNbℙPbℚQbℝRbℤZbⅆdrⅇerⅈir")
	// lookalikes are what files have in place of the usual character.
	lookalikes = map[rune]rune{'∆': 'Δ', '\u2126': 'Ω', '𝓁': 'ℓ', '∣': '|', '∥': '‖', '⎷': '√', '\u2329': '⟨', '\u232A': '⟩'}
	// styles maps the codes above, whose capitals stand for bold.
	styles = map[rune]mathfont.Alphabet{
		'r': mathfont.Roman, 'i': mathfont.Italic, 'c': mathfont.Calligraphic, 'f': mathfont.Fraktur,
		'b': mathfont.Blackboard, 's': mathfont.Sans, 't': mathfont.Typewriter,
	}
)

// unfold separates a character of Unicode's mathematical alphabets into its letter and its style.
func unfold(c rune) (letter rune, alphabet mathfont.Alphabet, bold bool) {
	const latin = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
	var style rune
	switch {
	case c < 'ℂ':
		return c, mathfont.Roman, false
	case lookalikes[c] != 0:
		return lookalikes[c], mathfont.Roman, false
	case c >= firstMathLetter && int(c-firstMathLetter) < len(latin)*len(latinStyles):
		n := int(c - firstMathLetter)
		letter, style = rune(latin[n%len(latin)]), rune(latinStyles[n/len(latin)])
	case c >= firstMathGreek && int(c-firstMathGreek) < len(mathGreek)*len(greekStyles):
		n := int(c - firstMathGreek)
		letter, style = mathGreek[n%len(mathGreek)], rune(greekStyles[n/len(mathGreek)])
	case c >= firstMathDigit && c <= lastMathDigit:
		letter, style = '0'+(c-firstMathDigit)%10, rune(digitStyles[(c-firstMathDigit)/10])
	default:
		for i := 0; c <= 'ⅈ' && i < len(letterlike); i += 3 {
			if letterlike[i] == c {
				return letterlike[i+1], styles[letterlike[i+2]], false
			}
		}
		return c, mathfont.Roman, false
	}
	return letter, styles[unicode.ToLower(style)], unicode.IsUpper(style)
}

// PlainLetter gives the ordinary letter for one in Unicode's mathematical italic, so that a
// variable that is left in prose can be searched for. Other characters stay as they are.
func PlainLetter(c rune) rune {
	if letter, alphabet, bold := unfold(c); alphabet == mathfont.Italic && !bold {
		return letter
	}
	return c
}

const delimiters = `()[]{}⟨⟩⌊⌋⌈⌉⟦⟧|‖/\`

func isDelimiter(c rune) bool { return strings.ContainsRune(delimiters, c) || isDelimiterPiece(c) }

func isDelimiterPiece(c rune) bool { return c >= '⎛' && c <= '⎭' }

// isPiece reports whether c means nothing by itself.
func isPiece(c rune) bool {
	return isDelimiterPiece(c) || c >= '╌' && c <= '╾' && c != '╱' && c != '╲'
}

// Package formula reads mathematics from the glyphs of a page, with no model. Start with [Find].
//
// It works in four steps:
//   - Glyphs become atoms: symbols, words and numbers (symbols.go, compose.go).
//   - Atoms become a layout tree, from the most distinctive structure to the least: what
//     stands at a bar (bars.go), accents and limits (stacks.go), brackets and matrices
//     (fences.go), and last rows and their scripts (rows.go).
//   - Each row is split into prose and formulas (words.go, split.go).
//   - Each formula's tree is written as LaTeX (write.go).
//
// Geometry decides how two atoms are related. The order drawn only limits where to look:
// most typesetters draw each part of a formula in one piece, and reorder.go is for the rest.
package formula

import (
	"slices"
	"strings"
	"unicode"

	"vlmocr/document"
	"vlmocr/internal/formula/mathfont"
)

// Font is a typeface as used on one page.
type Font struct {
	mathfont.Family
	Mono bool
	// onlyInFormulas marks a text font that the page's prose doesn't use.
	onlyInFormulas bool
	// inProse marks one that much of the prose is set in, so that it makes nothing stand out.
	inProse bool
}

// Glyph is a character on the page. Distances are in points, and y grows downward.
type Glyph struct {
	// Font is nil for a glyph that can't be in a formula, such as a rotated one.
	Font *Font
	// Ink is the bounding box of the outline, or nil. It is in ems, from the origin.
	Ink *document.Box
	// X and Y are the origin. Size is the em's height, and Width its width.
	X, Y, Advance, Size, Width float64
	Char                       rune
	Bold, Italic               bool
	// Index is for the caller, to tell where [Find] has moved the glyph.
	Index int32
	// scrambled says that it is drawn out of order, and that no order was found.
	scrambled bool
}

// Bar is a horizontal line.
type Bar struct {
	Box document.Box
	// Before is the index of the glyph that is drawn next.
	Before int
}

// Word is a formula, or the part of one from a relation up to the next.
type Word struct {
	document.WordFormula
	// Text is the printed characters.
	Text string
	// It replaces the glyphs from First up to, but not including, End.
	First, End             int
	X0, X1, Baseline, Size float64
}

// MinConfidence separates the formulas that were read without doubt from the rest.
const MinConfidence = 0.6

// Each of these multiplies a formula's confidence.
const (
	unknownGlyph = 0.4
	unparsed     = 0.5
	// guessedWord is for an upright word that may as well be prose.
	guessedWord = 0.95
)

// maxDepth is more than formulas are ever nested, and bounds the work on a hostile page.
const maxDepth = 24

// reader holds one page's state.
type reader struct {
	glyphs []Glyph
	// usedBars says which bars became part of an atom.
	usedBars []bool
	free     []atom
	depth    int

	// textItalic says that the page's variables are set in the italic of its prose.
	textItalic bool
	// mathItalic says that it has a font that is made for variables, if only for Greek ones.
	mathItalic bool
	// ownRoman says that its formulas have an upright font to themselves.
	ownRoman bool
}

// Find returns the formulas among a page's glyphs, which are in the order drawn, and the
// bars that are part of them. It reorders the glyphs of a formula that is drawn out of order.
func Find(glyphs []Glyph, bars []Bar) (words []Word, used []document.Box) {
	r := &reader{glyphs: glyphs, usedBars: make([]bool, len(bars))}
	r.surveyFonts()
	r.reorder(bars)
	var found []candidate
	for _, line := range splitRows(r.structure(r.atoms(bars))) {
		found = r.split(found, line)
	}
	for _, c := range r.keepFormulas(found) {
		words = append(words, r.write(c)...)
	}
	for i, bar := range bars {
		// A bar is drawn among the glyphs of its formula, or just before or after them.
		from, _ := slices.BinarySearchFunc(words, bar.Before, func(w Word, before int) int { return w.End - before })
		to := from
		for to < len(words) && words[to].First <= bar.Before {
			to++
		}
		if !r.usedBars[i] {
			doubtAround(bar, words[from:to])
		} else if slices.ContainsFunc(words[from:to], func(w Word) bool { return w.Bounds.Grow(w.Size / 4).Contains(bar.Box) }) {
			used = append(used, bar.Box)
		}
	}
	return words, used
}

// doubtAround lowers the confidence of the words at a bar that found no place: if it is inside
// of one, or between two that stand like the halves of a fraction.
func doubtAround(bar Bar, words []Word) {
	switch {
	case len(words) == 1 && bar.Before > words[0].First && bar.Before < words[0].End && words[0].Bounds.Grow(words[0].Size/4).Contains(bar.Box):
		words[0].Confidence *= unparsed
	case len(words) == 2 && words[0].Bounds.OverlapX(words[1].Bounds) > 0 && words[0].Baseline < bar.Box.Y0 && words[1].Baseline > bar.Box.Y1:
		words[0].Confidence *= unparsed
		words[1].Confidence *= unparsed
	}
}

// proseSigns are in math fonts, but mark items and notes as often as they make formulas.
const proseSigns = "•◦∙·⋅∗⋆†‡§¶©®™◯□■◻▪▶◀▷◁⊳⊲✓♦◊♢⋄★°′″"

// IsSign reports whether a character of a math font suggests that the page has formulas.
func IsSign(c rune) bool { return c > ' ' && !strings.ContainsRune(proseSigns, c) }

// maxFormulaShare is the most of a page's upright letters that its formulas have.
const maxFormulaShare = 0.3

// minProseShare is more than bold variables and headings have of a page's letters.
const minProseShare = 0.2

func (r *reader) surveyFonts() {
	letters := map[*Font]int{}
	var variables, loneItalics, run int
	for i := range r.glyphs {
		g := &r.glyphs[i]
		if g.Font != nil && g.Font.Role == mathfont.Text && g.Char|0x20 >= 'a' && g.Char|0x20 <= 'z' {
			run++
		} else if g.Font != nil && (g.Font.Role == mathfont.Letters || g.Font.Role == mathfont.Unicode) {
			if c, alphabet, _ := unfold(g.Char); c < unicode.MaxASCII && unicode.IsLetter(c) && (alphabet == mathfont.Italic || g.Font.Role == mathfont.Letters) {
				variables++
			}
		}
		if g.Font != nil && (i+1 == len(r.glyphs) || r.glyphs[i+1].Font != g.Font) {
			if run == 1 && g.Italic && g.Font.Role == mathfont.Text {
				loneItalics++
			}
			letters[g.Font], run = letters[g.Font]+run, 0
		}
	}
	r.textItalic = variables == 0 || loneItalics > 3*variables
	var all, computerModern int
	for f, n := range letters {
		if all += n; f.IsComputerModern() {
			computerModern += n
		}
	}
	for f, n := range letters {
		r.mathItalic = r.mathItalic || f.Role == mathfont.Letters
		f.inProse = float64(n) > minProseShare*float64(all)
		f.onlyInFormulas = f.IsComputerModern() && !f.Mono && float64(computerModern) < maxFormulaShare*float64(all)
		r.ownRoman = r.ownRoman || f.onlyInFormulas
	}
}

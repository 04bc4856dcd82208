package searchable

import (
	"slices"
	"strings"
	"unicode"

	"vlmocr/document"
	"vlmocr/internal/text/latex"
	"vlmocr/internal/text/unicodes"
	"vlmocr/internal/text/worddiff"
)

// token is a word of the page's text, or one character of a script without spaces.
type token struct {
	worddiff.Word
	text   string
	glued  bool
	begins boundary
	// source is the page's block, and area the box of that block or of the token's cell.
	source *document.Block
	area   document.Box
	// slots are where it is printed. It shares a single slot with its neighbours that have the same.
	slots []int
}

// boundary is what a token is the first of.
type boundary int

const (
	nothing boundary = iota
	newBlock
	newRow
	newCell
	boundaries
)

func tokenize(blocks []*document.Block) (tokens []token) {
	for _, b := range blocks {
		begins := newBlock
		add := func(text string, area document.Box) {
			for _, t := range split(text) {
				t.source, t.area, t.begins, begins = b, area, begins, nothing
				tokens = append(tokens, t)
			}
		}
		for r := 0; b.Table != nil && r < len(b.Table.Rows); r++ {
			for _, cell := range b.Table.Rows[r] {
				if add(printed(cell.Text), cell.Box); begins == nothing {
					begins = newCell
				}
			}
			begins = min(begins, newRow)
		}
		switch text := printed(b.Text); {
		case b.Type == document.Formula:
			add(text+" "+b.Marker, b.Box)
		case worddiff.IsAlphanumeric(b.Marker):
			add(b.Marker+" "+text, b.Box)
		default:
			add(text, b.Box)
		}
	}
	return tokens
}

// printed returns a text with its formulas as linear text, which can be searched for.
func printed(text document.Text) string {
	var out strings.Builder
	for _, span := range text {
		if span.Math {
			span.Text = latex.Linear(span.Text)
		}
		out.WriteString(span.Text)
	}
	return out.String()
}

// split cuts a text into tokens, and keeps each combining mark with its letter.
func split(text string) (tokens []token) {
	for i, w := range worddiff.Words(&document.Block{Text: document.Plain(text)}) {
		t := token{Word: w, text: w.Text.String(), glued: i > 0 && w.Space == ""}
		if t.glued && unicode.IsMark(unicodes.First(t.text)) {
			tokens[len(tokens)-1].text += t.text
		} else {
			tokens = append(tokens, t)
		}
	}
	return tokens
}

func isRightToLeft(tokens []token) bool {
	balance := 0
	for _, t := range tokens {
		rtl, ltr := unicodes.Direction(t.text)
		balance += rtl - ltr
	}
	return balance > 0
}

// isIdeographic reports whether most of the tokens are Chinese or Japanese characters.
func isIdeographic(tokens []token) bool {
	others := slices.DeleteFunc(slices.Clone(tokens), func(t token) bool { return unicodes.Ideographic(unicodes.First(t.text)) })
	return 2*len(others) < len(tokens)
}

// spaceEms is the width of a space.
const spaceEms = 0.3

// ems estimates the width of text in a usual proportional typeface.
func ems(text string) (width float64) {
	for _, r := range text {
		switch {
		case unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf):
		case unicodes.Ideographic(r), unicode.Is(unicode.Hangul, r), r == '—':
			width++
		case strings.ContainsRune("ijl.,:;'’‘!|", r):
			width += 0.26
		case strings.ContainsRune("ftrI()[]-/", r):
			width += 0.34
		case strings.ContainsRune("mwMW%@", r):
			width += 0.8
		case unicode.IsUpper(r):
			width += 0.67
		default:
			width += 0.5
		}
	}
	return max(width, 0.1)
}

// typewriterEms is [ems] for a typeface whose characters all have one width.
func typewriterEms(text string) float64 { return 0.6 * float64(len([]rune(text))) }

// Package lines groups a page's words into lines: the words on one baseline of
// one column or one table cell. Start with [Build].
package lines

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"vlmocr/document"
	"vlmocr/internal/text/patterns"
	"vlmocr/internal/text/unicodes"
)

// Line is upright, with its words from left to right.
type Line struct {
	Words []document.Word
	// Box is one em of the line's main size high, whatever is raised or lowered.
	Box document.Box
	// Base is the baseline's distance down the page.
	Base, Size float64
	// First and Last are the places, in the order drawn, of the outermost words.
	First, Last int

	// Text is the words from left to right, for rules to look at.
	Text  string
	Chars int
	// Bold, Italic and Mono hold for nearly all of the line.
	Bold, Italic, Mono bool
	// RightToLeft says that most letters are of such a script.
	RightToLeft bool
	// Main is the longest word in the line's main size.
	Main *document.Word
}

const (
	// glueGap, in ems, is the widest gap that is no space.
	glueGap = 0.14
	// wholeLine is the share of characters that sets a line's style, leaving room
	// for a number or a mark in another.
	wholeLine = 0.9
	// sameSize is the tolerance within which two font sizes are one.
	sameSize = 0.06
)

// Baseline is how far down the page a word stands.
func Baseline(w *document.Word) float64 { return w.Box.Y0 + document.Ascent*w.Box.Height() }

// SameSize reports whether two font sizes look alike.
func SameSize(a, b float64) bool { return math.Abs(a-b) <= sameSize*max(a, b) }

// New makes a line of words, which it keeps and sorts.
func New(words []document.Word, first, last int) *Line {
	l := &Line{Words: words, First: first, Last: last}
	byLeftEdge := func(a, b document.Word) int { return cmp.Compare(a.Box.X0, b.Box.X0) }
	for i := 1; i < len(words); i++ {
		// A subscript under a superscript steps back a little, and keeps its place.
		if words[i].Box.X1 <= words[i-1].Box.X0+glueGap*words[i].Size {
			slices.SortStableFunc(words, byLeftEdge)
			break
		}
	}
	l.Main = mainWord(words)
	l.Size, l.Base = l.Main.Size, Baseline(l.Main)
	l.Box = l.Main.Box

	var text strings.Builder
	text.Grow(8 * len(words))
	var bold, italic, mono int
	for i := range words {
		w := &words[i]
		if i > 0 {
			prev := &words[i-1]
			gap := w.Box.X0 - prev.Box.X1
			ideographs := unicodes.Ideographic(unicodes.Last(prev.Text)) && unicodes.Ideographic(unicodes.First(w.Text))
			w.Glued = gap < glueGap*max(w.Size, prev.Size) && (!w.Spaced || unicodes.RightToLeft(unicodes.First(w.Text))) || ideographs && !w.Spaced && gap < w.Size/2
			if !w.Glued {
				text.WriteByte(' ')
			}
		}
		text.WriteString(w.Text)
		l.Box.X0, l.Box.X1 = min(l.Box.X0, w.Box.X0), max(l.Box.X1, w.Box.X1)
		n := utf8.RuneCountInString(w.Text)
		l.Chars += n
		// Signs and digits often come from another font, and don't count against a style.
		neutral := n <= 2 && len(words) > 1 && w != l.Main || w.Font.Math
		if w.Bold || neutral && l.Main.Bold {
			bold += n
		}
		if w.Italic || neutral && l.Main.Italic {
			italic += n
		}
		if w.Font.Mono {
			mono += n
		}
	}
	whole := wholeLine * float64(l.Chars)
	l.Text, l.Bold, l.Italic, l.Mono = text.String(), float64(bold) >= whole, float64(italic) >= whole, float64(mono) >= whole
	if len(l.Text) > l.Chars+len(words) {
		rtl, ltr := unicodes.Direction(l.Text)
		l.RightToLeft = rtl > ltr
	}
	return l
}

// mainWord is the longest word in the size that takes up most of the width.
func mainWord(words []document.Word) *document.Word {
	if len(words) > 1 && patterns.IsBullet(words[0].Text) {
		words = words[1:] // it may be larger and wider than a short item
	}
	// A majority vote finds that size in one pass.
	var size, lead float64
	for i := range words {
		w := &words[i]
		weight := w.Box.Width() * w.Size
		switch {
		case SameSize(w.Size, size):
			lead += weight
		case weight > lead:
			size, lead = w.Size, weight-lead
		default:
			lead -= weight
		}
	}
	main := &words[0]
	for i := range words {
		if w := &words[i]; SameSize(w.Size, size) && (!SameSize(main.Size, size) || len(w.Text) > len(main.Text)) {
			main = w
		}
	}
	return main
}

// Join makes one line of several that share a baseline.
func Join(parts ...*Line) *Line {
	if len(parts) == 1 {
		return parts[0]
	}
	slices.SortStableFunc(parts, ByLeft)
	n := 0
	for _, p := range parts {
		n += len(p.Words)
	}
	words := make([]document.Word, 0, n)
	for _, p := range parts {
		words = append(words, p.Words...)
	}
	return New(words, parts[0].First, parts[len(parts)-1].Last)
}

// Split cuts a line before word i.
func (l *Line) Split(i int) (left, right *Line) {
	return New(l.Words[:i:i], l.First, l.First+i-1), New(l.Words[i:], l.First+i, l.Last)
}

// Lead is the line's first word in reading order, with what is glued to it.
func (l *Line) Lead() string {
	if l.RightToLeft {
		return moveEndPunctuation(l.Text[strings.LastIndexByte(l.Text, ' ')+1:])
	}
	lead, _, _ := strings.Cut(l.Text, " ")
	return lead
}

// Tokens counts the words as a reader would.
func (l *Line) Tokens() int {
	if unicodes.Unspaced(unicodes.First(l.Main.Text)) {
		return (l.Chars + 1) / 2
	}
	return 1 + strings.Count(l.Text, " ")
}

// ByLeft orders lines from left to right.
func ByLeft(a, b *Line) int { return cmp.Compare(a.Box.X0, b.Box.X0) }

// ByBase orders lines from top to bottom, then from left to right.
func ByBase(a, b *Line) int { return cmp.Or(cmp.Compare(a.Base, b.Base), ByLeft(a, b)) }

// Bounds is the box around some lines.
func Bounds(ls []*Line) document.Box {
	var box document.Box
	for _, l := range ls {
		box = box.Union(l.Box)
	}
	return box
}

// rowDrift, in ems, is how far apart the baselines of one row may be.
const rowDrift = 0.45

// Rows groups lines by baseline, from the top, each row from the left.
func Rows(ls []*Line) [][]*Line {
	sorted := slices.Clone(ls)
	slices.SortStableFunc(sorted, ByBase)
	var rows [][]*Line
	for start, i := 0, 1; i <= len(sorted); i++ {
		if i == len(sorted) || sorted[i].Base-sorted[start].Base > rowDrift*max(sorted[i].Size, sorted[start].Size) {
			row := sorted[start:i:i]
			slices.SortStableFunc(row, ByLeft)
			rows, start = append(rows, row), i
		}
	}
	return rows
}

// JoinRows makes one line of each row.
func JoinRows(ls []*Line) []*Line {
	if len(ls) < 2 {
		return ls
	}
	var joined []*Line
	for _, row := range Rows(ls) {
		joined = append(joined, Join(row...))
	}
	return joined
}

// Append extends a line with another, in the order drawn, on the first's baseline.
func Append(l, more *Line) *Line {
	joined := *l
	joined.Words = slices.Concat(l.Words, more.Words)
	joined.Text += " " + more.Text
	joined.Chars += more.Chars
	joined.Last, joined.Box.X1 = more.Last, max(l.Box.X1, more.Box.X1)
	return &joined
}

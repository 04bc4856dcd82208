package rules

import (
	"cmp"
	"math"
	"slices"

	"vlmocr/detection/internal/lines"
	"vlmocr/detection/internal/tables"
	"vlmocr/document"
)

// In ems. TeX's text fonts have no underscore, so it draws a short rule on the baseline.
const (
	minUnderscore, maxUnderscore = 0.25, 0.65
	// maxUnderscoreGap is less than a space, and more than the kern that TeX adds.
	maxUnderscoreGap = 0.2
	// maxUnderscoreDrop is how far from the baseline the rule may be.
	maxUnderscoreDrop = 0.15
)

const (
	// maxUnderscoreWidth, in points, is that of one in a title.
	maxUnderscoreWidth = 14
	// maxUnderscoreRun is that of "__init__". A longer run is a dashed line.
	maxUnderscoreRun = 2
)

// addDrawnUnderscores makes characters of the rules that join words, as in "max_size".
// It changes words in place.
func (f *frame) addDrawnUnderscores(words []document.Word, rules []document.Box) {
	var short []document.Box
	for _, r := range rules {
		if r.Width() < maxUnderscoreWidth && r.Width() > 3*r.Height() {
			short = append(short, r)
		}
	}
	if len(short) > len(words) {
		return // so many are the dashes of a drawing
	}
	if short = slices.DeleteFunc(short, f.isPartOfRule); len(short) == 0 {
		return
	}
	slices.SortFunc(short, func(a, b document.Box) int { return cmp.Compare(a.Y0, b.Y0) })
	short = withoutUnderlines(short, words)
	for i := range words {
		w := &words[i]
		if w.Formula != nil || w.Field {
			continue
		}
		level := onBaseline(short, w)
		if len(level) == 0 {
			continue
		}
		var next *document.Word
		if i+1 < len(words) && math.Abs(words[i+1].Box.Y1-w.Box.Y1) < w.Size/4 {
			next = &words[i+1]
		}
		// Beside a letter or two, a lone rule is as likely the tick of an axis.
		isName := len(w.Text) > 2
		if n, edge := underscoresFrom(level, w.Box.X1, +1, w.Size); n > 0 && next != nil && math.Abs(next.Box.X0-edge) < maxUnderscoreGap*w.Size {
			w.Text, w.Box.X1, next.Spaced = w.Text+"__"[:n], next.Box.X0, false
		} else if n > 0 && isName {
			w.Text, w.Box.X1 = w.Text+"__"[:n], edge
		}
		if n, edge := underscoresFrom(level, w.Box.X0, -1, w.Size); n > 0 && isName && (i == 0 || words[i-1].Box.X1 != w.Box.X0) {
			w.Text, w.Box.X0 = "__"[:n]+w.Text, edge
		}
	}
}

// withoutUnderlines leaves out the rules that lie under a letter, or under a space character, as
// where a tracked change inserts one.
func withoutUnderlines(rules []document.Box, words []document.Word) []document.Box {
	underlines := map[document.Box]bool{}
	for i := range words {
		w := &words[i]
		for _, r := range onBaseline(rules, w) {
			reach := maxUnderscoreGap * w.Size
			underSpace := w.Spaced && i > 0 && math.Abs(r.X0-words[i-1].Box.X1) < reach && math.Abs(r.X1-w.Box.X0) < reach
			if underSpace || r.CenterX() > w.Box.X0 && r.CenterX() < w.Box.X1 {
				underlines[r] = true
			}
		}
	}
	return slices.DeleteFunc(rules, func(r document.Box) bool { return underlines[r] })
}

// isPartOfRule reports whether a short rule is a piece of a long one, such as the underline of a space.
func (f *frame) isPartOfRule(piece document.Box) bool {
	return slices.ContainsFunc(f.rules.Between(piece.Y0-0.5, piece.Y1+0.5), func(r tables.Rule) bool {
		return !r.Edge && r.From < piece.CenterX() && r.To > piece.CenterX() && r.To-r.From > (maxUnderscoreRun+1)*piece.Width()
	})
}

// onBaseline returns those of the rules, sorted from the top, that are level with a word's baseline.
func onBaseline(rules []document.Box, w *document.Word) []document.Box {
	find := func(y float64) int {
		i, _ := slices.BinarySearchFunc(rules, y, func(r document.Box, y float64) int { return cmp.Compare(r.Y0, y) })
		return i
	}
	base := lines.Baseline(w)
	return rules[find(base-maxUnderscoreDrop*w.Size):find(base+maxUnderscoreDrop*w.Size)]
}

// underscoresFrom counts the rules that follow each other from x in a direction, and returns where they end.
func underscoresFrom(rules []document.Box, x, direction, em float64) (n int, end float64) {
	for ; n <= maxUnderscoreRun; n++ {
		i := slices.IndexFunc(rules, func(r document.Box) bool {
			gap := (r.CenterX()-x)*direction - r.Width()/2
			return gap > -maxUnderscoreGap*em/2 && gap < maxUnderscoreGap*em && r.Width() > minUnderscore*em && r.Width() < maxUnderscore*em
		})
		if i < 0 {
			return n, x
		}
		x = rules[i].CenterX() + direction*rules[i].Width()/2
	}
	return 0, x
}

package rules

import (
	"cmp"
	"math"
	"slices"

	"vlmocr/detection/internal/lines"
	"vlmocr/document"
)

// bodyStyle is how the page's running text is set.
type bodyStyle struct {
	size               float64
	font               string
	color              uint32
	bold, italic, mono bool
	// leading is the usual space between its lines, in ems.
	leading float64
	// maths says that the page has formulas in a font made for them.
	maths bool
}

const (
	// defaultBodySize is the fallback on a page with no running text.
	defaultBodySize = 11
	// minBodyShare lets the body be outweighed by footnotes, references or a
	// table, which are set smaller and can fill most of a page.
	minBodyShare = 0.3
	// A line of running text has this many words; shorter ones count for less.
	bodyLineWords = 6
	// maxBodySize, in points on a page of up to A4's height, is a slide's.
	maxBodySize = 20
	// wholePage is the share of text that makes a style the page's own.
	wholePage = 0.8
)

// bodyLines are the lines that show the body's style. A slide may have more text in its
// title and its footer than between them.
func (f *frame) bodyLines() []*lines.Line {
	const maxSlideLines = 40
	if f.bounds.X1 <= f.bounds.Y1 || len(f.free) > maxSlideLines {
		return f.free
	}
	inner := slices.DeleteFunc(slices.Clone(f.free), func(l *lines.Line) bool {
		return l.Base < farMargin*f.bounds.Y1 || l.Box.Y0 > (1-outerMargin)*f.bounds.Y1
	})
	if len(inner) == 0 {
		return f.free
	}
	return inner
}

func findBodyStyle(ls []*lines.Line) bodyStyle {
	type tally struct {
		size   float64
		weight int
		lines  int
	}
	var sizes []tally
	weightOf := func(l *lines.Line) int {
		if l.Tokens() >= bodyLineWords {
			return 4 * l.Chars
		}
		return l.Chars
	}
	for _, l := range ls {
		i := slices.IndexFunc(sizes, func(t tally) bool { return math.Abs(t.size-l.Size) < 0.03*l.Size })
		if i < 0 {
			i, sizes = len(sizes), append(sizes, tally{size: l.Size})
		}
		sizes[i].weight += weightOf(l)
		sizes[i].lines++
	}
	if len(sizes) == 0 {
		return bodyStyle{size: defaultBodySize}
	}
	most := slices.MaxFunc(sizes, func(a, b tally) int { return cmp.Compare(a.weight, b.weight) })
	body := bodyStyle{size: most.size}
	for _, t := range sizes {
		if t.size > body.size && t.size < 1.45*most.size && t.lines >= 4 && float64(t.weight) >= minBodyShare*float64(most.weight) {
			body.size = t.size
		}
	}
	if most.lines <= 3 && body.size > maxBodySize {
		return bodyStyle{size: defaultBodySize}
	}

	type look struct {
		font  string
		color uint32
	}
	looks := map[look]int{}
	var best, total, bold, italic, mono int
	for _, l := range ls {
		body.maths = body.maths || slices.ContainsFunc(l.Words, func(w document.Word) bool { return w.Font.Math && w.Formula == nil && isMathLetter(w.Text) })
		if l.Mono {
			mono += l.Chars
		} else {
			mono -= 4 * l.Chars
		}
		if !lines.SameSize(l.Size, body.size) {
			continue
		}
		weight, key := weightOf(l), look{l.Main.Font.Name, l.Main.Color}
		total += weight
		if looks[key] += weight; looks[key] > best {
			best, body.font, body.color = looks[key], key.font, key.color
		}
		if l.Bold {
			bold += weight
		}
		if l.Italic {
			italic += weight
		}
	}
	body.leading = usualLeading(ls, body.size)
	const minStyledText = 1000 // in weight: a few lines
	enough := max(wholePage*float64(total), minStyledText)
	body.bold, body.italic, body.mono = float64(bold) > enough, float64(italic) > enough, mono > 0 && !looksLikeCode(ls)
	return body
}

func usualLeading(ls []*lines.Line, size float64) float64 {
	var gaps []float64
	for i := 1; i < len(ls); i++ {
		above, l := ls[i-1], ls[i]
		if gap := (l.Box.Y0 - above.Box.Y1) / size; gap > -0.3 && gap < maxPitch-1 && above.Tokens() > 3 && lines.SameSize(l.Size, size) && lines.SameSize(above.Size, size) {
			gaps = append(gaps, gap)
		}
	}
	if len(gaps) < 3 {
		return 0
	}
	slices.Sort(gaps)
	return gaps[len(gaps)/2]
}

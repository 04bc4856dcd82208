package rules

import (
	"math"
	"slices"
	"strings"
	"unicode"

	"vlmocr/detection/internal/lines"
	"vlmocr/document"
	"vlmocr/internal/cue"
)

// Shares of the page's height, or width, from an edge.
const (
	// outerMargin is where body text hardly ever stands.
	outerMargin = 0.085
	// innerMargin is as far in as the running heads of most layouts reach.
	innerMargin = 0.14
	// farMargin allows for a small page printed on a large sheet.
	farMargin  = 0.23
	sideMargin = 0.12
)

const (
	// maxMarginRows holds a journal's imprint or a company's address.
	maxMarginRows = 6
	// minMarginGap, in ems, is more than the space between lines.
	minMarginGap = 0.7
	// wideMarginGap is more than the space between paragraphs.
	wideMarginGap = 1.8
	// minMarginScore is two signs for a running head, more than against.
	minMarginScore = 2
)

// takeMargins finds running heads, footers and page numbers from this page alone.
// Output checks the guess against the other pages, where there are any.
func (f *frame) takeMargins() {
	f.takeSideMargins()
	rows := lines.Rows(slices.DeleteFunc(slices.Clone(f.free), f.isTurned))
	top := f.marginRows(rows, false)
	rest := slices.Clone(rows[len(top):])
	slices.Reverse(rest)
	bottom := f.marginRows(rest, true)
	slices.Reverse(bottom)
	f.addMargin(document.Header, top)
	f.addMargin(document.Footer, bottom)
}

func (f *frame) addMargin(kind document.BlockType, rows [][]*lines.Line) {
	for _, row := range rows {
		f.remove(row)
		for _, l := range row {
			b := f.add(kind, []*lines.Line{l})
			b.Omitted = document.OmitRunningHead
			if cue.IsPageNumber(l.Text) {
				b.Omitted = document.OmitPageNumber
			}
		}
	}
}

// takeSideMargins takes the stamps that run along a side, and a number on a thumb tab.
func (f *frame) takeSideMargins() {
	var body document.Box
	for _, l := range f.free {
		if !f.isTurned(l) && l.Tokens() > 3 {
			body = body.Union(l.Box)
		}
	}
	if body == (document.Box{}) {
		return
	}
	aside := func(l *lines.Line, margin float64) bool {
		return l.Box.OverlapX(body) < 0 && (l.Box.X1 < margin*f.bounds.X1 || l.Box.X0 > (1-margin)*f.bounds.X1)
	}
	var numbers []*lines.Line
	for _, l := range f.free {
		if !f.isTurned(l) && aside(l, outerMargin) {
			numbers = append(numbers, l)
		}
	}
	for _, l := range slices.Clone(f.free) {
		tab := len(numbers) == 1 && l == numbers[0] && cue.IsPageNumber(l.Text) && l.Base > farMargin*f.bounds.Y1 && l.Base < (1-farMargin)*f.bounds.Y1 &&
			l.Box.OverlapX(body) < -2*l.Size
		if tab || f.isTurned(l) && aside(l, sideMargin) {
			f.addMargin(document.Footer, [][]*lines.Line{{l}})
		}
	}
}

// marginRows returns the rows, given from one edge inward, that belong to the margin.
func (f *frame) marginRows(rows [][]*lines.Line, bottom bool) [][]*lines.Line {
	// depth measures from that edge to a box's near and far side.
	depth := func(box document.Box) (near, far float64) {
		if bottom {
			return f.bounds.Y1 - box.Y1, f.bounds.Y1 - box.Y0
		}
		return box.Y0, box.Y1
	}
	bodyStart := f.bounds.Y1
	for _, b := range f.blocks {
		if b.Table != nil {
			near, _ := depth(b.Box)
			bodyStart = min(bodyStart, near)
		}
	}
	taken := 0
	numbered := false
	for end := 1; end <= min(len(rows), maxMarginRows); end++ {
		group := slices.Concat(rows[taken:end]...)
		_, far := depth(lines.Bounds(group))
		if far > farMargin*f.bounds.Y1 || far > bodyStart {
			break
		}
		next := bodyStart
		if end < len(rows) {
			near, _ := depth(lines.Bounds(rows[end]))
			next = min(next, near)
		} else if len(f.blocks)+len(f.images) == 0 && taken == 0 && !cue.IsPageNumber(group[0].Text) && !bottom {
			break // it is all that the page has to say
		}
		m := margin{lines: group, rows: end - taken, bottom: bottom, depth: far / f.bounds.Y1, gap: (next - far) / f.body.size, inner: taken > 0, numbered: numbered}
		for _, r := range f.rules.Horizontal {
			if at, _ := depth(document.Box{Y0: r.At, Y1: r.At}); at > far-2 && at < min(next+1, far+2.5*f.body.size) && r.To-r.From > 0.55*f.bounds.X1 {
				m.ruled = true
			}
		}
		if m.gap < minMarginGap && !m.ruled && (m.gap < 0.2 || len(group) > 1 || !cue.IsPageNumber(group[0].Text)) {
			continue
		}
		if f.marginScore(m) >= minMarginScore {
			taken, numbered = end, numbered || slices.ContainsFunc(group, hasFolio)
		} else if m.gap > wideMarginGap {
			break
		}
	}
	return rows[:taken]
}

// margin is some rows that stand apart at the top or the bottom.
type margin struct {
	lines      []*lines.Line
	rows       int
	depth, gap float64
	bottom     bool
	// ruled says that a rule parts them from the body.
	ruled bool
	// inner says that other margin rows lie outside them, and numbered that those
	// hold the page number.
	inner, numbered bool
}

// marginScore adds up the signs for a running head or footer, less those against.
func (f *frame) marginScore(m margin) int {
	score := 0
	count := func(points int, sign bool) {
		if sign {
			score += points
		}
	}
	some := func(test func(*lines.Line) bool) bool { return slices.ContainsFunc(m.lines, test) }
	main, first := mainLine(m.lines), slices.MinFunc(m.lines, lines.ByBase)
	alone := some(func(l *lines.Line) bool { return cue.IsPageNumber(l.Text) })
	folio := !m.numbered && some(hasFolio)
	imprint := some(func(l *lines.Line) bool { return isImprint(l.Text) })

	count(2, m.depth < outerMargin)
	count(1, m.depth >= outerMargin && m.depth < innerMargin)
	count(1, m.gap > wideMarginGap)
	count(1, m.bottom && m.gap > 2*wideMarginGap && m.depth < innerMargin)
	count(1, m.ruled)
	count(1, main.Size < 0.93*f.body.size)
	count(1, folio)
	count(2, alone && !m.numbered && m.rows <= 2)
	count(1, imprint)
	count(1, m.rows == 1 && len(m.lines) > 1 && len(m.lines) <= 3)

	count(-1, m.inner)
	count(-1, m.rows > 2)
	count(-2, len(m.lines) > 3*m.rows+1)
	count(-2, main.Size > 1.15*f.body.size && !m.bottom)
	count(-2, main.Size > 1.45*f.body.size)
	count(-1, main.Bold && main.Size > 0.97*f.body.size && !folio && !m.bottom)
	count(-2, !m.bottom && main.Bold && cue.SectionDepth(first.Lead()) > 0 && strings.Contains(first.Lead(), ".") && first.Tokens() > 1)
	count(-5, some(func(l *lines.Line) bool {
		return cue.Caption(l.Text) != cue.NoCaption || cue.IsSourceNote(l.Text) || cue.IsBullet(l.Lead()) && l.Tokens() > 1
	}))
	count(-5, m.bottom && some(beginsNote))
	// Running text: it is in the body's size, and goes on from or into other lines.
	sentence := main.Tokens() > 3 && (cue.StartsLower(first.Text) || cue.EndsSentence(m.lines[len(m.lines)-1].Text))
	count(-2, sentence && !imprint && !folio)
	count(-2, m.rows > 1 && lines.SameSize(main.Size, f.body.size) && main.Tokens() > 7 && !imprint)
	return score
}

// hasFolio reports whether a line is, begins with or ends with a page number.
func hasFolio(l *lines.Line) bool {
	if cue.IsPageNumber(l.Text) {
		return true
	}
	words := strings.Fields(l.Text)
	isNumber := func(s string) bool { return len(s) <= 4 && strings.TrimFunc(s, unicode.IsDigit) == "" }
	n := len(words)
	return n > 1 && (isNumber(words[0]) || isNumber(words[n-1]) && !isDivision(words[n-2]))
}

// imprintSigns are what publishers and offices put in margins, and authors don't.
var imprintSigns = []string{"©", "copyright", "doi", "issn", "isbn", "www.", "http", "@", "vol.", "volume ", "et al", "rights reserved", "downloaded", " | ", "journal", "pp.", "page "}

func isImprint(text string) bool {
	lower := strings.ToLower(text)
	return slices.ContainsFunc(imprintSigns, func(sign string) bool { return strings.Contains(lower, sign) })
}

// beginsNote reports whether a line starts with a footnote's mark.
func beginsNote(l *lines.Line) bool {
	if len(l.Words) < 2 {
		return false
	}
	mark := &l.Words[0]
	return len(mark.Text) <= 3 && (l.IsRaised(mark) || strings.Contains("*†‡", mark.Text)) ||
		l.Tokens() > 4 && math.Abs(l.Words[1].Box.X0-mark.Box.X1) < 2*l.Size && noteMark(l) != "" && strings.HasSuffix(l.Text, ".")
}

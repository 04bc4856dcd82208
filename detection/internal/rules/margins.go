package rules

import (
	"slices"
	"strings"
	"unicode"

	"vlmocr/detection/internal/lines"
	"vlmocr/document"
	"vlmocr/internal/text/patterns"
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
	// minMarginGap, in ems beyond the body's leading, sets a line apart at all.
	minMarginGap = 0.45
	// wideMarginGap is more than the space between paragraphs.
	wideMarginGap = 1.5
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

// inner is the page without the bands where running heads usually stand.
func (f *frame) inner() document.Box {
	return document.Box{Y0: innerMargin * f.bounds.Y1, X1: f.bounds.X1, Y1: (1 - innerMargin) * f.bounds.Y1}
}

func (f *frame) addMargin(kind document.BlockType, rows [][]*lines.Line) {
	for _, row := range rows {
		f.remove(row)
		for _, l := range row {
			b := f.add(kind, []*lines.Line{l})
			b.Omitted = document.OmitRunningHead
			if patterns.IsPageNumber(l.Text) {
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
		if !f.isTurned(l) && aside(l, sideMargin) {
			numbers = append(numbers, l)
		}
	}
	for _, l := range slices.Clone(f.free) {
		tab := len(numbers) == 1 && l == numbers[0] && patterns.IsPageNumber(l.Text) && l.Base > farMargin*f.bounds.Y1 && l.Base < (1-farMargin)*f.bounds.Y1 &&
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
		} else if len(f.blocks)+len(f.images) == 0 && taken == 0 && !patterns.IsPageNumber(group[0].Text) && !bottom {
			break // it is all that the page has to say
		}
		m := margin{lines: group, rows: end - taken, bottom: bottom, depth: far / f.bounds.Y1, gap: (next-far)/f.body.size - f.body.leading, inner: taken > 0, numbered: numbered}
		for _, r := range f.rules.Horizontal {
			if at, _ := depth(document.Box{Y0: r.At, Y1: r.At}); at > far-2 && at < min(next+1, far+2.5*f.body.size) && r.To-r.From > 0.55*f.bounds.X1 {
				m.ruled = true
			}
		}
		if m.gap < minMarginGap && !m.ruled && (m.gap < 0 || len(group) > 1 || !patterns.IsPageNumber(group[0].Text)) {
			continue
		}
		if bottom && f.endsInNotes(rows[taken:], end-taken, numbered) || f.bordersTable(rows, end, bodyStart-far) {
			break
		}
		if f.marginScore(m) >= minMarginScore {
			taken, numbered = end, numbered || slices.ContainsFunc(group, hasPageNumber)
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
	// ruled says that a rule separates them from the body.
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
	isItem := func(l *lines.Line) bool { return len(m.lines) > 1 && patterns.IsEnumerator(l.Text) }
	alone := some(func(l *lines.Line) bool { return patterns.IsPageNumber(l.Text) && !isItem(l) })
	pageNumber := !m.numbered && some(func(l *lines.Line) bool { return hasPageNumber(l) && !isItem(l) })
	bodyType := lines.SameSize(main.Size, f.body.size) && main.Main.Font.Name == f.body.font && !main.Bold && !main.Italic
	imprint := some(func(l *lines.Line) bool { return isImprint(l.Text) })

	count(2, m.depth < outerMargin)
	count(1, m.depth >= outerMargin && m.depth < innerMargin)
	count(1, m.gap > wideMarginGap)
	count(1, m.bottom && m.gap > 2*wideMarginGap && m.depth < innerMargin)
	count(1, m.ruled)
	count(1, main.Size < 0.93*f.body.size)
	count(1, pageNumber)
	count(2, alone && !m.numbered && m.rows <= 2)
	count(1, imprint)
	count(1, m.rows == 1 && len(m.lines) > 1 && len(m.lines) <= 3)

	count(-2, !m.bottom && m.depth > innerMargin*0.8 && len(m.lines) == 1 && main.Tokens() == 2 && isChapterWord(main.Lead()))
	count(-1, m.inner)
	count(-2, m.inner && bodyType && !imprint && !pageNumber)
	count(-2, !m.bottom && some(isItem))
	count(-1, m.rows > 2)
	count(-2, len(m.lines) > 3*m.rows+1)
	count(-2, main.Size > 1.15*f.body.size && !m.bottom)
	count(-2, main.Size > 1.45*f.body.size)
	count(-1, main.Bold && main.Size > 0.97*f.body.size && !pageNumber && !m.bottom)
	count(-2, !m.bottom && main.Bold && patterns.SectionDepth(first.Lead()) > 0 && strings.Contains(first.Lead(), ".") && first.Tokens() > 1)
	count(-5, some(func(l *lines.Line) bool {
		return patterns.Caption(l.Text) != patterns.NoCaption || patterns.IsSourceNote(l.Text) || patterns.IsBullet(l.Lead()) && l.Tokens() > 1
	}))
	count(-5, some(func(l *lines.Line) bool {
		return strings.HasSuffix(l.Text, "%") && patterns.IsNumeric(l.Text) || patterns.IsEquationNumber(l.Text) && strings.Contains(l.Text, ".")
	}))
	count(-1, bodyType && !pageNumber && !imprint && !m.bottom && m.depth >= outerMargin && len(m.lines) == 1)
	// Running text: it is in the body's size, and goes on from or into other lines.
	ends := patterns.EndsSentence(m.lines[len(m.lines)-1].Text)
	sentence := main.Tokens() > 3 && (patterns.StartsLower(first.Text) || ends) || bodyType && ends && !m.bottom
	count(-2, sentence && !imprint && !pageNumber)
	count(-3, m.rows > 1 && bodyType && main.Tokens() > 5 && !imprint)
	return score
}

// hasPageNumber reports whether a line is, begins with or ends with a page number.
func hasPageNumber(l *lines.Line) bool {
	if patterns.IsPageNumber(l.Text) {
		return true
	}
	words := strings.Fields(l.Text)
	isNumber := func(s string) bool { return len(s) <= 4 && strings.TrimFunc(s, unicode.IsDigit) == "" }
	n := len(words)
	return n > 1 && (isNumber(words[0]) || isNumber(words[n-1]) && !isChapterWord(words[n-2]))
}

// imprintSigns are what publishers and offices put in margins, and authors don't.
var imprintSigns = []string{"©", "copyright", "doi", "issn", "isbn", "www.", "http", "@", "vol.", "volume ", "et al", "rights reserved", "downloaded", " | ", "journal", "pp.", "page "}

func isImprint(text string) bool {
	lower := strings.ToLower(text)
	return slices.ContainsFunc(imprintSigns, func(sign string) bool { return strings.Contains(lower, sign) })
}

// bordersTable reports whether row end-1 is one of a table's: it has several cells,
// and a table or more such rows follow closely.
func (f *frame) bordersTable(rows [][]*lines.Line, end int, toTable float64) bool {
	row := rows[end-1]
	pageNumbers := len(slices.DeleteFunc(slices.Clone(row), func(l *lines.Line) bool { return !hasPageNumber(l) }))
	if len(row) < 3 || pageNumbers == 1 && len(row) == 3 || slices.ContainsFunc(row, func(l *lines.Line) bool { return isImprint(l.Text) }) {
		return false
	}
	reach := wideMarginGap * row[0].Size
	return toTable < reach || end < len(rows) && len(rows[end]) >= 3 && lines.Bounds(rows[end]).OverlapY(lines.Bounds(row)) > -reach
}

// endsInNotes reports whether the lowest n rows are footnotes: they, or the rows of
// their size right above them, begin with a note's mark.
func (f *frame) endsInNotes(rows [][]*lines.Line, n int, numbered bool) bool {
	own := mainLine(slices.Concat(rows[:n]...))
	if slices.ContainsFunc(rows[0], func(l *lines.Line) bool {
		return patterns.IsPageNumber(l.Text) && (l != rows[0][0] || len(rows[0]) == 1)
	}) {
		return false
	}
	for i, row := range rows {
		l := mainLine(row)
		if i >= n && (!lines.SameSize(l.Size, own.Size) || own.Size > maxNoteSize*f.body.size || lines.Bounds(row).OverlapY(lines.Bounds(rows[i-1])) < -wideMarginGap*l.Size) {
			return false
		}
		first, mark := row[0], noteMark(row[0])
		if len(row) > 1 && first.Chars <= 3 && row[1].Box.X0-first.Box.X1 < maxMarkerGap*row[1].Size {
			mark = first.Text
		}
		if mark == "" {
			continue
		}
		// A number may be the page's, unless the text refers to it or it has a note's form.
		prose := l.Tokens() > 7 && (i > 0 || patterns.EndsSentence(l.Text))
		if first.IsRaised(&first.Words[0]) || strings.Trim(mark, noteSigns) == "" || f.hasRaised(strings.TrimRight(mark, ".)")) && i+l.Chars > 8 ||
			(prose || numbered) && (i < n || patterns.EndsSentence(own.Text) || own.Tokens() > 7) && !isImprint(l.Text) {
			return true
		}
	}
	return false
}

func (f *frame) hasRaised(mark string) bool {
	return slices.ContainsFunc(f.free, func(l *lines.Line) bool {
		return slices.ContainsFunc(l.Words[1:], func(w document.Word) bool { return w.Text == mark && l.IsRaised(&w) })
	})
}

// markNamedPageNumbers omits a "page 12" in the outer margin that stands among other
// things, as in the boxes of a letterhead, where no row can be taken whole.
func (f *frame) markNamedPageNumbers() {
	for _, b := range f.blocks {
		top := b.Box.Y1 < outerMargin*f.bounds.Y1
		if b.Type != document.Paragraph || !top && b.Box.Y0 < (1-outerMargin)*f.bounds.Y1 {
			continue
		}
		if letters, _ := patterns.Letters(b.text()); letters >= len("pag") && strings.ContainsFunc(b.text(), unicode.IsDigit) && patterns.IsPageNumber(b.text()) {
			if b.Type, b.Omitted = document.Footer, document.OmitPageNumber; top {
				b.Type = document.Header
			}
		}
	}
}

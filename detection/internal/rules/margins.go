package rules

import (
	"math"
	"slices"
	"strings"
	"unicode"

	"vlmocr/detection/internal/lines"
	"vlmocr/detection/internal/tables"
	"vlmocr/document"
	"vlmocr/internal/text/patterns"
	"vlmocr/internal/text/unicodes"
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
)

// takeMargins finds running heads, footers and page numbers from this page alone.
// Position makes a line a candidate, and margin.omits asks for evidence. Assembly
// checks the result against the other pages, where there are any.
func (f *frame) takeMargins() {
	rows := lines.Rows(slices.DeleteFunc(slices.Clone(f.free), f.isTurned))
	var gone []*lines.Line
	linked := hasContentsLink(rows)
	if linked {
		gone, rows = append(gone, f.addMargin(rows[0][0], false)), rows[1:]
	}
	top, used := f.margins(rows, false)
	rows = rows[used:]
	rest := slices.Clone(rows)
	slices.Reverse(rest)
	bottom, used := f.margins(rest, true)
	slices.Reverse(bottom)
	rows = rows[:len(rows)-used]
	margins := slices.Concat(top, bottom)
	later := f.page.Number > 1 || beginsMidSentence(rows)
	inner := later || slices.ContainsFunc(margins, margin.provesInnerPage)
	if used == 0 && f.endsInPageNumber(rows) {
		gone, inner = append(gone, f.addMargin(rows[len(rows)-1][0], true)), true
	}
	if linked {
		margins = bottom // what follows the link is the page's text
	}
	gone = append(gone, f.takeSideMargins(inner)...)
	for _, m := range margins {
		m.laterPage = later
		for _, row := range m.rows {
			for _, l := range row {
				if m.omits(l, row, inner) {
					gone = append(gone, f.addMargin(l, m.bottom))
				}
			}
		}
	}
	f.remove(gone)
}

// inner is the page without the bands where running heads usually stand.
func (f *frame) inner() document.Box {
	return document.Box{Y0: innerMargin * f.bounds.Y1, X1: f.bounds.X1, Y1: (1 - innerMargin) * f.bounds.Y1}
}

// addMargin makes an omitted block of a line, and returns the line.
func (f *frame) addMargin(l *lines.Line, bottom bool) *lines.Line {
	b := f.add(document.Header, []*lines.Line{l})
	if bottom {
		b.Type = document.Footer
	}
	if b.Omitted = document.OmitRunningHead; patterns.IsPageNumber(l.Text) {
		b.Omitted = document.OmitPageNumber
	}
	return l
}

// takeSideMargins omits the stamps that run along a side, and a number on a thumb tab.
func (f *frame) takeSideMargins(innerPage bool) (gone []*lines.Line) {
	var body document.Box
	for _, l := range f.free {
		if !f.isTurned(l) && l.Tokens() > 3 {
			body = body.Union(l.Box)
		}
	}
	if body == (document.Box{}) {
		return nil
	}
	var level, turned []*lines.Line
	for _, l := range f.free {
		switch {
		case l.Box.OverlapX(body) >= 0 || l.Box.X1 >= sideMargin*f.bounds.X1 && l.Box.X0 <= (1-sideMargin)*f.bounds.X1:
		case f.isTurned(l):
			turned = append(turned, l)
		default:
			level = append(level, l)
		}
	}
	stamped := slices.ContainsFunc(turned, hasImprint)
	for _, l := range turned {
		// Further in, a turned line is as likely the label of an axis.
		atEdge := l.Box.X1 < outerMargin*f.bounds.X1 || l.Box.X0 > (1-outerMargin)*f.bounds.X1
		// On a page of vertical writing, the lines across are titles as often as heads.
		isHead := innerPage && atEdge && l.Size <= f.body.size
		if hasImprint(l) || (stamped || isHead) && !patterns.HasValue(l.Text) && !patterns.IsSentence(l.Text) {
			gone = append(gone, f.addMargin(l, true))
		}
	}
	if len(level) == 1 {
		l := level[0]
		if patterns.IsPageNumber(l.Text) && l.Base > farMargin*f.bounds.Y1 && l.Base < (1-farMargin)*f.bounds.Y1 && l.Box.OverlapX(body) < -2*l.Size {
			gone = append(gone, f.addMargin(l, true))
		}
	}
	return gone
}

// margins returns the groups of rows, given from one edge inward, that stand where
// running heads do, and the number of rows in them.
func (f *frame) margins(rows [][]*lines.Line, bottom bool) (found []margin, taken int) {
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
		m := margin{
			rows: rows[taken:end], lines: group, body: f.body, bottom: bottom, slide: f.bounds.X1 > f.bounds.Y1,
			depth: far / f.bounds.Y1, gap: (next-far)/f.body.size - f.body.leading, inner: taken > 0, numbered: numbered,
		}
		for _, r := range f.rules.Horizontal {
			if at, _ := depth(document.Box{Y0: r.At, Y1: r.At}); at > far-2 && at < min(next+1, far+2.5*f.body.size) && r.To-r.From > 0.55*f.bounds.X1 {
				m.ruled = true
			}
		}
		if !m.isSetApart() {
			continue
		}
		if bottom && f.endsInNotes(rows[taken:], end-taken, numbered) || f.bordersTable(rows, end, bodyStart-far) || !bottom && f.spansColumns(rows, end) {
			break
		}
		if m.features().score() >= minMarginScore {
			found, taken, numbered = append(found, m), end, numbered || slices.ContainsFunc(group, hasPageNumber)
		} else if m.gap > wideMarginGap {
			break
		}
	}
	return found, taken
}

// beginsMidSentence reports whether the body's first row is the rest of a sentence.
func beginsMidSentence(rows [][]*lines.Line) bool {
	return len(rows) > 0 && patterns.StartsLower(rows[0][0].Text) && rows[0][0].Tokens() >= bodyLineWords && !rows[0][0].Mono
}

// endsInPageNumber reports whether a number stands centred under the end of the
// text, as where a web page with its own page breaks was printed.
func (f *frame) endsInPageNumber(rows [][]*lines.Line) bool {
	const minRows = 5
	if len(rows) < minRows || len(rows[len(rows)-1]) > 1 {
		return false
	}
	l, above := rows[len(rows)-1][0], rows[len(rows)-2]
	n, ok := patterns.PageNumber(l.Text)
	return ok && n > 1 && n < 1000 && l.Size < largeType*f.body.size && math.Abs(l.Box.CenterX()-f.bounds.CenterX()) < l.Size &&
		l.Box.Y0-lines.Bounds(above).Y1 > l.Size && mainLine(above).Tokens() > 1 && !strings.HasSuffix(mainLine(above).Text, ":") &&
		!slices.ContainsFunc(f.blocks, func(b *block) bool { return b.Omitted == "" && b.Box.Y1 > l.Box.Y0 }) && !f.holdsDrawing(l.Box.Grow(4*l.Size))
}

// hasContentsLink reports whether the page begins with the words "Table of Contents"
// and lists none. Filings have that link at the top of each page.
func hasContentsLink(rows [][]*lines.Line) bool {
	const minRows, maxDepth = 6, 5 // in ems; a title stands lower
	if len(rows) < minRows || len(rows[0]) > 1 || !strings.EqualFold(rows[0][0].Text, "Table of Contents") || rows[0][0].Box.Y0 > maxDepth*rows[0][0].Size {
		return false
	}
	entries := 0
	for _, row := range rows[1:] {
		last := row[len(row)-1]
		if patterns.HasLeader(last.Text) || len(row) > 1 && len(row) < 4 && patterns.IsPageNumber(last.Text) {
			entries++
		}
	}
	return 3*entries < len(rows)
}

// bordersTable reports whether row end-1 is one of a table's: it has several cells,
// and a table or more such rows follow closely. A table's title or note is closer still.
func (f *frame) bordersTable(rows [][]*lines.Line, end int, toTable float64) bool {
	row := rows[end-1]
	pageNumbers := len(slices.DeleteFunc(slices.Clone(row), func(l *lines.Line) bool { return !hasPageNumber(l) }))
	if len(row) == 1 && pageNumbers == 0 && toTable < row[0].Size && !hasImprint(row[0]) {
		return true
	}
	if len(row) < 3 || pageNumbers == 1 && len(row) == 3 && !continuesColumns(rows[end-1:]) || slices.ContainsFunc(row, hasImprint) {
		return false
	}
	reach := wideMarginGap * row[0].Size
	return toTable < reach || end < len(rows) && len(rows[end]) >= 3 && lines.Bounds(rows[end]).OverlapY(lines.Bounds(row)) > -reach
}

// spansColumns reports whether row end-1 is a header over some of a table's columns: it is
// centred on a short rule, with more headers right under that.
func (f *frame) spansColumns(rows [][]*lines.Line, end int) bool {
	if end == len(rows) {
		return false
	}
	l, under := rows[end-1][len(rows[end-1])-1], lines.Bounds(rows[end])
	return !hasPageNumber(l) && under.Y0-l.Box.Y1 < wideMarginGap*l.Size && slices.ContainsFunc(f.rules.Between(l.Base, under.Y0+1), func(r tables.Rule) bool {
		width := r.To - r.From
		return width > l.Box.Width()+l.Size && width < f.bounds.X1/2 && math.Abs((r.From+r.To)/2-l.Box.CenterX()) < l.Size && under.X1 > r.From && under.X0 < r.To
	})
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
	const maxNoteRows = 80 // a page of nothing but notes
	for i, row := range rows[:min(len(rows), maxNoteRows)] {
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
		if first.IsRaised(&first.Words[0]) || strings.Trim(mark, noteSigns) == "" || isSuperscriptDigit(unicodes.First(mark)) || f.hasRaised(strings.TrimRight(mark, ".)")) && i+l.Chars > 8 ||
			(prose || numbered) && (i < n || patterns.EndsSentence(own.Text) || own.Tokens() > 7) && !hasImprint(l) {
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

// continuesColumns reports whether the first row and the next two have as many cells, one over
// another and evenly spaced. A lone number in such a row is a value, not the page's.
func continuesColumns(rows [][]*lines.Line) bool {
	if len(rows) < 3 {
		return false
	}
	inColumn := func(a, b *lines.Line) bool { return a.Box.OverlapX(b.Box) > 0 }
	first, second := rows[1][0].Base-rows[0][0].Base, rows[2][0].Base-rows[1][0].Base
	return slices.EqualFunc(rows[0], rows[1], inColumn) && slices.EqualFunc(rows[1], rows[2], inColumn) && math.Abs(first-second) < rows[0][0].Size/4
}

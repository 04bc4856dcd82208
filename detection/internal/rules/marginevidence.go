package rules

import (
	"slices"
	"strconv"
	"strings"

	"vlmocr/detection/internal/lines"
	"vlmocr/internal/text/patterns"
)

// margin is some rows that stand apart at the top or the bottom.
type margin struct {
	rows  [][]*lines.Line
	lines []*lines.Line
	body  bodyStyle
	// depth is a share of the page's height, and gap is in ems of the body.
	depth, gap float64
	bottom     bool
	// slide says that the page is wider than it is tall.
	slide bool
	// ruled says that a rule separates them from the body.
	ruled bool
	// inner says that other margin rows lie outside them, and numbered that those
	// hold the page number.
	inner, numbered bool
	// laterPage says that the page is known not to be the first, whatever its margins say.
	laterPage bool
}

// In ems of the body.
const (
	smallType = 0.95
	// finePrint is the size of legal notices.
	finePrint = 0.8
	largeType = 1.15
)

// isSetApart reports whether the rows end before the next one begins. A page number
// or a notice in small type needs no more than the body's leading.
func (m margin) isSetApart() bool {
	if m.gap >= minMarginGap || m.ruled {
		return true
	}
	inmost := m.rows[len(m.rows)-1]
	numbered := len(m.rows) == 1 && slices.ContainsFunc(inmost, func(l *lines.Line) bool { return patterns.IsPageNumber(l.Text) })
	return m.gap >= 0 && numbered && (len(inmost) == 1 || mainLine(inmost).Size < smallType*m.body.size) || slices.ContainsFunc(inmost, m.isNotice)
}

// isNotice reports whether a line is a publisher's notice in fine print.
func (m margin) isNotice(l *lines.Line) bool {
	return l.Size < finePrint*m.body.size && patterns.IsImprint(l.Text)
}

// minMarginScore is two signs for a running head, more than against.
const minMarginScore = 2

// marginFeatures says how much some rows look like a running head or footer.
type marginFeatures struct {
	outer, near, setApart, farApart, ruled, small, spread bool
	pageNumber, loneNumber, imprint                       bool

	inner, bodyType, manyRows, manyCells, large, huge, bold bool
	chapter, listItem, belongsToBody, prose                 bool
}

func (m margin) features() marginFeatures {
	some := func(test func(*lines.Line) bool) bool { return slices.ContainsFunc(m.lines, test) }
	main, first := mainLine(m.lines), slices.MinFunc(m.lines, lines.ByBase)
	isItem := func(l *lines.Line) bool { return len(m.lines) > 1 && patterns.IsEnumerator(l.Text) }
	size := main.Size / m.body.size
	return marginFeatures{
		outer:      m.depth < outerMargin,
		near:       m.depth < innerMargin,
		setApart:   m.gap > wideMarginGap,
		farApart:   m.bottom && m.gap > 2*wideMarginGap && m.depth < innerMargin,
		ruled:      m.ruled,
		small:      size < smallType,
		spread:     len(m.rows) == 1 && len(m.lines) > 1 && len(m.lines) <= 3,
		pageNumber: !m.numbered && some(func(l *lines.Line) bool { return hasPageNumber(l) && !isItem(l) }),
		loneNumber: !m.numbered && len(m.rows) <= 2 && some(func(l *lines.Line) bool { return patterns.IsPageNumber(l.Text) && !isItem(l) }),
		imprint:    some(hasImprint) || some(func(l *lines.Line) bool { return patterns.HasAddress(l.Text) || strings.Contains(l.Text, " | ") }),

		inner:     m.inner,
		bodyType:  m.isBodyType(main),
		manyRows:  len(m.rows) > 2,
		manyCells: len(m.lines) > 3*len(m.rows)+1,
		large:     !m.bottom && size > largeType && m.isTitle(main),
		huge:      size > 1.45,
		bold:      !m.bottom && main.Bold && size > smallType,
		chapter:   !m.bottom && m.depth > outerMargin && len(m.lines) == 1 && main.Tokens() == 2 && patterns.IsChapterWord(main.Lead()),
		listItem:  !m.bottom && some(isItem),
		belongsToBody: some(func(l *lines.Line) bool {
			isNote := patterns.IsSourceNote(l.Text) && (!some(hasImprint) || m.gap < wideMarginGap)
			return isNote || isMostlyFormula(l) && !patterns.IsPageNumber(l.Text) || patterns.Caption(l.Text) != patterns.NoCaption || patterns.IsBullet(l.Lead()) && (l.Tokens() > 1 || l == m.lines[0] && len(m.lines) == 2) ||
				strings.HasSuffix(l.Text, "%") && patterns.IsNumeric(l.Text) || patterns.IsEquationNumber(l.Text) && strings.Contains(l.Text, ".")
		}),
		prose: main.Tokens() > 3 && patterns.StartsLower(first.Text) && !hasPageNumber(first) || len(m.rows) > 1 && m.isBodyType(main) && main.Tokens() > 5,
	}
}

func (x marginFeatures) score() int {
	unmarked := !x.imprint && !x.pageNumber
	return weigh(
		term{1, x.outer}, term{1, x.near}, term{1, x.setApart}, term{1, x.farApart}, term{1, x.ruled}, term{1, x.small}, term{1, x.spread},
		term{1, x.pageNumber}, term{2, x.loneNumber}, term{1, x.imprint},
		term{-1, x.inner}, term{-2, x.inner && x.bodyType && unmarked}, term{-1, x.manyRows}, term{-2, x.manyCells},
		term{-2, x.large}, term{-2, x.huge && !x.imprint}, term{-1, x.bold && !x.pageNumber},
		term{-2, x.chapter}, term{-2, x.listItem}, term{-5, x.belongsToBody}, term{-3, x.prose && !x.imprint},
	)
}

// term is a feature with its weight.
type term struct {
	weight int
	holds  bool
}

func weigh(terms ...term) (sum int) {
	for _, t := range terms {
		if t.holds {
			sum += t.weight
		}
	}
	return sum
}

func (m margin) isBodyType(l *lines.Line) bool {
	return lines.SameSize(l.Size, m.body.size) && l.Main.Font.Name == m.body.font && !l.Bold && !l.Italic
}

func hasPageNumber(l *lines.Line) bool {
	_, ok := patterns.PageNumberIn(l.Text)
	return ok
}

func hasImprint(l *lines.Line) bool { return patterns.IsImprint(l.Text) || patterns.IsCitation(l.Text) }

// provesInnerPage reports whether the margin shows that its page comes from inside
// a longer publication, where running heads are to be expected.
func (m margin) provesInnerPage() bool {
	for _, row := range m.rows {
		for _, l := range row {
			if n, ok := m.pageNumber(l, row); ok && (n > 1 || patterns.PageTotal(l.Text) > 1) || patterns.IsCitation(l.Text) && !patterns.IsSentence(l.Text) {
				return true
			}
		}
	}
	return false
}

// pageNumber reads the page number in a line, unless its row makes it a year or
// the value of a label.
func (m margin) pageNumber(l *lines.Line, row []*lines.Line) (int, bool) {
	n, ok := patterns.PageNumberIn(l.Text)
	if !ok || l.Text != strconv.Itoa(n) {
		return n, ok && !patterns.IsSentence(l.Text) && (patterns.IsPageNumber(l.Text) || !patterns.HasValue(l.Text) && !m.isTitle(l) && (m.laterPage || setsNumberApart(l, n)))
	}
	if isContentsEntry(row) {
		return 0, false
	}
	if i := slices.Index(row, l); i > 0 {
		label := row[i-1].Text
		if patterns.LabelsNumber(label[strings.LastIndexByte(label, ' ')+1:]) || patterns.HasValue(label+" "+l.Text) {
			return 0, false
		}
	}
	return n, !patterns.IsYear(n) || len(row) > 1 && !m.bottom && l.Size <= m.body.size
}

// isContentsEntry knows a title between a section's number and a page's. The numbers of
// two pages on one sheet follow each other.
func isContentsEntry(row []*lines.Line) bool {
	first, last := row[0], row[len(row)-1]
	section, err := strconv.Atoi(first.Text)
	page, isPage := patterns.PageNumber(last.Text)
	return len(row) == 3 && err == nil && isPage && section != page && section+1 != page && !patterns.IsYear(section) && !patterns.IsYear(page) &&
		row[1].Box.X0-first.Box.X1 < maxMarkerGap*first.Size && !hasImprint(row[1])
}

// setsNumberApart reports whether a line shows that its number is no part of its words, as
// that of "18 Hill Street" or "Ward 7" is: by naming the page, by a wide space or a sign
// between them, or by another type.
func setsNumberApart(l *lines.Line, n int) bool {
	last := len(l.Words) - 1
	space := 0.4 * l.Size // a wide font's
	for i := 1; i <= last; i++ {
		if !l.Words[i].Glued && last > 1 {
			space = min(space, spaceAt(l, i))
		}
	}
	number, next, gap := &l.Words[0], &l.Words[min(1, last)], spaceAt(l, 1)
	if text := strconv.Itoa(n); l.Words[last].Text == text {
		number, next, gap = &l.Words[last], &l.Words[max(0, last-1)], spaceAt(l, last)
	} else if number.Text != text {
		return true // a named page, or a Roman numeral
	}
	// A number that a label counts has few words before it, and an address has commas.
	endsTitle := number == &l.Words[last] && l.Tokens() > bodyLineWords && !strings.Contains(l.Text, ",")
	return endsTitle || patterns.NamesPage(l.Text) || gap > max(1.5*space, 0.45*l.Size) && !l.Mono || strings.Trim(next.Text, "|/•·–—-■▪") == "" ||
		number.Bold != next.Bold || number.Italic != next.Italic || number.Color != next.Color || !lines.SameSize(number.Size, next.Size) || hasImprint(l)
}

// isTitle reports whether a line at the top is set as a heading is.
func (m margin) isTitle(l *lines.Line) bool {
	size := l.Size / m.body.size
	// No title stands this close to the edge of a printed page.
	const edge = 0.07
	bold := l.Bold && !m.body.bold && size > smallType && (m.slide || m.depth > edge || patterns.SectionDepth(l.Lead()) > 0)
	if first := m.lines[0]; !m.bottom && l.Bold && first.Bold && size > smallType && patterns.HeadingLabel(first.Text) != "" {
		return true
	}
	if isSplit := len(m.rows) == 1 && len(m.lines) > 1 && m.lines[len(m.lines)-1].Box.X0-m.lines[0].Box.X1 > 2*maxMarkerGap*l.Size; isSplit && m.depth < edge && !m.slide {
		return false
	}
	large := size > titleSize || size > largeType && (m.slide || m.depth > edge || l.Bold)
	return !m.bottom && (large || bold || m.slide && size > smallType || l.Main.Tag.Heading > 0)
}

// omits decides whether a line of the margin is left out. Its place is never
// enough. It needs a page number or an imprint in it or beside it, or a page that
// is known to be an inner one; and what reads as content stays even so.
func (m margin) omits(l *lines.Line, row []*lines.Line, innerPage bool) bool {
	_, numbered := m.pageNumber(l, row)
	if patterns.IsPageNumber(l.Text) {
		return numbered
	}
	size := l.Size / m.body.size
	sentence := patterns.IsSentence(l.Text)
	if hasImprint(l) {
		return !sentence || size < smallType || m.depth < outerMargin && m.gap > wideMarginGap && patterns.IsImprint(l.Text) || !m.isBodyType(l) && len(m.rows) == 1
	}
	cited := slices.ContainsFunc(m.lines, hasImprint)
	besideNumber := slices.ContainsFunc(row, func(o *lines.Line) bool { _, ok := m.pageNumber(o, row); return ok && patterns.PageTotal(o.Text) != 1 })
	hasValue := func(o *lines.Line) bool { return patterns.HasValue(o.Text) }
	isNote := len(l.Words) > 1 && l.IsRaised(&l.Words[0]) || l.Tokens() > bodyLineWords && patterns.IsEquationNumber(l.Lead())
	if isNote || (hasValue(l) || !besideNumber && slices.ContainsFunc(row, hasValue)) && (!cited || !innerPage) {
		return false
	}
	address := patterns.HasAddress(l.Text)
	if size < finePrint && slices.ContainsFunc(m.lines, m.isNotice) || cited && address && !strings.Contains(l.Text, "@") {
		return true
	}
	isCode := l.Mono && !m.body.mono && !address && !numbered
	isField := patterns.IsField(l.Text) && (!innerPage || !cited && !address && !besideNumber && l.Tokens() < bodyLineWords)
	if sentence || isCode || isField && !numbered || m.isTitle(l) && !address && !slices.ContainsFunc(row, hasImprint) {
		return false
	}
	switch {
	case besideNumber && !(size > largeType && !innerPage) || slices.ContainsFunc(row, hasImprint):
		return true
	case !innerPage:
		return false
	case cited:
		return true
	case address:
		return !m.bottom && m.depth < outerMargin
	}
	const maxRows = 2
	letters, _ := patterns.Letters(l.Text)
	return (letters > 2 || len(row) > 1) && len(m.rows) <= maxRows && len(row) <= 3 && (size < smallType || m.depth < outerMargin && (!m.inner || m.bottom))
}

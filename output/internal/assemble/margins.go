package assemble

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"vlmocr/document"
	"vlmocr/internal/text/patterns"
)

const (
	// minPages is the length from which a running head must recur.
	minPages = 3
	// minRepeats is too often for chance. A document of two pages needs both.
	minRepeats = 3
	// nearPages is how far to look each way for a line again. It spans two more of
	// the heads that only left or right pages have, and a page with none.
	nearPages = 6
)

// marginJudge holds what a document says about the lines at its pages' edges.
type marginJudge struct {
	pages []*document.Page
	// byText and numbered list edge lines in page order.
	byText   map[string][]*edgeLine
	numbered []*edgeLine
	byPage   map[int][]*edgeLine
	// titles gives the first page on which each heading stands.
	titles map[string]int
	// italics has the sizes in which headings are set in italics.
	italics map[float64]bool
	// headings has the letters and the size of each heading.
	headings map[styledText]bool
	// bodySize is the font size of most of the text.
	bodySize float64
	short    bool
}

type styledText struct {
	key  string
	size float64
}

// markRunningHeads checks what was guessed from single pages against the other
// pages: a line that recurs goes, and one that doesn't comes back.
func markRunningHeads(doc *document.Document) {
	pages := slices.Concat(doc.Pages, doc.Neighbours)
	if len(pages) == 1 && doc.PageCount < 2 {
		restoreModelContent(pages[0])
	}
	if len(pages) < 2 {
		return
	}
	slices.SortStableFunc(pages, func(a, b *document.Page) int { return a.Number - b.Number })
	// A selection that is read back from JSON has lost the neighbours that it was judged by.
	canRestore := len(doc.Neighbours) > 0 || len(doc.Pages) >= doc.PageCount
	// Omitting one line can uncover another. Margins are no deeper than this.
	const maxRounds = 8
	for round, changed := 0, true; changed && round < maxRounds; round++ {
		j, edges := newMarginJudge(doc, pages)
		var changes []func()
		for _, e := range edges {
			switch {
			case e.Omitted == "" && j.omits(e):
				changes = append(changes, e.omit)
			case e.Omitted != "" && canRestore && !j.confirms(e):
				changes = append(changes, func() { j.restore(e) })
			case e.Type == document.Paragraph && slices.ContainsFunc(j.repeats(e), isOmitted) && e.hasValue():
				// The first of its kind stays, but as no part of the running text.
				changes = append(changes, func() { retype(e.Block, e.marginType(), 0) })
			}
		}
		for _, change := range changes {
			change()
		}
		changed = len(changes) > 0
	}
}

// restoreModelContent brings back what a model called a header or a footer on a
// document's only page, if it reads as content. The rules have made that check already.
func restoreModelContent(page *document.Page) {
	for _, b := range page.Blocks {
		if b.Source == document.SourceVLM && b.Omitted == document.OmitRunningHead && patterns.IsContent(b.Text.String()) {
			b.Omitted = ""
			retype(b, document.Paragraph, 0)
		}
	}
}

func newMarginJudge(doc *document.Document, pages []*document.Page) (*marginJudge, []*edgeLine) {
	j := &marginJudge{
		pages: pages, byText: map[string][]*edgeLine{}, byPage: map[int][]*edgeLine{}, italics: map[float64]bool{}, headings: map[styledText]bool{},
		titles: map[string]int{titleKey(doc.Metadata.Title): 0}, bodySize: bodySize(pages), short: max(doc.PageCount, len(pages)) < minPages,
	}
	addTitle := func(text string, page int) {
		key := titleKey(text)
		if first, ok := j.titles[key]; !ok || page < first {
			j.titles[key] = page
		}
	}
	for _, mark := range doc.Bookmarks {
		addTitle(mark.Title, mark.Page+1) // on its own page, the line may be the heading itself
	}
	var edges []*edgeLine
	for _, page := range pages {
		for _, b := range page.Blocks {
			if b.Type == document.Heading && b.Omitted == "" {
				addTitle(b.Text.String(), page.Number)
				if b.Look != nil {
					j.italics[b.Look.Size] = j.italics[b.Look.Size] || b.Look.Italic
					j.headings[styledText{lettersOf(b.Text.String()), b.Look.Size}] = true
				}
			}
		}
		j.byPage[page.Number] = edgeLines(page)
		for _, e := range j.byPage[page.Number] {
			edges, j.byText[e.key] = append(edges, e), append(j.byText[e.key], e)
			if e.hasNumber {
				j.numbered = append(j.numbered, e)
			}
		}
	}
	delete(j.titles, "")
	return j, edges
}

// titleKey is the same for a heading with and without its label and number.
func titleKey(text string) string {
	if label, rest, ok := strings.Cut(text, " "); ok && patterns.IsChapterWord(label) {
		text = rest
	}
	return lettersOf(text)
}

// confirms reports whether the document supports leaving out a line that is omitted.
func (j *marginJudge) confirms(e *edgeLine) bool {
	if j.isTurnedHead(e) {
		return true
	}
	if patterns.IsPageNumber(e.text) {
		return j.tracksPages(e) || e.namesPage()
	}
	if j.isVolumePage(e) {
		return true
	}
	if e.introduces() {
		return false
	}
	same := j.repeats(e)
	if e.hasValue() {
		return !j.short && len(same) > 0 && same[0].page.Number < e.page.Number
	}
	if len(same) > 0 && j.pagesWithTextAt(e) <= len(same) || j.repeatsTitle(e) && j.pagesWithTextAt(e) <= j.pagesWithHeadAt(e, nearPages) || j.repeatsMisread(e) || j.repeatsByline(e) {
		return true
	}
	return j.short && (patterns.IsImprint(e.text) || patterns.IsCitation(e.text) || e.hasNumber && j.tracksPages(e))
}

// repeatsByline reports whether a line beside a later page's number is a line of the first page, such as its author.
func (j *marginJudge) repeatsByline(e *edgeLine) bool {
	first := j.pages[0]
	return e.page != first && e.key != "" &&
		slices.ContainsFunc(j.byPage[e.page.Number], func(o *edgeLine) bool { return o.Omitted == document.OmitPageNumber && e.samePlace(o) }) &&
		slices.ContainsFunc(first.Blocks, func(b *document.Block) bool { return b.Omitted == "" && strings.EqualFold(b.Text.String(), e.text) })
}

// omits reports whether a line that is in the text proves to be a running head.
func (j *marginJudge) omits(e *edgeLine) bool {
	if !e.outermost || e.introduces() {
		return false
	}
	if j.isTurnedHead(e) {
		return true
	}
	if patterns.IsPageNumber(e.text) {
		return e.Type != document.Heading && e.edge != sideEdge && len(j.repeats(e)) >= min(minRepeats, len(j.pages))-1 && j.tracksPages(e)
	}
	if j.isVolumePage(e) {
		return true
	}
	if e.key == "" || patterns.IsSourceNote(e.text) {
		return false
	}
	same := j.repeats(e)
	confirmed := slices.ContainsFunc(same, isOmitted)
	if len(same) < min(minRepeats, len(j.pages))-1 && !confirmed {
		return e.Type == document.Paragraph && j.repeatsTitle(e) && j.pagesWithHeadAt(e, 2) > 1
	}
	// These say something once, so the first stays.
	hasContent := e.Type == document.Heading || e.Type == document.Code || e.Look != nil && e.Look.Lines > 2 || e.hasValue()
	if j.short && (hasContent || patterns.IsSentence(e.text)) || hasContent && same[0].page.Number > e.page.Number {
		return false
	}
	near := j.near(e)
	if j.isTitle(e) {
		// Several slides or statements in a row may have one title.
		return len(same) == len(near)-1 && len(near) > minRepeats+1
	}
	// A label that often begins a page by chance stands where other pages have text.
	return j.pagesWithTextAt(e) <= len(same)/2 || confirmed && j.pagesWithTextAt(e) <= len(same)
}

// within returns the part of a list, in page order, that is near a page.
func within[T any](list []T, page int, pageOf func(T) int) []T {
	find := func(page int) int {
		i, _ := slices.BinarySearchFunc(list, page, func(item T, page int) int { return cmp.Compare(pageOf(item), page) })
		return i
	}
	return list[find(page-nearPages):find(page+nearPages+1)]
}

func (j *marginJudge) near(e *edgeLine) []*document.Page {
	return within(j.pages, e.page.Number, func(p *document.Page) int { return p.Number })
}

func isOmitted(e *edgeLine) bool { return e.Omitted != "" }

func pageOf(e *edgeLine) int { return e.page.Number }

// repeats returns the same line in the same place on the pages nearby, one for each.
func (j *marginJudge) repeats(e *edgeLine) (same []*edgeLine) {
	for _, o := range within(j.byText[e.key], e.page.Number, pageOf) {
		if o.page != e.page && (same == nil || same[len(same)-1].page != o.page) && e.samePlace(o) && e.sameNumbers(o) {
			same = append(same, o)
		}
	}
	return same
}

// isVolumePage knows a page number of five or six digits, as a journal has whose pages run on
// through a volume. Invoice numbers count up too, but stand beside no citation.
func (j *marginJudge) isVolumePage(e *edgeLine) bool {
	if len(e.text) < 5 || len(e.text) > 6 || strings.Trim(e.text, "0123456789") != "" {
		return false
	}
	cited := slices.ContainsFunc(j.byPage[e.page.Number], func(o *edgeLine) bool { return e.samePlace(o) && patterns.IsCitation(o.text) })
	return cited && slices.ContainsFunc(within(j.byText[""], e.page.Number, pageOf), func(o *edgeLine) bool {
		return o.page != e.page && len(o.numbers) == 1 && e.samePlace(o) && tracks(e.numbers[0].value-o.numbers[0].value, e.page.Number-o.page.Number)
	})
}

// tracksPages reports whether the line's number counts up with the pages. One that
// does so by chance, such as that of a line of code, loses to the page's real number.
func (j *marginJudge) tracksPages(e *edgeLine) bool {
	own := j.support(e)
	return own > 0 && !slices.ContainsFunc(j.byPage[e.page.Number], func(o *edgeLine) bool {
		return o.hasNumber && o.number != e.number && o.Omitted != "" && j.support(o) > 2*own
	})
}

// support counts the numbers nearby that go with the line's, its page's own among them.
func (j *marginJudge) support(e *edgeLine) (n int) {
	if label, _ := patterns.PageNumber(e.page.Label); e.number == e.page.Number || e.number == label {
		n++
	}
	for _, o := range within(j.numbered, e.page.Number, pageOf) {
		if o.page != e.page && tracks(e.number-o.number, e.page.Number-o.page.Number) {
			n++
		}
	}
	return n
}

func (j *marginJudge) repeatsTitle(e *edgeLine) bool {
	first, ok := j.titles[titleKey(e.text)]
	if !ok {
		return false
	}
	// The document's title stays where the first page has it in no other place.
	if first == 0 && e.page.Number == 1 {
		return slices.ContainsFunc(e.page.Blocks, func(b *document.Block) bool {
			return b != e.Block && b.Omitted == "" && titleKey(b.Text.String()) == titleKey(e.text)
		})
	}
	return first <= e.page.Number
}

// repeatsMisread is repeats for a line that was read from pixels, and so differs
// a little from page to page.
func (j *marginJudge) repeatsMisread(e *edgeLine) bool {
	for n := e.page.Number - 2; e.Source != document.SourceText && n <= e.page.Number+2; n++ {
		if n != e.page.Number && slices.ContainsFunc(j.byPage[n], func(o *edgeLine) bool { return o.key != e.key && e.samePlace(o) && e.nearlySameText(o) }) {
			return true
		}
	}
	return false
}

// isTitle reports whether a line is set as the title of a slide or a statement.
func (j *marginJudge) isTitle(e *edgeLine) bool {
	slide := e.page.Width > e.page.Height
	if e.Type == document.Heading {
		return slide || e.Look == nil || e.Look.Size > 1.1*j.bodySize
	}
	return slide && e.edge == topEdge && e.Look != nil && e.Look.Bold && e.Look.Size > 0.95*j.bodySize
}

// isTurnedHead reports whether a line at a side is the running head or the page number of
// the pages nearby. They stay in place when a page's content is set sideways.
func (j *marginJudge) isTurnedHead(e *edgeLine) bool {
	if e.edge != sideEdge || e.key == "" && !j.isOnlyPageNumber(e) {
		return false
	}
	return slices.ContainsFunc(within(j.byText[e.key], e.page.Number, pageOf), func(o *edgeLine) bool {
		return o.edge != sideEdge && o.page != e.page && o.Omitted != "" && o.Look != nil && o.Look.Size == e.Look.Size && e.sameNumbers(o) &&
			(e.key != "" || e.number-o.number == e.page.Number-o.page.Number) && isSideways(e.page, o.page)
	})
}

// isOnlyPageNumber reports whether a line could be the page's number, and has no rival. Numbers
// that stand one below another are those of steps or of a scale.
func (j *marginJudge) isOnlyPageNumber(e *edgeLine) bool {
	return e.hasNumber && !slices.ContainsFunc(j.byPage[e.page.Number], func(o *edgeLine) bool {
		return o != e && (o.Omitted == document.OmitPageNumber || e.samePlace(o) && patterns.IsPageNumber(o.text))
	})
}

// isSideways reports whether a page's text runs across that of another, on paper of one size.
func isSideways(page, other *document.Page) bool {
	isWide := func(p *document.Page) bool {
		i := slices.IndexFunc(p.Blocks, func(b *document.Block) bool { return b.Look != nil && b.Omitted == "" })
		if i < 0 {
			return p.Width > p.Height
		}
		_, height := upright(p, p.Blocks[i])
		return 2*height < p.Width+p.Height
	}
	return isWide(page) != isWide(other)
}

// pagesWithHeadAt counts the other pages within reach that have a running head in the line's place and size.
func (j *marginJudge) pagesWithHeadAt(e *edgeLine, reach int) (n int) {
	for page := e.page.Number - reach; page <= e.page.Number+reach; page++ {
		if page != e.page.Number && slices.ContainsFunc(j.byPage[page], func(o *edgeLine) bool {
			return o.Omitted == document.OmitRunningHead && e.samePlace(o) && (o.Look == nil || e.Look == nil || o.Look.Size == e.Look.Size)
		}) {
			n++
		}
	}
	return n
}

// pagesWithTextAt counts the pages nearby whose own text stands in the line's place.
func (j *marginJudge) pagesWithTextAt(e *edgeLine) (n int) {
	for _, page := range j.near(e) {
		if slices.ContainsFunc(j.byPage[page.Number], func(o *edgeLine) bool { return o.key == e.key && e.samePlace(o) }) {
			continue
		}
		if slices.ContainsFunc(page.Blocks, func(b *document.Block) bool {
			isLong := b.Table != nil || b.Look != nil && b.Look.Lines > 1
			return isLong && b.Omitted == "" && b.Type != document.Figure && b.Box.Holds(e.Box)
		}) {
			n++
		}
	}
	return n
}

// restore brings a line back. An imprint keeps its type, which shows that it is
// no part of the running text.
func (j *marginJudge) restore(e *edgeLine) {
	e.Omitted = ""
	prominent := e.Look != nil && (e.Look.Size > 1.1*j.bodySize || e.Look.Bold && e.Look.Size > 0.95*j.bodySize || e.Look.Italic && j.italics[e.Look.Size] ||
		j.headings[styledText{e.key, e.Look.Size}])
	switch {
	case e.edge == sideEdge || patterns.IsImprint(e.text) || patterns.IsCitation(e.text):
	case e.edge == topEdge && prominent && len(e.key) > 2 && !patterns.HasValue(e.text) && !patterns.IsSentence(e.text):
		retype(e.Block, document.Heading, 1)
	case e.edge == bottomEdge && e.Look != nil && e.Look.Size < 0.9*j.bodySize:
	default:
		retype(e.Block, document.Paragraph, 0)
	}
}

// bodySize is the font size that has most of the pages' text, or 0.
func bodySize(pages []*document.Page) (size float64) {
	amount := map[float64]int{}
	for _, page := range pages {
		for _, b := range page.Blocks {
			if b.Look == nil || len(b.Text) == 0 {
				continue
			}
			s := math.Round(b.Look.Size*2) / 2
			if amount[s] += b.Look.Lines; amount[s] > amount[size] {
				size = s
			}
		}
	}
	return size
}

package assemble

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"vlmocr/document"
	"vlmocr/internal/text/patterns"
)

const (
	maxLevel = 6
	// largerSize is the least step between two sizes of type that a reader tells apart.
	largerSize = 1.08
)

// headingStyle is how a heading is set. Headings of one style have one level.
type headingStyle struct {
	size                float64
	bold, upper, italic bool
	// label ranks the word before its number, where only that tells it from other headings.
	label int
}

// labelRanks orders the words that number headings, with the outermost highest.
var labelRanks = map[string]int{
	"part": 4, "teil": 4, "partie": 4, "编": 4, "編": 4, "篇": 4, "部": 4,
	"chapter": 3, "kapitel": 3, "chapitre": 3, "capítulo": 3, "capitolo": 3, "глава": 3, "章": 3, "appendix": 3, "annex": 3,
	"item": 2, "article": 2, "artikel": 2, "artículo": 2, "节": 2, "節": 2,
	"section": 1, "note": 1, "§": 1,
}

// setStyles finds each heading's style. A short word in capitals may be an abbreviation, so it
// counts as set in capitals only if most other headings in its type are.
func setStyles(headings []*heading) {
	const maxAbbreviation = 5 // letters
	var short []*heading
	counts := map[headingStyle]int{}
	for _, h := range headings {
		letters, capitals := patterns.Letters(h.Text.String())
		h.style = headingStyle{size: math.Round(h.Look.Size*2) / 2, bold: h.Look.Bold, italic: h.Look.Italic}
		if letters == capitals && letters <= maxAbbreviation {
			short = append(short, h)
			continue
		}
		h.style.upper = letters == capitals
		counts[h.style]++
	}
	for _, h := range short {
		upper := h.style
		upper.upper = true
		h.style.upper = counts[upper] > counts[h.style]
	}
}

// moreProminent orders styles from the most prominent.
func moreProminent(a, b headingStyle) int {
	rank := func(f headingStyle) (r int) {
		for _, sign := range [...]bool{f.bold, f.upper, !f.italic} {
			if r *= 2; sign {
				r++
			}
		}
		return r
	}
	return cmp.Or(cmp.Compare(b.size, a.size), b.label-a.label, rank(b)-rank(a))
}

type heading struct {
	*document.Block
	page *document.Page
	// depth is that of its section number, or 0.
	depth int
	// level is 0 until some evidence gives one.
	level int
	style headingStyle
	// placed says that its level comes from the heading that encloses it.
	placed      bool
	onFirstPage bool
	centred     bool
	// attachment says that it is the title of an exhibit, which is a document of its own.
	attachment bool
}

// votes counts the levels that evidence gave to headings with something in common.
type votes[K comparable] map[K]*[maxLevel + 1]int

func (v votes[K]) add(key K, level int) {
	if v[key] == nil {
		v[key] = new([maxLevel + 1]int)
	}
	v[key][min(level, maxLevel)]++
}

func (v votes[K]) winner(key K) int {
	if v[key] == nil {
		return 0
	}
	return slices.Index(v[key][:], slices.Max(v[key][:]))
}

// rankHeadings takes levels from the best evidence there is: bookmarks, tags,
// section numbers, and last the look of the type.
func rankHeadings(doc *document.Document) {
	marked := matchBookmarks(doc)
	var headings []*heading
	for _, page := range doc.Pages {
		var text document.Box
		for _, b := range page.Blocks {
			if b.Omitted == "" {
				text = text.Union(b.Box)
			}
		}
		for i, b := range page.Blocks {
			if b.Type != document.Heading || b.Omitted != "" {
				continue
			}
			h := &heading{Block: b, page: page, level: marked[b], onFirstPage: page.Number == 1}
			h.centred = b.Look != nil && b.Box.X0-text.X0 > 3*b.Look.Size && math.Abs(b.Box.CenterX()-text.CenterX()) < b.Look.Size
			if number, _, more := strings.Cut(b.Text.String(), " "); more && number != "" && (number[0] <= '9' || len(number) > 2) {
				h.depth = patterns.SectionDepth(number)
			}
			if len(marked) == 0 && b.Look != nil {
				h.level = b.Look.TagLevel
			}
			h.attachment = i == 1 && isAttachmentLabel(page.Blocks[0], page)
			headings = append(headings, h)
		}
	}
	setLetteredDepths(headings)
	ignoreListNumbers(headings)
	rankByNumbers(headings)
	rankByStyles(headings)
	rankContinued(headings)
	rankChapterLabels(headings)
	if isDeck(doc.Pages) {
		rankSlides(headings)
	}
	for _, h := range headings {
		retype(h.Block, document.Heading, min(cmp.Or(h.level, h.Level, 1), maxLevel))
	}
}

// isAttachmentLabel knows "Exhibit 21.1" in the top right corner of a page.
func isAttachmentLabel(b *document.Block, page *document.Page) bool {
	return b.Type == document.Caption && b.Box.X0 > page.Width*2/3 && b.Box.Y1 < marginShare*page.Height && strings.HasPrefix(b.Text.String(), "Exhibit ")
}

// ignoreListNumbers takes the depth from a heading such as "1. Terms" that is set smaller than
// the subsection before it. Its number counts the items of a list, and not the sections.
func ignoreListNumbers(headings []*heading) {
	var section *heading
	for _, h := range headings {
		switch {
		case h.depth == 0 || h.Look == nil:
		case section != nil && h.level == 0 && h.depth < section.depth && largerSize*h.Look.Size < section.Look.Size:
			h.depth = 0
		default:
			section = h
		}
	}
}

// rankContinued gives a title that says "(continued)" the level of the one that it continues.
// Such a page is often scaled to fit.
func rankContinued(headings []*heading) {
	const reach = 20 // headings in between
	for i, h := range headings {
		title, _, continued := strings.Cut(h.Text.String(), " (continued)")
		if !continued || title == "" {
			continue
		}
		for _, earlier := range slices.Backward(headings[max(0, i-reach):i]) {
			if earlier.level > 0 && strings.HasPrefix(earlier.Text.String(), title) {
				h.level = earlier.level
				break
			}
		}
	}
}

// rankChapterLabels gives "Chapter 2" the level of the title under it. In its smaller type it
// would be the last section of the chapter before.
func rankChapterLabels(headings []*heading) {
	const maxParts = 2 // the word and the number may be on two lines
	for i, h := range headings {
		words := strings.Fields(h.Text.String())
		if len(words) == 0 || len(words) > 2 || !patterns.IsChapterWord(words[0]) {
			continue
		}
		title := i + 1 + maxParts - len(words)
		at := slices.Index(h.page.Blocks, h.Block) + title - i
		if title < len(headings) && at < len(h.page.Blocks) && h.page.Blocks[at] == headings[title].Block && headings[title].level > 0 {
			for _, label := range headings[i:title] {
				label.level = min(label.level, headings[title].level)
			}
		}
	}
}

// matchBookmarks finds the block that each bookmark leads to, and makes a heading
// of it if detection didn't.
func matchBookmarks(doc *document.Document) map[*document.Block]int {
	const maxLines = 3
	pages := map[int]*document.Page{}
	for _, page := range doc.Pages {
		pages[page.Number] = page
	}
	levels := map[*document.Block]int{}
	for _, mark := range doc.Bookmarks {
		page, title := pages[mark.Page], lettersOf(mark.Title)
		if page == nil || len(title) < 3 {
			continue
		}
		var found *document.Block
		for _, b := range page.Blocks {
			candidate := b.Type == document.Heading || b.Type == document.Paragraph && b.Look != nil && b.Look.Lines <= maxLines
			if candidate && b.Omitted == "" && levels[b] == 0 && (found == nil || found.Type != document.Heading && b.Type == document.Heading) && isTitled(b, title) {
				found = b
			}
		}
		if found != nil {
			if found.Type != document.Heading {
				retypePlain(found, document.Heading)
			}
			levels[found] = mark.Level
		}
	}
	return levels
}

// isTitled allows either side a label that the other lacks, such as "Chapter" or "A.".
func isTitled(b *document.Block, title string) bool {
	const longestLabel = len("appendixa")
	text := lettersOf(b.Text.String())
	if b.Type != document.Heading {
		return text == title
	}
	short, long := text, title
	if len(short) > len(long) {
		short, long = long, short
	}
	return len(short) >= 3 && strings.HasSuffix(long, short) && len(long)-len(short) <= longestLabel
}

func rankByNumbers(headings []*heading) {
	known := votes[int]{}
	var top *heading
	for _, h := range headings {
		if h.depth > 0 && h.level > 0 {
			known.add(h.depth, h.level)
		}
		if h.depth > 0 && (top == nil || h.depth < top.depth || top.Look == nil && h.depth == top.depth) {
			top = h
		}
	}
	if top == nil {
		return
	}
	// The outermost numbers stand under the title, if there is one.
	offset := 1 - top.depth
	if top.depth > 1 || slices.ContainsFunc(headings, func(h *heading) bool {
		return h.depth == 0 && h.Look != nil && top.Look != nil && (h.Look.Size > top.Look.Size+0.5 || h == headings[0] && h.Look.Bold && !top.Look.Bold)
	}) {
		offset++
	}
	if len(known) > 0 {
		depth := slices.Min(slices.Collect(maps.Keys(known)))
		offset = known.winner(depth) - depth
	}
	for _, h := range headings {
		if h.depth > 0 && h.level == 0 {
			h.level = cmp.Or(known.winner(h.depth), max(1, h.depth+offset))
		}
	}
}

// setLetteredDepths reads the scheme "I.", "A.", "1." as three depths. A letter that
// is also a Roman numeral is a letter if it follows the one before it.
func setLetteredDepths(headings []*heading) {
	numberOf := func(h *heading) string {
		lead, _, _ := strings.Cut(h.Text.String(), " ")
		number, _ := strings.CutSuffix(lead, ".")
		if number == lead || number != strings.ToUpper(number) {
			return ""
		}
		return number
	}
	if !slices.ContainsFunc(headings, func(h *heading) bool { return patterns.Roman(numberOf(h)) == 2 }) {
		return
	}
	var letter byte // that of the open subsection
	inSection := false
	for _, h := range headings {
		number := numberOf(h)
		isLetter := len(number) == 1 && number[0] >= 'A' && number[0] <= 'Z'
		switch {
		case patterns.Roman(number) > 0 && (!isLetter || number[0] != letter+1):
			h.depth, letter, inSection = 1, 0, true
		case isLetter && inSection:
			h.depth, letter = 2, number[0]
		case h.depth > 0 && inSection && h.Text.String()[0] <= '9' && (h.depth == 1 || letter != 0):
			if h.depth++; letter != 0 {
				h.depth++
			}
		}
	}
}

// rankByStyles gives each heading that has no level yet that of its style.
func rankByStyles(headings []*heading) {
	headings = slices.DeleteFunc(slices.Clone(headings), func(h *heading) bool { return h.Look == nil })
	setStyles(headings)
	// The title may be smaller than a later section's banner. It then takes no level from the others.
	if len(headings) > 1 && headings[0].level == 0 && headings[0].onFirstPage && moreProminent(headings[0].style, headings[1].style) < 0 {
		title, rest := headings[0], headings[1:]
		if slices.ContainsFunc(rest, func(h *heading) bool { return moreProminent(h.style, title.style) < 0 }) &&
			!slices.ContainsFunc(rest, func(h *heading) bool {
				return h.style == title.style || h.onFirstPage && h.style.size > title.style.size
			}) {
			title.level, headings = 1, rest
		}
	}
	shared := sharedStyles(headings)
	known := votes[headingStyle]{}
	levels := map[headingStyle]int{}
	for _, h := range headings {
		if shared[h.style] {
			h.style.label = labelRanks[patterns.HeadingLabel(h.Text.String())]
		}
		if levels[h.style] = 0; h.level > 0 {
			known.add(h.style, h.level)
		}
	}
	styles := slices.SortedFunc(maps.Keys(levels), moreProminent)
	// From the first style that serves several levels, a heading's place decides.
	nested := map[headingStyle]bool{}
	level, nesting := 0, false
	for i, style := range styles {
		nesting = nesting || shared[style]
		nested[style] = shared[style] || nesting && known.winner(style) == 0
		level = cmp.Or(known.winner(style), level+1)
		// A style is no deeper than a less prominent one whose level is known.
		if next := slices.IndexFunc(styles[i:], func(s headingStyle) bool { return known.winner(s) > 0 }); next >= 0 {
			level = min(level, known.winner(styles[i+next]))
		}
		levels[style] = level
	}
	if len(known) == 0 && !nesting {
		closeGaps(headings, styles, levels)
	}
	var open []*heading
	for _, h := range headings {
		isKnown := h.level > 0 || !nested[h.style]
		if isKnown {
			h.level = cmp.Or(h.level, levels[h.style])
		} else if h.attachment {
			h.level, isKnown = 1, true
		}
		if i := slices.IndexFunc(open, h.outranksByCentring); i >= 0 && !isKnown {
			open = open[:i]
		}
		for len(open) > 0 && closes(h, open[len(open)-1]) {
			open = open[:len(open)-1]
		}
		if h.placed = !isKnown; h.placed {
			if h.level = 1; len(open) > 0 {
				h.level += open[len(open)-1].level
			}
		}
		open = append(open, h)
	}
}

// outranksByCentring reports whether h is centred, and so ends the section of an earlier
// one that is set as it is, or of a note in its size that is not centred.
func (h *heading) outranksByCentring(earlier *heading) bool {
	isNote := earlier.style.label == labelRanks["note"] && earlier.style.size == h.style.size && !earlier.centred
	return h.centred && (earlier.placed && earlier.centred && earlier.style == h.style || isNote)
}

// closes reports whether h ends the section of an earlier heading.
func closes(h, earlier *heading) bool {
	if h.level > 0 {
		return earlier.level >= h.level
	}
	order := moreProminent(h.style, earlier.style)
	return order < 0 || order == 0 && earlier.placed && (h.centred || !earlier.centred)
}

// closeGaps raises each style, from the most prominent, to one level under the deepest
// style that encloses it anywhere. Styles that never meet in one section may then share
// a level, so a document with many sizes doesn't run out of levels.
func closeGaps(headings []*heading, styles []headingStyle, levels map[headingStyle]int) {
	parents := map[headingStyle][]headingStyle{}
	var open []headingStyle
	for _, h := range headings {
		for len(open) > 0 && moreProminent(h.style, open[len(open)-1]) <= 0 {
			open = open[:len(open)-1]
		}
		if len(open) > 0 {
			parents[h.style] = append(parents[h.style], open[len(open)-1])
		}
		open = append(open, h.style)
	}
	level := 1
	for i, style := range styles {
		if i == 1 {
			level++ // the most prominent style has the top level to itself
		}
		for _, parent := range parents[style] {
			level = max(level, levels[parent]+1)
		}
		levels[style] = level
	}
}

// sharedStyles finds the styles that serve more than one level: several plain headings
// stand between those whose level a bookmark, a number or a label gives. "Abstract"
// and "References" stand before and after them.
func sharedStyles(headings []*heading) map[headingStyle]bool {
	const minBetween = 3
	pending, between := map[headingStyle]int{}, map[headingStyle]int{}
	shared := map[headingStyle]bool{}
	for _, h := range headings {
		_, begun := between[h.style]
		switch {
		case h.level > 0 || labelRanks[patterns.HeadingLabel(h.Text.String())] > 0:
			between[h.style] += pending[h.style]
			pending[h.style], shared[h.style] = 0, between[h.style] >= minBetween
		case begun:
			pending[h.style]++
		}
	}
	return shared
}

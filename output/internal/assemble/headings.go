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

const maxLevel = 6

// headingStyle is how a heading is set. Headings of one style have one level.
type headingStyle struct {
	size                float64
	bold, upper, italic bool
}

func styleOf(b *document.Block) headingStyle {
	letters, capitals := patterns.Letters(b.Text.String())
	return headingStyle{math.Round(b.Look.Size*2) / 2, b.Look.Bold, letters == capitals && letters > 5, b.Look.Italic}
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
	return cmp.Or(cmp.Compare(b.size, a.size), rank(b)-rank(a))
}

type heading struct {
	*document.Block
	// depth is that of its section number, or 0.
	depth int
	// level is 0 until some evidence gives one.
	level int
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
		for _, b := range page.Blocks {
			if b.Type != document.Heading || b.Omitted != "" {
				continue
			}
			h := &heading{Block: b, level: marked[b]}
			if number, _, more := strings.Cut(b.Text.String(), " "); more && number != "" && (number[0] <= '9' || len(number) > 2) {
				h.depth = patterns.SectionDepth(number)
			}
			if len(marked) == 0 && b.Look != nil {
				h.level = b.Look.TagLevel
			}
			headings = append(headings, h)
		}
	}
	rankByNumbers(headings)
	rankByStyles(headings)
	for _, h := range headings {
		retype(h.Block, document.Heading, min(cmp.Or(h.level, h.Level, 1), maxLevel))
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
			retype(found, document.Heading, found.Level)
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
		return h.depth == 0 && h.Look != nil && top.Look != nil && h.Look.Size > top.Look.Size+0.5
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

func rankByStyles(headings []*heading) {
	known := votes[headingStyle]{}
	levels := map[headingStyle]int{}
	for _, h := range headings {
		if h.Look == nil {
			continue
		}
		levels[styleOf(h.Block)] = 0
		if h.level > 0 {
			known.add(styleOf(h.Block), h.level)
		}
	}
	styles := slices.SortedFunc(maps.Keys(levels), moreProminent)
	level := 0
	for i, f := range styles {
		level = cmp.Or(known.winner(f), level+1)
		// A style is no deeper than a less prominent one whose level is known.
		if next := slices.IndexFunc(styles[i:], func(f headingStyle) bool { return known.winner(f) > 0 }); next >= 0 {
			level = min(level, known.winner(styles[i+next]))
		}
		levels[f] = level
	}
	for _, h := range headings {
		if h.level == 0 && h.Look != nil {
			h.level = levels[styleOf(h.Block)]
		}
	}
}

package rules

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"vlmocr/detection/internal/lines"
	"vlmocr/document"
	"vlmocr/internal/text/patterns"
	"vlmocr/internal/text/unicodes"
)

const (
	// A heading is short. A title in large type may run to a few lines.
	maxHeadingLines = 2
	maxHeadingWords = 16
	maxTitleLines   = 4
	maxTitleWords   = 30
	// In ems of the body: type that is plainly larger, and a step larger.
	titleSize  = 1.35
	largerSize = 1.09
	// minHeadingScore takes one strong sign, or two weak ones, and nothing against.
	minHeadingScore = 3
	// headingReach, in ems, is how far under a heading its text may begin.
	headingReach = 6
)

// markHeadings finds the short blocks whose type stands out, and ranks them
// within the page. Output ranks them again over the whole document.
func (f *frame) markHeadings() {
	var headings []*block
	for _, b := range f.blocks {
		if (b.Type == document.Paragraph || b.Type == document.List) && b.Omitted == "" && !f.isTurned(b.lines[0]) && f.headingScore(b) >= minHeadingScore {
			headings = append(headings, b)
		}
	}
	headings = f.dropBylines(f.dropHeadingRuns(headings))
	for _, b := range headings {
		b.Type, b.Marker, b.Lines, b.Level = document.Heading, "", nil, 1
		var larger []float64
		for _, o := range headings {
			size := mainLine(o.lines).Size
			if size > largerSize*mainLine(b.lines).Size && !slices.ContainsFunc(larger, func(s float64) bool { return lines.SameSize(s, size) }) {
				larger = append(larger, size)
			}
		}
		b.Level = min(1+len(larger), 6)
	}
}

// headingScore adds up the signs for a heading, less those against.
func (f *frame) headingScore(b *block) int {
	if len(b.lines) > maxTitleLines {
		return 0
	}
	main, head := mainLine(b.lines), b.lines[0]
	text := b.text()
	size := main.Size / f.body.size
	words := 0
	for _, l := range b.lines {
		words += l.Tokens()
	}
	letters, capitals := patterns.Letters(text)
	if letters == capitals {
		// Small capitals are often made by shrinking all but the initials.
		size = slices.MaxFunc(main.Words, func(a, b document.Word) int { return cmp.Compare(a.Size, b.Size) }).Size / f.body.size
	}
	tagged := main.Main.Tag.Heading > 0
	switch {
	case letters < 2 || 2*letters < main.Chars-6, patterns.HasLeader(text), patterns.IsSourceNote(text), size < 0.85 && !tagged,
		b.Marker != "" && !patterns.IsEnumerator(b.Marker) && size < titleSize,
		words > maxTitleWords, size < titleSize && !tagged && (words > maxHeadingWords+4 || len(b.lines) > maxHeadingLines+1),
		strings.Contains(text, "://") || strings.Contains(text, "@") || strings.HasPrefix(text, "www."):
		return 0
	}
	score := 0
	count := func(points int, sign bool) {
		if sign {
			score += points
		}
	}
	bold := every(b.lines, func(l *lines.Line) bool { return l.Bold }) && !f.body.bold
	uniform := every(b.lines, isUniform)
	italic := main.Italic && !f.body.italic
	otherFont := uniform && main.Main.Font.Name != f.body.font && !main.Mono && !main.Main.Font.Math && !f.page.Layer.OldOCR
	colored := main.Main.Color != f.body.color && main.Main.Link == "" && head.Words[0].Color == main.Main.Color && isVivid(main.Main.Color)
	upper := capitals == letters && letters > 3
	depth := patterns.SectionDepth(head.Lead())
	numbered := depth > 0 && words > 1 && !patterns.StartsLower(strings.TrimPrefix(text, head.Lead()+" ")) || words > 1 && patterns.IsChapterWord(head.Lead())
	above, below := f.neighbours(b)
	spaceAbove, spaceBelow := math.Inf(1), math.Inf(1)
	if above != nil {
		spaceAbove = (b.Box.Y0 - above.Box.Y1) / main.Size
	}
	if below != nil {
		spaceBelow = (below.Box.Y0 - b.Box.Y1) / main.Size
	}
	if f.page.Layer.OldOCR {
		size = 1 + (size-1)/2 // OCR guesses sizes from the ink
	}

	count(3, tagged)
	count(4, size >= titleSize)
	count(2, size >= largerSize && size < titleSize)
	count(1, size >= 1.18 && size < titleSize)
	count(3, bold)
	count(1, !bold && (otherFont || italic))
	count(1, !bold && otherFont && size > 1.03 && size < largerSize)
	count(1, colored)
	count(1, upper)
	count(1, numbered && (depth != 1 || b.Marker == "" || upper || italic))
	count(1, depth > 1 && numbered && words <= 10)
	count(1, spaceAbove > 0.9 && spaceBelow < spaceAbove && words <= 10 && below != nil && len(below.lines) > 1 && !bold)

	count(-1, size < 0.95)
	count(-1, len(b.lines) > maxHeadingLines || words > maxHeadingWords)
	count(-3, patterns.StartsLower(text))
	count(-2, strings.HasSuffix(text, ".") && (words > 6 || !numbered && !bold))
	count(-1, strings.HasSuffix(text, ".") && !numbered)
	count(-3, strings.ContainsRune(",;。，；", unicodes.Last(text)))
	count(-1, strings.HasSuffix(text, ":") && !bold)
	count(-2, strings.ContainsRune("(“\"", unicodes.First(text)) && strings.ContainsRune(")”\"", unicodes.Last(text)))
	count(-2, strings.ContainsAny(text, "=") || strings.Count(text, ",") > 2)
	count(-2, strings.Count(text, ",") > 3)
	_, value, labelled := strings.Cut(text, ": ")
	count(-2, labelled && patterns.IsNumeric(value))
	count(-2, spaceAbove < 0.25 && above.Type != document.Caption && !patterns.EndsSentence(above.text()) && lines.SameSize(mainLine(b.lines).Size, sizeOf(above)))
	count(-3, above != nil && above.Type == document.Caption && spaceAbove < 1 && len(above.lines) == 1 && above.lines[0].Tokens() <= 3)
	count(-1, spaceBelow > headingReach && size < titleSize)
	count(-1, below != nil && below.Type == document.Caption && size < largerSize && !numbered)
	return score
}

func sizeOf(b *block) float64 {
	if len(b.lines) == 0 {
		return 0
	}
	return mainLine(b.lines).Size
}

// isVivid tells a colour from the greys that body text comes in.
func isVivid(color uint32) bool {
	r, g, b := int(color>>16&0xFF), int(color>>8&0xFF), int(color&0xFF)
	return max(r, g, b)-min(r, g, b) > 40
}

// neighbours are the nearest blocks over and under b.
func (f *frame) neighbours(b *block) (above, below *block) {
	for _, o := range f.blocks {
		if o == b || o.Omitted != "" || o.Box.OverlapX(b.Box) <= 0 {
			continue
		}
		if o.Box.CenterY() < b.Box.Y0 && (above == nil || o.Box.Y1 > above.Box.Y1) {
			above = o
		}
		if o.Box.CenterY() > b.Box.Y1 && (below == nil || o.Box.Y0 < below.Box.Y0) {
			below = o
		}
	}
	return above, below
}

// dropHeadingRuns leaves out runs of three or more candidates in one style with no text
// between them: they are a list of names or of contents.
func (f *frame) dropHeadingRuns(headings []*block) []*block {
	alike := func(a, b *block) bool {
		return b != nil && slices.Contains(headings, b) && lines.SameSize(sizeOf(a), sizeOf(b)) && mainLine(a.lines).Bold == mainLine(b.lines).Bold &&
			patterns.SectionDepth(a.lines[0].Lead()) == patterns.SectionDepth(b.lines[0].Lead())
	}
	inRun := map[*block]bool{}
	for _, b := range headings {
		if above, below := f.neighbours(b); alike(b, above) && alike(b, below) && sizeOf(b) < 2*f.body.size {
			inRun[above], inRun[b], inRun[below] = true, true, true
		}
	}
	return slices.DeleteFunc(headings, func(b *block) bool { return inRun[b] })
}

// dropBylines leaves out a candidate that heads nothing: plain type between a
// larger title and the next heading, or the end of the page, is an author or a date.
func (f *frame) dropBylines(headings []*block) []*block {
	slices.SortStableFunc(headings, func(a, b *block) int { return cmp.Compare(b.Box.Y0, a.Box.Y0) })
	var bylines []*block
	for _, b := range headings {
		above, below := f.neighbours(b)
		// A centred line may have the next heading off to its left.
		if below != nil {
			if between, _ := f.neighbours(below); between != nil && between.Box.Y0 > b.Box.Y1 {
				below = between
			}
		}
		head := b.lines[0]
		underTitle := slices.Contains(headings, above) && (sizeOf(above) > largerSize*sizeOf(b) || lines.SameSize(sizeOf(above), sizeOf(b)))
		headsNothing := below == nil || slices.Contains(bylines, below) || below.Box.Y0-b.Box.Y1 > headingReach*head.Size ||
			slices.Contains(headings, below) && (sizeOf(below) > 0.97*sizeOf(b) || mainLine(below.lines).Bold && !head.Bold)
		if underTitle && headsNothing && patterns.SectionDepth(head.Lead()) == 0 && !patterns.IsChapterWord(above.lines[0].Lead()) && patterns.SectionDepth(above.text()) == 0 {
			bylines = append(bylines, b)
		}
	}
	return slices.DeleteFunc(headings, func(b *block) bool { return slices.Contains(bylines, b) })
}

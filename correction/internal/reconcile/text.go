package reconcile

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"vlmocr/document"
	"vlmocr/internal/text/unicodes"
	"vlmocr/internal/text/worddiff"
)

const (
	// minProseWords in a row are a sentence, and no formula's letters.
	minProseWords = 4
	// marginShare of a page's height, at the top and the bottom, holds its running heads.
	marginShare = 0.15
)

// fixText rebuilds a block's or a cell's text, of which some words are paired.
func (c *comparison) fixText(start, end int) {
	b := c.read[start].Block
	var out []worddiff.Word
	for i := start; ; i++ {
		gapEnd := i
		for gapEnd < end && c.OfA[gapEnd] == worddiff.None {
			gapEnd++
		}
		before, after := worddiff.None, worddiff.None
		if i > start {
			before = c.OfA[i-1]
		}
		if gapEnd < end {
			after = c.OfA[gapEnd]
		}
		out = appendSpaced(out, c.fixGap(b, i, gapEnd, c.takeBetween(before, after))...)
		if i = gapEnd; i == end {
			break
		}
		out = appendSpaced(out, c.fixWord(i))
		c.keepInBody(b, c.layer[after].Block)
	}
	*c.read[start].Container = worddiff.Join(out)
}

// appendSpaced separates words that have come to stand side by side.
func appendSpaced(out []worddiff.Word, words ...worddiff.Word) []worddiff.Word {
	for _, w := range words {
		if len(out) > 0 && !unicodes.Unspaced(unicodes.First(w.Text.String())) && !unicodes.Unspaced(unicodes.Last(out[len(out)-1].Text.String())) {
			w.Space = cmp.Or(w.Space, " ")
		}
		out = append(out, w)
	}
	return out
}

// keepInBody undoes a model's taking a line from the middle of the page for a running head.
func (c *comparison) keepInBody(b, old *document.Block) {
	margin := marginShare * c.page.Height
	if b.Omitted != "" && old.Box.Y1 > margin && old.Box.Y0 < c.page.Height-margin {
		b.Type, b.Omitted = document.Paragraph, ""
	}
}

// fixWord gives a paired word the layer's characters, in the model's style.
func (c *comparison) fixWord(i int) worddiff.Word {
	word, printed := c.read[i], c.layer[c.OfA[i]]
	before, after := word.Text.String(), printed.Text.String()
	// A picture doesn't show where a link leads.
	isLink := slices.ContainsFunc(printed.Text, func(s document.Span) bool { return s.Link != "" })
	switch {
	case word.Math || before == after && !isLink:
	case len(word.Text) == 1 && len(printed.Text) == 1 && !word.Text[0].Math:
		style := word.Text[0].Style
		style.Link = cmp.Or(printed.Text[0].Link, style.Link)
		word.Text = document.Text{{Text: after, Style: style}}
	default:
		word.Text = printed.Text
	}
	record(word.Block, before, word.Text.String())
	return word
}

// takeBetween gives the layer's unpaired words that follow one word and precede
// another, within their own texts.
func (c *comparison) takeBetween(before, after int) (words []worddiff.Word) {
	// A word that became a marker has no text of the model's in which to gather its neighbours.
	passable := func(j, beside int) bool {
		return j >= 0 && j < len(c.layer) && c.layer[j].Container != nil && c.layer[j].Container == c.layer[beside].Container &&
			!c.used[j] && (c.OfB[j] == worddiff.None || c.read[c.OfB[j]].Container == nil)
	}
	take := func(j int) {
		if c.used[j] = true; c.OfB[j] == worddiff.None {
			words = append(words, c.layer[j])
		}
	}
	for j := before + 1; before != worddiff.None && passable(j, before); j++ {
		take(j)
	}
	from := after
	for after != worddiff.None && passable(from-1, after) {
		from--
	}
	for j := from; j < after; j++ {
		take(j)
	}
	return words
}

// fixGap chooses between the model's words from start to end and the layer's.
func (c *comparison) fixGap(b *document.Block, start, end int, printed []worddiff.Word) []worddiff.Word {
	read := c.read[start:end]
	garbled := slices.ContainsFunc(printed, isGarbled)
	chosen := printed
	switch {
	case len(read) == 0 && garbled:
		c.page.Degrade(lostGarbled)
		chosen = slices.DeleteFunc(printed, isGarbled)
	case len(read) == 0 && len(printed) == 1 && b.Marker != "" && (start == 0 || c.read[start-1].Container != &b.Text) && !worddiff.IsAlphanumeric(printed[0].Key):
		return nil // the bullet, which is the block's marker now
	case garbled || slices.ContainsFunc(read, isMath):
		chosen = withDroppedProse(read, printed)
	case len(read) > 0 && len(printed) == 0 && c.fromPixels(start, end):
		return read
	}
	record(b, worddiff.Join(read).String(), worddiff.Join(chosen).String())
	return chosen
}

// withDroppedProse keeps the model's words, which the layer cannot check, and puts
// around them the sentences of the layer's that they plainly lack.
func withDroppedProse(read, printed []worddiff.Word) []worddiff.Word {
	have := strings.ToLower(worddiff.Join(read).String())
	lacks := func(run []worddiff.Word) bool {
		found := 0
		for _, w := range run {
			if strings.Contains(have, w.Key) {
				found++
			}
		}
		return len(run) >= minProseWords && 2*found < len(run)
	}
	head, tail := 0, len(printed)
	for head < len(printed) && isProse(printed[head]) {
		head++
	}
	for tail > head && isProse(printed[tail-1]) {
		tail--
	}
	if lacks(printed[:head]) {
		read = slices.Concat(printed[:head], read)
	}
	if lacks(printed[tail:]) {
		read = slices.Concat(read, printed[tail:])
	}
	return read
}

// isProse reports whether a word is neither a variable, a number nor a sign.
func isProse(w worddiff.Word) bool {
	isLetters := strings.TrimFunc(w.Key, unicode.IsLetter) == "" && !isGarbled(w)
	return isLetters && (len([]rune(w.Key)) > 1 || unicodes.Unspaced(unicodes.First(w.Key)))
}

// hasProse reports whether most of some words are prose.
func hasProse(words []worddiff.Word) bool {
	prose := 0
	for _, w := range words {
		if isProse(w) {
			prose++
		}
	}
	return 2*prose > len(words)
}

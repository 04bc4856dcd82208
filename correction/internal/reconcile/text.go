package reconcile

import (
	"cmp"
	"slices"
	"strings"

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

// piece is the model's words from start to end, and the layer's in their place:
// either a pair of words, or the unpaired ones between two pairs.
type piece struct {
	start, end int
	printed    []int
	paired     bool
}

// fixText rebuilds a block's or a cell's text, of which some words are paired. Equal
// words divide it into stretches, and each stretch is decided as a whole.
func (c *comparison) fixText(start, end int) {
	var out []worddiff.Word
	var stretch []piece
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
		stretch = append(stretch, piece{start: i, end: gapEnd, printed: c.takeBetween(before, after, c.read[start].Block)})
		if i = gapEnd; i == end {
			break
		}
		c.keepInBody(c.read[i].Block, c.layer[after].Block)
		if !c.isExact(i) || c.read[i].Math || c.layer[after].Math {
			stretch = append(stretch, piece{i, i + 1, []int{after}, true})
			continue
		}
		out, stretch = appendSpaced(appendSpaced(out, c.fixStretch(c.read[start].Block, stretch)...), c.fixWord(i)), nil
	}
	*c.read[start].Container = worddiff.Join(appendSpaced(out, c.fixStretch(c.read[start].Block, stretch)...))
}

func (c *comparison) fixStretch(b *document.Block, stretch []piece) (out []worddiff.Word) {
	read := c.read[stretch[0].start:stretch[len(stretch)-1].end]
	var printed []int
	for _, p := range stretch {
		printed = append(printed, p.printed...)
	}
	if chosen, decided := c.choose(read, printed); decided {
		record(b, worddiff.Join(read).String(), worddiff.Join(chosen).String())
		return chosen
	}
	for _, p := range stretch {
		if p.paired {
			out = appendSpaced(out, c.fixWord(p.start))
		} else {
			out = appendSpaced(out, c.fixGap(b, p)...)
		}
	}
	return out
}

// choose decides between two readings where the layer is not simply right: in maths,
// in the codes of a symbol font, and in its spaces, which are guessed from gaps.
func (c *comparison) choose(read []worddiff.Word, indexes []int) (chosen []worddiff.Word, decided bool) {
	printed := pick(c.layer, indexes)
	switch {
	case len(read) == 0:
		return nil, false
	case slices.ContainsFunc(indexes, func(j int) bool { return c.printed[j].symbolic }) && hasWrongCodes(read, printed):
		return read, true
	case slices.ContainsFunc(read, isMath):
		return c.chooseMath(read, printed), true
	case len(read) == len(printed) || len(printed) == 0 || worddiff.Characters(read) != worddiff.Characters(printed):
		return nil, false
	case c.hasBetterSpaces(read, printed):
		return read, true
	}
	return printed, true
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
	if b.Omitted != "" && old.Box.Y1 > margin && old.Box.Y0 < c.page.Height-margin && !c.isPageNumber(old) {
		b.Type, b.Omitted = document.Paragraph, ""
	}
}

// Some fonts print a double quote as two single ones.
var doubleQuotes = strings.NewReplacer("‘‘", "“", "’’", "”", "``", "“", "''", "”")

// fixWord gives a paired word the layer's characters, in the model's style.
func (c *comparison) fixWord(i int) worddiff.Word {
	word, printed := c.read[i], c.layer[c.OfA[i]]
	before, after := word.Text.String(), printed.Text.String()
	if strings.ContainsAny(before, `"“”`) {
		printed.Text = slices.Clone(printed.Text)
		for i, span := range printed.Text {
			if !span.Math {
				printed.Text[i].Text = doubleQuotes.Replace(span.Text)
			}
		}
		after = printed.Text.String()
	}
	// A picture doesn't show where a link leads.
	isLink := slices.ContainsFunc(printed.Text, func(s document.Span) bool { return s.Link != "" })
	// Whether a hyphen at a line's end belongs to the word was only our guess.
	differsInHyphen := c.printed[c.OfA[i]].wraps && strings.ReplaceAll(before, "-", "") == strings.ReplaceAll(after, "-", "")
	switch {
	case (before == after && !printed.Math || differsInHyphen) && !isLink:
	case strings.Contains(before+after, " ") && c.hasBetterSpaces(c.read[i:i+1], []worddiff.Word{printed}):
	case len(word.Text) == 1 && c.hasBetterSpaces([]worddiff.Word{withPunctuationOf(printed, word)}, []worddiff.Word{printed}):
		word = withPunctuationOf(printed, word)
	case len(word.Text) == 1 && len(printed.Text) == 1 && !word.Text[0].Math && !printed.Text[0].Math:
		style := word.Text[0].Style
		style.Link = cmp.Or(printed.Text[0].Link, style.Link)
		word.Text = document.Text{{Text: after, Style: style}}
	default:
		word.Text = printed.Text
	}
	record(word.Block, before, word.Text.String())
	return word
}

// takeBetween returns the layer's unpaired words that follow one word and precede
// another, within their own texts. A figure keeps the labels that the model left out.
func (c *comparison) takeBetween(before, after int, into *document.Block) (taken []int) {
	// A word that became a marker has no text of the model's in which to gather its neighbours.
	passable := func(j, beside int) bool {
		return j >= 0 && j < len(c.layer) && c.layer[j].Container != nil && c.layer[j].Container == c.layer[beside].Container &&
			!c.used[j] && (c.OfB[j] == worddiff.None || c.read[c.OfB[j]].Container == nil) && !onPicture(c.layer[j])
	}
	take := func(j int) {
		if c.used[j] = true; c.OfB[j] == worddiff.None {
			taken = append(taken, j)
		}
	}
	for j := before + 1; before != worddiff.None && passable(j, before); j++ {
		take(j)
	}
	from := after
	for after != worddiff.None && passable(from-1, after) {
		from--
	}
	if marker := from - 1; marker >= 0 && c.isFree(marker) && c.layer[marker].Container == nil && c.layer[marker].Block == c.layer[after].Block && !onPicture(c.layer[marker]) {
		if before != worddiff.None || !worddiff.IsAlphanumeric(into.Marker) {
			take(marker)
		}
	}
	for j := from; j < after; j++ {
		take(j)
	}
	return taken
}

// fixGap chooses between unpaired words of the model's and the layer's.
func (c *comparison) fixGap(b *document.Block, gap piece) []worddiff.Word {
	read, printed := c.read[gap.start:gap.end], pick(c.layer, gap.printed)
	garbled := slices.ContainsFunc(printed, isGarbled)
	chosen := printed
	switch {
	case len(read) == 0 && garbled:
		c.page.Degrade(lostGarbled)
		chosen = slices.DeleteFunc(printed, isGarbled)
	case len(read) == 0 && len(printed) == 1 && b.Marker != "" && (gap.start == 0 || c.read[gap.start-1].Container != &b.Text) && printed[0].Characters() == "":
		return nil // the bullet, which is the block's marker now
	case garbled:
		chosen = withDroppedProse(read, printed)
	case len(printed) == 0 && worddiff.Characters(read) != "" && c.mayBeDrawn(gap.start, gap.end):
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
		found := count(run, func(w worddiff.Word) bool { return strings.Contains(have, w.Key) })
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

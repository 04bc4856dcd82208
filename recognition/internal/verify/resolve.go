package verify

import (
	"slices"

	"vlmocr/document"
	"vlmocr/internal/text/worddiff"
)

// by is the author of this package's corrections.
const by = "verification"

// Resolve takes the model's second reading of each crop. Where that agrees with OCR
// it replaces the first. It marks the other disputes, and returns their number.
func (c *Comparison) Resolve(crops []document.Box, answers [][]*document.Block, model string) (marked int) {
	// Backwards, so that the words before a change keep their places.
	for _, d := range slices.Backward(c.disputes) {
		var second []worddiff.Word
		if at := slices.IndexFunc(crops, func(crop document.Box) bool { return crop.Contains(d.box) }); at >= 0 {
			second = c.confirmed(d, worddiff.Words(answers[at]...))
		}
		if second == nil || !c.replace(d, second, document.SourceVLM, "left out at first: read again by "+model) {
			c.mark(d)
			marked++
		}
	}
	for _, b := range c.invented {
		b.Disputes = append(b.Disputes, document.Dispute{Box: b.Box, Model: b.PlainText()})
	}
	return marked + len(c.invented)
}

// AddMissingLines puts OCR's reading where the model has nothing for whole lines.
func (c *Comparison) AddMissingLines() {
	for _, d := range slices.Backward(c.disputes) {
		words := slices.Clone(c.seen[d.seen.start:d.seen.end])
		if len(words) < minWords+d.read.end-d.read.start {
			continue
		}
		for i := range words {
			words[i].Block = words[0].Block // lines join into a paragraph
		}
		d.read = span{}
		c.replace(d, words, document.SourceOCR, "left out by the model: read by local OCR")
	}
}

// confirmed returns the words of a second reading that are OCR's in a dispute, or
// nil if it differs from OCR in a number or in many words.
func (c *Comparison) confirmed(d dispute, second []worddiff.Word) []worddiff.Word {
	const minShare = 0.8
	// The whole lines tell one "12" from another.
	from, to := d.seen.start, worddiff.TextEnd(c.seen, d.seen.end-1)
	for from > 0 && c.seen[from-1].Block == c.seen[from].Block {
		from--
	}
	partners := worddiff.Match(c.seen[from:to], second).OfA[d.seen.start-from : d.seen.end-from]
	first, last, found, words := len(second), 0, 0, 0
	for i, j := range partners {
		w := c.seen[d.seen.start+i]
		if w.Characters() != "" {
			words++
		}
		if digits := digitsOf(w.Key); digits != "" && (j == worddiff.None || !agree(w, second[j])) {
			return nil
		}
		if j != worddiff.None {
			first, last, found = min(first, j), max(last, j), found+1
		}
	}
	if found == 0 || float64(found) < minShare*float64(words) || float64(words) < minShare*float64(last-first) || d.added && last-first >= len(partners) {
		return nil
	}
	return second[first : last+1]
}

// replace puts words in the place of the model's in a dispute. It reports false if
// that place is not in one text.
func (c *Comparison) replace(d dispute, words []worddiff.Word, source document.Source, route string) bool {
	words = slices.Clone(words)
	for i := range words {
		if i == 0 || words[i].Container != words[i-1].Container {
			words[i].Space = " "
		}
	}
	at, length := d.read.start, d.read.end-d.read.start
	if length == 0 {
		_, next := c.Neighbours(d.seen.start, d.seen.end)
		sameLine := func(i, j int) bool { return i >= 0 && j < len(c.seen) && c.seen[i].Block == c.seen[j].Block }
		switch {
		case d.after != worddiff.None && (sameLine(d.seen.start-1, d.seen.start) || next != worddiff.None && c.read[next].Container == c.read[d.after].Container):
			at = d.after
		case next != worddiff.None && sameLine(d.seen.end-1, d.seen.end):
			at = next
		case d.after != worddiff.None && next != worddiff.None && c.read[next].Block == c.read[d.after].Block:
			return false // a table's row
		default:
			c.insert(d, words, source, route)
			return true
		}
	}
	target := c.read[at]
	if target.Container == nil || length == 0 && target.Block.Table != nil || worddiff.TextEnd(c.read, at) < at+length {
		return false
	}
	start := at
	for start > 0 && c.read[start-1].Container == target.Container {
		start--
	}
	if at -= start; length == 0 && start+at == d.after {
		at++
	}
	now := worddiff.Words(&document.Block{Text: *target.Container})
	if at+length > len(now) {
		return false
	}
	before := worddiff.Join(now[at : at+length]).String()
	if length > 0 {
		words[0].Space = now[at].Space
	} else if at == 0 {
		now[0].Space = " "
	}
	target.Block.Edit(func(b *document.Block) {
		*target.Container = worddiff.Join(slices.Replace(now, at, at+length, words...))
		b.Corrections = append(b.Corrections, document.Correction{By: by, Before: before, After: worddiff.Join(words).String()})
	})
	return true
}

// insert adds words as blocks of their own, after the model's text that precedes them.
func (c *Comparison) insert(d dispute, words []worddiff.Word, source document.Source, route string) {
	at := 0
	if d.after != worddiff.None {
		at = slices.Index(c.page.Blocks, c.read[d.after].Block) + 1
	}
	for start, end := 0, 0; start < len(words); start, at = end, at+1 {
		for end = start; end < len(words) && words[end].Block == words[start].Block; {
			end++
		}
		b := &document.Block{Type: document.Paragraph, Box: d.box, Text: worddiff.Join(words[start:end]), Source: source, Doubt: document.DoubtScan, Route: route}
		if read := words[start].Block; read.Type == document.Heading {
			b.Type, b.Level = read.Type, read.Level
		}
		b.Corrections = []document.Correction{{By: by, After: b.Text.String()}}
		c.page.Blocks = slices.Insert(c.page.Blocks, at, b)
	}
}

// mark notes a dispute on the block that has the model's words, or else on the one before them.
func (c *Comparison) mark(d dispute) {
	b := c.blocks[0]
	read := c.read[d.read.start:d.read.end]
	if len(read) > 0 {
		b, read = read[0].Block, c.read[d.read.start:min(d.read.end, worddiff.TextEnd(c.read, d.read.start))]
	} else if d.after != worddiff.None {
		b = c.read[d.after].Block
	}
	seen := slices.Clone(c.seen[d.seen.start:d.seen.end])
	for i := 1; i < len(seen); i++ {
		if seen[i].Block != seen[i-1].Block {
			seen[i].Space = " "
		}
	}
	box := d.box.Intersect(c.page.Bounds())
	b.Disputes = slices.Insert(b.Disputes, 0, document.Dispute{Box: box, Model: worddiff.Join(read).String(), OCR: worddiff.Join(seen).String()})
}

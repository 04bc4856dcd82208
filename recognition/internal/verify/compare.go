package verify

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"vlmocr/document"
	"vlmocr/internal/text/worddiff"
)

const (
	// minWords that differ are a phrase, and no misreading by OCR.
	minWords = 3
	// minInventedWords make a sentence.
	minInventedWords = 6
	// minFoundShare of some words, found elsewhere in the other reading, are the same text in another order.
	minFoundShare = 0.6
	// marginShare of a page's height, at the top and the bottom, holds what a model may leave out.
	marginShare = 0.08
)

// Comparison is two readings of a page, and where they disagree.
type Comparison struct {
	page   *document.Page
	blocks []*document.Block
	// seen is OCR's words, and read the model's. OfA is for seen. Only equal words are paired.
	seen, read []worddiff.Word
	worddiff.Pairs
	disputes []dispute
	// invented are the model's blocks of which a complete witness has nothing.
	invented []*document.Block
}

// span is the words from start up to end.
type span struct{ start, end int }

// dispute is OCR's words, and the model's in their place.
type dispute struct {
	seen, read span
	// after is the model's word that precedes the place, or worddiff.None.
	after int
	box   document.Box
	// added says that the model has words in the middle of a line that OCR lacks.
	added bool
}

// Compare finds the numbers and lines in a model's blocks that a confident witness contradicts.
func Compare(page *document.Page, blocks []*document.Block, witness Witness) *Comparison {
	c := &Comparison{page: page, blocks: blocks, seen: worddiff.Words(witness.lines...), read: worddiff.Words(blocks...)}
	c.Pairs = worddiff.Match(c.seen, c.read)
	known := map[*document.Block]bool{}
	for i, j := range c.OfA {
		if j == worddiff.None {
			continue
		}
		known[c.read[j].Block] = true
		if !agree(c.seen[i], c.read[j]) {
			c.Unpair(i)
		}
	}
	added := c.unpairAroundAdditions()
	spare := worddiff.Bag{}
	for j, w := range c.read {
		if c.OfB[j] == worddiff.None {
			spare[w.Key]++
		}
	}
	for start, end := 0, 0; start < len(c.seen); start = end + 1 {
		for end = start; end < len(c.seen) && c.OfA[end] == worddiff.None; {
			end++
		}
		d := c.locate(span{start, end})
		if d.added = slices.Contains(added[start:end], true); d.added || start < end && c.isDisputed(d, spare) {
			c.disputes = append(c.disputes, d)
		}
	}
	if witness.complete {
		c.findInvented(known, witness)
	}
	return c
}

// unpairAroundAdditions finds neighbours on a confident line between which the model has
// a number or a phrase. It unpairs them, and flags the first of each two.
func (c *Comparison) unpairAroundAdditions() []bool {
	added, seen := make([]bool, len(c.seen)), worddiff.Characters(c.seen)
	for i := 1; i < len(c.seen); i++ {
		left, right, line := c.OfA[i-1], c.OfA[i], c.seen[i].Block
		if left == worddiff.None || right <= left+1 || line != c.seen[i-1].Block || line.Confidence < minScore ||
			c.read[left].Container != c.read[right].Container || slices.Max(c.OfB[left+1:right]) != worddiff.None {
			continue
		}
		// OCR may skip a formula, a raised mark or a lone digit, or put a word on another line.
		words := slices.DeleteFunc(slices.Clone(c.read[left+1:right]), func(w worddiff.Word) bool {
			return w.Math || w.Text[0].Sup || w.Text[0].Sub || len(w.Characters()) < 2
		})
		isNumber := func(w worddiff.Word) bool { return digitsOf(w.Key) == w.Key }
		if (len(words) >= minWords || slices.ContainsFunc(words, isNumber)) && !strings.Contains(seen, worddiff.Characters(words)) {
			c.Unpair(i - 1)
			c.Unpair(i)
			added[i-1] = true
		}
	}
	return added
}

var number = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\W?(-)?\W?(\d[\d.,]*\d|\d)\W*$`) })

// agree reports whether two words are equal, as far as OCR can tell. It may miss a
// sign, a point or an amount's brackets, or take a point for a comma, but seldom adds one.
func agree(seen, read worddiff.Word) bool {
	if seen.Key != read.Key {
		return false
	}
	plain := strings.NewReplacer("−", "-", "–", "-", ",", ".")
	a, b := plain.Replace(seen.Text.String()), plain.Replace(worddiff.Printed(read.Text))
	x, y := number().FindStringSubmatch(a), number().FindStringSubmatch(b)
	if x == nil || y == nil {
		return true
	}
	lostBrackets := read.Block.Table != nil && a[0] == '(' && strings.HasSuffix(a, ")") && !strings.ContainsAny(b, "()-")
	return (!strings.Contains(x[2], ".") || x[2] == y[2]) && (a[0] != '-' || strings.Contains(b, "-")) && !lostBrackets
}

// locate finds the model's words in the place of some of OCR's.
func (c *Comparison) locate(seen span) dispute {
	d := dispute{seen: seen}
	d.after, _ = c.Neighbours(seen.start, seen.end)
	if across := c.Across(seen.start, seen.end); len(across) > 0 {
		d.read = span{across[0], across[0] + 1}
		for d.read.end-d.read.start < len(across) && across[d.read.end-d.read.start] == d.read.end {
			d.read.end++
		}
	}
	for _, w := range c.seen[seen.start:seen.end] {
		d.box = d.box.Union(w.Block.Box)
	}
	return d
}

func (c *Comparison) isDisputed(d dispute, spare worddiff.Bag) bool {
	read := c.read[d.read.start:d.read.end]
	seen := slices.DeleteFunc(slices.Clone(c.seen[d.seen.start:d.seen.end]), func(w worddiff.Word) bool {
		return w.Block.Confidence < minScore || w.Characters() == "" || c.mayBeLeftOut(w.Block) && len(read) == 0
	})
	hasMath := slices.ContainsFunc(read, func(w worddiff.Word) bool { return w.Math })
	if len(seen) == 0 || hasMath && worddiff.NewBag(seen).Len() < minInventedWords+len(worddiff.Characters(read)) {
		return false // OCR cannot read a formula, and makes at most a word of each symbol
	}
	all, other := worddiff.Characters(c.seen[d.seen.start:d.seen.end]), worddiff.Characters(read)
	if len(seen) == 1 && len(read) == 1 && seen[0].Key == read[0].Key {
		return true // in a sign or a point
	}
	missing, digits := 0, lookAlikes.Replace(other)
	for _, w := range seen {
		isNumber := strings.ContainsFunc(w.Key, unicode.IsDigit) && !strings.ContainsFunc(lookAlikes.Replace(w.Key), unicode.IsLetter)
		switch {
		case spare[w.Key] > 0 && !isNumber, spare[w.Key] > 0 && len(read) == 0:
		case isNumber && len(w.Key) == 1 && len(read) == 0 && len(w.Block.Text.String()) < 3: // may be a speck
		case isNumber && digitsOf(all) != digitsOf(other) && (len(seen) == 1 && len(read) == 1 || !strings.Contains(digits, lookAlikes.Replace(w.Key))):
			if lookAlikes.Replace(all) != digits {
				return true
			}
		case !strings.Contains(other, w.Key):
			missing++
		}
	}
	wholeLine := len(read) == 0 && len(seen) > 1 && len(worddiff.Words(seen[0].Block)) == len(seen)
	return (missing >= minWords || wholeLine) && float64(missing) > (1-minFoundShare)*float64(len(seen)) && !worddiff.Similar(all, other)
}

// lookAlikes are the letters that OCR takes for digits, and the reverse.
var lookAlikes = strings.NewReplacer("o", "0", "l", "1", "i", "1")

func digitsOf(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsDigit(r) {
			return r
		}
		return -1
	}, s)
}

// mayBeLeftOut reports whether a line is a running head, a page number or a figure's label.
func (c *Comparison) mayBeLeftOut(line *document.Block) bool {
	const maxHeadWords = 8
	margin := marginShare * c.page.Height
	inMargin := line.Box.Y1 < margin || line.Box.Y0 > c.page.Height-margin
	return inMargin && len(strings.Fields(line.Text.String())) <= maxHeadWords || slices.ContainsFunc(c.blocks, func(b *document.Block) bool {
		return b.Type == document.Figure && b.Box.Holds(line.Box) && !b.Box.Contains(c.page.Bounds())
	})
}

func (c *Comparison) findInvented(known map[*document.Block]bool, witness Witness) {
	seen := worddiff.NewBag(worddiff.Words(witness.lines...))
	for _, d := range c.disputes {
		for _, w := range c.read[d.read.start:d.read.end] {
			known[w.Block] = true
		}
	}
	for _, b := range c.blocks {
		words := worddiff.NewBag(worddiff.Words(b))
		if !known[b] && words.Len() >= minInventedWords && words.ShareIn(seen) < minFoundShare {
			c.invented = append(c.invented, b)
		}
	}
}

// Crops returns the areas that hold the disputes, in whole lines. Neighbours share one.
func (c *Comparison) Crops() (crops []document.Box) {
	for _, d := range c.disputes {
		if last := len(crops) - 1; last >= 0 && crops[last].Touches(d.box) {
			crops[last] = crops[last].Union(d.box)
		} else {
			crops = append(crops, d.box)
		}
	}
	return crops
}

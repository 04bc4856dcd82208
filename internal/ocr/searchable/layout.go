package searchable

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"vlmocr/document"
	"vlmocr/internal/geometry"
	"vlmocr/internal/text/unicodes"
)

// layOut returns the words that the file lacks, and how many of them have no slot.
func (a *aligner) layOut() (words []document.PlacedWord, unplaced int) {
	smallSize := a.smallSize()
	for start, end := 0, 0; start < len(a.tokens); start = end {
		first := a.tokens[start]
		for end = start + 1; end < len(a.tokens) && slices.Equal(a.tokens[end].slots, first.slots) && (first.slots != nil || a.tokens[end].source == first.source); {
			end++
		}
		tokens := a.tokens[start:end]
		switch {
		case first.slots == nil && a.keepsUnplaced(first.source):
			words, unplaced = append(words, a.flow(tokens, words, smallSize)...), unplaced+len(tokens)
		case first.slots == nil, a.slots[first.slots[0]].inFile:
		case len(first.slots) == 2 && a.slots[first.slots[0]].endsLine:
			words = append(words, hyphenate(first, a.slots[first.slots[0]], a.slots[first.slots[1]])...)
		default:
			words = append(words, a.divide(span(a.slots[first.slots[0]], a.slots[first.slots[len(first.slots)-1]]), tokens)...)
		}
	}
	for i := range words {
		words[i] = rounded(words[i])
	}
	return words, unplaced
}

// keepsUnplaced reports whether a block's words are surely missing from the file. Among a
// page's own text, one that fits nowhere is more likely another spelling of what is there.
func (a *aligner) keepsUnplaced(b *document.Block) bool {
	return a.page.Layer.Scan || b.Source == document.SourceOCR || b.Doubt == document.DoubtPicture || b.Doubt == document.DoubtGarbled || b.Doubt == document.DoubtScan
}

// span returns the place that two slots of a line cover, with all between them.
func span(first, last slot) document.PlacedWord {
	along, _ := geometry.Offset(first.PlacedWord, last.PlacedWord)
	width := first.Box.Width()
	return geometry.Section(first.PlacedWord, min(0, along+(width-last.Box.Width())/2), max(width, along+(width+last.Box.Width())/2))
}

// hyphenate writes a word as it is printed, in two parts. Viewers join them in a search.
func hyphenate(t token, head, tail slot) []document.PlacedWord {
	characters := []rune(t.text)
	const hyphenEms = 0.3
	headWidth := max(0, head.Box.Width()-hyphenEms*head.Box.Height())
	wanted, cut := ems(t.text)*headWidth/(headWidth+tail.Box.Width()), 1
	for i := 2; i < len(characters); i++ {
		if math.Abs(ems(string(characters[:i]))-wanted) < math.Abs(ems(string(characters[:cut]))-wanted) {
			cut = i
		}
	}
	if read := strings.TrimRight(head.Text, "-‐\u00ad"); read != "" && len(read) < len(t.text) && strings.HasPrefix(t.text, read) {
		cut = len([]rune(read))
	}
	if characters[cut] == '-' && cut+1 < len(characters) {
		cut++
	}
	head.Text, head.Glued = string(characters[:cut]), t.glued
	if unicodes.Alphanumeric(characters[cut-1]) {
		head.Text += "-"
	}
	tail.Text, tail.Glued = string(characters[cut:]), false
	return []document.PlacedWord{head.PlacedWord, tail.PlacedWord}
}

const (
	// flowSize, in points, is that of words with no known place.
	flowSize = 10
	// betweenLines is the size, as a share of a line's, that fits under it.
	betweenLines = 0.4
	flowLeading  = 1.2
)

// flow sets tokens that have no slot in lines: in their block if that has a box of its own,
// or else in small type under the last word.
func (a *aligner) flow(tokens []token, before []document.PlacedWord, smallSize float64) (words []document.PlacedWord) {
	page, turn := a.page, a.page.Layer.Turn
	if len(before) > 0 {
		turn = turnOf(before[len(before)-1])
	}
	upright := func(b document.Box) document.Box { return turn.Upright(b, page.Width, page.Height) }
	whole := upright(page.Bounds())
	whole = whole.Grow(-min(whole.Width(), whole.Height()) / 50)
	total, widest := 0.0, 0.0
	for _, t := range tokens {
		total, widest = total+ems(t.text)+spaceEms, max(widest, ems(t.text))
	}
	area, size := upright(tokens[0].area).Intersect(whole), float64(flowSize)
	x, y := area.X0, area.Y0
	follows := len(before) > 0 && (area == whole || area.Holds(upright(bounds(before[len(before)-1]))))
	if area.Area() == 0 {
		area, follows, x, y = whole, len(before) > 0, whole.X0, whole.Y0
	}
	if follows {
		last := upright(bounds(before[len(before)-1]))
		area, x, y, size = whole, max(last.X0, whole.X0), max(last.Y1, whole.Y0), cmp.Or(smallSize, last.Height())
	}
	// Wrapping wastes less than half of the lines.
	size = min(size, area.Width()/widest, area.Height()/2, math.Sqrt(area.Area()/(4*flowLeading*total)))
	var boxes []document.Box
	for _, t := range tokens {
		if !t.glued && len(boxes) > 0 {
			x += spaceEms * size
		}
		width := ems(t.text) * size
		if x+width > area.X1 && x > area.X0 {
			x, y = area.X0, y+flowLeading*size
		}
		boxes, x = append(boxes, document.Box{X0: x, Y0: y, X1: x + width, Y1: y + size}), x+width
	}
	overflow := max(0, y+size-whole.Y1)
	for i, box := range boxes {
		if box.Y0, box.Y1 = box.Y0-overflow, box.Y1-overflow; a.rightToLeft {
			box.X0, box.X1 = area.X0+area.X1-box.X1, area.X0+area.X1-box.X0
		}
		w := geometry.PlaceWord(tokens[i].text, turn.Displayed(box, page.Width, page.Height), turn, identity)
		w.Glued = tokens[i].glued
		words = append(words, w)
	}
	return words
}

// smallSize returns the size that fits between the page's lines, or 0 if no slot is taken.
func (a *aligner) smallSize() float64 {
	var sizes []float64
	for _, s := range a.slots {
		if s.taken {
			sizes = append(sizes, s.Box.Height())
		}
	}
	if len(sizes) == 0 {
		return 0
	}
	return betweenLines * percentile(sizes, 0.5)
}

// rounded rounds as JSON does, so that a page from a checkpoint gives the same file.
func rounded(w document.PlacedWord) document.PlacedWord {
	for _, v := range []*float64{&w.Box.X0, &w.Box.Y0, &w.Box.X1, &w.Box.Y1, &w.Angle} {
		*v = math.Round(*v*100)/100 + 0 // adding 0 turns negative zero into zero
	}
	return w
}

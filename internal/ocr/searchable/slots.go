package searchable

import (
	"math"
	"slices"

	"vlmocr/document"
	"vlmocr/internal/geometry"
	"vlmocr/internal/text/worddiff"
)

// aligner holds one page's tokens and slots.
type aligner struct {
	page        *document.Page
	tokens      []token
	slots       []slot
	rightToLeft bool
}

// slot is the place of a printed word. Its Text is empty if that is not known. The slots of
// a line are consecutive, in reading order.
type slot struct {
	document.PlacedWord
	word worddiff.Word
	// endsLine marks the last word before the line's end, a gutter or the next cell.
	endsLine bool
	// gap is the space before the next word of the line.
	gap float64
	// inFile says that the file has the word already, so that it must not be added.
	inFile bool
	taken  bool
}

// maxWordGap, in ems, is wider than the spaces of most justified lines.
const maxWordGap = 0.9

// addLayer adds the words that the file has already. Those in any but the given blocks are spoken for.
func (a *aligner) addLayer(blocks []*document.Block) {
	a.addSlots(layerWords(a.page, isReliable), true)
	for _, b := range a.page.Blocks {
		if b.Source != document.SourceText || b.PlainText() == "" || slices.Contains(blocks, b) {
			continue
		}
		for i := range a.slots {
			a.slots[i].taken = a.slots[i].taken || b.Box.Holds(a.slots[i].Box)
		}
	}
}

// addSlots adds the words that no earlier slot covers. A line's words must be consecutive.
func (a *aligner) addSlots(words []document.PlacedWord, inFile bool) {
	earlier := geometry.NewIndex(a.page.Bounds(), len(a.slots), func(i int) document.Box { return bounds(a.slots[i].PlacedWord) })
	words = slices.DeleteFunc(slices.Clone(words), func(w document.PlacedWord) bool {
		box, covered := bounds(w), 0.0
		for i := range earlier.Touching(box) {
			covered += box.Intersect(bounds(a.slots[i].PlacedWord)).Area()
		}
		return !(w.Box.Area() > 0) || covered > box.Area()/2
	})
	for start, end := 0, 0; start < len(words); start = end {
		for end = start + 1; end < len(words) && areNeighbours(words[end-1], words[end]); {
			end++
		}
		line := words[start:end]
		if along, _ := geometry.Offset(line[0], line[len(line)-1]); along < 0 != a.rightToLeft {
			slices.Reverse(line)
		}
		a.addLine(line, inFile)
	}
}

func areNeighbours(a, b document.PlacedWord) bool {
	return geometry.OnOneLine(a, b) && gapBetween(a, b) < maxWordGap*a.Box.Height()
}

func gapBetween(a, b document.PlacedWord) float64 {
	along, _ := geometry.Offset(a, b)
	return max(0, math.Abs(along)-(a.Box.Width()+b.Box.Width())/2)
}

// addLine cuts the words into slots in the way that the page's text is cut into tokens.
func (a *aligner) addLine(words []document.PlacedWord, inFile bool) {
	line, first := &document.Block{}, len(a.slots)
	for _, w := range words {
		tokens := split(w.Text)
		if len(tokens) == 0 {
			a.slots = append(a.slots, slot{PlacedWord: w, inFile: inFile})
		}
		for i, part := range a.divide(w, tokens) {
			word := tokens[i].Word
			word.Block, word.Container = line, &line.Text
			a.slots = append(a.slots, slot{PlacedWord: part, word: word, inFile: inFile})
		}
	}
	for i := first; i+1 < len(a.slots); i++ {
		a.slots[i].gap = gapBetween(a.slots[i].PlacedWord, a.slots[i+1].PlacedWord)
	}
	a.slots[len(a.slots)-1].endsLine = true
}

// divide shares a place among tokens, by their widths.
func (a *aligner) divide(place document.PlacedWord, tokens []token) []document.PlacedWord {
	starts, total := make([]float64, len(tokens)), 0.0
	for i, t := range tokens {
		if i > 0 && !t.glued {
			total += spaceEms
		}
		starts[i], total = total, total+ems(t.text)
	}
	parts := make([]document.PlacedWord, len(tokens))
	for i, t := range tokens {
		from, to := starts[i], starts[i]+ems(t.text)
		if a.rightToLeft {
			from, to = total-to, total-from
		}
		parts[i] = geometry.Section(place, from/total*place.Box.Width(), to/total*place.Box.Width())
		parts[i].Text, parts[i].Glued = t.text, t.glued
	}
	return parts
}

// lacksSlots reports whether the tokens that are left need clearly more room than the free slots have.
func (a *aligner) lacksSlots() bool {
	const slack, spareEms = 1.2, 2
	var needed, free float64
	for _, t := range a.tokens {
		if t.slots == nil {
			needed += ems(t.text)
		}
	}
	for _, s := range a.slots {
		if !s.taken && !s.inFile {
			free += s.Box.Width() / s.Box.Height()
		}
	}
	return needed > 0 && free == 0 && !slices.ContainsFunc(a.slots, func(s slot) bool { return s.taken && !s.inFile }) || needed > slack*free+spareEms
}

// turnOf returns the quarter turn that is nearest to a word's direction.
func turnOf(w document.PlacedWord) document.Turn {
	return document.Turn(int(math.Round(w.Angle/90)) & 3)
}

// bounds returns a word's box on the page, as if its line were not skewed.
func bounds(w document.PlacedWord) document.Box {
	if turnOf(w)%2 == 1 {
		return geometry.BoxAround(w.Box.CenterX(), w.Box.CenterY(), w.Box.Height(), w.Box.Width())
	}
	return w.Box
}

func identity(x, y float64) (float64, float64) { return x, y }

// layerWords returns some words of the text layer, and joins those that differ only in style.
func layerWords(page *document.Page, wanted func(*document.Word) bool) (words []document.PlacedWord) {
	var last document.Word
	for _, w := range page.Layer.Words {
		if !wanted(&w) {
			continue
		}
		if w.Glued && len(words) > 0 && w.Turn == last.Turn && w.Box.Grow(w.Size/4).Touches(last.Box) {
			w.Text, w.Box, words = last.Text+w.Text, last.Box.Union(w.Box), words[:len(words)-1]
		}
		words, last = append(words, geometry.PlaceWord(w.Text, w.Box, w.Turn, identity)), w
	}
	return words
}

package assemble

import (
	"math"
	"slices"
	"strings"
	"unicode"

	"vlmocr/document"
	"vlmocr/internal/text/patterns"
	"vlmocr/internal/text/unicodes"
)

// maxAsideBlocks is how many blocks of a sidebar or an imprint may stand between
// the parts of a paragraph.
const maxAsideBlocks = 30

// runningText lists the blocks that a paragraph may be cut by, with an empty entry
// wherever a page is missing.
func runningText(pages []*document.Page) (blocks []placed) {
	for i, page := range pages {
		if i > 0 && page.Number != pages[i-1].Number+1 || len(page.Blocks) == 0 {
			blocks = append(blocks, placed{})
		}
		for _, b := range page.Blocks {
			if b.Omitted == "" && b.Type != document.Footnote {
				blocks = append(blocks, placed{Block: b, page: page})
			}
		}
	}
	return blocks
}

// joinAroundAsides joins the parts of a paragraph between which a sidebar, a note in
// the margin or a first page's imprint is read.
func joinAroundAsides(pages []*document.Page) {
	blocks := runningText(pages)
	for i, prev := range blocks {
		isCutOff := prev.Block != nil && (prev.Type == document.Paragraph || prev.Type == document.List) && prev.Look != nil && prev.Look.Open && prev.Look.Lines > 1
		if !isCutOff || prev.Unfinished || patterns.EndsSentence(plainEnd(prev.Text)) {
			continue
		}
		for n, next := range blocks[i+1 : min(len(blocks), i+1+maxAsideBlocks)] {
			if next.Block == nil || next.page.Number > prev.page.Number+1 || next.Table == nil && (next.Unfinished && !isSetAlike(prev, next) || next.Continues) {
				break
			}
			if isSetAlike(prev, next) {
				if n > 0 && next.Type == document.Paragraph && patterns.StartsLower(next.Text.String()) {
					prev.Unfinished, next.Continues = true, true
				}
				break
			}
			// A heading ends the paragraph for good, unless it is the sidebar's.
			if next.Type == document.Heading && (next.page != prev.page || next.Box.OverlapX(prev.Box) > 0 && next.Box.Y0 > prev.Box.Y0) {
				break
			}
		}
	}
}

// isSetAlike reports whether next is text in the size and the column width of prev.
func isSetAlike(prev, next placed) bool {
	if next.Look == nil || next.Type != document.Paragraph && next.Type != document.List || math.Abs(prev.Look.Size-next.Look.Size) > 0.04*prev.Look.Size {
		return false
	}
	before, _ := upright(prev.page, prev.Block)
	after, _ := upright(next.page, next.Block)
	if next.Look.Lines == 1 {
		return patterns.StartsLower(next.Text.String()) || math.Abs(before.X0-after.X0) < 3*prev.Look.Size
	}
	return math.Abs(before.Width()-after.Width()) < 0.15*before.Width()
}

// separateLanguages undoes the joins between parallel columns in two languages.
func separateLanguages(pages []*document.Page) {
	const maxColumns = 8 // a page with more joins has scattered labels
	var prev placed
	checked := map[*document.Page]int{}
	for _, next := range runningText(pages) {
		if next.Block == nil || next.Table != nil {
			continue
		}
		if next.Continues && prev.Block != nil && prev.Box.OverlapX(next.Box) < 0 && checked[next.page] < maxColumns {
			if checked[next.page]++; differInLanguage(columnWords(prev), columnWords(next)) {
				prev.Unfinished, next.Continues = false, false
			}
		}
		if next.Unfinished {
			prev = next
		}
	}
}

// wordCounts is how often each word occurs in a text.
type wordCounts struct {
	of    map[string]int
	total int
}

// columnWords counts the words of the text that is over and under a block.
func columnWords(p placed) wordCounts {
	const enough = 2000
	counts := wordCounts{of: map[string]int{}}
	for _, b := range p.page.Blocks {
		if counts.total > enough {
			break
		}
		if b.Omitted != "" || b.Box.OverlapX(p.Box) < b.Box.Width()/2 {
			continue
		}
		for word := range strings.FieldsFuncSeq(strings.ToLower(b.Text.String()), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsMark(r) }) {
			words := []string{word}
			if unicodes.Unspaced(unicodes.First(word)) {
				words = strings.Split(word, "")
			}
			for _, w := range words {
				counts.of[w]++
				counts.total++
			}
		}
	}
	return counts
}

// differInLanguage reports whether two texts share next to none of their words. Texts
// in one language share a fifth or more, through its articles and prepositions.
func differInLanguage(a, b wordCounts) bool {
	const minWords, maxShared = 50, 0.06
	if min(a.total, b.total) < minWords {
		return false
	}
	shared := 0
	for word, n := range a.of {
		shared += min(n*b.total, b.of[word]*a.total)
	}
	return float64(shared) < maxShared*float64(a.total*b.total)
}

// lastNote is the footnote that ends a page, or nil.
func lastNote(page *document.Page) *document.Block {
	for _, b := range slices.Backward(page.Blocks) {
		if b.Type == document.Footnote && b.Omitted == "" {
			return b
		}
	}
	return nil
}

// findNoteRemainders makes a footnote of the small text at the foot of a page that
// goes on with the last note of the page before. It has no mark to be known by.
func findNoteRemainders(pages []*document.Page) {
	for i := 1; i < len(pages); i++ {
		page, note := pages[i], lastNote(pages[i-1])
		if page.Number != pages[i-1].Number+1 || note == nil || note.Look == nil || patterns.EndsSentence(note.Text.String()) || !note.Look.Open {
			continue
		}
		var last *document.Block
		for _, b := range page.Blocks {
			if b.Omitted == "" && b.Type != document.Footnote && !isMarginType(b) {
				last = b
			} else if b.Type == document.Footnote && b.Marker == "" {
				last = nil
				break
			}
		}
		if last == nil || last.Type != document.Paragraph || last.Look == nil || math.Abs(last.Look.Size-note.Look.Size) > 0.2 {
			continue
		}
		box, height := upright(page, last)
		if box.Y1 > lowEnoughForNote*height && last.Look.Size < 0.95*bodySize(pages[i-1:i+1]) && !patterns.IsSourceNote(last.Text.String()) {
			retype(last, document.Footnote, 0)
		}
	}
}

// lowEnoughForNote is the share of a page's height under which its footnotes end.
const lowEnoughForNote = 0.75

// joinNotes joins a footnote that has no mark to the one that a page or a column cuts off before it.
func joinNotes(pages []*document.Page) {
	var note placed
	for _, page := range pages {
		for _, rest := range page.Blocks {
			if rest.Type != document.Footnote || rest.Omitted != "" {
				continue
			}
			if note.Block != nil && rest.Marker == "" && (page.Number == note.page.Number+1 || page == note.page && rest.Box.OverlapX(note.Box) < 0) {
				isCutOff := !patterns.EndsSentence(note.Text.String()) && (note.Look == nil || note.Look.Open)
				if isCutOff || patterns.StartsLower(rest.Text.String()) && !patterns.HasAddress(note.Text.String()) {
					note.Unfinished, rest.Continues = true, true
				}
			}
			note = placed{Block: rest, page: page}
		}
	}
}

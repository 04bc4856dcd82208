// Package merge puts a model's blocks where they belong among a page's own.
//
// Start with [Region] and [Page], which swap blocks on a page. [ByText] finds the
// places when an answer doesn't name them, and [Stitch] joins the answers for
// tiles.
package merge

import (
	"slices"

	"vlmocr/document"
	"vlmocr/internal/text/worddiff"
	"vlmocr/recognition/internal/garbled"
)

// Match is some of a page's blocks, and what a model read in their place.
type Match struct{ Old, New []*document.Block }

// minFormulaShare of a formula's words must be in an answer that has no LaTeX.
const minFormulaShare = 0.5

// Answers reports whether New can stand for Old at all.
func (m Match) Answers() bool {
	words := worddiff.Words(m.New...)
	if m.Old[0].Type == document.Formula && !slices.ContainsFunc(words, func(w worddiff.Word) bool { return w.Math }) {
		return worddiff.NewBag(worddiff.Words(m.Old...)).ShareIn(worddiff.NewBag(words)) >= minFormulaShare
	}
	return len(words) > 0
}

// source is what a model's block has in common with the page's blocks.
type source struct {
	// blocks are the indexes of those that it copies, the main one first.
	blocks []int
	// unpaired counts its words that none of them has.
	unpaired int
}

func sources(old, read []*document.Block) []source {
	var oldWords []worddiff.Word
	var owner []int
	size := make([]int, len(old))
	for i, b := range old {
		words := worddiff.Words(garbled.Masked(b))
		oldWords, owner, size[i] = append(oldWords, words...), append(owner, slices.Repeat([]int{i}, len(words))...), len(words)
	}
	words := worddiff.Words(read...)
	partners := worddiff.Match(words, oldWords).OfA
	found := make([]source, len(read))
	for i, b := range read {
		shared := map[int]int{}
		for ; len(words) > 0 && words[0].Block == b; words, partners = words[1:], partners[1:] {
			if partners[0] == worddiff.None {
				found[i].unpaired++
			} else if o := owner[partners[0]]; shared[o] == 0 {
				found[i].blocks, shared[o] = append(found[i].blocks, o), 1
			} else {
				shared[o]++
			}
		}
		blocks := found[i].blocks
		slices.SortStableFunc(blocks, func(x, y int) int { return shared[y] - shared[x] })
		if len(blocks) > 1 {
			found[i].blocks = blocks[:1+len(slices.DeleteFunc(blocks[1:], func(o int) bool { return 2*shared[o] < size[o] }))]
		}
	}
	return found
}

// minRunOnWords beyond a readable block's own show that the model ran it together
// with the garbled one beside it.
const minRunOnWords = 3

// ByText shares out an answer that names no regions, and may be for the whole
// page, among the wanted blocks. What copies another block is dropped; what copies
// none goes by its place between those that do.
func ByText(page, wanted, read []*document.Block) []Match {
	p := placer{page: page, wanted: wanted, matchOf: map[int]*Match{}}
	found := sources(page, read)
	last := -1
	for i, b := range read {
		copies, target := found[i].blocks, -1
		if b.Omitted != "" {
			continue
		}
		if at := slices.IndexFunc(copies, p.isWanted); at >= 0 {
			target = copies[at]
		} else if len(copies) == 0 {
			target = p.byPosition(b, last, nextCopied(found[i:], last, len(page)))
		} else if found[i].unpaired >= minRunOnWords {
			target = p.garbledBeside(copies)
		}
		if len(copies) > 0 {
			last = slices.Max(copies)
		}
		if target >= 0 {
			p.give(b, target, copies)
			last = max(last, target)
		}
	}
	var matches []Match
	for _, m := range p.matches {
		slices.SortFunc(m.Old, func(x, y *document.Block) int { return slices.Index(page, x) - slices.Index(page, y) })
		matches = append(matches, *m)
	}
	return matches
}

// nextCopied is the first block after last that the rest of the answer copies.
func nextCopied(rest []source, last, none int) int {
	for _, s := range rest {
		if len(s.blocks) > 0 && s.blocks[0] > last {
			return s.blocks[0]
		}
	}
	return none
}

type placer struct {
	page, wanted []*document.Block
	matches      []*Match
	matchOf      map[int]*Match
}

func (p *placer) isWanted(i int) bool {
	return i >= 0 && i < len(p.page) && slices.Contains(p.wanted, p.page[i])
}

func (p *placer) isOpen(i int) bool { return p.isWanted(i) && p.matchOf[i] == nil }

// byPosition finds a position after one block and before another; -1 if there is none.
func (p *placer) byPosition(b *document.Block, after, before int) int {
	sameKind := func(i int) bool {
		old := p.page[i].Type
		return (old == document.Formula) == (b.Type == document.Formula) && (old == document.Figure) == (b.Type == document.Figure)
	}
	for i := after + 1; i < before; i++ {
		if p.isOpen(i) && sameKind(i) {
			return i
		}
	}
	if p.isWanted(after) {
		return after
	}
	for i := after + 1; i <= before; i++ {
		if p.isOpen(i) {
			return i
		}
	}
	for i := range p.page { // the model read the page in another order
		if p.isOpen(i) && sameKind(i) {
			return i
		}
	}
	return -1
}

func (p *placer) garbledBeside(copies []int) int {
	for _, i := range []int{slices.Max(copies) + 1, slices.Min(copies) - 1} {
		if p.isOpen(i) && p.page[i].Doubt == document.DoubtGarbled {
			return i
		}
	}
	return -1
}

// give adds b to the match of a target, which takes in the other blocks that b
// copies, so that their text doesn't come twice.
func (p *placer) give(b *document.Block, target int, copies []int) {
	m := p.matchOf[target]
	if m == nil {
		m = &Match{Old: []*document.Block{p.page[target]}}
		p.matches, p.matchOf[target] = append(p.matches, m), m
	}
	m.New = append(m.New, b)
	for _, i := range copies {
		old := p.page[i]
		if p.matchOf[i] == nil && old.Omitted == "" && old.Type != document.Figure && (old.Doubt == "" || p.isWanted(i)) {
			m.Old, p.matchOf[i] = append(m.Old, old), m
		}
	}
}

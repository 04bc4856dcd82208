// Package distance measures edit distances between strings and between ordered
// trees. Start at [NewPattern] for strings and at [Trees] for trees.
//
// Lengths and offsets count code points.
package distance

import (
	"math/bits"
	"unicode/utf8"
)

const wordBits = 64

// A Pattern is a string prepared for bit-parallel comparison, in which one machine word holds
// 64 cells of the edit distance matrix. It is safe for concurrent use.
type Pattern struct {
	length, words int
	// masks has one row of words for each distinct character, with a bit set
	// wherever it occurs. Row 0 is empty and stands for every other character.
	masks    []uint64
	asciiRow [utf8.RuneSelf]uint8
	otherRow map[rune]int
}

// NewPattern prepares s.
func NewPattern(s string) *Pattern {
	p := &Pattern{length: utf8.RuneCountInString(s)}
	p.words = (p.length + wordBits - 1) / wordBits
	rows := 1
	// ASCII is numbered first so that its rows fit in a byte.
	for _, c := range []byte(s) {
		if c < utf8.RuneSelf && p.asciiRow[c] == 0 {
			p.asciiRow[c] = uint8(rows)
			rows++
		}
	}
	for _, r := range s {
		if r >= utf8.RuneSelf && p.otherRow[r] == 0 {
			if p.otherRow == nil {
				p.otherRow = map[rune]int{}
			}
			p.otherRow[r] = rows
			rows++
		}
	}
	p.masks = make([]uint64, rows*p.words)
	i := 0
	for _, r := range s {
		p.mask(r)[i/wordBits] |= 1 << (i % wordBits)
		i++
	}
	return p
}

func (p *Pattern) mask(r rune) []uint64 {
	var row int
	if r < utf8.RuneSelf {
		row = int(p.asciiRow[r])
	} else {
		row = p.otherRow[r]
	}
	return p.masks[row*p.words:][:p.words]
}

// Similarity is twice the longest common subsequence over the summed lengths,
// and 1 for two empty strings.
func (p *Pattern) Similarity(text string) float64 {
	total := p.length + utf8.RuneCountInString(text)
	if total == 0 {
		return 1
	}
	unmatched := make([]uint64, p.words)
	for w := range unmatched {
		unmatched[w] = ^uint64(0)
	}
	for _, r := range text {
		var carry, sum uint64
		for w, equal := range p.mask(r) {
			v := unmatched[w]
			sum, carry = bits.Add64(v, v&equal, carry)
			unmatched[w] = sum | v&^equal
		}
	}
	common := 0
	for _, v := range unmatched {
		common += bits.OnesCount64(^v)
	}
	return 2 * float64(common) / float64(total)
}

// Levenshtein counts the insertions, deletions and substitutions that turn the
// pattern into text.
func (p *Pattern) Levenshtein(text string) int {
	if p.length == 0 {
		return utf8.RuneCountInString(text)
	}
	return p.scan(text, 1, nil)
}

// Find returns the offsets of the first and the last character of text at which
// a match with at most maxEdits ends. An empty pattern is found nowhere.
func (p *Pattern) Find(text string, maxEdits int) (first, last int, found bool) {
	if p.length == 0 {
		return 0, 0, false
	}
	p.scan(text, 0, func(offset, edits int) {
		if edits > maxEdits {
			return
		}
		if !found {
			first, found = offset, true
		}
		last = offset
	})
	return first, last, found
}

// scan is Myers' algorithm. skipCost is the cost of each character of text before the match: 1
// compares whole strings, and 0 searches for a substring.
func (p *Pattern) scan(text string, skipCost uint64, visit func(offset, edits int)) int {
	// A column of the matrix is stored as bit masks of the rows where it increases and decreases.
	type steps struct{ rise, fall uint64 }
	column := make([]steps, 0, 4) // short patterns stay on the stack
	for range p.words {
		column = append(column, steps{rise: ^uint64(0)})
	}
	lastBit := uint(p.length-1) % wordBits
	edits, offset := p.length, 0
	for _, r := range text {
		var grew, shrank, shrankAbove uint64
		grewAbove := skipCost
		for w, equal := range p.mask(r) {
			c := &column[w]
			vertical := equal | c.fall
			equal |= shrankAbove
			horizontal := ((equal&c.rise + c.rise) ^ c.rise) | equal
			grew, shrank = c.fall|^(horizontal|c.rise), c.rise&horizontal
			g, s := grew<<1|grewAbove, shrank<<1|shrankAbove
			c.rise, c.fall = s|^(vertical|g), g&vertical
			grewAbove, shrankAbove = grew>>(wordBits-1), shrank>>(wordBits-1)
		}
		edits += int(grew>>lastBit&1) - int(shrank>>lastBit&1)
		if visit != nil {
			visit(offset, edits)
		}
		offset++
	}
	return edits
}

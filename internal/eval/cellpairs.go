package eval

import (
	"strings"

	"golang.org/x/text/unicode/norm"

	"vlmocr/internal/eval/markup"
)

// A cellPair is the text of a cell and of its nearest non-empty neighbour to
// the right or below.
type cellPair struct {
	first, second string
	vertical      bool
}

// scoreCellPairs compares tables as the ICDAR 2013 competition does.
func scoreCellPairs(truth, output string) []Score {
	want, wanted := countCellPairs(truth)
	got, found := countCellPairs(output)
	correct := 0
	for pair, n := range want {
		correct += min(n, got[pair])
	}
	share := func(part, whole int) float64 { return float64(part) / float64(max(1, whole)) }
	return []Score{
		{"f1", share(2*correct, wanted+found)},
		{"precision", share(correct, found)},
		{"recall", share(correct, wanted)},
	}
}

func countCellPairs(markdown string) (counts map[cellPair]int, total int) {
	counts = map[cellPair]int{}
	for _, table := range markup.Tables(markdown) {
		for _, pair := range cellPairs(table) {
			counts[pair]++
			total++
		}
	}
	return counts, total
}

func cellPairs(table markup.Table) []cellPair {
	texts := cellTexts(table, lettersAndDigits)
	// Spanning cells are adjacent in several rows or columns, but count as one pair.
	type adjacency struct {
		first, second *markup.Cell
		vertical      bool
	}
	seen := map[adjacency]bool{}
	var pairs []cellPair
	addPair := func(m adjacency) {
		if m.first != nil && m.first != m.second && !seen[m] {
			seen[m] = true
			pairs = append(pairs, cellPair{texts[m.first], texts[m.second], m.vertical})
		}
	}
	above := map[int]*markup.Cell{}
	for _, row := range table.Grid() {
		var left *markup.Cell
		for col, cell := range row {
			if texts[cell] != "" {
				addPair(adjacency{left, cell, false})
				addPair(adjacency{above[col], cell, true})
				left, above[col] = cell, cell
			}
		}
	}
	return pairs
}

func cellTexts(table markup.Table, normalize func(string) string) map[*markup.Cell]string {
	texts := map[*markup.Cell]string{}
	for _, row := range table {
		for _, cell := range row {
			texts[cell] = normalize(cell.Text)
		}
	}
	return texts
}

func lettersAndDigits(markdown string) string {
	return strings.Map(func(r rune) rune {
		if markup.IsAlphanumeric(r) {
			return r
		}
		return -1
	}, norm.NFKC.String(markup.Plain(markdown)))
}

package distance

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestKnownStringDistances(t *testing.T) {
	for _, c := range []struct {
		a, b       string
		edits      int
		similarity float64
	}{
		{"", "", 0, 1},
		{"", "né", 2, 0},
		{"né", "", 2, 0},
		{"kitten", "sitting", 3, 8.0 / 13},
		{"日本語", "日本", 1, 0.8},
	} {
		p := NewPattern(c.a)
		if edits, similarity := p.Levenshtein(c.b), p.Similarity(c.b); edits != c.edits || similarity != c.similarity {
			t.Errorf("%q, %q: got %d and %v, want %d and %v", c.a, c.b, edits, similarity, c.edits, c.similarity)
		}
	}
}

// lastRow is the textbook dynamic program. It returns the edit distance of a at each prefix of b.
func lastRow(a, b []rune, skipCost, substitutionCost int) []int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j * skipCost
	}
	for i := range a {
		above := slices.Clone(row)
		row[0] = i + 1
		for j := range b {
			diagonal := above[j]
			if a[i] != b[j] {
				diagonal += substitutionCost
			}
			row[j+1] = min(diagonal, above[j+1]+1, row[j]+1)
		}
	}
	return row
}

func TestCarriesCrossMachineWords(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	text := func(n int) []rune {
		s := make([]rune, n)
		for i := range s {
			s[i] = []rune("abé語")[random.IntN(4)]
		}
		return s
	}
	for length := 1; length <= 300; length++ {
		a, b := text(length), text(1+random.IntN(300))
		p := NewPattern(string(a))
		if got, want := p.Levenshtein(string(b)), lastRow(a, b, 1, 1)[len(b)]; got != want {
			t.Fatalf("length %d: Levenshtein = %d, want %d", length, got, want)
		}
		total := len(a) + len(b)
		if got, want := p.Similarity(string(b)), float64(total-lastRow(a, b, 1, 2)[len(b)])/float64(total); got != want {
			t.Fatalf("length %d: Similarity = %v, want %v", length, got, want)
		}
		ends := lastRow(a, b, 0, 1)[1:]
		fewest := slices.Min(ends)
		first, last, found := p.Find(string(b), fewest)
		if !found || first != slices.Index(ends, fewest) || ends[last] != fewest || slices.Contains(ends[last+1:], fewest) {
			t.Fatalf("length %d: Find = %d, %d, %v", length, first, last, found)
		}
		if _, _, found := p.Find(string(b), fewest-1); found {
			t.Fatalf("length %d: found with too few edits", length)
		}
	}
}

func TestTrees(t *testing.T) {
	node := func(kind string, children ...*Node) *Node { return &Node{Kind: kind, Children: children} }
	for name, c := range map[string]struct {
		a, b *Node
		want float64
	}{
		"moved parent": {
			node("f", node("d", node("a"), node("c", node("b"))), node("e")),
			node("f", node("c", node("d", node("a"), node("b"))), node("e")), 2,
		},
		"inserted leaves": {node("a"), node("a", node("b"), node("c")), 2},
		"changed kind":    {node("a"), node("b"), 1},
		"changed text":    {&Node{Text: "café"}, &Node{Text: "caf"}, 0.25},
	} {
		if got := Trees(c.a, c.b); got != c.want {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

package worddiff

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

// None stands for the partner of a word that has none.
const None = -1

const (
	// minRun words in a row don't agree by chance.
	minRun = 4
	// maxPlaces bounds the work on a text that says the same thing over and over.
	maxPlaces = 64
	// maxGapPairs bounds the work between two runs; a larger gap is other text.
	maxGapPairs = 40_000
	// minLooseShare of a text's words must be paired for its pairs to stand
	// without a run among them: any two sentences share a "the".
	minLooseShare = 0.5
	// maxWordBytes is beyond any word whose spelling is worth comparing.
	maxWordBytes = 100
)

// Pairs gives, for each word of two readings, the index of its partner or [None].
type Pairs struct{ OfA, OfB []int }

type matcher struct {
	a, b []Word
	Pairs
}

// Match pairs the words that are the same printed word. Runs of equal words come
// first, longest first and wherever they stand; then the gaps between them are
// filled in order, with words that are equal or nearly so.
func Match(a, b []Word) Pairs {
	m := matcher{a, b, Pairs{slices.Repeat([]int{None}, len(a)), slices.Repeat([]int{None}, len(b))}}
	m.pairRuns()
	inRun := slices.Clone(m.OfA)
	m.fillGaps()
	m.pairWholeTexts()
	m.fillGaps()
	m.dropChancePairs(inRun)
	return m.Pairs
}

func (m *matcher) pair(i, j int) { m.OfA[i], m.OfB[j] = j, i }

func (m *matcher) equal(i, j int) bool {
	return i >= 0 && j >= 0 && i < len(m.a) && j < len(m.b) && m.a[i].Key == m.b[j].Key && m.a[i].Math == m.b[j].Math
}

func (m *matcher) free(i, j int) bool { return m.OfA[i] == None && m.OfB[j] == None }

func (m *matcher) pairRuns() {
	gram := func(words []Word) (keys [minRun]string) {
		for i := range keys {
			keys[i] = words[i].Key
		}
		return keys
	}
	places := map[[minRun]string][]int{}
	for j := 0; j+minRun <= len(m.b); j++ {
		if g := gram(m.b[j:]); len(places[g]) < maxPlaces {
			places[g] = append(places[g], j)
		}
	}
	type run struct{ i, j, length int }
	var runs []run
	for i := 0; i+minRun <= len(m.a); i++ {
		for _, j := range places[gram(m.a[i:])] {
			r := run{i, j, 0}
			for !m.equal(i-1, j-1) && m.equal(i+r.length, j+r.length) {
				r.length++
			}
			if r.length >= minRun {
				runs = append(runs, r)
			}
		}
	}
	slices.SortStableFunc(runs, func(x, y run) int { return cmp.Compare(y.length, x.length) })
	for _, r := range runs {
		// A longer run may have taken some of its words.
		for start, end := 0, 0; start < r.length; start = end + 1 {
			for end = start; end < r.length && m.free(r.i+end, r.j+end); {
				end++
			}
			for k := start; k < end && end-start >= minRun; k++ {
				m.pair(r.i+k, r.j+k)
			}
		}
	}
}

// TextEnd is the index after the last word of the text that words[start] is in.
func TextEnd(words []Word, start int) int {
	end := start + 1
	for end < len(words) && words[end].Container == words[start].Container && words[end].Block == words[start].Block {
		end++
	}
	return end
}

// pairWholeTexts pairs the headings and cells that are too short to be runs.
func (m *matcher) pairWholeTexts() {
	unpaired := func(words []Word, partners []int, yield func(keys string, start, end int)) {
		for start, end := 0, 0; start < len(words); start = end {
			if end = TextEnd(words, start); slices.Max(partners[start:end]) == None && words[start].Container != nil {
				var keys strings.Builder
				for _, w := range words[start:end] {
					keys.WriteString(w.Key + "\x00")
				}
				yield(keys.String(), start, end)
			}
		}
	}
	places := map[string][]int{}
	unpaired(m.b, m.OfB, func(keys string, start, _ int) { places[keys] = append(places[keys], start) })
	unpaired(m.a, m.OfA, func(keys string, start, end int) {
		if found := places[keys]; len(found) > 0 {
			for i := start; i < end; i++ {
				m.pair(i, found[0]+i-start)
			}
			places[keys] = found[1:]
		}
	})
}

// fillGaps compares each stretch of unpaired words with the ones that follow its
// left neighbour's partner, and with those that precede its right neighbour's.
func (m *matcher) fillGaps() {
	for start, end := 0, 0; start < len(m.a); start = end + 1 {
		for end = start; end < len(m.a) && m.OfA[end] == None; {
			end++
		}
		from := 0
		if start > 0 {
			from = m.OfA[start-1] + 1
		}
		to := from
		for to < len(m.b) && m.OfB[to] == None {
			to++
		}
		rest := m.pairInOrder(start, end, from, to)
		if to = len(m.b); end < len(m.a) {
			to = m.OfA[end]
		}
		for from = to; from > 0 && m.OfB[from-1] == None; {
			from--
		}
		m.pairInOrder(rest, end, from, to)
	}
}

// pairInOrder finds the best pairs between a[start:end] and b[from:to] that keep
// their order, and returns the index after the last word of a that it paired.
func (m *matcher) pairInOrder(start, end, from, to int) (rest int) {
	rows, columns := end-start, to-from
	if rows == 0 || columns == 0 || rows*columns > maxGapPairs {
		return start
	}
	best := make([]int32, (rows+1)*(columns+1))
	at := func(i, j int) *int32 { return &best[i*(columns+1)+j] }
	for i := rows - 1; i >= 0; i-- {
		for j := columns - 1; j >= 0; j-- {
			*at(i, j) = max(*at(i+1, j), *at(i, j+1), *at(i+1, j+1)+similarity(m.a[start+i], m.b[from+j]))
		}
	}
	rest = start
	for i, j := 0, 0; i < rows && j < columns; {
		switch worth := similarity(m.a[start+i], m.b[from+j]); {
		case worth > 0 && *at(i, j) == *at(i+1, j+1)+worth:
			m.pair(start+i, from+j)
			i, j, rest = i+1, j+1, start+i+1
		case *at(i, j) == *at(i+1, j):
			i++
		default:
			j++
		}
	}
	return rest
}

// similarity is 3 for equal words, 2 for near spellings, 1 for any two numbers.
func similarity(x, y Word) int32 {
	switch {
	case x.Math != y.Math:
		return 0
	case x.Key == y.Key:
		return 3
	case x.Math || len(x.Key) > maxWordBytes || len(y.Key) > maxWordBytes:
		return 0
	case 3*levenshtein.ComputeDistance(x.Key, y.Key) <= max(utf8.RuneCountInString(x.Key), utf8.RuneCountInString(y.Key)):
		return 2
	case strings.TrimFunc(x.Key, unicode.IsDigit) == "" && strings.TrimFunc(y.Key, unicode.IsDigit) == "":
		return 1
	}
	return 0
}

func (m *matcher) dropChancePairs(inRun []int) {
	for start, end := 0, 0; start < len(m.a); start = end {
		end = TextEnd(m.a, start)
		paired, prose := 0, 0
		for i := start; i < end; i++ {
			if m.OfA[i] != None {
				paired++
			}
			if !m.a[i].Math {
				prose++
			}
		}
		if float64(paired) >= minLooseShare*float64(prose) || slices.Max(inRun[start:end]) != None {
			continue
		}
		for i := start; i < end; i++ {
			if j := m.OfA[i]; j != None {
				m.OfA[i], m.OfB[j] = None, None
			}
		}
	}
}

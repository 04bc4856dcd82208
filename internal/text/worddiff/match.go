package worddiff

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"

	"vlmocr/document"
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
	// nearWeight is what a near spelling counts for there.
	nearWeight = 0.75
	// maxWordBytes is beyond any word whose spelling is worth comparing.
	maxWordBytes = 100
)

// Pairs gives, for each word of two readings, the index of its partner or [None].
type Pairs struct{ OfA, OfB []int }

// Swapped returns the same pairs with the two readings exchanged.
func (p Pairs) Swapped() Pairs { return Pairs{p.OfB, p.OfA} }

// Unpair separates word i of the first reading from its partner, if it has one.
func (p Pairs) Unpair(i int) {
	if j := p.OfA[i]; j != None {
		p.OfA[i], p.OfB[j] = None, None
	}
}

// Neighbours returns the partners of the nearest paired words before start and from
// end on, in the first reading. Either may be [None].
func (p Pairs) Neighbours(start, end int) (before, after int) {
	before, after = None, None
	for i := start - 1; i >= 0 && before == None; i-- {
		before = p.OfA[i]
	}
	for i := end; i < len(p.OfA) && after == None; i++ {
		after = p.OfA[i]
	}
	return before, after
}

// Across returns the unpaired words of the second reading that lie where the
// unpaired words from start to end lie in the first.
func (p Pairs) Across(start, end int) (found []int) {
	before, after := p.Neighbours(start, end)
	if after == None {
		after = len(p.OfB)
	}
	to := before + 1
	for ; to < len(p.OfB) && p.OfB[to] == None; to++ {
		found = append(found, to)
	}
	from := after
	for to != after && from > 0 && p.OfB[from-1] == None {
		from--
	}
	for j := from; j < after; j++ {
		found = append(found, j)
	}
	return found
}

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
	m.pairWholeTexts(inRun, true)
	m.fillGaps()
	m.dropChancePairs(inRun)
	m.pairWholeTexts(inRun, false)
	m.pairMovedPhrases(inRun)
	m.fillGaps()
	m.dropChancePairs(inRun)
	m.dropStrayPairs(inRun)
	return m.Pairs
}

func (m *matcher) pair(i, j int) { m.OfA[i], m.OfB[j] = j, i }

func (m *matcher) equal(i, j int) bool {
	return i >= 0 && j >= 0 && i < len(m.a) && j < len(m.b) && m.a[i].Key == m.b[j].Key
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

// pairWholeTexts pairs the headings and cells that are too short to be runs, and
// notes them in certain. If two differ in their spaces, only their first words pair.
func (m *matcher) pairWholeTexts(certain []int, onlyUnique bool) {
	type span struct{ start, end int }
	unpaired := func(words []Word, partners []int, yield func(key string, s span)) {
		for start, end := 0, 0; start < len(words); start = end {
			if end = TextEnd(words, start); slices.Max(partners[start:end]) == None && words[start].Container != nil {
				yield(cmp.Or(Characters(words[start:end]), words[start].Key), span{start, end})
			}
		}
	}
	places := map[string][]span{}
	unpaired(m.b, m.OfB, func(key string, s span) { places[key] = append(places[key], s) })
	copies := map[string]int{}
	unpaired(m.a, m.OfA, func(key string, _ span) { copies[key]++ })
	unpaired(m.a, m.OfA, func(key string, s span) {
		if len(places[key]) == 0 || onlyUnique && (len(places[key]) > 1 || copies[key] > 1 || !strings.ContainsFunc(key, unicode.IsLetter)) {
			return
		}
		other := places[key][0]
		for i, j := s.start, other.start; i < s.end && j < other.end && (i == s.start || m.equal(i, j)); i, j = i+1, j+1 {
			m.pair(i, j)
		}
		places[key], certain[s.start] = places[key][1:], other.start
	})
}

// pairMovedPhrases pairs what is left of a text with the same words anywhere, as two
// readings may divide a page differently. A single word must be a whole cell.
func (m *matcher) pairMovedPhrases(certain []int) {
	places := map[string][]int{}
	for j, w := range m.b {
		if m.OfB[j] == None && len(places[w.Key]) < maxPlaces {
			places[w.Key] = append(places[w.Key], j)
		}
	}
	for start, end := 0, 0; start < len(m.a); start = max(end, start+1) {
		w := m.a[start]
		for end = start; end < len(m.a) && m.OfA[end] == None && m.a[end].Container == w.Container; {
			end++
		}
		isCell := end == start+1 && w.Block.Table != nil && len(Words(&document.Block{Text: *w.Container})) == 1
		if w.Container == nil || Characters(m.a[start:end]) == "" || end-start < 2 && !isCell {
			continue
		}
		at := slices.IndexFunc(places[w.Key], func(j int) bool {
			for k := range end - start {
				if !m.equal(start+k, j+k) || !m.free(start+k, j+k) {
					return false
				}
			}
			return !isCell || !inSentence(m.b, j)
		})
		for i := start; at >= 0 && i < end; i++ {
			m.pair(i, places[w.Key][at]+i-start)
			if w.Block.Table != nil {
				certain[i] = m.OfA[i]
			}
		}
	}
}

// inSentence reports whether word j is in a long text that is no table and no figure.
func inSentence(words []Word, j int) bool {
	const maxLabelBytes = 120
	b := words[j].Block
	return b.Table == nil && b.Type != document.Figure && len(b.Text.String()) > maxLabelBytes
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

// Similar reports whether two spellings differ in at most a third of their characters.
func Similar(x, y string) bool {
	a, b := utf8.RuneCountInString(x), utf8.RuneCountInString(y)
	return 3*max(a-b, b-a) <= max(a, b) && 3*levenshtein.ComputeDistance(x, y) <= max(a, b)
}

// similarity is 3 for equal words, 2 for near spellings, 1 for any two numbers.
func similarity(x, y Word) int32 {
	switch {
	case x.Key == y.Key:
		return 3
	case x.Math || y.Math || len(x.Key) > maxWordBytes || len(y.Key) > maxWordBytes:
		return 0
	case Similar(x.Key, y.Key):
		return 2
	case strings.TrimFunc(x.Key, unicode.IsDigit) == "" && strings.TrimFunc(y.Key, unicode.IsDigit) == "":
		return 1
	}
	return 0
}

func (m *matcher) dropChancePairs(inRun []int) {
	for start, end := 0, 0; start < len(m.a); start = end {
		end = TextEnd(m.a, start)
		paired, prose := 0.0, 0
		for i := start; i < end; i++ {
			switch j := m.OfA[i]; {
			case j == None:
			case m.equal(i, j) || end == start+1 || m.a[i].Block.Table != nil:
				paired++
			default:
				paired += nearWeight
			}
			if !m.a[i].Math && IsAlphanumeric(m.a[i].Key) {
				prose++
			}
		}
		if paired >= minLooseShare*float64(prose) || slices.Max(inRun[start:end]) != None {
			continue
		}
		for i := start; i < end; i++ {
			m.Unpair(i)
		}
	}
}

// dropStrayPairs unpairs a word or two that are all that a sentence of b has in common with a.
func (m *matcher) dropStrayPairs(certain []int) {
	const minWordsPerStray = 5
	for start, end := 0, 0; start < len(m.b); start = end {
		end = TextEnd(m.b, start)
		partners := slices.DeleteFunc(slices.Clone(m.OfB[start:end]), func(i int) bool { return i == None })
		isSure := func(i int) bool { return certain[i] != None || m.a[i].Block.Table != nil || m.a[i].Math }
		if len(partners)*minWordsPerStray < end-start && m.b[start].Block.Type != document.Figure && !slices.ContainsFunc(partners, isSure) {
			for _, i := range partners {
				m.Unpair(i)
			}
		}
	}
}

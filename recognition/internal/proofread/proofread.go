// Package proofread corrects a scan's old OCR layer with a new reading of the scan. A word is
// replaced only where there is evidence that the new reading is better. Start with [HasErrors] and [Correct].
package proofread

import (
	"cmp"
	"slices"

	"vlmocr/document"
	"vlmocr/internal/geometry"
)

// Reading is a word of the new reading, with its box on the page.
type Reading struct {
	document.Word
	// Score is the confidence of the word's least certain character, and LineScore the mean for its line.
	Score, LineScore float64
}

// Result is a corrected text layer.
type Result struct {
	Words []document.Word
	// Scores has a confidence for each word.
	Scores []float64
	// Changed counts the words that were replaced or added.
	Changed int
	// Replaced has the old and the new reading of each well-formed number that was replaced. Either may be right.
	Replaced [][2]string
}

const (
	// A line that the old layer lacks is added from minAddedScore, which a drawing's strokes don't reach.
	minAddedScore = 0.9
	// minAddedLength is for the longest of the words that are added together.
	minAddedLength = 3
	// unconfirmedScore is the confidence of an old word that the new reading lacks or contradicts.
	unconfirmedScore = 0.5
	// maxGroup is the most words of either reading that are compared as one. More means that the boxes don't match.
	maxGroup = 6
)

// token is a word as a reader sees it: the words of a layer from first to last, with no space between.
type token struct {
	text        string
	box         document.Box
	first, last int
}

func tokensOf(words []document.Word) (tokens []token) {
	const glueGap = 0.14 // ems
	for i, w := range words {
		if w.Hidden != "" {
			continue
		}
		if at := len(tokens) - 1; at >= 0 && !w.Spaced && w.Turn == 0 && tokens[at].last == i-1 {
			if t := &tokens[at]; t.box.OverlapY(w.Box) > w.Size/2 && w.Box.X0 > t.box.X0 && w.Box.X0-t.box.X1 < glueGap*w.Size {
				t.text, t.box, t.last = t.text+w.Text, t.box.Union(w.Box), i
				continue
			}
		}
		tokens = append(tokens, token{w.Text, w.Box, i, i})
	}
	return tokens
}

// group is the words of both readings that lie on the same ink.
type group struct {
	old  []token
	read []Reading
}

func (g group) texts() (old, read []string) {
	for _, t := range g.old {
		old = append(old, t.text)
	}
	for _, r := range g.read {
		read = append(read, r.Text)
	}
	return old, read
}

// score is the confidence of the new reading's least certain character.
func (g group) score() float64 {
	return slices.MinFunc(g.read, func(a, b Reading) int { return cmp.Compare(a.Score, b.Score) }).Score
}

// Correct returns the old layer's words with the corrections, followed by the lines that it lacked.
// It changes nothing where the layer is not aligned with the scan.
func Correct(words []document.Word, read []Reading, page document.Box) Result {
	groups, missed := match(tokensOf(words), read, page)
	judge, aligned := newJudge(groups), alignmentOf(groups)
	if !IsSparse(words) && (!aligned.holdsOnPage() || len(groups) < minWords/2) {
		groups, missed = nil, nil
	}
	starts := map[int]int{}
	for at, g := range groups {
		starts[g.old[0].first] = at
	}
	var result Result
	add := func(w document.Word, score float64) {
		result.Words, result.Scores = append(result.Words, w), append(result.Scores, score)
	}
	for i := 0; i < len(words); {
		at, ok := starts[i]
		if !ok {
			add(words[i], unconfirmedScore)
			i++
			continue
		}
		g := groups[at]
		end, score := g.old[len(g.old)-1].last+1, g.read[0].LineScore
		switch old, fresh := g.texts(); {
		case plain(old) == plain(fresh):
		case words[i].OldOCR && words[i].Turn == 0 && aligned.holdsAround(at) && judge.prefersNew(g):
			for _, w := range g.replacements(words[i]) {
				add(w, score)
			}
			if areDifferentNumbers(plain(old), plain(fresh)) {
				result.Replaced = append(result.Replaced, [2]string{plain(old), plain(fresh)})
			}
			result.Changed, i = result.Changed+len(g.read), end
		default:
			score = unconfirmedScore
		}
		for ; i < end; i++ {
			add(words[i], score)
		}
	}
	for _, r := range missed {
		r.OldOCR = true
		add(r.Word, r.LineScore)
	}
	result.Changed += len(missed)
	return result
}

// match groups the words by their boxes. It also returns the clearly read words that have no old
// word near them.
func match(tokens []token, read []Reading, page document.Box) (groups []group, missed []Reading) {
	index := geometry.NewIndex(page, len(tokens), func(i int) document.Box { return tokens[i].box })
	sets := geometry.NewSets(len(tokens) + len(read))
	var run []Reading
	endRun := func() {
		// A speck is read as a single short word.
		if slices.ContainsFunc(run, func(r Reading) bool { return len(alphanumerics(r.Text)) >= minAddedLength }) {
			missed = append(missed, run...)
		}
		run = nil
	}
	for j, r := range read {
		near := false
		for i := range index.Touching(r.Box) {
			old := tokens[i].box
			near = near || old.Intersect(r.Box).Area() > min(old.Area(), r.Box.Area())/5
			if old.OverlapY(r.Box) > min(old.Height(), r.Box.Height())/2 && old.OverlapX(r.Box) > min(old.Width(), r.Box.Width())/2 {
				sets.Join(i, len(tokens)+j)
			}
		}
		if !near && r.LineScore >= minAddedScore {
			run = append(run, r)
		} else {
			endRun()
		}
	}
	endRun()
	members := make([]int, len(sets))
	for i := range members {
		members[i] = i
	}
	for _, set := range geometry.Group(sets, members) {
		var g group
		for _, i := range set {
			if i < len(tokens) {
				g.old = append(g.old, tokens[i])
			} else {
				g.read = append(g.read, read[i-len(tokens)])
			}
		}
		if g.isOnePhrase() {
			slices.SortStableFunc(g.read, func(a, b Reading) int { return cmp.Compare(a.Box.X0, b.Box.X0) })
			groups = append(groups, g)
		}
	}
	return groups, missed
}

// isOnePhrase reports whether both readings have a few words, that follow each other on one line.
func (g group) isOnePhrase() bool {
	if min(len(g.old), len(g.read)) == 0 || max(len(g.old), len(g.read)) > maxGroup {
		return false
	}
	for i := 1; i < len(g.old); i++ {
		if g.old[i].first != g.old[i-1].last+1 || g.old[i].box.X0 < g.old[i-1].box.X0 {
			return false
		}
	}
	return !slices.ContainsFunc(g.read, func(r Reading) bool { return r.Box.OverlapY(g.read[0].Box) < r.Box.Height()/2 })
}

// replacements lays the new words over the old ones' extent, in the style of the first.
func (g group) replacements(style document.Word) (words []document.Word) {
	from, to := g.old[0].box.X0, g.old[len(g.old)-1].box.X1
	start, end := g.read[0].Box.X0, g.read[len(g.read)-1].Box.X1
	scale := (to - from) / max(end-start, 1e-3)
	for i, r := range g.read {
		w := style
		w.Text, w.Spaced = r.Text, style.Spaced || i > 0
		w.Box.X0, w.Box.X1 = from+(r.Box.X0-start)*scale, from+(r.Box.X1-start)*scale
		words = append(words, w)
	}
	return words
}

package searchable

import (
	"context"
	"iter"
	"math"
	"slices"
	"unicode/utf8"
)

// Costs of an alignment, in units of the usual error in a word's estimated width.
const (
	// skipTokenCost lies between the error of a right slot and that of a random one.
	skipTokenCost = 3.5
	// jumpCost is for going on anywhere, as at the top of the next column. The widths of
	// a few words then tell where. lastJumpCost applies when few slots are left.
	jumpCost, lastJumpCost = 8, 1.5
	// mergeCost is for each space that only the text has, or only the print.
	mergeCost  = 2
	gluedCost  = 0.3
	hyphenCost = 1.5
	// reuseCost keeps the text of one table off another that is like it.
	reuseCost = 2.5
	// beam is how far behind the best, beyond a jump, an alignment may fall and still win.
	beam = 4
	// maxJumpMismatch spares the search the jumps to slots that hardly fit.
	maxJumpMismatch = 1.5
	// lateJumpCost, for the last line, settles ties: Chinese characters all have one width.
	lateJumpCost = 1
)

const (
	// maxMerged is the most tokens in one slot, or slots for one token.
	maxMerged = 4
	// minHyphenated is the length of the shortest word that is hyphenated.
	minHyphenated = 4
	// The usual error of a width is a share of it, and a fixed part in ems.
	relativeError, fixedError = 0.11, 0.15
	// stretchMemory is about how many ems of text it takes to get used to another typeface.
	stretchMemory, maxStretchChange = 25, 1.3
	// maxAlignedSlots is several times the words of a newspaper's page. More are noise.
	maxAlignedSlots = 30_000
)

// alignWidths gives slots to the tokens that have none, so that their widths agree and the
// text follows the lines. It is a Viterbi search for each run of such tokens. It returns how
// many got a slot only as a last resort.
func (a *aligner) alignWidths(ctx context.Context) (guessed int) {
	s, cost := a.newSearch(ctx)
	if math.IsInf(cost, 1) {
		return 0
	}
	// Later rounds place what the first skipped, or put in a slot that it used twice.
	for _, s.jump = range []float64{jumpCost, jumpCost, lastJumpCost} {
		guessed = 0
		for start, end := range a.gaps() {
			guessed += s.apply(s.run(ctx, start, end))
		}
	}
	return guessed
}

// gaps yields the start and the end of each run of tokens that have no slot.
func (a *aligner) gaps() iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		for start, end := 0, 0; start < len(a.tokens); start = end + 1 {
			for end = start; end < len(a.tokens) && a.tokens[end].slots == nil; {
				end++
			}
			if end > start && !yield(start, end) {
				return
			}
		}
	}
}

// typefaces go from the most usual to the least.
var typefaces = []struct {
	measure func(string) float64
	stretch float64
}{{ems, 1}, {ems, 0.85}, {ems, 1.2}, {ems, 1.45}, {typewriterEms, 1}, {typewriterEms, 1.2}}

// newSearch tries some typefaces on a sample of the longest gap. It returns the search for the
// best, and its cost for each token, which is infinite if there is nothing to align.
func (a *aligner) newSearch(ctx context.Context) (best search, least float64) {
	const minSample, maxSample = 12, 80 // tokens
	from, to := 0, 0
	for start, end := range a.gaps() {
		if end-start > to-from {
			from, to = start, end
		}
	}
	if least = math.Inf(1); len(a.slots) == 0 || len(a.slots) > maxAlignedSlots || to == from {
		return best, least
	}
	from += max(0, to-from-maxSample) / 2
	to = min(to, from+maxSample)
	s := search{aligner: a, steps: a.steps(), jump: jumpCost, used: make([]bool, len(a.slots))}
	for i := range s.ends {
		s.ends[i].bySlot = make([]*node, len(a.slots)+1)
	}
	for _, face := range typefaces {
		s.stretch, s.widths = face.stretch, make([]float64, len(a.tokens))
		for i, t := range a.tokens {
			s.widths[i] = face.measure(t.text)
		}
		if cost := s.run(ctx, from, to).cost / float64(to-from); cost < least {
			best, least = s, cost
		}
		if to-from < minSample {
			break
		}
	}
	return best, least
}

type search struct {
	*aligner
	steps [][]step
	// stretch is how much wider the page's typeface is than widths says.
	stretch float64
	// widths are the tokens' estimated widths, in ems.
	widths []float64
	jump   float64
	// used marks the slots that the current run has most likely given out.
	used []bool
	// ends[i%len(ends)] has the alignments that end before token i.
	ends [maxMerged + 1]frontier
}

// node is the end of a partial alignment: the tokens before `to` are aligned, those from
// `from` on in the slots from first to last. If it only skips a token, first is -1.
type node struct {
	cost        float64
	from, to    int
	first, last int
	// wraps says that the token has only the first and the last slot, on two lines.
	wraps bool
	// jumped says that no step leads here from the previous node.
	jumped bool
	// stretch follows the typeface, which may change within the page.
	stretch float64
	// settled says that the node's slots count as used.
	settled  bool
	previous *node
}

// run returns the best alignment of the tokens from start to end.
func (s *search) run(ctx context.Context, start, end int) *node {
	origin := &node{from: start, to: start, first: -1, last: -1, stretch: s.stretch}
	if start > 0 && s.tokens[start-1].slots != nil {
		origin.last = s.tokens[start-1].slots[len(s.tokens[start-1].slots)-1]
	}
	var entries []int // where a jump may land
	for i, slot := range s.slots {
		if !slot.taken && !slot.inFile && (i == 0 || s.slots[i-1].endsLine || s.slots[i-1].taken) {
			entries = append(entries, i)
		}
	}
	ends := &s.ends
	defer func() {
		for i := range ends {
			ends[i].reset()
		}
		clear(s.used)
	}()
	ends[start%len(ends)].offer(*origin)
	for i := start; i < end; i++ {
		if ctx.Err() != nil {
			return origin
		}
		current, t := &ends[i%len(ends)], &s.tokens[i]
		best := current.best()
		s.settle(best)
		limit, jumped := best.cost+s.jump+beam, false
		offer := func(n node) {
			if n.jumped = jumped; n.cost <= limit {
				ends[n.to%len(ends)].offer(n)
			}
		}
		for _, n := range current.nodes {
			offer(node{cost: n.cost + skipTokenCost, from: i, to: i + 1, first: -1, last: n.last, stretch: n.stretch, previous: n})
			for _, step := range s.stepsFrom(n.last) {
				if cost := n.cost + step.cost(t); cost < limit {
					s.enter(n, cost, n.stretch, step.to, end, offer)
				}
			}
		}
		cost := best.cost + s.jumpTo(t)
		if best.last < 0 {
			cost = best.cost // the text may begin anywhere
		}
		limit, jumped = min(limit, cost+maxJumpMismatch+lateJumpCost), true
		for n, slot := range entries {
			s.enter(best, cost+lateJumpCost*float64(n)/float64(len(entries)), s.stretch, slot, end, offer)
		}
		current.reset()
	}
	final := &ends[end%len(ends)]
	for _, n := range final.nodes {
		if end < len(s.tokens) && s.tokens[end].slots != nil {
			n.cost += s.stepCost(n.last, &s.tokens[end])
		}
	}
	return final.best()
}

// settle notes the slots of the best alignment, but for its last few, which may yet change.
func (s *search) settle(best *node) {
	const undecided = 12 // tokens
	for n := best; n != nil && !n.settled; n = n.previous {
		if n.settled = n.to+undecided <= best.to; n.settled && n.first >= 0 {
			s.used[n.first] = true
		}
	}
}

// jumpTo returns the cost of a jump, which is likelier between blocks than inside one.
func (s *search) jumpTo(t *token) float64 {
	if t.begins == newBlock {
		return s.jump / 2
	}
	return s.jump
}

func (s *search) stepsFrom(slot int) []step {
	if slot < 0 {
		return nil
	}
	return s.steps[slot]
}

// stepCost is that of going on to a token that has its slot.
func (s *search) stepCost(from int, next *token) float64 {
	cost := s.jumpTo(next)
	for _, step := range s.stepsFrom(from) {
		if step.to == next.slots[0] {
			cost = min(cost, step.cost(next))
		}
	}
	return cost
}

// enter offers each way to put the tokens after n, up to end, in the slots that begin at first.
func (s *search) enter(n *node, cost, stretch float64, first, end int, offer func(node)) {
	slot, t := &s.slots[first], &s.tokens[n.to]
	if slot.taken {
		return
	}
	if s.used[first] {
		cost += reuseCost
	}
	size, wanted := slot.Box.Height(), s.widths[n.to]
	next := node{cost: cost, from: n.to, to: n.to + 1, first: first, last: first, stretch: stretch, previous: n}
	if slot.word.Key == t.Key {
		offer(next)
		return
	}
	// try offers next, whose tokens are estimated at wanted ems and printed at width points.
	try := func(width, wanted, extra float64) {
		excess := width/size - wanted*stretch
		next.cost = cost + extra + math.Abs(excess)/(relativeError*wanted*stretch+fixedError)
		next.stretch = min(max(stretch+excess/(wanted+stretchMemory), s.stretch/maxStretchChange), s.stretch*maxStretchChange)
		offer(next)
	}
	// One token in one or more slots.
	for width, merges := slot.Box.Width(), 0.0; ; next.last++ {
		try(width, wanted, merges)
		last := &s.slots[next.last]
		if last.endsLine || s.slots[next.last+1].taken || next.last-first+1 == maxMerged || width > wanted*stretch*size {
			break
		}
		// A narrow gap, as beside the digit 1, is hardly a space.
		share := min(last.gap/(spaceEms*size), 1)
		width, merges = width+last.gap+s.slots[next.last+1].Box.Width(), merges+mergeCost*share*share
	}
	// A hyphenated token.
	if slot.endsLine && !s.rightToLeft && utf8.RuneCountInString(t.text) >= minHyphenated {
		for _, step := range s.steps[first] {
			if rest := &s.slots[step.to]; step.move == toLineBelow && step.extra == 0 && !rest.taken {
				next.last, next.wraps = step.to, true
				try(slot.Box.Width()+rest.Box.Width(), wanted+spaceEms, hyphenCost)
			}
		}
	}
	// Several tokens in one slot.
	next.last, next.wraps = first, false
	for merges := 0.0; next.to < min(end, n.to+maxMerged) && wanted*stretch*size < slot.Box.Width(); {
		if more := &s.tokens[next.to]; more.glued {
			merges += gluedCost
		} else {
			wanted, merges = wanted+spaceEms, merges+mergeCost+moveCosts[alongLine][more.begins]
		}
		wanted, next.to = wanted+s.widths[next.to], next.to+1
		try(slot.Box.Width(), wanted, merges)
	}
}

// apply gives the tokens their slots, and counts them. A jump may lead back to slots that the alignment has
// used, so the longest stretches without a jump, which are the surest, go first.
func (s *search) apply(last *node) (placed int) {
	stretches := [][]*node{nil}
	for n := last; n != nil; n = n.previous {
		if n.first >= 0 {
			stretches[len(stretches)-1] = append(stretches[len(stretches)-1], n)
		}
		if n.jumped {
			stretches = append(stretches, nil)
		}
	}
	slices.SortStableFunc(stretches, func(a, b []*node) int { return len(b) - len(a) })
	for _, n := range slices.Concat(stretches...) {
		slots := []int{n.first}
		for i := n.first + 1; i < n.last && !n.wraps; i++ {
			slots = append(slots, i)
		}
		if n.last != n.first {
			slots = append(slots, n.last)
		}
		if slices.ContainsFunc(slots, func(i int) bool { return s.slots[i].taken }) {
			continue
		}
		for _, i := range slots {
			s.slots[i].taken = true
		}
		for i := n.from; i < n.to; i++ {
			s.tokens[i].slots = slots
		}
		placed += n.to - n.from
	}
	return placed
}

// frontier keeps the best alignment for each last slot, in the order in which they came.
type frontier struct {
	nodes []*node
	// bySlot is indexed by the last slot plus one.
	bySlot []*node
}

func (f *frontier) offer(n node) {
	switch known := f.bySlot[n.last+1]; {
	case known == nil:
		known = new(n)
		f.nodes, f.bySlot[n.last+1] = append(f.nodes, known), known
	case n.cost < known.cost:
		*known = n
	}
}

func (f *frontier) reset() {
	for _, n := range f.nodes {
		f.bySlot[n.last+1] = nil
	}
	f.nodes = f.nodes[:0]
}

func (f *frontier) best() *node {
	best := f.nodes[0]
	for _, n := range f.nodes {
		if n.cost < best.cost {
			best = n
		}
	}
	return best
}

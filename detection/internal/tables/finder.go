package tables

import (
	"context"
	"slices"

	"vlmocr/detection/internal/lines"
	"vlmocr/document"
	"vlmocr/internal/geometry"
	"vlmocr/internal/text/patterns"
)

// The search may look at each line or rule this often, which keeps its time linear
// on maps and word clouds. A page of real tables needs less than a third of it.
const (
	visitsPerItem = 400
	minVisits     = 100_000
)

// finder takes lines out of the page as tables claim them.
type finder struct {
	Page
	ctx     context.Context
	index   *geometry.Index
	claimed map[*lines.Line]bool
	found   []Found
	// visits is what is left of the search's budget.
	visits int

	// prose holds the lines of paragraphs, which only strong evidence makes cells of.
	prose map[*lines.Line]bool
	// phrases caches splitPhrases.
	phrases map[*lines.Line][]*lines.Line
	// nets are the connected sets of rules.
	nets []net
	// cuts are level lines between one table and the next, which no region crosses.
	cuts []Rule
	// gutters are the same between tables side by side.
	gutters []Rule
	// rejected are the regions of aligned text that made no table.
	rejected []document.Box
	// statementsOnly leaves every other kind of table for a later search.
	statementsOnly bool
}

func newFinder(ctx context.Context, page Page) *finder {
	f := &finder{
		Page: page, ctx: ctx, claimed: map[*lines.Line]bool{}, phrases: map[*lines.Line][]*lines.Line{},
		visits: minVisits + visitsPerItem*(len(page.Lines)+len(page.Rules.Horizontal)+len(page.Rules.Vertical)),
		index:  geometry.NewIndex(page.Bounds, len(page.Lines), func(i int) document.Box { return page.Lines[i].Box }),
	}
	f.Taken = slices.Clip(f.Taken)
	f.prose = f.findProse()
	f.readTypedRules()
	return f
}

func (f *finder) stopped() bool { return f.visits < 0 || f.ctx.Err() != nil }

// touching returns the unclaimed lines that touch box and match, in the page's order.
func (f *finder) touching(box document.Box, match func(*lines.Line) bool) []*lines.Line {
	picked := make([]int, 0, 64) // most fit, so that it stays on the stack
	for i := range f.index.Touching(box) {
		f.visits--
		if l := f.Lines[i]; match(l) && !f.claimed[l] {
			picked = append(picked, i)
		}
	}
	slices.Sort(picked)
	ls := make([]*lines.Line, len(picked))
	for at, i := range picked {
		ls[at] = f.Lines[i]
	}
	return ls
}

// within returns the unclaimed lines whose centres lie in box.
func (f *finder) within(box document.Box) []*lines.Line {
	return f.touching(box, func(l *lines.Line) bool { return box.Holds(l.Box) })
}

func (f *finder) rulesWithin(box document.Box) Rules {
	rules, visited := f.Rules.within(box)
	f.visits -= visited / 8 // far cheaper than a line
	return rules
}

// blocked reports whether a region overlaps another block, or crosses a cut.
func (f *finder) blocked(box document.Box) bool {
	f.visits -= (len(f.Taken) + len(f.cuts) + len(f.gutters)) / 8
	return slices.ContainsFunc(f.Taken, func(t document.Box) bool { return t.Grow(-ruleSlack).Intersect(box).Area() > 0 }) ||
		slices.ContainsFunc(f.cuts, func(c Rule) bool { return c.At > box.Y0 && c.At < box.Y1 && c.From < box.X1 && c.To > box.X0 }) ||
		slices.ContainsFunc(f.gutters, func(g Rule) bool { return g.At > box.X0 && g.At < box.X1 && g.From < box.Y1 && g.To > box.Y0 })
}

func (f *finder) claim(found Found) {
	for _, l := range found.Lines {
		f.claimed[l] = true
	}
	f.found, f.Taken = append(f.found, found), append(f.Taken, found.Box)
}

func (f *finder) rest() []*lines.Line {
	return slices.DeleteFunc(slices.Clone(f.Lines), func(l *lines.Line) bool { return f.claimed[l] })
}

// evidence is what proposed a region.
type evidence int

const (
	// fromGrid is a net of drawn rules, across and down.
	fromGrid evidence = iota
	// fromStack is shading, or horizontal rules of one width.
	fromStack
	// fromOrder is the order in which the file draws blocks of text.
	fromOrder
	// fromCaption is a table's caption over rows of text.
	fromCaption
	fromAlignment
)

// propose extends a region and claims the tables in it. It returns how far it
// looked, and whether it claimed anything.
func (f *finder) propose(seed document.Box, from evidence) (document.Box, bool) {
	if seed.Area() == 0 || f.stopped() || f.blocked(seed) {
		return seed, false
	}
	box := f.extend(seed, from)
	parts := f.splitStacked(box, from)
	if len(parts) == 0 {
		parts = f.splitBeside(box)
	}
	if len(parts) == 0 {
		return box, f.try(box, from) || box != seed && from != fromAlignment && f.try(seed, from)
	}
	claimed := false
	for _, part := range parts {
		// With their own columns to go by, the parts may reach further than the whole did.
		_, ok := f.propose(part, from)
		claimed = claimed || ok
	}
	return box, claimed
}

// try reads a region as a table, and claims it if it is one.
func (f *finder) try(box document.Box, from evidence) bool {
	inside := f.within(box)
	if len(inside) == 0 || f.stopped() || f.blocked(box) {
		return false
	}
	g := f.recognize(box, f.rows(inside), f.rulesWithin(box))
	if g == nil {
		return false
	}
	f.visits -= len(g.cells)
	if f.statementsOnly && !g.isStatement() {
		return false
	}
	leaders := 2*count(inside, func(l *lines.Line) bool { return patterns.HasLeader(l.Text) }) >= g.height()
	switch g.classify(from, clues{leaders: leaders, captioned: from == fromCaption || f.hasCaption(box), drawn: f.Drawn(box), framed: f.isFramed(box, inside[0].Size), first: box.Y0 < f.Bounds.Height()/5}) {
	case isTable:
		f.claim(Found{Box: box, Table: g.table(from), Lines: inside})
	case isContents:
		f.claim(Found{Box: box, Lines: inside})
	default:
		return false
	}
	return true
}

// isFramed reports whether rules run down both sides of a box, within a cell's padding.
func (f *finder) isFramed(box document.Box, em float64) bool {
	ruled := func(from, to float64) bool {
		return slices.ContainsFunc(between(f.Rules.Vertical, from, to), func(r Rule) bool { return r.isDrawn() && r.From < box.Y0+em && r.To > box.Y1-em })
	}
	return ruled(box.X0-em, box.X0+1) && ruled(box.X1-1, box.X1+2*em)
}

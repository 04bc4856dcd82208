package tables

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"vlmocr/document"
	"vlmocr/internal/geometry"
)

// In points.
const (
	// ruleSlack is how far apart two rules may be drawn and still meet, or be one.
	ruleSlack = 2.5
	// minRule is shorter than the side of any cell, and longer than a chart's tick.
	minRule = 6
	// minShade is the height of the lowest shaded row.
	minShade = 5
	// stackSlack is how much the ends of one table's rules may differ.
	stackSlack = 6
	// maxSeam is the gap that rounding leaves between two shaded cells.
	maxSeam = 0.4
)

// Rule is a straight line at a place on one axis, reaching along the other.
type Rule struct {
	At, From, To float64
	// Edge says that it is only the edge of a shaded area.
	Edge bool
	// seam says that such an edge can't be seen, as the same colour lies beyond it.
	seam bool
}

func (r Rule) length() float64 { return r.To - r.From }
func (r Rule) isDrawn() bool   { return !r.Edge }

// Rules are a page's lines, with their pieces joined, sorted by place.
type Rules struct{ Horizontal, Vertical []Rule }

// NewRules joins the drawn rules, and adds the edges of shaded cells.
func NewRules(drawn []document.Box, shapes []document.Shape, page document.Box) Rules {
	var horizontal, vertical []Rule
	drawn, filled := separateFills(drawn, shapes, page)
	for _, b := range drawn {
		if b.Width() >= b.Height() {
			horizontal = append(horizontal, Rule{At: b.CenterY(), From: b.X0, To: b.X1})
		} else {
			vertical = append(vertical, Rule{At: b.CenterX(), From: b.Y0, To: b.Y1})
		}
	}
	var topsAndBottoms, sides, seams []Rule
	shaded := shades(filled, page)
	index := geometry.NewIndex(page, len(shaded), func(i int) document.Box { return shaded[i].Box })
	for _, s := range shaded {
		b := s.Box
		topsAndBottoms = append(topsAndBottoms, Rule{At: b.Y0, From: b.X0, To: b.X1, Edge: true}, Rule{At: b.Y1, From: b.X0, To: b.X1, Edge: true})
		for _, side := range [...]struct{ at, beyond float64 }{{b.X0, b.X0 - maxSeam}, {b.X1, b.X1 + maxSeam}} {
			rule := Rule{At: side.at, From: b.Y0, To: b.Y1, Edge: true}
			for j := range index.Touching(document.Box{X0: side.beyond, Y0: b.CenterY(), X1: side.beyond, Y1: b.CenterY()}) {
				if rule.seam = shaded[j].Color == s.Color; rule.seam {
					break
				}
			}
			if rule.seam {
				seams = append(seams, rule)
			} else {
				sides = append(sides, rule)
			}
		}
	}
	sorted := func(rules ...[]Rule) []Rule {
		return slices.SortedStableFunc(slices.Values(slices.Concat(rules...)), byPlace)
	}
	return Rules{sorted(join(horizontal), join(topsAndBottoms)), sorted(join(vertical), join(sides), join(seams))}
}

// separateFills returns the rules, and the filled rectangles in the order drawn. A narrow
// spacer column's fill comes as a rule, but it has the height of the cell that it adjoins.
func separateFills(drawn []document.Box, shapes []document.Shape, page document.Box) (rules []document.Box, filled []document.Shape) {
	const minSpacer = 1.1 // points; wider than a usual border
	for _, s := range shapes {
		if s.Rect && s.Filled && s.Box.Height() >= minShade && s.Box.Area() < page.Area()*0.8 {
			filled = append(filled, s)
		}
	}
	index := geometry.NewIndex(page, len(filled), func(i int) document.Box { return filled[i].Box })
	adjoining := func(b document.Box) int {
		if b.Width() >= minSpacer && b.Height() >= minShade {
			for i := range index.Touching(b.Grow(maxSeam)) {
				if cell := filled[i].Box; max(math.Abs(cell.Y0-b.Y0), math.Abs(cell.Y1-b.Y1), cell.OverlapX(b)) < maxSeam {
					return i
				}
			}
		}
		return -1
	}
	for _, b := range drawn {
		if i := adjoining(b); i >= 0 {
			filled = append(filled, document.Shape{Box: b, Color: filled[i].Color})
		} else {
			rules = append(rules, b)
		}
	}
	return rules, filled
}

// shades are the filled rectangles that show against their ground. Word
// processors also fill each line of a shaded cell, and white cells on white.
func shades(filled []document.Shape, page document.Box) []document.Shape {
	// maxLayers is more rectangles than any table piles on one spot.
	const maxLayers = 64
	var visible []document.Shape
	index := geometry.NewIndex(page, len(filled), func(i int) document.Box { return filled[i].Box })
	for i, s := range filled {
		ground, under, nested, layers := uint32(0xFFFFFF), -1, false, 0
		for j := range index.Touching(document.Box{X0: s.Box.CenterX(), Y0: s.Box.CenterY(), X1: s.Box.CenterX(), Y1: s.Box.CenterY()}) {
			if layers++; layers > maxLayers {
				break
			}
			if j == i || !filled[j].Box.Grow(1).Contains(s.Box) {
				continue
			}
			if j < i && j > under {
				ground, under = filled[j].Color, j
			}
			nested = nested || j > i && filled[j].Color == s.Color && filled[j].Box.Area() > s.Box.Area()*1.05
		}
		if s.Color != ground && !nested && layers <= maxLayers {
			visible = append(visible, s)
		}
	}
	return visible
}

func byPlace(a, b Rule) int { return cmp.Or(cmp.Compare(a.At, b.At), cmp.Compare(a.From, b.From)) }

// join makes one rule of pieces that lie end to end.
func join(pieces []Rule) []Rule {
	slices.SortFunc(pieces, byPlace)
	var joined []Rule
	for len(pieces) > 0 {
		n := 1
		for n < len(pieces) && pieces[n].At-pieces[0].At <= ruleSlack*0.6 {
			n++
		}
		group := pieces[:n]
		pieces = pieces[n:]
		slices.SortStableFunc(group, func(a, b Rule) int { return cmp.Compare(a.From, b.From) })
		current := group[0]
		for _, r := range append(group[1:n:n], Rule{From: math.Inf(1)}) {
			if r.From <= current.To+ruleSlack {
				current.To = max(current.To, r.To)
				continue
			}
			if current.length() >= minRule {
				joined = append(joined, current)
			}
			current = r
		}
	}
	return joined
}

// within returns the rules that run inside box or along its border, and how many it looked at.
func (r Rules) within(box document.Box) (inside Rules, visited int) {
	pick := func(rules []Rule, low, high, from, to float64) (picked []Rule) {
		for _, rule := range between(rules, low-ruleSlack, high+ruleSlack) {
			if visited++; min(rule.To, to)-max(rule.From, from) >= minRule {
				picked = append(picked, rule)
			}
		}
		return picked
	}
	inside = Rules{pick(r.Horizontal, box.Y0, box.Y1, box.X0, box.X1), pick(r.Vertical, box.X0, box.X1, box.Y0, box.Y1)}
	return inside, visited
}

// net is a connected set of horizontal and vertical rules.
type net struct {
	box document.Box
	// walls are the places of the drawn vertical rules inside it, in order.
	walls []float64
}

// nets returns the nets, the smallest first: a table inside a frame must be tried before the frame.
func (r Rules) nets(page document.Box) []net {
	type member struct {
		box  document.Box
		wall bool
	}
	var members []member
	for _, h := range r.Horizontal {
		members = append(members, member{box: document.Box{X0: h.From, Y0: h.At, X1: h.To, Y1: h.At}})
	}
	for _, v := range r.Vertical {
		if !v.seam {
			members = append(members, member{document.Box{X0: v.At, Y0: v.From, X1: v.At, Y1: v.To}, v.isDrawn()})
		}
	}
	if len(members) == len(r.Horizontal) {
		return nil
	}
	index := geometry.NewIndex(page, len(members), func(i int) document.Box { return members[i].box })
	sets := geometry.NewSets(len(members))
	for i, m := range members {
		for j := range index.Touching(m.box.Grow(ruleSlack)) {
			sets.Join(i, j)
		}
	}
	var nets []net
	for _, group := range geometry.Group(sets, members) {
		n := net{box: group[0].box}
		for _, m := range group {
			n.box = n.box.Union(m.box)
		}
		for _, m := range group {
			if m.wall && m.box.X0 > n.box.X0+minShade && m.box.X0 < n.box.X1-minShade {
				n.walls = append(n.walls, m.box.X0)
			}
		}
		// One rule under a header and one wall through it are enough. A chart's axes cross lower down.
		isCross := len(group) == 2 && len(n.walls) == 1 && group[0].box.Y0-n.box.Y0 > minShade && group[0].box.Y0-n.box.Y0 < maxHeaderBand
		if (len(group) >= 3 || isCross) && min(n.box.Width(), n.box.Height()) > minRule {
			nets = append(nets, n)
		}
	}
	slices.SortStableFunc(nets, func(a, b net) int { return cmp.Compare(a.box.Area(), b.box.Area()) })
	return nets
}

// sameWalls reports whether one grid has all the vertical rules of another.
func sameWalls(a, b []float64) bool {
	within := func(some, all []float64) bool {
		return !slices.ContainsFunc(some, func(x float64) bool {
			i := sort.SearchFloat64s(all, x-ruleSlack)
			return i == len(all) || all[i] > x+ruleSlack
		})
	}
	return within(a, b) || within(b, a)
}

// stacks returns the sets of horizontal rules that begin and end alike, each from
// the top, the widest set first.
func (r Rules) stacks() [][]Rule {
	const minWidth = 60 // points; shorter rules are fraction bars and blanks to fill in
	// A rule may be broken at each column.
	const maxBreak = 6
	var long []Rule
	for _, h := range r.Horizontal {
		if last := len(long) - 1; last >= 0 && math.Abs(h.At-long[last].At) < 0.5 && h.From > long[last].From && h.From-long[last].To < maxBreak {
			long[last].To = max(long[last].To, h.To)
		} else {
			long = append(long, h)
		}
	}
	var stacks [][]Rule
	// byEnds finds a stack by the ends of its first rule, in steps of stackSlack.
	byEnds := map[[2]int]int{}
	for _, h := range long {
		if h.length() < minWidth {
			continue
		}
		key, at := [2]int{int(h.From / stackSlack), int(h.To / stackSlack)}, len(stacks)
		for near := range 9 {
			i, ok := byEnds[[2]int{key[0] + near/3 - 1, key[1] + near%3 - 1}]
			if ok && math.Abs(stacks[i][0].From-h.From) <= stackSlack && math.Abs(stacks[i][0].To-h.To) <= stackSlack {
				at = min(at, i)
			}
		}
		if at == len(stacks) {
			stacks, byEnds[key] = append(stacks, nil), at
		}
		stacks[at] = append(stacks[at], h)
	}
	slices.SortStableFunc(stacks, func(a, b []Rule) int { return cmp.Compare(b[0].length(), a[0].length()) })
	return slices.DeleteFunc(stacks, func(s []Rule) bool { return len(s) < 2 })
}

// boundary is a line of a table's grid.
type boundary struct {
	at float64
	// rules are those drawn along it; there are none where only space separates the cells.
	rules []Rule
}

func (b boundary) isRuled() bool { return len(b.rules) > 0 }
func (b boundary) isDrawn() bool { return slices.ContainsFunc(b.rules, Rule.isDrawn) }

// ruledAlong reports whether rules cover most of the stretch.
func (b boundary) ruledAlong(from, to float64) bool { return b.cover(from, to) >= 0.55 }

// cover is the share of a stretch that is ruled.
func (b boundary) cover(from, to float64) float64 {
	var stretches []span
	for _, r := range b.rules {
		if !r.seam && r.To > from && r.From < to {
			stretches = append(stretches, span{r.From, min(r.To, to)})
		}
	}
	slices.SortFunc(stretches, func(a, b span) int { return cmp.Compare(a.from, b.from) })
	covered, reached := 0.0, from
	for _, s := range stretches {
		covered, reached = covered+max(0, s.to-max(s.from, reached)), max(reached, s.to)
	}
	return covered / max(to-from, 0.01)
}

// boundaries groups the rules that lie well inside low and high by place.
func boundaries(rules []Rule, low, high float64) []boundary {
	var all []boundary
	for _, r := range rules {
		if r.At < low+minShade || r.At > high-minShade {
			continue
		}
		if last := len(all) - 1; last >= 0 && r.At-all[last].at < minShade {
			all[last].rules = append(all[last].rules, r)
		} else {
			all = append(all, boundary{r.At, []Rule{r}})
		}
	}
	return all
}

// Between returns the horizontal rules from top down to bottom.
func (r Rules) Between(top, bottom float64) []Rule { return between(r.Horizontal, top, bottom) }

func between(rules []Rule, low, high float64) []Rule {
	from := sort.Search(len(rules), func(i int) bool { return rules[i].At >= low })
	to := sort.Search(len(rules), func(i int) bool { return rules[i].At > high })
	return rules[from:max(from, to)]
}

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
)

// Rule is a straight line at a place on one axis, reaching along the other.
type Rule struct {
	At, From, To float64
	// Edge says that it is only the edge of a shaded area.
	Edge bool
}

func (r Rule) length() float64 { return r.To - r.From }

// Rules are a page's lines, with their pieces joined, sorted by place.
type Rules struct{ Horizontal, Vertical []Rule }

// NewRules joins the drawn rules, and adds the edges of shaded cells.
func NewRules(drawn []document.Box, shapes []document.Shape, page document.Box) Rules {
	var horizontal, vertical []Rule
	for _, b := range drawn {
		if b.Width() >= b.Height() {
			horizontal = append(horizontal, Rule{At: b.CenterY(), From: b.X0, To: b.X1})
		} else {
			vertical = append(vertical, Rule{At: b.CenterX(), From: b.Y0, To: b.Y1})
		}
	}
	var topsAndBottoms, sides []Rule
	for _, b := range shades(shapes, page) {
		topsAndBottoms = append(topsAndBottoms, Rule{b.Y0, b.X0, b.X1, true}, Rule{b.Y1, b.X0, b.X1, true})
		sides = append(sides, Rule{b.X0, b.Y0, b.Y1, true}, Rule{b.X1, b.Y0, b.Y1, true})
	}
	all := func(drawn, edges []Rule) []Rule {
		return slices.SortedStableFunc(slices.Values(append(join(drawn), join(edges)...)), byPlace)
	}
	return Rules{all(horizontal, topsAndBottoms), all(vertical, sides)}
}

// shades are the filled rectangles that show against their ground. Word
// processors also fill each line of a shaded cell, and white cells on white.
func shades(shapes []document.Shape, page document.Box) []document.Box {
	var filled []document.Shape
	for _, s := range shapes {
		if s.Rect && s.Filled && min(s.Box.Width(), s.Box.Height()) >= minShade && s.Box.Area() < page.Area()*0.8 {
			filled = append(filled, s)
		}
	}
	index := geometry.NewIndex(page, len(filled), func(i int) document.Box { return filled[i].Box })
	var boxes []document.Box
	for i, s := range filled {
		ground, under, nested := uint32(0xFFFFFF), -1, false
		for j := range index.Touching(document.Box{X0: s.Box.CenterX(), Y0: s.Box.CenterY(), X1: s.Box.CenterX(), Y1: s.Box.CenterY()}) {
			if j == i || !filled[j].Box.Grow(1).Contains(s.Box) {
				continue
			}
			if j < i && j > under {
				ground, under = filled[j].Color, j
			}
			nested = nested || j > i && filled[j].Color == s.Color && filled[j].Box.Area() > s.Box.Area()*1.05
		}
		if s.Color != ground && !nested {
			boxes = append(boxes, s.Box)
		}
	}
	return boxes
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

// within returns the rules that run inside box or along its border.
func (r Rules) within(box document.Box) Rules {
	pick := func(rules []Rule, low, high, from, to float64) (picked []Rule) {
		for _, rule := range rules {
			if rule.At >= low-ruleSlack && rule.At <= high+ruleSlack && min(rule.To, to)-max(rule.From, from) >= minRule {
				picked = append(picked, rule)
			}
		}
		return picked
	}
	return Rules{pick(r.Horizontal, box.Y0, box.Y1, box.X0, box.X1), pick(r.Vertical, box.X0, box.X1, box.Y0, box.Y1)}
}

// grids returns the boxes of the nets that horizontal and vertical rules form.
func (r Rules) grids(page document.Box) []document.Box {
	if len(r.Vertical) == 0 {
		return nil
	}
	boxes := make([]document.Box, 0, len(r.Horizontal)+len(r.Vertical))
	for _, h := range r.Horizontal {
		boxes = append(boxes, document.Box{X0: h.From, Y0: h.At, X1: h.To, Y1: h.At})
	}
	for _, v := range r.Vertical {
		boxes = append(boxes, document.Box{X0: v.At, Y0: v.From, X1: v.At, Y1: v.To})
	}
	index := geometry.NewIndex(page, len(boxes), func(i int) document.Box { return boxes[i] })
	sets := geometry.NewSets(len(boxes))
	for i, box := range boxes {
		for j := range index.Touching(box.Grow(ruleSlack)) {
			sets.Join(i, j)
		}
	}
	var grids []document.Box
	for _, net := range geometry.Group(sets, boxes) {
		bounds := net[0]
		for _, b := range net {
			bounds = bounds.Union(b)
		}
		if len(net) >= 3 && min(bounds.Width(), bounds.Height()) > minRule {
			grids = append(grids, bounds)
		}
	}
	// A table inside a frame must be tried before the frame.
	slices.SortStableFunc(grids, func(a, b document.Box) int { return cmp.Compare(a.Area(), b.Area()) })
	return grids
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
	for _, h := range long {
		if h.length() < minWidth {
			continue
		}
		i := slices.IndexFunc(stacks, func(s []Rule) bool {
			return math.Abs(s[0].From-h.From) <= stackSlack && math.Abs(s[0].To-h.To) <= stackSlack
		})
		if i < 0 {
			stacks = append(stacks, []Rule{h})
		} else {
			stacks[i] = append(stacks[i], h)
		}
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

// ruledAlong reports whether rules cover most of the stretch.
func (b boundary) ruledAlong(from, to float64) bool {
	var drawn, edges float64
	for _, r := range b.rules {
		if overlap := max(0, min(r.To, to)-max(r.From, from)); r.Edge {
			edges += overlap
		} else {
			drawn += overlap
		}
	}
	return max(drawn, edges) >= 0.55*(to-from)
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
func (r Rules) Between(top, bottom float64) []Rule {
	from := sort.Search(len(r.Horizontal), func(i int) bool { return r.Horizontal[i].At >= top })
	to := sort.Search(len(r.Horizontal), func(i int) bool { return r.Horizontal[i].At > bottom })
	return r.Horizontal[from:max(from, to)]
}

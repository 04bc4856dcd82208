// Package xycut orders boxes by cutting the space between them, over and over.
// Start with [Sort].
package xycut

import (
	"cmp"
	"context"
	"math"
	"slices"

	"vlmocr/document"
)

// Item is a block, in a frame where text runs right and then down.
type Item struct {
	Box document.Box
	// Drawn is its place in the order that the file draws. Most files draw in
	// reading order, so it decides what geometry leaves open.
	Drawn int
	Lines int
	// Size is that of its type, or 0.
	Size    float64
	Picture bool
}

// In points.
const (
	// overlapY and overlapX are how far boxes may reach into each other and still
	// be cut apart: em boxes are taller than their ink.
	overlapY = 2.5
	overlapX = 1.5
	// sectionGap is a blank band across all columns that ends them, if the order
	// drawn agrees: about two empty lines.
	sectionGap = 14
)

// maxCompared is more blocks than a dictionary's page has. Comparing columns with
// bands takes cubic time, so beyond it columns simply win.
const maxCompared = 300

// maxDepth is more cuts within cuts than a layout has. Scattered labels can give way
// one at a time, which would take quadratic time.
const maxDepth = 40

// Sort returns the items in reading order. If ctx ends, it returns them early, in no useful order.
func Sort(ctx context.Context, items []Item) []Item { return sorter{ctx}.sort(items, 0) }

type sorter struct{ ctx context.Context }

func (s sorter) sort(items []Item, depth int) []Item {
	if len(items) < 2 || s.ctx.Err() != nil {
		return items
	}
	if depth > maxDepth {
		return slices.SortedStableFunc(slices.Values(items), byDrawn)
	}
	groups := cut(items, vertical, overlapY)
	if len(items) <= maxCompared {
		groups = joinColumns(groups)
	} else if columns := cut(items, horizontal, overlapX); len(columns) > 1 {
		groups = columns
	}
	if len(groups) == 1 {
		groups = cut(items, horizontal, overlapX)
		if sorted := s.withTags(groups, depth); sorted != nil {
			return sorted
		}
	}
	if len(groups) == 1 {
		groups = splitOffStraddler(items)
	}
	if len(groups) == 1 {
		return slices.SortedStableFunc(slices.Values(items), byDrawn)
	}
	var sorted []Item
	for _, group := range groups {
		sorted = append(sorted, s.sort(group, depth+1)...)
	}
	return sorted
}

func byDrawn(a, b Item) int { return cmp.Compare(a.Drawn, b.Drawn) }

type axis func(document.Box) (from, to float64)

func vertical(b document.Box) (float64, float64)   { return b.Y0, b.Y1 }
func horizontal(b document.Box) (float64, float64) { return b.X0, b.X1 }

// cut splits the items wherever nothing spans a place on the axis.
func cut(items []Item, along axis, overlap float64) [][]Item {
	sorted := slices.SortedStableFunc(slices.Values(items), func(a, b Item) int {
		fromA, _ := along(a.Box)
		fromB, _ := along(b.Box)
		return cmp.Compare(fromA, fromB)
	})
	var groups [][]Item
	start, reach := 0, math.Inf(-1)
	for i, item := range sorted {
		from, to := along(item.Box)
		if i > 0 && from >= reach-overlap && to > reach {
			groups, start = append(groups, sorted[start:i:i]), i
		}
		reach = max(reach, to)
	}
	return append(groups, sorted[start:])
}

func bounds(items []Item) (box document.Box) {
	for _, item := range items {
		box = box.Union(item.Box)
	}
	return box
}

// joinColumns puts bands together again where they are slices of the same
// columns, cut apart only because their paragraphs happened to end level.
func joinColumns(bands [][]Item) [][]Item {
	groups := [][]Item{bands[0]}
	for i, band := range bands[1:] {
		last := len(groups) - 1
		if i+2 < len(bands) && isTitleOf(band, bands[i], bands[i+2]) || !shareColumns(groups[last], band) {
			groups = append(groups, band)
			continue
		}
		groups[last] = slices.Concat(groups[last], band)
		// The top of a later column may stand higher than that of the first.
		for ; last > 0 && shareColumns(groups[last-1], groups[last]); last-- {
			groups = append(groups[:last-1], slices.Concat(groups[last-1], groups[last]))
		}
	}
	return groups
}

// isTitleOf reports whether a band is one line that belongs to a table or a picture across
// the columns below it, and not to the column above that it happens to stand in.
func isTitleOf(band, above, below []Item) bool {
	if len(band) > 1 || len(below) > 1 || band[0].Lines != 1 {
		return false
	}
	title, titled := band[0].Box, below[0].Box
	return title.X0 > titled.X0+titled.Width()/10 && math.Abs(title.CenterX()-titled.CenterX()) < band[0].Size && titled.Y0-title.Y1 < title.Y0-bounds(above).Y1
}

// shareColumns decides whether the columns of the upper items run on into the lower.
func shareColumns(upper, lower []Item) bool {
	columns := cut(slices.Concat(upper, lower), horizontal, overlapX)
	if len(columns) == 1 || len(upper) == 1 && len(lower) == 1 {
		return false
	}
	// The two readings differ in whether the lower part of a column comes before the
	// upper part of the columns after it.
	top := bounds(lower).Y0
	var byColumns, byBands, prose int
	for c, column := range columns {
		for _, a := range column {
			prose = max(prose, a.Lines)
			if a.Box.Y0 < top || a.Picture {
				continue
			}
			for _, later := range columns[c+1:] {
				for _, b := range later {
					switch {
					case b.Box.Y0 >= top || b.Picture:
					case a.Drawn < b.Drawn:
						byColumns++
					default:
						byBands++
					}
				}
			}
		}
	}
	gap := top - bounds(upper).Y1
	switch {
	case byColumns+byBands == 0:
		return len(cut(upper, horizontal, overlapX)) > 1 || gap < sectionGap
	case byColumns >= byBands:
		return true
	}
	// Drawn a band at a time. Believe that of a form or a gallery, and not of
	// columns of prose, which some programs draw across.
	return gap < sectionGap && prose > 3 && isProse(upper, columns) && !beginWithHeadings(columns, top)
}

// beginWithHeadings reports whether each column has a line of its own at top. The clauses
// of a contract in two languages begin so.
func beginWithHeadings(columns [][]Item, top float64) bool {
	return !slices.ContainsFunc(columns, func(column []Item) bool {
		return !slices.ContainsFunc(column, func(i Item) bool { return i.Lines == 1 && math.Abs(i.Box.Y0-top) < levelSlack })
	})
}

// isProse reports whether the upper items have several lines in two columns or more.
func isProse(upper []Item, columns [][]Item) bool {
	bottom := bounds(upper).Y1
	n := 0
	for _, column := range columns {
		if slices.ContainsFunc(column, func(i Item) bool { return i.Box.Y1 <= bottom && i.Lines > 2 && !i.Picture }) {
			n++
		}
	}
	return n > 1
}

// maxStraddlerSearch bounds a search that takes quadratic time.
const maxStraddlerSearch = 150

// splitOffStraddler handles items that no straight cut separates, as when a picture or a quote
// straddles a gutter. It sets aside the one item without which the rest can be
// cut, and reads it after them, or before if it is at their top.
func splitOffStraddler(items []Item) [][]Item {
	if len(items) > maxStraddlerSearch || len(items) < 3 {
		return [][]Item{items}
	}
	best, bestCost := -1, math.Inf(1)
	for i, item := range items {
		cost := item.Box.Area()
		if item.Picture {
			cost = 0
		}
		rest := slices.Delete(slices.Clone(items), i, i+1)
		if cost < bestCost && (len(cut(rest, horizontal, overlapX)) > 1 || item.Picture && len(cut(rest, vertical, overlapY)) > 1) {
			best, bestCost = i, cost
		}
	}
	if best < 0 {
		return [][]Item{items}
	}
	aside, rest := items[best:best+1], slices.Delete(slices.Clone(items), best, best+1)
	if all := bounds(items); aside[0].Box.Y0 < all.Y0+all.Height()/10 {
		return [][]Item{aside, rest}
	}
	return [][]Item{rest, aside}
}

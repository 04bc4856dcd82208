// Package tables finds tables among a page's lines and recovers their cells.
//
// Start with [FindRuled] and [FindAligned]. They propose regions from three kinds of evidence, strongest
// first: a grid of rules, a stack of horizontal rules, and text in columns. One
// function, recognize, then reads any region with whatever rules it has.
package tables

import (
	"slices"

	"vlmocr/detection/internal/lines"
	"vlmocr/document"
)

// Page is what tables are made of, upright.
type Page struct {
	Bounds document.Box
	Lines  []*lines.Line
	Rules  Rules
	// Taken are the places of other blocks, which no table reaches over.
	Taken []document.Box
	// Drawn reports whether a region holds the curves or bars of a chart.
	Drawn func(document.Box) bool
}

// Found is a table, or aligned text that turned out to be a list of contents.
type Found struct {
	Box document.Box
	// Table is nil for contents.
	Table *document.Table
	Lines []*lines.Line
}

// finder takes lines out of the page as tables claim them.
type finder struct {
	Page
	found []Found
	// prose holds the lines of running prose, which only rules can make cells of.
	prose map[*lines.Line]bool
}

// FindRuled returns the tables that rules mark out, and the lines that are left.
func FindRuled(page Page) (found []Found, rest []*lines.Line) {
	f := finder{Page: page}
	if len(page.Rules.Horizontal) == 0 {
		return nil, page.Lines
	}
	f.prose = proseLines(f.Lines, f.Bounds)
	for _, box := range page.Rules.grids(page.Bounds) {
		f.tryGrid(box)
	}
	for _, stack := range page.Rules.stacks() {
		f.tryStack(stack)
	}
	return f.found, f.Lines
}

// FindAligned returns the tables that only the alignment of their text marks
// out, and the lines that are left.
func FindAligned(page Page) (found []Found, rest []*lines.Line) {
	f := finder{Page: page}
	f.findAligned()
	return f.found, f.Lines
}

func (f *finder) within(box document.Box) []*lines.Line {
	var inside []*lines.Line
	for _, l := range f.Lines {
		if box.Holds(l.Box) {
			inside = append(inside, l)
		}
	}
	return inside
}

func (f *finder) overlapsFound(box document.Box) bool {
	return slices.ContainsFunc(f.Taken, func(t document.Box) bool { return t.Grow(-ruleSlack).Intersect(box).Area() > 0 })
}

func (f *finder) claim(found Found) {
	taken := make(map[*lines.Line]bool, len(found.Lines))
	for _, l := range found.Lines {
		taken[l] = true
	}
	f.Lines = slices.DeleteFunc(slices.Clone(f.Lines), func(l *lines.Line) bool { return taken[l] })
	f.found, f.Taken = append(f.found, found), append(f.Taken, found.Box)
}

// try reads a region as a table, and claims it if it is one.
func (f *finder) try(box document.Box, from evidence) bool {
	inside := f.within(box)
	if len(inside) < 2 || f.overlapsFound(box) {
		return false
	}
	g := recognize(box, inside, f.Rules.within(box))
	switch g.classify(from, f.Drawn) {
	case isTable:
		f.claim(Found{box, g.table(from), inside})
	case isContents:
		f.claim(Found{box, nil, inside})
	default:
		return false
	}
	return true
}

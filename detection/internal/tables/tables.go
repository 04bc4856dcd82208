// Package tables finds tables among a page's lines and recovers their cells.
//
// Start with [FindRuled] and [FindAligned]. Every table goes through the same steps:
//
//  1. Some evidence proposes a region (propose.go, aligned.go, drawn.go, pairs.go, caption.go).
//  2. The region is extended over the text that shares its rows and columns (extend.go),
//     and cut where another table begins (split.go). Evidence never fixes its edges.
//  3. It is divided into columns, a header, rows and cells (grid.go).
//  4. The result is accepted or rejected (classify.go), and scored (confidence.go).
package tables

import (
	"context"

	"vlmocr/detection/internal/lines"
	"vlmocr/document"
)

// Page is what tables are made of, upright.
type Page struct {
	Bounds document.Box
	Lines  []*lines.Line
	Rules  Rules
	// Taken are the boxes of other blocks, which no table overlaps.
	Taken []document.Box
	// Scanned says that the lines come from OCR, which reads across the columns one line at a time.
	Scanned bool
	// Drawn reports whether a region holds the curves or bars of a chart.
	Drawn func(document.Box) bool
}

// Found is a table, or aligned text that is kept as rows.
type Found struct {
	Box document.Box
	// Table is nil for a list of contents, and for doubtful rows.
	Table *document.Table
	Lines []*lines.Line
	// Doubtful marks rows that look like a table, but whose cells were not found.
	Doubtful bool
}

// FindRuled returns the tables that rules or shading mark out, and the lines that
// are left. It stops early if ctx ends.
func FindRuled(ctx context.Context, page Page) (found []Found, rest []*lines.Line) {
	if len(page.Rules.Horizontal) == 0 {
		return nil, page.Lines
	}
	f := newFinder(ctx, page)
	f.findRuled()
	return f.found, f.rest()
}

// FindAligned returns the tables that only the placing of their text marks out,
// and the lines that are left. It stops early if ctx ends.
func FindAligned(ctx context.Context, page Page) (found []Found, rest []*lines.Line) {
	f := newFinder(ctx, page)
	f.findDrawnByCells()
	f.findPairs()
	f.findAligned()
	if len(f.gutters) > 0 {
		f.findAligned() // rows that ran across two tables may have left one of them
	}
	f.findCaptioned()
	f.claimRejected()
	return f.found, f.rest()
}

// FindStatements is [FindAligned] for rows of a label and amounts only, which are
// sure enough to be taken before figures collect the text around them.
func FindStatements(ctx context.Context, page Page) (found []Found, rest []*lines.Line) {
	if count(page.Lines, holdsAmount) < 2*minStatementRows {
		return nil, page.Lines
	}
	f := newFinder(ctx, page)
	f.statementsOnly = true
	f.findAligned()
	return f.found, f.rest()
}

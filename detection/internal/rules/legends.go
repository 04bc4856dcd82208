package rules

import (
	"slices"

	"vlmocr/detection/internal/lines"
	"vlmocr/detection/internal/tables"
	"vlmocr/document"
)

// In ems of the legend.
const (
	// legendReach is how far from its chart a legend stands.
	legendReach = 3
	// A swatch is a square or a piece of line, close before its label.
	maxSwatchGap, maxSwatchWidth = 1.5, 7
)

// maxLegendEntries is more series than a reader could tell apart.
const maxLegendEntries = 16

// mergeLegends moves into its chart each table that is only a legend: labels in rows and
// columns, with a swatch before each.
func (f *frame) mergeLegends() {
	merged := map[*block]bool{}
	for _, b := range f.blocks {
		if b.Table == nil || len(b.lines) == 0 || len(b.lines) > maxLegendEntries || f.stopped() {
			continue
		}
		around := b.Box.Grow(legendReach * b.lines[0].Size)
		i := slices.IndexFunc(f.blocks, func(o *block) bool { return o.Type == document.Figure && o.Box.Touches(around) })
		if i >= 0 && every(b.lines, f.hasSwatch) {
			chart := f.blocks[i]
			chart.Box, chart.drawn, merged[b] = chart.Box.Union(b.Box), min(chart.drawn, b.drawn), true
			chart.lines = append(chart.lines, lines.JoinRows(b.lines)...)
		}
	}
	f.blocks = slices.DeleteFunc(f.blocks, func(b *block) bool { return merged[b] })
}

func (f *frame) hasSwatch(l *lines.Line) bool {
	isSwatch := func(box document.Box) bool {
		gap := l.Box.X0 - box.X1
		return gap > -1 && gap < maxSwatchGap*l.Size && box.Width() < maxSwatchWidth*l.Size && box.Height() < 1.5*l.Size && box.CenterY() > l.Box.Y0 && box.CenterY() < l.Base
	}
	return slices.ContainsFunc(f.shapes, func(s document.Shape) bool { return isSwatch(s.Box) }) ||
		slices.ContainsFunc(f.rules.Between(l.Box.Y0, l.Base), func(r tables.Rule) bool {
			return isSwatch(document.Box{X0: r.From, Y0: r.At, X1: r.To, Y1: r.At})
		})
}

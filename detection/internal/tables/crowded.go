package tables

import (
	"slices"

	"vlmocr/detection/internal/lines"
)

const (
	// minCrowdedColumns is where a table begins to run out of width.
	minCrowdedColumns = 6
	// maxCrowdedGap, in ems, is less than the gap between headings that span columns.
	maxCrowdedGap = 1.3
)

// splitCrowdedHeadings cuts headings that stand only a space apart, and so were taken for one
// heading over several columns.
func (g *grid) splitCrowdedHeadings() {
	n := count(g.texts, func(t textRow) bool { return t.box.CenterY() < g.headerEnd })
	if g.ruledColumns || n == len(g.texts) {
		return
	}
	first := slices.IndexFunc(g.texts[:n], g.isCrowded)
	if first < 0 {
		return
	}
	spans := g.textSpans(g.texts[n:])
	for i := first; i < n; i++ {
		var pieces []piece
		for _, p := range g.texts[i].pieces {
			pieces = append(pieces, g.splitByColumn(p, spans)...)
		}
		g.texts[i].pieces = pieces
	}
}

// isCrowded reports whether a row has headings of single columns, closely set, and a word over
// nearly every column.
func (g *grid) isCrowded(t textRow) bool {
	single, covered, narrow := 0, 0, 0
	for i, p := range t.pieces {
		if covered += p.last - p.first + 1; p.first == p.last {
			single++
		}
		if i > 0 && p.Box.X0-t.pieces[i-1].Box.X1 < maxCrowdedGap*p.Size {
			narrow++
		}
	}
	return g.width() >= minCrowdedColumns && 3*single >= g.width() && covered >= g.width()-1 && 2*narrow >= len(t.pieces)-1
}

// splitByColumn gives each word of a piece to the column that it stands over. A word over the
// text of two columns spans them.
func (g *grid) splitByColumn(p piece, spans []span) (pieces []piece) {
	if p.first == p.last {
		return []piece{p}
	}
	start := 0
	for i := range p.Words {
		box := p.Words[i].Box
		column := indexAt(g.columns, box.CenterX())
		first, last := column, column
		if column > 0 && box.X0 < spans[column-1].to-p.Size {
			first--
		}
		if column < len(g.columns) && box.X1 > spans[column+1].from+p.Size {
			last++
		}
		if at := len(pieces) - 1; at >= 0 && (p.Words[i].Glued || first <= pieces[at].last) {
			pieces[at].last = max(pieces[at].last, last)
		} else {
			pieces, start = append(pieces, piece{first: first, last: last}), i
		}
		pieces[len(pieces)-1].Line = lines.New(p.Words[start:i+1:i+1], p.First+start, p.First+i)
	}
	return pieces
}

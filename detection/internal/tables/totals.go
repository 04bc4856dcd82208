package tables

import "slices"

// placeTotals puts the label of each total in the column next to its sum. An invoice sets
// its totals as a narrow table under the items, so their labels keep to no column.
func (g *grid) placeTotals() {
	if g.ruledColumns || g.width() < 4 {
		return
	}
	for _, t := range slices.Backward(g.texts) {
		if len(t.pieces) != 2 {
			return
		}
		label, sum := &t.pieces[0], t.pieces[1]
		if label.first < 2 || sum.first != g.width()-1 || label.last >= sum.first || !isLabel(label.Line) || !holdsAmount(sum.Line) || !g.holdsAmounts(label.first) {
			return
		}
		label.first, label.last = sum.first-1, sum.first-1
		g.totals++
	}
}

// holdsAmounts reports whether most rows that begin in the first column have an amount in the given one.
func (g *grid) holdsAmounts(column int) bool {
	amounts, others := 0, 0
	for _, t := range g.texts {
		if p, ok := t.in(column); ok && t.pieces[0].first == 0 && t.box.CenterY() > g.headerEnd {
			if holdsAmount(p.Line) {
				amounts++
			} else {
				others++
			}
		}
	}
	return amounts > others
}

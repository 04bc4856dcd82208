package rules

import (
	"math"
	"slices"
	"strings"

	"vlmocr/detection/internal/lines"
	"vlmocr/document"
	"vlmocr/internal/geometry"
	"vlmocr/internal/text/latex"
	"vlmocr/internal/text/patterns"
	"vlmocr/internal/text/unicodes"
)

// In ems.
const (
	// maxDisplayGap is between the ink of two lines of one display.
	maxDisplayGap = 1.3
	// minNumberGap is between a formula and its number.
	minNumberGap = 0.5
	// displaySkip is less than is added above a display, and more than between paragraphs.
	displaySkip = 0.45
	// minCenteredIndent is deeper than a paragraph or a list is indented.
	minCenteredIndent = 3.5
	// contextReach is how far the text is looked at that shows where the column begins.
	contextReach = 7
)

// mathRow is the lines that are drawn one after the other on one baseline.
type mathRow struct {
	parts []*lines.Line
	// words are without the number.
	words  []document.Word
	number string
	// box includes what stands above and below the baseline, but not the number.
	box        document.Box
	base, size float64
	// mathShare is the part of the words' width that is not prose.
	mathShare  float64
	hasFormula bool
}

func hasFormula(l *lines.Line) bool {
	return slices.ContainsFunc(l.Words, func(w document.Word) bool { return w.Formula != nil })
}

// takeDisplays makes blocks of the formulas that stand on lines of their own.
func (f *frame) takeDisplays() {
	if !slices.ContainsFunc(f.free, hasFormula) {
		return
	}
	rows := f.mathRows()
	if f.takeBrokenDisplays(rows) {
		rows = f.mathRows()
	}
	index := geometry.NewIndex(f.bounds, len(rows), func(i int) document.Box { return rows[i].box })
	taken := map[*lines.Line]bool{}
	for start := 0; start < len(rows); {
		end := start
		if start > 0 && rows[start].continuesInline(rows[start-1]) && !taken[rows[start-1].parts[0]] {
			start++
			continue
		}
		for end < len(rows) && rows[end].isDisplay(rows, index, end > start) && (end == start || rows[end].follows(rows[end-1])) {
			end++
		}
		if end > start && !isMathTable(rows[start:end]) {
			for _, l := range f.addDisplays(rows, start, end) {
				taken[l] = true
			}
		}
		start = max(end, start+1)
	}
	f.take(func(l *lines.Line) bool { return taken[l] })
}

func (f *frame) mathRows() (rows []*mathRow) {
	drawn := slices.SortedStableFunc(slices.Values(f.free), func(a, b *lines.Line) int { return a.First - b.First })
	drawn = slices.DeleteFunc(drawn, f.isTurned)
	for start, i := 0, 1; i <= len(drawn); i++ {
		if i == len(drawn) || math.Abs(drawn[i].Base-drawn[i-1].Base) > drawn[i].Size/3 || drawn[i].First > drawn[i-1].Last+1 {
			rows, start = append(rows, newMathRow(drawn[start:i:i])), i
		}
	}
	return rows
}

func newMathRow(parts []*lines.Line) *mathRow {
	r := &mathRow{parts: parts, base: parts[0].Base, size: mainLine(parts).Size, box: lines.Bounds(parts), hasFormula: slices.ContainsFunc(parts, hasFormula)}
	if !r.hasFormula && (len(parts) > 1 || parts[0].Chars > maxNumberLength) {
		return r
	}
	slices.SortStableFunc(parts, lines.ByLeft)
	for _, l := range parts {
		r.words = append(r.words, l.Words...)
	}
	r.cutNumber()
	if len(r.words) == 0 {
		return r
	}
	r.box = document.Box{}
	var all, prose float64
	for i := range r.words {
		w := &r.words[i]
		r.box, all = r.box.Union(w.Box), all+w.Box.Width()
		if w.Formula != nil {
			r.box = r.box.Union(w.Formula.Bounds)
		} else if letters, _ := patterns.Letters(w.Text); letters > 0 && !w.Font.Math {
			prose += w.Box.Width()
		}
	}
	r.mathShare = 1 - prose/all
	return r
}

// maxNumberLength is that of "(A.10.10a)".
const maxNumberLength = 10

// cutNumber takes the equation's number off either end.
func (r *mathRow) cutNumber() {
	apart := func(i int) bool {
		return i == 0 || i == len(r.words) || r.words[i].Box.X0-r.words[i-1].Box.X1 > minNumberGap*r.size
	}
	isNumber := func(words []document.Word) bool {
		r.number = ""
		for i := range words {
			r.number += words[i].Text
		}
		r.number = strings.ReplaceAll(strings.ReplaceAll(r.number, "∗", "*"), "⋆", "*")
		return r.number == "(†)" || r.number == "(‡)" || patterns.IsEquationNumber(r.number) || len(r.number) <= maxNumberLength && latex.IsNumber(r.number)
	}
	for n, all := 1, len(r.words); n <= min(all, 5); n++ {
		if apart(all-n) && strings.HasPrefix(r.words[all-n].Text, "(") && isNumber(r.words[all-n:]) {
			r.words = r.words[:all-n]
			return
		}
		// On the left, only the distance tells it from the number of an item.
		if n < all && r.words[n].Box.X0-r.words[n-1].Box.X1 > 2*minNumberGap*r.size && strings.HasPrefix(r.words[0].Text, "(") && isNumber(r.words[:n]) {
			r.words = r.words[n:]
			return
		}
	}
	r.number = ""
}

func (r *mathRow) isNumberOnly() bool { return r.number != "" && len(r.words) == 0 }

// isDisplay reports whether the row is set off from the prose around it. Below another
// row of a display, less is needed.
func (r *mathRow) isDisplay(rows []*mathRow, index *geometry.Index, inDisplay bool) bool {
	if !r.hasFormula || len(r.words) == 0 || r.mathShare < 0.25 {
		return false
	}
	if lead := r.words[0]; lead.Formula == nil && patterns.IsMarker(lead.Text) && len(r.words) > 1 && !lead.Font.Math || patterns.IsBullet(lead.Text) {
		return false
	}
	if r.words[0].Formula == nil && patterns.Caption(r.parts[0].Text) != patterns.NoCaption {
		return false
	}
	em := r.size
	left, right, crowded := math.Inf(1), math.Inf(-1), false
	for i := range index.Touching(document.Box{X0: r.box.X0 - 2*em, Y0: r.box.Y0 - contextReach*em, X1: r.box.X1, Y1: r.box.Y1 + contextReach*em}) {
		o := rows[i]
		switch {
		case o == r || o.isNumberOnly():
			continue
		case o.box.OverlapX(r.box) > 0 && o.box.OverlapY(r.box) > min(o.size, em)/2 && math.Abs(o.base-r.base) < 0.8*em:
			return false // it is a scrap of something that didn't parse
		case o.hasFormula && o.mathShare > 0.75 || o.box.Width() < 8*em:
			if o.base > r.base || o.mathShare == 1 {
				continue
			}
		default:
			left, right = min(left, o.box.X0), max(right, o.box.X1)
		}
		// It is in the same paragraph as a line that is close, and begins about where it does.
		pitch := math.Abs(o.base-r.base) / em
		crowded = crowded || pitch < 1.2+displaySkip && r.box.X0-o.box.X0 < minDisplayIndent*em && o.box.X0-r.box.X0 < minCenteredIndent*em && !(inDisplay && o.mathShare > 0.5)
	}
	indent := (r.box.X0 - left) / em
	centered := indent > 0.5 && math.Abs(r.box.CenterX()-(left+right)/2) < em
	switch {
	case r.number != "" && r.mathShare > 0.5 && !crowded:
		return true
	case r.mathShare < 0.8:
		return !crowded && (indent > minCenteredIndent && (centered || inDisplay || r.words[0].Formula != nil) || centered && r.words[0].Formula != nil)
	}
	return !crowded && (r.words[0].Formula != nil || indent > minCenteredIndent || centered || r.mathShare == 1)
}

// continuesInline reports whether the row begins at the margin with the rest of a formula that
// the line of prose above breaks off.
func (r *mathRow) continuesInline(above *mathRow) bool {
	if !above.hasFormula || len(above.words) == 0 || r.number != "" || r.box.X0 > above.box.X0+r.size/2 || r.base-above.base > maxPitch*r.size {
		return false
	}
	last := &above.words[len(above.words)-1]
	class := latex.ClassOf(unicodes.Last(last.Text))
	return last.Formula != nil && (class == latex.Relation || class == latex.Binary)
}

func (r *mathRow) follows(above *mathRow) bool {
	gap := r.box.Y0 - above.box.Y1
	return r.base > above.base && gap < maxDisplayGap*r.size && r.box.OverlapX(above.box) > -4*r.size
}

// isMathTable reports whether rows are cells of a table, most of which have no relation.
func isMathTable(rows []*mathRow) bool {
	cells, equations := 0, 0
	for _, r := range rows {
		for _, l := range r.parts {
			if cells++; strings.ContainsAny(l.Text, relations) || patterns.IsEquationNumber(l.Text) {
				equations++
			}
		}
	}
	return cells >= 2*len(rows) && len(rows) > 1 && 3*equations < cells
}

// addDisplays makes a block of rows start to end, or one for each number if they have several.
// It returns the lines that it used.
func (f *frame) addDisplays(rows []*mathRow, start, end int) (used []*lines.Line) {
	numbers := 0
	for _, r := range rows[start:end] {
		if r.number != "" {
			numbers++
		}
	}
	for first, i := start, start; i < end; i++ {
		if i < end-1 && (rows[i].number == "" || numbers == 1) {
			continue
		}
		var ls, parts []*lines.Line
		var box document.Box
		number := ""
		for _, r := range rows[first : i+1] {
			ls = append(ls, lines.New(r.words, r.parts[0].First, r.parts[len(r.parts)-1].Last))
			parts, box, number = append(parts, r.parts...), box.Union(r.box), number+r.number
		}
		// A number may stand between two rows, or on a line of its own.
		for _, j := range [...]int{end, start - 1} {
			if number == "" && j >= 0 && j < len(rows) && rows[j].isNumberOnly() && rows[j].box.OverlapY(box) > -maxDisplayGap*rows[j].size {
				parts, number, rows[j].number = append(parts, rows[j].parts...), rows[j].number, ""
			}
		}
		b := f.add(document.Formula, ls)
		b.Marker, b.Box, b.Confidence = number, box.Union(lines.Bounds(parts)), 1
		used, first = append(used, parts...), i+1
	}
	return used
}

package formula

import (
	"cmp"
	"math"
	"slices"

	"vlmocr/internal/formula/mathfont"
	"vlmocr/internal/text/latex"
	"vlmocr/internal/text/unicodes"
)

// In ems.
const (
	// maxPartShift is from a formula's baseline to that of a numerator or a limit.
	maxPartShift = 1.55
	// lineShift is the least from one line of prose to the next.
	lineShift = 1.0
)

// minProseLetters in a row are a word of prose. Few names of functions are as long.
const minProseLetters = 5

// reorder puts the glyphs of formulas that are drawn font by font, as MathType draws them,
// into reading order. It marks the glyphs that it finds no order for.
func (r *reader) reorder(bars []Bar) {
	nextBar := 0
	for start := 0; start < len(r.glyphs); {
		end := r.stretchEnd(start, bars[nextBar:])
		firstBar := nextBar
		for nextBar < len(bars) && bars[nextBar].Before < end {
			nextBar++
		}
		if glyphs := r.glyphs[start:end]; isScrambled(glyphs) && !sortStretch(glyphs, start, bars[firstBar:nextBar]) {
			for i := range glyphs {
				glyphs[i].scrambled = true
			}
		}
		start = end
	}
}

// proseLength counts the letters from i on if they are a word of prose, and is otherwise 0.
func (r *reader) proseLength(i int) (n int) {
	for n = 0; i+n < len(r.glyphs); n++ {
		g := &r.glyphs[i+n]
		if g.Font == nil || g.Font.Role != mathfont.Text || g.Char|0x20 < 'a' || g.Char|0x20 > 'z' && g.Char < 0xC0 {
			break
		}
		if before := &r.glyphs[max(i+n-1, i)]; n > 0 && (g.Y != before.Y || !near(g.X, before.X+before.Advance, thinGap*g.Size)) {
			break
		}
	}
	if n < minProseLetters {
		return 0
	}
	return n
}

// stretchEnd is where a word of prose ends, or else the glyphs that may be one formula.
func (r *reader) stretchEnd(start int, bars []Bar) int {
	if n := r.proseLength(start); n > 0 {
		return start + n
	}
	isProse := func(g *Glyph) bool {
		atBar := func(b Bar) bool {
			return g.X > b.Box.X0-1 && g.X < b.Box.X1 && near(g.Y, b.Box.Y0, maxPartShift*g.Size)
		}
		return g.Font != nil && g.Font.Role == mathfont.Text && !g.Italic && !slices.ContainsFunc(bars[:min(len(bars), 8)], atBar)
	}
	top, bottom, em := r.glyphs[start].Y, r.glyphs[start].Y, r.glyphs[start].Size
	end := start + 1
	for ; end < min(len(r.glyphs), start+maxSpanned); end++ {
		g, before := &r.glyphs[end], &r.glyphs[end-1]
		em = max(em, g.Size)
		newLine := math.Abs(g.Y-before.Y) > lineShift*em && (isProse(g) && g.Size > scriptRatio*em || isProse(before) && before.Size > scriptRatio*em)
		if g.Font == nil || newLine || g.Y < top-maxPartShift*em || g.Y > bottom+maxPartShift*em || r.proseLength(end) > 0 {
			break
		}
		top, bottom = min(top, g.Y), max(bottom, g.Y)
	}
	return end
}

// isScrambled reports whether a formula's glyph is drawn into a gap between earlier ones on its baseline.
func isScrambled(glyphs []Glyph) bool {
	if !slices.ContainsFunc(glyphs, func(g Glyph) bool { return g.Font != nil && g.Font.Role != mathfont.Text && IsSign(g.Char) }) {
		return false
	}
	type extent struct{ y, left, right float64 }
	baselines := make([]extent, 0, 16)
	scrambled := false
	for i := range glyphs {
		g := &glyphs[i]
		if g.Char > 0x590 && unicodes.RightToLeft(g.Char) {
			return false
		}
		if g.Char == ' ' || g.Advance == 0 || isAccent(g.Char) || isPiece(g.Char) {
			continue
		}
		at := slices.IndexFunc(baselines, func(e extent) bool { return near(e.y, g.Y, 0.005*g.Size) })
		if at < 0 {
			baselines = append(baselines, extent{g.Y, g.X, g.X})
			continue
		}
		e := &baselines[at]
		scrambled = scrambled || g.X > e.left+touchGap*g.Size && g.X+g.Advance < e.right+touchGap*g.Size
		e.left, e.right = min(e.left, g.X), max(e.right, g.X)
	}
	return scrambled
}

// item is a glyph or a bar that is being sorted.
type item struct {
	glyph       *Glyph
	bar         *Bar
	left, right float64
	y           float64
}

// sortStretch reorders glyphs, which begin at index start of the page, and the bars among them.
func sortStretch(glyphs []Glyph, start int, bars []Bar) bool {
	var items []item
	original := slices.Clone(glyphs)
	for i := range original {
		g := &original[i]
		items = append(items, item{glyph: g, left: g.X, right: g.X + g.Advance, y: g.Y - axisHeight*g.Size})
	}
	for i, it := range items {
		if isAccent(it.glyph.Char) && it.glyph.Ink != nil {
			items[i].left = baseOf(it.glyph, original) - 0.01 // TeX draws an accent before its base
		}
	}
	for _, b := range bars {
		items = append(items, item{bar: &b, left: b.Box.X0, right: b.Box.X1, y: b.Box.CenterY()})
	}
	slices.SortStableFunc(items, func(a, b item) int { return cmp.Compare(a.left, b.left) })
	sorted, ok := readingOrder(items, 0)
	if !ok {
		return false
	}
	nextGlyph, nextBar := 0, 0
	for _, it := range sorted {
		if it.bar != nil {
			bars[nextBar] = Bar{Box: it.bar.Box, Before: start + nextGlyph}
			nextBar++
		} else {
			glyphs[nextGlyph] = *it.glyph
			nextGlyph++
		}
	}
	return true
}

// baseOf is where the glyph begins that an accent stands over.
func baseOf(accent *Glyph, glyphs []Glyph) float64 {
	middle, left := accent.X+accent.Ink.CenterX()*accent.Width, math.Inf(-1)
	for i := range glyphs {
		if g := &glyphs[i]; g.X < middle && !isAccent(g.Char) && g.Size > scriptRatio*accent.Size && near(g.Y, accent.Y, maxRaise*g.Size) {
			left = max(left, g.X)
		}
	}
	return max(left, middle-accent.Size)
}

// readingOrder takes items from left to right. It fails if they make several lines.
func readingOrder(items []item, depth int) (sorted []item, ok bool) {
	widest := -1
	for i, it := range items {
		if it.bar != nil && (widest < 0 || it.right-it.left > items[widest].right-items[widest].left) {
			widest = i
		}
	}
	if widest < 0 {
		return items, sortScripts(items)
	}
	line := items[widest]
	var parts [4][]item // left of it, above, below, and right of it
	for i, it := range items {
		switch middle := (it.left + it.right) / 2; {
		case i == widest:
		case middle < line.left:
			parts[0] = append(parts[0], it)
		case middle > line.right:
			parts[3] = append(parts[3], it)
		case it.y < line.y:
			parts[1] = append(parts[1], it)
		default:
			parts[2] = append(parts[2], it)
		}
	}
	for i := range parts {
		if depth >= maxDepth {
			return nil, false
		}
		if parts[i], ok = readingOrder(parts[i], depth+1); !ok {
			return nil, false
		}
	}
	return slices.Concat(parts[0], parts[1], []item{line}, parts[2], parts[3]), true
}

// sortScripts puts each superscript before its subscript, and a large operator before its limits.
func sortScripts(items []item) bool {
	var main *Glyph
	floats := func(g *Glyph) bool {
		return latex.ClassOf(g.Char) == latex.Large || isDelimiter(g.Char) || isAccent(g.Char) || g.Char == ' ' || g.Char == '√'
	}
	for _, it := range items {
		if !floats(it.glyph) && (main == nil || it.glyph.Size > main.Size) {
			main = it.glyph
		}
	}
	for i := 0; main != nil && i < len(items); i++ {
		g := items[i].glyph
		if !floats(g) && g.Size > scriptRatio*main.Size && !near(g.Y, main.Y, maxRaise*main.Size) {
			return false
		}
		end := i
		for end < len(items) && (items[end].glyph.Size < scriptRatio*main.Size || latex.ClassOf(items[end].glyph.Char) == latex.Large && end > i && items[end-1].right > items[end].left) {
			end++
		}
		rank := func(it item) int {
			if latex.ClassOf(it.glyph.Char) == latex.Large {
				return -2
			}
			return cmp.Compare(it.y, main.Y-axisHeight*main.Size)
		}
		slices.SortStableFunc(items[i:end], func(a, b item) int { return rank(a) - rank(b) })
		i = max(i, end-1)
	}
	return true
}

package textlayer

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode"

	"vlmocr/internal/mupdf/display"
	"vlmocr/internal/text/unicodes"
)

// maxOverlapShare of a line's glyphs may lie on the one before, as kerned letters do. More
// means that two texts overlap, and sorting would mix them.
const maxOverlapShare = 0.1

// placedGlyph is a glyph with its further characters and its marks.
type placedGlyph struct {
	glyphs     []glyph
	start, end float64
	drawn      int
}

func (p placedGlyph) middle() float64 { return (p.start + p.end) / 2 }

// sortRightToLeftLines puts the glyphs of each line that has right-to-left letters in order
// of position. Files draw the parts of a date from the right, or its slashes last.
func (b *builder) sortRightToLeftLines() {
	for from, to := range b.baselines() {
		line := b.glyphs[from:to]
		r := &b.runs[line[0].run]
		if r.flags&display.Invisible != 0 || !slices.ContainsFunc(line, func(g glyph) bool { return unicodes.RightToLeft(g.char) }) {
			continue
		}
		placed := placeGlyphs(line, r.dir)
		slices.SortStableFunc(placed, func(a, b placedGlyph) int { return cmp.Compare(a.middle(), b.middle()) })
		if overlaps(placed) {
			continue
		}
		// Columns and cells keep the order in which they were drawn.
		var pieces [][]placedGlyph
		for start, i := 0, 1; i <= len(placed); i++ {
			if i == len(placed) || placed[i].start-placed[i-1].end > segmentGap*r.size {
				pieces, start = append(pieces, placed[start:i]), i
			}
		}
		for _, piece := range pieces {
			piece[0].drawn = slices.MinFunc(piece, func(a, b placedGlyph) int { return a.drawn - b.drawn }).drawn
			orderNumberSigns(piece, r.size)
		}
		slices.SortFunc(pieces, func(a, b []placedGlyph) int { return a[0].drawn - b[0].drawn })
		sorted := b.spare[:0]
		for _, piece := range pieces {
			for _, p := range piece {
				sorted = append(sorted, p.glyphs...)
			}
		}
		copy(line, sorted)
		b.spare = sorted
	}
}

// placeGlyphs gives each mark to the glyph under it, which was drawn just before or after it.
func placeGlyphs(line []glyph, dir point) (placed []placedGlyph) {
	var marks []glyph
	position := func(g glyph) float64 { return along(line[0].point, g.point, dir) }
	for i := 0; i < len(line); {
		end := i + 1
		for end < len(line) && line[end].flags&display.Continues != 0 {
			end++
		}
		if isMark(line[i].char) {
			marks, i = append(marks, line[i:end]...), end
			continue
		}
		next := placedGlyph{line[i:end:end], position(line[i]), position(line[i]) + line[i].advance, i}
		for _, mark := range marks {
			distance := func(p *placedGlyph) float64 {
				if p.glyphs[0].char == ' ' {
					return math.Inf(1)
				}
				at := position(mark) + mark.advance/2 + markInset
				return max(p.start-at, at-p.end)
			}
			owner := &next
			if len(placed) > 0 && distance(&placed[len(placed)-1]) <= distance(owner) {
				owner = &placed[len(placed)-1]
			}
			owner.glyphs = append(owner.glyphs, mark)
		}
		placed, marks, i = append(placed, next), nil, end
	}
	if last := len(placed) - 1; last >= 0 {
		placed[last].glyphs = append(placed[last].glyphs, marks...)
		return placed
	}
	return []placedGlyph{{glyphs: marks}}
}

func overlaps(placed []placedGlyph) bool {
	overlapping := 0
	var prev *placedGlyph
	for i := range placed {
		p := &placed[i]
		if c := p.glyphs[0].char; c == ' ' || c == tatweel {
			continue
		}
		if prev != nil && prev.end-p.start > 0.6*min(prev.end-prev.start, p.end-p.start) && p.end > p.start && prev.end > prev.start {
			overlapping++
		}
		prev = p
	}
	return float64(overlapping) > maxOverlapShare*float64(len(placed))
}

const (
	tatweel  = '\u0640'
	brackets = "()[]«»"
	percents = "%٪‰"
)

// orderNumberSigns moves the brackets and the per cent sign of a number in right-to-left
// text to the side on which they are typed.
func orderNumberSigns(piece []placedGlyph, size float64) {
	afterLatin := false
	for start, end := 0, 0; start < len(piece); start = end {
		var word []rune
		for end = start; end < len(piece) && (end == start || piece[end].start-piece[end-1].end < wordGap*size && piece[end].glyphs[0].char != ' ' && word[0] != ' '); end++ {
			word = append(word, piece[end].glyphs[0].char)
		}
		text := string(word)
		if rtl, ltr := unicodes.Direction(text); rtl+ltr > 0 {
			afterLatin = ltr > 0
			continue
		}
		first := slices.IndexFunc(word, unicode.IsDigit)
		if first < 0 || afterLatin || !slices.ContainsFunc(piece, func(p placedGlyph) bool { return unicodes.RightToLeft(p.glyphs[0].char) }) {
			continue
		}
		left := len(word) - len([]rune(strings.TrimLeft(text, brackets+percents+".,:;،؛")))
		right := len([]rune(strings.TrimRight(text, brackets)))
		if edges := string(word[:left]) + string(word[right:]); edges == "()" || edges == "[]" || !strings.ContainsAny(edges, brackets+percents) {
			continue
		}
		slices.Reverse(word[left:right])
		slices.Reverse(word)
		for i, c := range word {
			piece[start+i].glyphs[0].char = c
		}
	}
}

package textlayer

import (
	"math"
	"slices"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"vlmocr/document"
	"vlmocr/internal/geometry"
	"vlmocr/internal/mupdf/display"
	"vlmocr/internal/text/unicodes"
)

// Distances between glyphs, in ems.
const (
	// wordGap is above any kerning, and below the space of a tight justified line.
	wordGap = 0.14
	// ideographGap allows for justified CJK, which stretches between characters.
	ideographGap = 0.5
	// minSpaceWidth is the width under which a space character separates nothing.
	minSpaceWidth = 0.03
	// baselineDrift is less than any raised or lowered text is moved.
	baselineDrift = 0.1
	// segmentGap ends a segment of text within which letter-spacing is measured.
	segmentGap = 0.8
	// minTracking is letter-spacing that could be taken for the gap between words.
	minTracking = 0.07
	// minTrackedGaps is too many for one-letter words in a row.
	minTrackedGaps = 4
)

// makeWords groups the glyphs, in the order drawn.
func (b *builder) makeWords() {
	b.deleteDropped()
	b.linkIndex = geometry.NewIndex(b.page, len(b.links), func(i int) document.Box { return b.links[i].box })
	b.placeAccents()
	spaced := false
	for rest := b.glyphs; len(rest) > 0; {
		n, tracking := b.segment(rest)
		spaced = b.splitSegment(rest[:n], tracking, spaced)
		rest = rest[n:]
	}
	b.layer.Words = slices.Clone(b.words)
	// One string for the page, and not one for each word.
	text, start := string(b.text), 0
	for i, end := range b.textEnds {
		b.layer.Words[i].Text, start = text[start:end], end
	}
}

// segment counts the leading glyphs that lie on one baseline in one style, and
// measures their letter-spacing in points.
func (b *builder) segment(glyphs []glyph) (n int, tracking float64) {
	first := &b.runs[glyphs[0].run]
	var gaps, wide int
	// Without two letters in a row, as in "y ~ a + x", the gaps are between words.
	adjacentLetters := false
	roomy, hasSpace := 0, glyphs[0].char == ' '
	letter := &glyphs[0] // the latest that is no space
	for n = 1; n < len(glyphs); n++ {
		prev, g := &glyphs[n-1], &glyphs[n]
		if g.flags&display.Continues != 0 {
			continue
		}
		if g.run != prev.run && !sameStyle(first, &b.runs[g.run]) || (g.flags^prev.flags)&overprinted != 0 && prev.char != ' ' && g.char != ' ' && prev.flags&display.Continues == 0 {
			break
		}
		if prev.char != ' ' {
			letter = prev
		}
		if (g.flags^letter.flags)&struck != 0 && g.char != ' ' || g.run != prev.run && b.runs[g.run].clip != b.runs[prev.run].clip && b.overflows(prev) {
			break
		}
		if isMark(g.char) || isMark(prev.char) {
			continue
		}
		gap := along(prev.point, g.point, first.dir) - prev.advance
		if gap > segmentGap*first.size || math.Abs(across(prev.point, g.point, first.dir)) > baselineDrift*first.size {
			break
		}
		hasSpace = hasSpace || g.char == ' '
		if prev.char != ' ' && g.char != ' ' {
			if gaps++; gap >= maxTightSpace*first.size {
				roomy++
			}
			if gap > minTracking*first.size && (unicode.IsLetter(g.char) || unicode.IsLetter(prev.char)) {
				wide++
				adjacentLetters = adjacentLetters || unicode.IsLetter(g.char) && unicode.IsLetter(prev.char)
			}
		}
	}
	if wide > 0 && 2*wide < gaps && !hasSpace && minTightPerRoomy*roomy <= wide && !first.font.Math {
		return n, tightTracking(glyphs[:n], first)
	}
	if wide < minTrackedGaps || 4*wide < 3*gaps || !adjacentLetters || first.font.Math {
		return n, 0
	}
	return n, medianGap(glyphs[:n], first.dir)
}

func medianGap(glyphs []glyph, dir point) float64 {
	var gaps []float64
	for i := 1; i < len(glyphs); i++ {
		gaps = append(gaps, along(glyphs[i-1].point, glyphs[i].point, dir)-glyphs[i-1].advance)
	}
	slices.Sort(gaps)
	return max(0, gaps[len(gaps)/2])
}

func isMark(c rune) bool { return c >= 0x300 && unicode.Is(unicode.Mn, c) }

// sameStyle lets a word go on in another font, as ligatures and accents often do.
func sameStyle(a, b *run) bool {
	fa, fb := a.font, b.font
	return a.formula == b.formula && a.dir == b.dir && math.Abs(a.size-b.size) < 0.05*a.size && a.color == b.color && a.sheared == b.sheared &&
		a.tag == b.tag && a.inField == b.inField && (a.flags^b.flags)&display.Invisible == 0 &&
		(fa == fb || fa.bold == fb.bold && fa.italic == fb.italic && fa.Mono == fb.Mono && fa.Math == fb.Math &&
			fa.Garbled == fb.Garbled && fa.hasSymbols() == fb.hasSymbols())
}

// splitSegment cuts a segment into words. spaced says, before and after, whether
// a space character is pending.
func (b *builder) splitSegment(glyphs []glyph, tracking float64, spaced bool) bool {
	r := &b.runs[glyphs[0].run]
	origin := glyphs[0].point
	var (
		first, last = -1, -1
		start, end  float64
		link        string
		wasSpaced   bool
	)
	for i := range glyphs {
		g := &glyphs[i]
		if g.char == ' ' {
			spaced = true
			continue
		}
		at := along(origin, g.point, r.dir)
		address := link
		attached := first >= 0 && (g.flags&display.Continues != 0 || isMark(g.char)) && at < end+r.size && at > start-r.size
		if len(b.links) > 0 && !attached {
			address = b.linkAt(g, r)
		}
		if !attached && (first < 0 || address != link || startsWord(&glyphs[last], g, r, at-end-tracking, start-at-g.advance, spaced)) {
			if first >= 0 {
				b.addWord(glyphs[first:last+1], origin, start, end, link, wasSpaced)
			}
			// A tight space would later be taken for none.
			first, start, end, link, wasSpaced = i, at, at, address, spaced || first >= 0 && tracking < 0 && at-end-tracking > wordGap*r.size
		}
		if !isMark(g.char) {
			start, end = min(start, at), max(end, at+g.advance)
		}
		last, spaced = i, spaced && attached && g.flags&display.Continues == 0
	}
	if first >= 0 {
		b.addWord(glyphs[first:last+1], origin, start, end, link, wasSpaced)
	}
	return spaced
}

// startsWord reports whether g begins a new word. gapAfter is its distance from the
// word's end, and gapBefore from its start, for text drawn from the right.
func startsWord(prev, g *glyph, r *run, gapAfter, gapBefore float64, spaced bool) bool {
	em := min(r.size, r.width*1.2)
	if r.font.type3 {
		em = r.size
	}
	gap := gapAfter
	if gapAfter < -r.size/2 {
		// A step this far back is not kerning.
		if !unicodes.RightToLeft(g.char) && !unicodes.RightToLeft(prev.char) && math.Abs(gapBefore) > wordGap*em {
			return gapAfter < -max(r.size, prev.advance*1.1) || spaced
		}
		gap = gapBefore
	}
	if spaced {
		return math.Abs(gap) > minSpaceWidth*em || r.flags&display.Invisible != 0
	}
	if unicodes.Ideographic(g.char) && unicodes.Ideographic(prev.char) {
		return gap > ideographGap*em
	}
	return gap > wordGap*em
}

func (b *builder) linkAt(g *glyph, r *run) string {
	const middle = 0.3 // of a lower-case letter, in ems above the baseline
	x := g.x + r.dir.x*g.advance/2 + r.dir.y*middle*r.size
	y := g.y + r.dir.y*g.advance/2 - r.dir.x*middle*r.size
	first, probes := len(b.links), 0
	for i := range b.linkIndex.Touching(document.Box{X0: x, Y0: y, X1: x, Y1: y}) {
		if first, probes = min(first, i), probes+1; probes == maxProbes {
			break
		}
	}
	if first == len(b.links) {
		return ""
	}
	return b.links[first].address
}

// addWord adds the word that reaches from start to end along the baseline
// through origin.
func (b *builder) addWord(glyphs []glyph, origin point, start, end float64, link string, spaced bool) {
	g := &glyphs[0]
	r := &b.runs[g.run]
	from := len(b.text)
	rightToLeft, brahmic, composed, inDoubt := false, false, true, false
	for i := range glyphs {
		if c := glyphs[i].char; c >= 0x300 {
			rightToLeft = rightToLeft || unicodes.RightToLeft(c)
			brahmic, inDoubt = brahmic || isBrahmic(c), inDoubt || c == unknownCharacter || glyphs[i].flags&doubtful != 0
			composed = composed && !isMark(c) && (c < 0x1100 || c > 0x11FF)
		}
		if glyphs[i].char != ' ' {
			b.text = utf8.AppendRune(b.text, glyphs[i].char)
		}
	}
	if rightToLeft {
		b.text = append(b.text[:from], logicalOrder(glyphs, r.dir)...)
	} else if brahmic {
		text := norm.NFC.String(b.logicalBrahmic(glyphs))
		// A word that begins with a vowel sign has lost its consonant, or has it elsewhere.
		inDoubt = inDoubt || spaced && unicode.IsMark(unicodes.First(text)) && len(glyphs) > 1
		b.text = append(b.text[:from], text...)
	} else if !composed {
		b.text = append(b.text[:from], norm.NFC.String(string(b.text[from:]))...)
	}
	b.textEnds = append(b.textEnds, len(b.text))
	b.sources, b.lastRuns = append(b.sources, g.run), append(b.lastRuns, glyphs[len(glyphs)-1].run)
	if inDoubt {
		b.doubtfulWords = append(b.doubtfulWords, len(b.words))
	}
	if last := &glyphs[len(glyphs)-1]; b.reachesClip(last) && !r.inField {
		b.cutWords = append(b.cutWords, cutWord{len(b.words), b.runs[last.run].clip.X1})
	}

	shift := along(origin, g.point, r.dir)
	word := document.Word{
		Box: emBox(g.point, start-shift, end-shift, r), Size: r.size, Font: r.font.Font,
		Style: document.Style{Bold: r.font.bold || g.flags&overprinted != 0, Italic: (r.font.italic || r.sheared) && !r.font.Math, Struck: g.flags&struck != 0, Link: link},
		Color: r.color & 0xFFFFFF, Turn: r.turn, Spaced: spaced, Slanted: r.slanted, Field: r.inField, Tag: r.tag,
	}
	if g.flags&outlined != 0 {
		r.flags |= display.Patterned
	}
	b.words = append(b.words, word)
}

// emBox is the box, one em high, around a piece of the baseline through p.
func emBox(p point, start, end float64, r *run) document.Box {
	dir := r.dir
	if !r.slanted {
		// Slight skew must not make the box taller: level it about its middle.
		middle := (start + end) / 2
		p, start, end = point{p.x + middle*dir.x, p.y + middle*dir.y}, start-middle, end-middle
		dir = point{math.Round(dir.x), math.Round(dir.y)}
	}
	up, down := document.Ascent*r.size, (document.Ascent-1)*r.size
	x0, x1 := min(start*dir.x, end*dir.x)+min(up*dir.y, down*dir.y), max(start*dir.x, end*dir.x)+max(up*dir.y, down*dir.y)
	y0, y1 := min(start*dir.y, end*dir.y)+min(-up*dir.x, -down*dir.x), max(start*dir.y, end*dir.y)+max(-up*dir.x, -down*dir.x)
	return document.Box{X0: p.x + x0, Y0: p.y + y0, X1: p.x + x1, Y1: p.y + y1}
}

// placeAccents turns an accent that is printed over its neighbour into a
// combining mark after it.
func (b *builder) placeAccents() {
	for i := 0; i < len(b.glyphs); i++ {
		accent := b.glyphs[i]
		if accent.char >= 'a' && accent.char <= 'z' {
			continue
		}
		if accent.char == combiningGrave && b.standsBeforeWord(i) {
			b.glyphs[i].char = '`'
			continue
		}
		mark := combining(accent.char)
		if mark == 0 {
			continue
		}
		r := &b.runs[accent.run]
		for _, j := range [...]int{i + 1, i - 1} {
			if j < 0 || j == len(b.glyphs) || !unicode.IsLetter(b.glyphs[j].char) || combining(b.glyphs[j].char) != 0 {
				continue
			}
			base := b.glyphs[j]
			middle := along(base.point, accent.point, r.dir) + accent.advance/2
			if middle <= 0.1*base.advance || middle >= 0.95*base.advance || math.Abs(across(base.point, accent.point, r.dir)) > r.size/2 {
				continue
			}
			if base.char == 'ı' {
				base.char = 'i'
			}
			accent = base
			accent.char, accent.flags = mark, base.flags|display.Continues
			b.glyphs[min(i, j)], b.glyphs[max(i, j)] = base, accent
			break
		}
	}
}

const combiningGrave = '\u0300'

// standsBeforeWord reports whether a mark has a space before it and a letter after it. Some fonts
// draw an opening quote so, and it must not become an accent on the word before.
func (b *builder) standsBeforeWord(i int) bool {
	mark := &b.glyphs[i]
	r := &b.runs[mark.run]
	if i == 0 || i+1 == len(b.glyphs) || r.font.Math || mark.flags&display.Continues != 0 {
		return false
	}
	prev, next := &b.glyphs[i-1], &b.glyphs[i+1]
	afterSpace := prev.char == ' ' || along(prev.point, mark.point, r.dir)-prev.advance > wordGap*r.size || math.Abs(across(prev.point, mark.point, r.dir)) > r.size
	return afterSpace && unicode.IsLetter(next.char) && math.Abs(along(mark.point, next.point, r.dir)) < minSpaceWidth*r.size
}

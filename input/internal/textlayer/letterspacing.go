package textlayer

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"vlmocr/document"
	"vlmocr/internal/geometry"
	"vlmocr/internal/mupdf/display"
	"vlmocr/internal/text/unicodes"
)

// Gaps in letter-spaced text, in ems.
const (
	// maxLetterGap is the widest letter-spacing, and maxPlainLetterGap the widest where
	// nothing but the letters suggests a word. Table columns are further apart.
	maxLetterGap      = 1.3
	maxPlainLetterGap = 0.7
	maxSpacedWordGap  = 3
	// letterGapSpread allows for kerning.
	letterGapSpread = 0.16
	// normalSpace is what is left between the words.
	normalSpace = 0.3
)

// minSpacedLetters is more than the one-letter words that follow each other in a sentence.
const minSpacedLetters = 4

// spacedLetter is a glyph with the gap before it.
type spacedLetter struct {
	from, to int
	// gap is in ems, and spaces counts the space characters in it.
	gap    float64
	spaces int
}

// joinLetterSpacing closes the gaps in letter-spaced words, whether the file moves each
// letter or puts spaces between them.
func (b *builder) joinLetterSpacing() {
	var letters []spacedLetter
	for from, to := range b.baselines() {
		line := b.glyphs[from:to]
		if !b.hasSpacedLetters(line) {
			continue
		}
		letters = letters[:0]
		// attached says that the first of letters is the end of an ordinary word.
		attached := false
		finish := func(letters []spacedLetter) {
			if attached && len(letters) > 0 {
				letters = letters[1:]
			}
			if len(letters) >= minSpacedLetters {
				b.joinLetters(line, letters)
			}
		}
		for i, spaces := 0, 0; i < len(line); {
			g, next := &line[i], spacedLetter{from: i, to: glyphEnd(line, i), spaces: spaces}
			if i = next.to; g.char == ' ' {
				spaces++
				continue
			}
			spaces = 0
			if len(letters) > 0 {
				prev := &line[letters[len(letters)-1].from]
				r := &b.runs[prev.run]
				next.gap = b.gapBetween(prev, g) / r.size
				tight := next.gap < minTracking
				if tight || next.gap > maxSpacedWordGap || g.run != prev.run && !sameStyle(r, &b.runs[g.run]) {
					if tight && unicodes.Alphanumeric(g.char) {
						letters = letters[:len(letters)-1] // it begins an ordinary word
					}
					finish(letters)
					letters, attached = letters[:0], tight
				}
			}
			letters = append(letters, next)
		}
		finish(letters)
	}
	b.deleteDropped()
}

// hasSpacedLetters is a quick test of whether a line has enough gaps in a row to be letter-spaced.
func (b *builder) hasSpacedLetters(line []glyph) bool {
	var prev *glyph
	gaps := 0
	for i := range line {
		g := &line[i]
		if g.flags&display.Continues != 0 && prev != nil || g.char == ' ' {
			continue
		}
		if isMark(g.char) {
			return true // marks are left to the full test
		}
		if gaps++; prev == nil || b.gapBetween(prev, g) < minTracking*b.runs[prev.run].size {
			gaps = 0
		}
		if prev = g; gaps == minSpacedLetters-1 {
			return true
		}
	}
	return false
}

// joinLetters makes words of letters that all stand apart, if they look like words.
func (b *builder) joinLetters(line []glyph, letters []spacedLetter) {
	r := &b.runs[line[letters[0].from].run]
	if r.font.Math || r.font.Garbled {
		return
	}
	gaps := slices.SortedFunc(slices.Values(letters[1:]), func(a, b spacedLetter) int { return cmp.Or(a.spaces-b.spaces, cmp.Compare(a.gap, b.gap)) })
	usual := gaps[(len(gaps)-1)/2]
	// A listing centres each token in its cells, which spaces its letters too.
	if usual.gap < wordGap-minTracking/2 || gaps[0].spaces < usual.spaces || r.font.Mono && gaps[len(gaps)-1].spaces == 0 {
		return
	}
	startsWord := func(l spacedLetter) bool { return l.spaces > usual.spaces || l.gap > usual.gap+letterGapSpread }
	var text strings.Builder
	// hasSpaces says that the file itself tells the gaps between words from those between letters.
	hasSpaces := usual.spaces == 0 && slices.ContainsFunc(line, func(g glyph) bool { return g.char == ' ' }) && (letters[0].spaces > 0 || slices.ContainsFunc(letters, func(l spacedLetter) bool { return l.spaces > 0 }))
	words := 1
	for i, l := range letters {
		if i > 0 && startsWord(l) {
			text.WriteByte(' ')
			words++
		} else if i > 0 && l.gap < usual.gap-letterGapSpread {
			return
		}
		for _, g := range line[l.from:l.to] {
			text.WriteRune(g.char)
		}
	}
	limit := maxPlainLetterGap
	if hasSpaces || words > 1 {
		limit = maxLetterGap
	}
	// Italic letters in a row are variables.
	if usual.gap > limit || r.font.italic && !hasSpaces && len(letters) < 2*minSpacedLetters || !looksLikeWords(text.String(), hasSpaces && usual.gap <= maxPlainLetterGap) {
		return
	}
	for i, l := range letters[1:] {
		prev, closed := letters[i], l.gap
		if startsWord(l) {
			closed = max(0, closed-normalSpace)
		} else {
			for j := prev.to; j < l.from; j++ {
				line[j].flags |= dropped
			}
		}
		widen(line[prev.from:prev.to], closed*r.size)
	}
}

const (
	vowels = "aeiouyæøœıαεηιουωаеёиоуыэюяіїєъ"
	// minDifferentLetters is more than answers such as "Y N Y N" have.
	minDifferentLetters = 3
)

// looksLikeWords tells words from rows of letters such as "A B C D", "M T W T F" and
// "A C G T". If certain, any letters of an alphabet will do.
func looksLikeWords(text string, certain bool) bool {
	var letters, others, vowelCount, steps, consonants, mostConsonants int
	var prev rune
	different := map[rune]bool{}
	text = strings.ToLower(norm.NFKD.String(text))
	for _, c := range text {
		switch {
		case isMark(c):
			continue
		case c == ' ':
			consonants = 0
		case !unicode.IsLower(c):
			others, consonants = others+1, 0
		default:
			letters, different[c] = letters+1, true
			if consonants++; strings.ContainsRune(vowels, c) {
				vowelCount, consonants = vowelCount+1, 0
			}
			if c == prev+1 {
				steps++
			}
		}
		prev, mostConsonants = c, max(mostConsonants, consonants)
	}
	if letters < minSpacedLetters || others > letters || strings.ContainsAny(text, "=+<>×−") {
		return false
	}
	return certain || len(different) >= minDifferentLetters && 2*steps < letters && mostConsonants <= maxConsonants &&
		6*vowelCount >= letters && 3*vowelCount <= 2*letters+1 && strings.Trim(text, "acgtu ") != "" && strings.Trim(text, "abcde ") != ""
}

const (
	// Small capitals that are made from capitals have this share of their size.
	minSmallCapital, maxSmallCapital = 0.6, 0.88
	// smallCapitalDrift, in ems, is far less than a subscript is lowered.
	smallCapitalDrift = 0.04
	// linePitch, in ems, is the usual distance to the next line.
	linePitch = 1.2
)

// joinSmallCapitals gives small capitals the size of the capital that they follow, so that
// they make one word with it and the line has the size that it was set in.
func (b *builder) joinSmallCapitals() {
	var small, full run // the sizes last seen together, which hold for the next line too
	for from, to := range b.baselines() {
		line := b.glyphs[from:to]
		found := false
		for i := 1; i < len(line) && !found; i++ {
			if prev, g := &line[i-1], &line[i]; g.run != prev.run && b.startsSmallCapitals(prev, g) {
				small, full, found = b.runs[g.run], b.runs[prev.run], true
			}
		}
		isSmall := func(g glyph) bool {
			r := &b.runs[g.run]
			return r.font == small.font && math.Abs(r.size-small.size) < 0.02*small.size
		}
		isLower := func(g glyph) bool { return isSmall(g) && unicode.IsLower(g.char) && g.flags&fromActualText == 0 }
		if small.font == nil || slices.ContainsFunc(line, isLower) ||
			!found && (!isSmall(line[0]) || math.Abs(line[0].y-b.glyphs[from-1].y-linePitch*full.size) > full.size/2) {
			small.font = nil
			continue
		}
		if full.isUpright() && !slices.ContainsFunc(line, func(g glyph) bool { return unicode.IsLower(g.char) && !isSmall(g) }) {
			first, last := line[0], line[len(line)-1]
			b.smallCapitals = append(b.smallCapitals, document.Box{X0: first.x, Y0: first.y - full.size, X1: last.x + full.size, Y1: first.y})
		}
		source, copied := int32(-1), int32(-1)
		for i := range line {
			if g := &line[i]; isSmall(*g) {
				if g.run != source {
					source, copied = g.run, b.copyRun(g.run, func(r *run) { r.size = full.size })
				}
				g.run = copied
			}
		}
	}
}

func (b *builder) startsSmallCapitals(prev, g *glyph) bool {
	full, small := &b.runs[prev.run], &b.runs[g.run]
	ratio := small.size / full.size
	return ratio >= minSmallCapital && ratio <= maxSmallCapital && small.font.Name == full.font.Name && !full.font.Math && full.isUpright() && small.flags&display.Invisible == 0 &&
		unicode.IsUpper(prev.char) && (unicode.IsUpper(g.char) || g.flags&fromActualText != 0 && unicode.IsLower(g.char)) &&
		math.Abs(g.y-prev.y) < smallCapitalDrift*full.size && math.Abs(b.gapBetween(prev, g)) < normalSpace*full.size*2/3
}

// nameSmallCapitals gives the lines that are all in small capitals a font of their own, as
// they have where a file uses real ones. Nothing else is left to tell them from plain text.
func (b *builder) nameSmallCapitals() {
	if len(b.smallCapitals) == 0 {
		return
	}
	index := geometry.NewIndex(b.page, len(b.smallCapitals), func(i int) document.Box { return b.smallCapitals[i] })
	fonts := map[*document.Font]*document.Font{}
	for i := range b.layer.Words {
		w := &b.layer.Words[i]
		for j := range index.Touching(w.Box) {
			if !b.smallCapitals[j].Holds(w.Box) {
				continue
			}
			if fonts[w.Font] == nil {
				named := *w.Font
				named.Name += "-SmallCaps"
				fonts[w.Font] = &named
			}
			w.Font = fonts[w.Font]
			break
		}
	}
}

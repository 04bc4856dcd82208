package textlayer

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"vlmocr/internal/mupdf/display"
	"vlmocr/internal/text/unicodes"
)

const (
	// leftVowels are drawn before the consonant that they follow in speech and in Unicode.
	leftVowels = "\u093f\u09bf\u09c7\u09c8\u0a3f\u0abf\u0b47\u0bc6\u0bc7\u0bc8\u0d46\u0d47\u0d48\u0dd9\u0dda\u0ddb\u1031\u103c\u17c1\u17c2\u17c3"
	// narrowVowels are those of them that are one stroke, at most maxNarrowVowel ems wide.
	narrowVowels   = "\u093f\u09bf\u0a3f\u0abf"
	maxNarrowVowel = 0.42
	// viramas join consonants into a cluster.
	viramas = "\u094d\u09cd\u0a4d\u0acd\u0b4d\u0c4d\u0ccd\u0d4d\u0dca\u1039\u17d2\u200d"
	// clusterSigns are the nuktas and medials, which belong to the consonant before them.
	clusterSigns = "\u093c\u09bc\u0a3c\u0abc\u0b3c\u103b\u103c\u103d\u103e"
	// maxRephAdvance, in ems, tells the reph, which is drawn over a cluster, from a half letter.
	maxRephAdvance = 0.1
	// minWrongWidthRate is how much narrower than its letter a vowel sign is.
	minWrongWidthRate = 1.7
	// minLetterAdvance, in ems, is less than any consonant has.
	minLetterAdvance = 0.2
)

// rephs are the initial r of a cluster, which is drawn after the cluster.
var rephs = []string{"\u0930\u094d", "\u09b0\u09cd", "\u09f0\u09cd", "\u0ab0\u0acd", "\u0b30\u0b4d"}

// isBrahmic reports whether c is of a script of India or Southeast Asia.
func isBrahmic(c rune) bool { return c >= 0x900 && c <= 0x109F || c >= 0x1780 && c <= 0x17FF }

func isThaiOrLao(c rune) bool { return c >= 0xE00 && c <= 0xEFF }

func isConsonant(c rune) bool { return isBrahmic(c) && unicode.IsLetter(c) }

// startsWithLeftVowel reports whether g draws a left vowel, and the file doesn't spell out its syllable.
func (b *builder) startsWithLeftVowel(g *glyph) bool {
	return isBrahmic(g.char) && g.flags&(display.Continues|fromActualText|doubtful) == 0 && b.runs[g.run].flags&display.Invisible == 0 && strings.ContainsRune(leftVowels, g.char)
}

// inspectBrahmic finds out whether left vowels come in the order drawn, and marks the
// glyphs that are mapped wrongly.
func (b *builder) inspectBrahmic() {
	type letter struct {
		font *font
		char rune
	}
	widest := map[letter]float64{}
	// Further south, a consonant may be drawn below another.
	isLetter := func(i int) bool {
		g := &b.glyphs[i]
		return isConsonant(g.char) && g.char < 0xB80 && b.isWholeGlyph(i) && g.flags&fromActualText == 0 && b.runs[g.run].flags&display.Invisible == 0
	}
	votes := 0
	for i := range b.glyphs {
		g := &b.glyphs[i]
		r := &b.runs[g.run]
		switch {
		case isLetter(i):
			key := letter{r.font, g.char}
			widest[key] = max(widest[key], g.advance/r.width)
		case b.startsWithLeftVowel(g):
			// In logical order it follows a consonant; in the order drawn it precedes one.
			next := glyphEnd(b.glyphs, i)
			if i == 0 || b.endsWord(i-1) && g.x > b.glyphs[i-1].x || !isConsonant(b.glyphs[i-1].char) && !strings.ContainsRune(clusterSigns, b.glyphs[i-1].char) {
				votes++
			} else if next == len(b.glyphs) || g.x < b.glyphs[i-1].x && g.x > b.glyphs[i-1].x-2*r.size || !isConsonant(b.glyphs[next].char) && b.glyphs[next].char != unknownCharacter {
				votes--
			}
		case g.char == ' ' && g.advance < minSpaceWidth*r.size && i > 0 && isThaiOrLao(b.glyphs[i-1].char) && startsWithSaraAa(b.glyphs[i+1:]):
			g.char = nikhahit // Word maps it to a space
		}
	}
	b.vowelsAsDrawn = votes >= 0
	// Word swaps the characters of a left vowel and the consonant that first came with it.
	// One character then has glyphs of very different widths.
	mismapped := map[*font]bool{}
	for i := range b.glyphs {
		g := &b.glyphs[i]
		if r := &b.runs[g.run]; isLetter(i) && g.advance/r.width < max(minLetterAdvance, widest[letter{r.font, g.char}]/minWrongWidthRate) {
			g.flags, mismapped[r.font] = g.flags|doubtful, true
		}
	}
	for i := 0; i < len(b.glyphs) && len(mismapped) > 0; i++ {
		g := &b.glyphs[i]
		if r := &b.runs[g.run]; mismapped[r.font] && b.startsWithLeftVowel(g) && strings.ContainsRune(narrowVowels, g.char) && g.advance > maxNarrowVowel*r.width {
			g.flags |= doubtful
		}
	}
}

// syllablePart is the text of one glyph.
type syllablePart struct {
	text            string
	leftVowel, reph bool
}

// logicalBrahmic returns a word's text in the order in which it is spoken and typed.
func (b *builder) logicalBrahmic(glyphs []glyph) string {
	var parts []syllablePart
	for i := range glyphs {
		switch g := &glyphs[i]; {
		case g.char == ' ':
		case g.flags&display.Continues != 0 && len(parts) > 0:
			parts[len(parts)-1].text += string(g.char)
		default:
			overhead := g.advance < maxRephAdvance*b.runs[g.run].size && g.flags&fromActualText == 0
			parts = append(parts, syllablePart{string(g.char), b.vowelsAsDrawn && b.startsWithLeftVowel(g), overhead})
		}
	}
	for i := range parts {
		parts[i].reph = parts[i].reph && slices.ContainsFunc(rephs, func(r string) bool { return strings.HasPrefix(parts[i].text, r) })
	}
	moveLeftVowels(parts)
	moveRephs(parts)
	var text strings.Builder
	for _, p := range parts {
		text.WriteString(p.text)
	}
	return orderThaiMarks(text.String())
}

func endsInVirama(p syllablePart) bool {
	return !p.reph && strings.ContainsRune(viramas, unicodes.Last(p.text))
}

// moveLeftVowels puts each left vowel after the consonant cluster that it is drawn before.
func moveLeftVowels(parts []syllablePart) {
	for i := 0; i < len(parts); i++ {
		base := i
		for base < len(parts) && parts[base].leftVowel && base-i < maxCluster {
			base++
		}
		if base == i || base == len(parts) || !isConsonant(unicodes.First(parts[base].text)) && unicodes.First(parts[base].text) != unknownCharacter {
			continue
		}
		end := base + 1
		for ; end < len(parts) && !parts[end].reph && !parts[end].leftVowel; end++ {
			if c := unicodes.First(parts[end].text); !strings.ContainsRune(viramas+clusterSigns, c) && (!endsInVirama(parts[end-1]) || !isConsonant(c)) {
				break
			}
		}
		// Reversing twice rotates the vowels to the end, and puts the outer one last.
		slices.Reverse(parts[base:end])
		slices.Reverse(parts[i:end])
		i = end - 1
	}
}

// moveRephs puts each reph before the consonant cluster that it is drawn over.
func moveRephs(parts []syllablePart) {
	for i, p := range parts {
		if !p.reph {
			continue
		}
		start := i - 1
		for start >= 0 && i-start < maxCluster && (!isConsonant(unicodes.First(parts[start].text)) || start > 0 && endsInVirama(parts[start-1])) {
			start--
		}
		if start >= 0 {
			n := len(rephs[0])
			parts[start].text, parts[i].text = p.text[:n]+parts[start].text, p.text[n:]
		}
	}
}

const (
	nikhahit, saraAa, saraAm = '\u0e4d', '\u0e32', '\u0e33'
	// laoOffset leads from a Thai character to the Lao one.
	laoOffset = 0x80
)

// asThai gives the Thai counterpart of a Lao character.
func asThai(c rune) rune {
	if isThaiOrLao(c) {
		return c &^ laoOffset
	}
	return c
}

func isToneMark(c rune) bool { return asThai(c) >= 0xE48 && asThai(c) <= 0xE4C }

func isStackedVowel(c rune) bool {
	return asThai(c) == 0xE31 || asThai(c) >= 0xE34 && asThai(c) <= 0xE3B
}

func startsWithSaraAa(glyphs []glyph) bool {
	if len(glyphs) > 0 && isToneMark(glyphs[0].char) {
		glyphs = glyphs[1:]
	}
	return len(glyphs) > 0 && glyphs[0].char == saraAa
}

// orderThaiMarks puts a tone mark after its vowel, and makes one character again of sara am,
// which is drawn as a circle and sara aa with any tone mark between them.
func orderThaiMarks(text string) string {
	if !strings.ContainsFunc(text, isThaiOrLao) {
		return text
	}
	out := make([]rune, 0, utf8.RuneCountInString(text))
	isCircle := func(i int) bool { return i >= 0 && (asThai(out[i]) == nikhahit || asThai(out[i]) == saraAm) }
	for _, c := range text {
		last := len(out) - 1
		am := saraAm | c&laoOffset
		switch {
		case asThai(c) == saraAa && isCircle(last):
			out[last] = am
		case asThai(c) == saraAa && isCircle(last-1) && isToneMark(out[last]):
			out[last-1], out[last] = out[last], am
		case isStackedVowel(c) && last >= 0 && isToneMark(out[last]):
			out = append(out[:last], c, out[last])
		default:
			out = append(out, c)
		}
	}
	return string(out)
}

package textlayer

import (
	"cmp"
	"math"
	"strings"
)

// letterWidths holds the advance, in ems, of each ASCII character that a font
// was seen to draw.
type letterWidths [128]float32

// Widths reveal a wrong character map in any language: whatever the typeface, an
// i is narrow and an m is wide. These are the usual widths, in tenths of an em.
const (
	usualUpper = "77776687447697868767779776"
	usualLower = "56565356335386566443657554"
)

const (
	// Real typefaces correlate with the usual widths at 0.8 or more, small
	// capitals at about 0.7, and shuffled letters at about 0.
	certainFit = 0.75
	trustedFit = 0.65
	garbledFit = 0.45
	// minFitLetters is the fewest different letters that a correlation means anything for.
	minFitLetters = 8
	// undecidedFit lies between the two thresholds.
	undecidedFit = (trustedFit + garbledFit) / 2
)

// fit correlates the font's letter widths with the usual ones.
func (w *letterWidths) fit() float64 {
	var n, sumX, sumY, sumXX, sumYY, sumXY float64
	for i := range len(usualUpper) {
		for _, pair := range [...][2]float64{{float64(w['A'+i]), float64(usualUpper[i])}, {float64(w['a'+i]), float64(usualLower[i])}} {
			if x, y := pair[0], pair[1]; x > 0 {
				n, sumX, sumY, sumXX, sumYY, sumXY = n+1, sumX+x, sumY+y, sumXX+x*x, sumYY+y*y, sumXY+x*y
			}
		}
	}
	spread := (n*sumXX - sumX*sumX) * (n*sumYY - sumY*sumY)
	if n < minFitLetters || spread < 1e-3 {
		return undecidedFit
	}
	return (n*sumXY - sumX*sumY) / math.Sqrt(spread)
}

// fixed reports whether the font is monospaced. Half an em is left out,
// because CJK fonts set Latin prose at that width.
func (w *letterWidths) fixed() bool {
	same := func(narrow, wide float32) bool {
		return narrow > 0.51 && narrow < 0.7 && math.Abs(float64(narrow-wide)) < 0.005
	}
	// A page's code may be all in capitals.
	return same(max(w['i'], w['l']), max(w['m'], w['e'], w['o'])) || same(max(w['I'], w['.']), max(w['M'], w['N'], w['O']))
}

const (
	// minLigatureRate is how much wider than its last letter the narrowest ligature is.
	minLigatureRate = 1.5
	sameWidthRate   = 1.03
)

// measure keeps the least width seen for a character.
func (f *font) measure(c rune, width float32) {
	known := f.widths[c]
	if known > 0 && width != known && c >= 'A' {
		rate := max(width, known) / min(width, known)
		if strings.ContainsRune("filTh", c) {
			f.twoWidths = f.twoWidths || rate > minLigatureRate
		} else {
			f.smallCapitals = f.smallCapitals || rate > sameWidthRate
		}
	}
	if known == 0 || width < known && width > 0 {
		f.widths[c] = width
	}
}

// restoreLigatures fixes a character map that gives only one letter for a ligature,
// as in "signiicant". The glyph is as wide as the letters that it stands for.
func (b *builder) restoreLigatures() {
	endings := map[rune][]string{'i': {"fi", "ffi"}, 'l': {"fl", "ffl"}, 'T': {"Th"}, 'h': {"Th"}}
	restored := b.spare[:0]
	for i, g := range b.glyphs {
		r := &b.runs[g.run]
		whole := ""
		if r.font.hasShortenedLigatures() && b.isWholeGlyph(i) && (i == 0 || b.glyphs[i-1].char != g.char || b.glyphs[i-1].advance != g.advance) {
			for _, letters := range endings[g.char] {
				var width float64
				for _, c := range letters {
					width += float64(cmp.Or(r.font.widths[c], 100))
				}
				if math.Abs(g.advance/r.width-width) < ligatureWidthTolerance*width {
					whole = letters
				}
			}
		}
		if whole == "" {
			restored = append(restored, g)
		} else {
			restored = appendCharacters(restored, g, []rune(whole))
		}
	}
	b.glyphs, b.spare = restored, b.glyphs
}

func (f *font) hasShortenedLigatures() bool { return f.twoWidths && !f.smallCapitals }

package textlayer

import (
	"math"
	"slices"
	"unicode"
)

// Newspapers justify narrow columns with word spaces under wordGap, and draw no space characters.
// In ems.
const (
	// maxTightSpace is a little more than wordGap, so that the spaces of one line are judged alike.
	maxTightSpace = 0.18
	// minTightSpace is measured from the gap between letters, and is more than kerning adds.
	minTightSpace = 0.1
	// gapTolerance covers the kerning of most pairs.
	gapTolerance = 0.035
)

// minTightPerRoomy lets a tightly set line have one wider gap, as after a caption's number.
const minTightPerRoomy = 5

// tightTracking returns the letter-spacing to allow for, in points, in a segment that has hardly a gap
// over maxTightSpace. It is 0 unless the gaps are clearly of two kinds: between letters, and between words.
func tightTracking(glyphs []glyph, r *run) float64 {
	gaps := make([]float64, len(glyphs)-1)
	for i := range gaps {
		gaps[i] = (along(glyphs[i].point, glyphs[i+1].point, r.dir) - glyphs[i].advance) / r.size
		if gaps[i] >= maxTightSpace {
			gaps[i] = 0 // a space by any measure, which says nothing of the others
		}
	}
	sorted := slices.Sorted(slices.Values(gaps))
	letterGap, space := sorted[len(sorted)/2], sorted[len(sorted)-2] // the widest may have kerning too
	// One gap alone may be an italic correction, unless a capital follows a small letter there.
	at := slices.Index(gaps, sorted[len(sorted)-1])
	beforeCapital := unicode.IsLower(glyphs[at].char) && unicode.IsUpper(glyphs[at+1].char)
	if space-letterGap < minTightSpace && beforeCapital {
		space = gaps[at]
	}
	if space-letterGap < minTightSpace {
		return 0
	}
	regular, before := 0, map[rune]bool{}
	for i, gap := range gaps {
		switch {
		case math.Abs(gap-space) <= gapTolerance:
			regular, before[glyphs[i].char] = regular+1, true
		case math.Abs(gap-letterGap) <= gapTolerance:
			regular++
		}
	}
	// A font with one wrong width has its gaps after the same letter, and one with many has them anywhere.
	if len(before) < 2 && !(beforeCapital && space == gaps[at]) || 5*regular < 4*len(gaps) {
		return 0
	}
	return min(0, ((letterGap+space)/2-wordGap)*r.size)
}

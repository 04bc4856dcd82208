package layer

import "math"

// letterWidths holds the advance, in ems, of each ASCII character that a font
// was seen to draw.
type letterWidths [128]float32

// Widths tell a wrong character map in any language: whatever the typeface, an
// i is narrow and an m is wide. These are the usual widths, in tenths of an em.
const (
	usualUpper = "77776687447697868767779776"
	usualLower = "56565356335386566443657554"
)

const (
	// Real typefaces correlate with the usual widths at 0.8 or more, small
	// capitals at about 0.7, and shuffled letters at about 0.
	sureFit    = 0.75
	soundFit   = 0.65
	garbledFit = 0.45
	// minFitLetters is the fewest different letters that a correlation means anything for.
	minFitLetters = 8
	// undecidedFit lies between the two verdicts.
	undecidedFit = (soundFit + garbledFit) / 2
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

// fixed reports whether the font is a typewriter's. Half an em is left out,
// because CJK fonts set Latin prose at that width.
func (w *letterWidths) fixed() bool {
	narrow, wide := max(w['i'], w['l']), max(w['m'], w['e'], w['o'])
	return narrow > 0.51 && narrow < 0.7 && math.Abs(float64(narrow-wide)) < 0.005
}

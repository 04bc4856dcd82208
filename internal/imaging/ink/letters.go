package ink

import (
	"cmp"
	"image"
	"slices"
)

// minLetterPairs are those of two or three words, or of a few amounts. A logo has fewer.
const minLetterPairs = 10

// MayHoldText reports whether a picture is worth giving to OCR. It errs towards yes.
func MayHoldText(img image.Image) bool { return LetterPairs(img) >= minLetterPairs }

// LetterPairs counts the marks of like size that stand side by side, as letters do, across the
// image or down it. They may be dark or light.
func LetterPairs(img image.Image) int {
	marks := slices.DeleteFunc(newScanner(img).marks(), func(m mark) bool { return max(m.Dx(), m.Dy()) < minLetterPixels })
	across := countLetterPairs(marks, img.Bounds().Dy())
	for i, m := range marks {
		marks[i].Rectangle = image.Rect(m.Min.Y, m.Min.X, m.Max.Y, m.Max.X)
	}
	return max(across, countLetterPairs(marks, img.Bounds().Dx()))
}

// countLetterPairs counts the marks that have a close neighbour on their left, level at the top or
// the bottom. Solid shapes and repeats of one shape are a chart's bars, dashes or symbols.
func countLetterPairs(marks []mark, height int) (pairs int) {
	const maxHeightRatio, levelShare = 2, 5
	isSolid := func(m mark) bool { return float64(m.Pixels) > maxFill*float64(m.Dx()*m.Dy()) }
	slices.SortFunc(marks, func(a, b mark) int { return cmp.Compare(a.Min.X, b.Min.X) })
	lastInRow := make([]mark, height)
	for _, m := range marks {
		left := lastInRow[(m.Min.Y+m.Max.Y)/2]
		low, high, gap := min(m.Dy(), left.Dy()), max(m.Dy(), left.Dy()), m.Min.X-left.Max.X
		isLevel := func(a, b int) bool { return levelShare*max(a-b, b-a) <= high }
		if low >= minLetterPixels && high <= maxHeightRatio*low && gap <= high && gap > -low/2 &&
			(isLevel(m.Max.Y, left.Max.Y) || isLevel(m.Min.Y, left.Min.Y)) && (!isSolid(m) || !isSolid(left)) && m.Pixels != left.Pixels {
			pairs++
		}
		for y := m.Min.Y; y < m.Max.Y; y++ {
			lastInRow[y] = m
		}
	}
	return pairs
}

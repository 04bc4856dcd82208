// Package pdftext writes placed words as a PDF's text operators, in a font that has
// every character and draws none. Start with [Font.Show].
package pdftext

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"

	"vlmocr/document"
	"vlmocr/internal/geometry"
	"vlmocr/internal/text/unicodes"
)

const (
	// maxLevelledSkew, in degrees, is the slope up to which each word is written level, at its
	// own height. Poppler cuts a sloping word into pieces.
	maxLevelledSkew = 8
	// minAdvance, in ems, keeps extractors from taking narrow characters for overprinting.
	minAdvance = 0.2
	// minSpace, in ems, is the gap that extractors take for a space.
	minSpace = 0.16
	// minSize, in points, survives the rounding of the operands.
	minSize = 0.1
)

// Show returns the operators that draw the words, for a text object whose font size is 1 and
// whose y axis points down. It adds their characters to the font.
func (f *Font) Show(words []document.PlacedWord) (operators []byte) {
	words = inVisualOrder(words)
	for i, w := range words {
		glued := i+1 < len(words) && words[i+1].Glued
		if i+1 < len(words) {
			w = fitTo(w, words[i+1])
		}
		characters := clusters(w.Text)
		if len(characters) == 0 {
			continue
		}
		advance := max(w.Box.Width(), minSize) / float64(len(characters))
		size := max(min(w.Box.Height(), advance/minAdvance), minSize)
		if quarter := 90 * math.Round(w.Angle/90); math.Abs(w.Angle-quarter) <= maxLevelledSkew {
			w.Angle = quarter
		}
		sin, cos := math.Sincos(w.Angle * math.Pi / 180)
		back, down := w.Box.Width()/2, (document.Ascent-0.5)*size
		operators = fmt.Appendf(operators, "%.2f %.2f %.2f %.2f %.2f %.2f Tm %.1f Tz<", size*cos, size*sin, size*sin, -size*cos,
			w.Box.CenterX()-back*cos-down*sin, w.Box.CenterY()-back*sin+down*cos, 100*advance/(size*glyphWidth/unitsPerEm))
		if !glued {
			characters = append(characters, " ")
		}
		for _, c := range characters {
			operators = fmt.Appendf(operators, "%04X", f.code(c))
		}
		operators = append(operators, ">Tj\n"...)
	}
	return operators
}

// fitTo closes a small gap before a glued word, and opens one before any other. Extractors
// go by the gaps more than by the space characters.
func fitTo(w, next document.PlacedWord) document.PlacedWord {
	along, _ := geometry.Offset(w, next)
	width, size := w.Box.Width(), w.Box.Height()
	end := along + (width-next.Box.Width())/2
	if !next.Glued {
		end = min(end-minSpace*max(size, next.Box.Height()), width)
	}
	if !geometry.OnOneLine(w, next) || end < width/2 || end > width+size {
		return w
	}
	return geometry.Section(w, 0, end)
}

// inVisualOrder sorts each line that has right-to-left letters from left to right. That is how
// PDFs store such text, and extractors restore the logical order.
func inVisualOrder(words []document.PlacedWord) []document.PlacedWord {
	words = slices.Clone(words)
	for start, end := 0, 0; start < len(words); start = end {
		for end = start + 1; end < len(words) && geometry.OnOneLine(words[end-1], words[end]); {
			end++
		}
		line, first := words[start:end], words[start]
		if !slices.ContainsFunc(line, func(w document.PlacedWord) bool { return strings.ContainsFunc(w.Text, unicodes.RightToLeft) }) {
			continue
		}
		slices.SortStableFunc(line, func(a, b document.PlacedWord) int {
			alongA, _ := geometry.Offset(first, a)
			alongB, _ := geometry.Offset(first, b)
			return cmp.Compare(alongA, alongB)
		})
		for i := range line {
			line[i].Glued = false
		}
	}
	return words
}

// clusters returns what each of a word's glyphs stands for. A combining mark shares its letter's
// glyph, except from right to left, where extractors would reverse the two.
func clusters(word string) (glyphs []string) {
	const maxBytes = 32 // more than any script stacks on one letter
	rightToLeft := strings.ContainsFunc(word, unicodes.RightToLeft)
	for _, r := range visual(word) {
		if last := len(glyphs) - 1; last >= 0 && unicode.IsMark(r) && !rightToLeft && len(glyphs[last]) < maxBytes {
			glyphs[last] += string(r)
		} else {
			glyphs = append(glyphs, string(r))
		}
	}
	return glyphs
}

// visual returns a word's characters from left to right.
func visual(word string) []rune {
	characters := slices.DeleteFunc([]rune(word), unicode.IsControl)
	if !slices.ContainsFunc(characters, unicodes.RightToLeft) {
		return characters
	}
	slices.Reverse(characters)
	// Numbers and Latin letters inside it still run from the left.
	fromLeft := func(i int) bool {
		return i < len(characters) && unicodes.Alphanumeric(characters[i]) && !unicodes.RightToLeft(characters[i])
	}
	for start, end := 0, 0; start < len(characters); start = end + 1 {
		for end = start; fromLeft(end) || end > start && fromLeft(end+1) && strings.ContainsRune(".,:/-٫٬", characters[end]); {
			end++
		}
		slices.Reverse(characters[start:end])
	}
	return characters
}

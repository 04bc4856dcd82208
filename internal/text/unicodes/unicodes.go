// Package unicodes answers the questions about writing systems that layout
// depends on: direction, and whether words are separated by spaces. Start with
// [Direction] and [Unspaced].
package unicodes

import (
	"unicode"
	"unicode/utf8"
)

// RightToLeft reports whether r is a letter of a script written from the right.
func RightToLeft(r rune) bool {
	inBlock := r >= 0x590 && r <= 0x8FF || r >= 0xFB1D && r <= 0xFDFF || r >= 0xFE70 && r <= 0xFEFC
	return inBlock && !unicode.IsDigit(r) && r != '٫' && r != '٬'
}

// Unspaced reports whether r belongs to a script that puts no spaces between
// words, so that a line may end anywhere: Chinese, Japanese, Thai and their
// neighbours. Korean has spaces.
func Unspaced(r rune) bool {
	return r >= 0xE00 && r <= 0x109F || r >= 0x1780 && r <= 0x17FF || Ideographic(r)
}

// Ideographic reports whether r is Chinese or Japanese, punctuation included.
func Ideographic(r rune) bool {
	return r >= 0x2E80 && r <= 0x312F || r >= 0x3190 && r <= 0x9FFF || r >= 0xF900 && r <= 0xFAFF ||
		r >= 0xFE10 && r <= 0xFE4F || r >= 0xFF00 && r <= 0xFF9F || r >= 0x20000 && r <= 0x3FFFF
}

// Alphanumeric reports whether r is a letter or a digit, of any script.
func Alphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// Direction counts the letters of s that run from the right and from the left.
func Direction(s string) (rtl, ltr int) {
	for _, r := range s {
		switch {
		case RightToLeft(r):
			rtl++
		case unicode.IsLetter(r):
			ltr++
		}
	}
	return rtl, ltr
}

// First is the first character of s.
func First(s string) rune {
	r, _ := utf8.DecodeRuneInString(s)
	return r
}

// Last is the last character of s.
func Last(s string) rune {
	r, _ := utf8.DecodeLastRuneInString(s)
	return r
}

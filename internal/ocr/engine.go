// Package ocr reads a page's pixels on this machine, and gives the words and rules
// in the form of a text layer. Start with [Reader.Page].
//
// An [Engine] finds the words. typeset.go then measures their type in the pixels,
// the same way for every engine, and order.go lines them up as a file would draw them.
package ocr

import (
	"context"
	"unicode"
	"unicode/utf8"

	"vlmocr/document"
	"vlmocr/internal/imaging/raster"
)

// Engine finds the text in a grey picture. It is safe to use concurrently, and
// takes CPU slots for its work.
type Engine interface {
	Name() string
	Read(ctx context.Context, img raster.Plane) ([]Line, error)
	Close()
}

// Line is words on one baseline, from left to right once Turn is undone.
type Line struct {
	Words []Word
	Turn  document.Turn
	// Score is the engine's confidence, from 0 to 1.
	Score float64
}

// Word is text in logical order, with its box in pixels. The box is as wide as
// the ink, and at least as high.
type Word struct {
	Text string
	Box  document.Box
}

// Box is around all the words.
func (l Line) Box() (box document.Box) {
	for _, w := range l.Words {
		box = box.Union(w.Box)
	}
	return box
}

// Length counts the characters.
func (l Line) Length() (n int) {
	for _, w := range l.Words {
		n += utf8.RuneCountInString(w.Text)
	}
	return n
}

// mayBeASpeck reports whether a line is nothing but punctuation, or a lone letter.
func (l Line) mayBeASpeck() bool {
	for _, w := range l.Words {
		for _, r := range w.Text {
			if unicode.IsLetter(r) && l.Length() > 1 || unicode.IsDigit(r) {
				return false
			}
		}
	}
	return true
}

// MeanScore weighs each line by its length. It is 0 for no lines.
func MeanScore(lines []Line) float64 {
	var sum, length float64
	for _, l := range lines {
		sum, length = sum+l.Score*float64(l.Length()), length+float64(l.Length())
	}
	return sum / max(length, 1)
}

// Package ocr runs local OCR on a page's image, and returns the words and ruling lines as a
// text layer. Start with [Reader.Page].
//
// An [Engine] recognizes the words. typography.go then measures font size and weight in the
// image, the same way for every engine, and order.go sorts the lines column by column, as a
// PDF's content stream would.
package ocr

import (
	"context"
	"unicode"
	"unicode/utf8"

	"vlmocr/document"
	"vlmocr/internal/imaging/raster"
)

// Engine recognizes the text in a grayscale image. It is safe for concurrent use, and acquires
// CPU slots for its work.
type Engine interface {
	Name() string
	Read(ctx context.Context, img raster.Plane) ([]Line, error)
	Close()
}

// WordScorer is an Engine that sets [Word.Score].
type WordScorer interface{ ScoresWords() }

// Line is the words on one baseline, from left to right once rotated upright by Turn.
type Line struct {
	Words []Word
	Turn  document.Turn
	// Score is the engine's confidence, from 0 to 1.
	Score float64
	// Illegible is the line's whole length, in pixels, if it has letters that the engine lacks and
	// has left out. Otherwise it is 0.
	Illegible float64
	// Engine is set if the name of what read the line may differ from [Engine.Name].
	Engine string
}

// Word is text in logical order, with its bounding box in pixels. The box is as wide as the
// glyphs, and at least as tall.
type Word struct {
	Text string
	Box  document.Box
	// Score is the confidence of the least certain character, or 0 if the engine gives none.
	Score float64
}

// Box returns the bounding box of the words.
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

// mayBeNoise reports whether a line is only punctuation or a single letter.
func (l Line) mayBeNoise() bool {
	for _, w := range l.Words {
		for _, r := range w.Text {
			if unicode.IsLetter(r) && l.Length() > 1 || unicode.IsDigit(r) {
				return false
			}
		}
	}
	return true
}

// MeanScore returns the mean score of the lines, weighted by length. It is 0 for no lines.
func MeanScore(lines []Line) float64 {
	var sum, length float64
	for _, l := range lines {
		sum, length = sum+l.Score*float64(l.Length()), length+float64(l.Length())
	}
	return sum / max(length, 1)
}

package recognition

import (
	"context"
	"math"

	"vlmocr/document"
	"vlmocr/internal/ocr"
)

// Words reads a page for the positions of its words, and changes nothing on it. Of a page
// that is no scan, it reads only the areas given.
func (l *Local) Words(ctx context.Context, page *document.Page, areas []document.Box) (words []document.PlacedWord, _ error) {
	if page.Layer.Scan {
		result, err := l.reader.Page(ctx, page)
		if err != nil {
			return nil, err
		}
		return placedWords(result), nil
	}
	for _, area := range areas {
		result, err := l.reader.Area(ctx, page, area)
		if err != nil {
			return nil, err
		}
		words = append(words, placedWords(result)...)
	}
	return words, nil
}

// placedWords maps OCR's words from the straightened page back to the original.
func placedWords(result *ocr.Result) []document.PlacedWord {
	words := make([]document.PlacedWord, len(result.Page.Layer.Words))
	for i, w := range result.Page.Layer.Words {
		length, height := w.Box.Width(), w.Box.Height()
		if w.Turn%2 == 1 {
			length, height = height, length
		}
		// axis maps the line through the word's centre that has this length and direction.
		axis := func(length, angle float64) (dx, dy float64) {
			sin, cos := math.Sincos(angle)
			x0, y0 := result.ToPage.Point(w.Box.CenterX()-cos*length/2, w.Box.CenterY()-sin*length/2)
			x1, y1 := result.ToPage.Point(w.Box.CenterX()+cos*length/2, w.Box.CenterY()+sin*length/2)
			return x1 - x0, y1 - y0
		}
		angle := float64(w.Turn) * math.Pi / 2
		dx, dy := axis(length, angle)
		length, height = math.Hypot(dx, dy), math.Hypot(axis(height, angle+math.Pi/2))
		x, y := result.ToPage.Point(w.Box.CenterX(), w.Box.CenterY())
		words[i] = document.PlacedWord{
			Text: w.Text, Angle: math.Atan2(dy, dx) * 180 / math.Pi,
			Box: document.Box{X0: x - length/2, Y0: y - height/2, X1: x + length/2, Y1: y + height/2},
		}
	}
	return words
}

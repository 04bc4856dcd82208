package recognition

import (
	"context"

	"vlmocr/document"
	"vlmocr/internal/geometry"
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
		words[i] = geometry.PlaceWord(w.Text, w.Box, w.Turn, result.ToPage.Point)
	}
	return words
}

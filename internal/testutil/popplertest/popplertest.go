// Package popplertest checks PDFs with programs that share no code with MuPDF: Poppler's
// and qpdf. Start with [Words].
package popplertest

import (
	"bytes"
	"fmt"
	"html"
	"os/exec"
	"regexp"
	"strconv"

	"vlmocr/document"
	"vlmocr/internal/text/worddiff"
)

// Run returns a program's output. Its error includes the program's messages.
func Run(name string, args ...string) ([]byte, error) {
	var messages bytes.Buffer
	cmd := exec.Command(name, args...)
	cmd.Stderr = &messages
	out, err := cmd.Output()
	if err != nil {
		return out, fmt.Errorf("%s: %w: %s", name, err, &messages)
	}
	return out, nil
}

// Check fails if qpdf has an error or a warning.
func Check(path string) error {
	_, err := Run("qpdf", "--check", path)
	return err
}

// SamePixels reports whether all the pages of two PDFs are drawn alike.
func SamePixels(a, b string) (bool, error) {
	const dpi = "72"
	first, err := Run("pdftoppm", "-r", dpi, a)
	if err != nil {
		return false, err
	}
	second, err := Run("pdftoppm", "-r", dpi, b)
	return bytes.Equal(first, second), err
}

// Bag counts the words of a text, whatever their case and punctuation.
func Bag(text string) worddiff.Bag {
	return worddiff.NewBag(worddiff.Words(&document.Block{Text: document.Plain(text)}))
}

// Found counts the words of want that pdftotext finds in a PDF.
func Found(want worddiff.Bag, path string) (n int, _ error) {
	text, err := Run("pdftotext", path, "-")
	for key, count := range Bag(string(text)) {
		n += min(count, want[key])
	}
	return n, err
}

// Word is a word as pdftotext finds it.
type Word struct {
	Text string
	Box  document.Box
}

var wordElement = regexp.MustCompile(`<word xMin="(.*?)" yMin="(.*?)" xMax="(.*?)" yMax="(.*?)">(.*?)</word>`)

// Words returns those of a PDF's first page that have a letter or a digit.
func Words(path string) (words []Word, _ error) {
	out, err := Run("pdftotext", "-bbox", "-cropbox", "-l", "1", path, "-")
	for _, m := range wordElement.FindAllStringSubmatch(string(out), -1) {
		var v [4]float64
		for i := range v {
			v[i], _ = strconv.ParseFloat(m[i+1], 64)
		}
		if text := html.UnescapeString(m[5]); worddiff.IsAlphanumeric(text) {
			words = append(words, Word{text, document.Box{X0: v[0], Y0: v[1], X1: v[2], Y1: v[3]}})
		}
	}
	return words, err
}

// Overlaps reports whether the intersection of two boxes is at least half of their union.
func Overlaps(a, b document.Box) bool {
	shared := a.Intersect(b).Area()
	return 2*shared >= a.Area()+b.Area()-shared
}

// InPlace counts the true words that some word overlaps, and those of them whose text it has too.
func InPlace(truth, words []Word) (boxes, withText int) {
	for _, want := range truth {
		overlapped, same := false, false
		for _, w := range words {
			if Overlaps(want.Box, w.Box) {
				overlapped, same = true, same || worddiff.Key(w.Text) == worddiff.Key(want.Text)
			}
		}
		if overlapped {
			boxes++
		}
		if same {
			withText++
		}
	}
	return boxes, withText
}

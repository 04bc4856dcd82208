// Package delimited reads CSV and TSV files. Start with [Open].
package delimited

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"vlmocr/document"
	"vlmocr/input/internal/office/content"
	"vlmocr/input/internal/office/sheet"
	"vlmocr/internal/sys/problem"
)

// sampleBytes is how much of a file its delimiter is chosen from.
const sampleBytes = 64 << 10

// Open reads a file as one table. preferred is the delimiter that the file's name suggests.
func Open(data []byte, preferred rune) (*content.Document, error) {
	decoded, err := content.Decode(data)
	if err != nil {
		return nil, err
	}
	text := decoded.Text
	if !strings.Contains(text, "\n") {
		text = strings.ReplaceAll(text, "\r", "\n") // as Excel for Mac ends lines
	}
	candidates := "\t;|,"
	// Excel takes the delimiter from a first line such as "sep=;".
	if line, rest, _ := strings.Cut(text, "\n"); len(strings.TrimSuffix(line, "\r")) == len("sep=;") && strings.HasPrefix(line, "sep=") {
		text, candidates, preferred = rest, line[len("sep="):len("sep=;")], rune(line[len("sep=")])
	}
	delimiter, width := chooseDelimiter(text[:min(len(text), sampleBytes)], candidates, preferred)
	return &content.Document{Pages: []content.Page{func(b *content.Builder) {
		b.CheckEncoding(decoded)
		r := newRecords(text, delimiter, width)
		cells, err := readCells(b, r)
		if r.doubtfulLine > 0 {
			b.Degrade(fmt.Sprintf("a quote on line %d is out of place, so cells may be split wrongly; close, double or remove it", r.doubtfulLine))
		}
		if !b.Failed(err) {
			rows := addPreamble(b, newRecords(text, delimiter, width))
			sheet.AddTable(b, slices.DeleteFunc(cells, func(c content.Cell) bool { return int(c.Row) < rows }))
		}
	}}}, nil
}

// addPreamble appends the short lines that a bank or an instrument writes above a table, and returns their number.
func addPreamble(b *content.Builder, r *records) (rows int) {
	for separator := string(r.delimiter) + " "; ; rows++ {
		record, err := r.read()
		if err != nil || len(record)*2 > r.width {
			return rows
		}
		b.AddText(document.Paragraph, content.Plain(strings.TrimRight(strings.Join(record, separator), separator)))
	}
}

func readCells(b *content.Builder, r *records) (cells []content.Cell, err error) {
	for row := int32(0); !b.Stopped(); row++ {
		record, err := r.read()
		switch {
		case errors.Is(err, io.EOF):
			return cells, nil
		case err != nil:
			return nil, problem.Damaged.Errorf("the file is not valid CSV (%w); export it again", err)
		case len(cells)+len(record) > content.MaxCells:
			return nil, content.ErrTooManyCells
		}
		for col, field := range record {
			if text := content.Plain(field); text != nil {
				cells = append(cells, content.Cell{Row: row, Col: int32(col), Text: text})
			}
		}
	}
	return nil, nil
}

// chooseDelimiter takes the candidate that gives the most rows of one width, and returns that width.
// Of equals it takes the one with the fewest stray quotes, and then the first. The comma comes last: in "a;1,5" it is a decimal point.
func chooseDelimiter(sample, candidates string, preferred rune) (best rune, bestWidth int) {
	best, bestRows, bestStray := preferred, 0, 0
	for _, delimiter := range candidates {
		rowsByWidth, rows := map[int]int{}, 0
		r := newRecords(sample, delimiter, 0)
		for ; ; rows++ {
			record, err := r.read()
			if err != nil {
				break
			}
			rowsByWidth[len(record)]++
		}
		// One column, with the character in a few of its values.
		if delimiter != preferred && rowsByWidth[1]*3 > rows*2 {
			continue
		}
		for width, count := range rowsByWidth {
			if width > 1 && (count > bestRows || count == bestRows && (r.strayQuotes < bestStray || delimiter == best && width < bestWidth)) {
				best, bestRows, bestWidth, bestStray = delimiter, count, width, r.strayQuotes
			}
		}
	}
	return best, bestWidth
}

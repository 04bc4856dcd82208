// Package delimited reads CSV and TSV files. Start with [Open].
package delimited

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"strings"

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
	var delimiter rune
	// Excel takes the delimiter from a first line such as "sep=;".
	if line, rest, _ := strings.Cut(text, "\n"); len(strings.TrimSuffix(line, "\r")) == len("sep=;") && strings.HasPrefix(line, "sep=") {
		text, delimiter = rest, rune(line[len("sep=")])
	} else {
		delimiter = chooseDelimiter(text[:min(len(text), sampleBytes)], preferred)
	}
	return &content.Document{Pages: []content.Page{func(b *content.Builder) {
		b.CheckEncoding(decoded)
		cells, err := readCells(b, newReader(text, delimiter, false))
		if parseError := (*csv.ParseError)(nil); errors.As(err, &parseError) {
			// A quote inside a field, as in 5" disk, is harmless. One that is never closed takes in later rows.
			cells, err = readCells(b, newReader(text, delimiter, true))
			if errors.Is(parseError, csv.ErrQuote) && parseError.Line > parseError.StartLine {
				b.Degrade(fmt.Sprintf("a quote on line %d is not closed, so later rows may be in one cell; close or remove it", parseError.StartLine))
			}
		}
		if !b.Failed(err) && len(cells) > 0 {
			sheet.AddTable(b, cells)
		}
	}}}, nil
}

func newReader(text string, delimiter rune, lazyQuotes bool) *csv.Reader {
	r := csv.NewReader(strings.NewReader(text))
	r.Comma, r.FieldsPerRecord, r.LazyQuotes, r.ReuseRecord = delimiter, -1, lazyQuotes, true
	r.TrimLeadingSpace = delimiter != '\t' && delimiter != ' '
	return r
}

func readCells(b *content.Builder, r *csv.Reader) (cells []content.Cell, err error) {
	for row := int32(0); !b.Stopped(); row++ {
		record, err := r.Read()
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

// chooseDelimiter takes the one that gives the most rows of one width. Of equals it takes the
// least likely to be part of a value: in "a;1,5" the comma is a decimal point.
func chooseDelimiter(sample string, preferred rune) rune {
	best, bestRows := preferred, 0
	for _, delimiter := range "\t;|," {
		rowsByWidth, rows := map[int]int{}, 0
		for r := newReader(sample, delimiter, true); ; rows++ {
			record, err := r.Read()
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
			if width > 1 && count > bestRows {
				best, bestRows = delimiter, count
			}
		}
	}
	return best
}

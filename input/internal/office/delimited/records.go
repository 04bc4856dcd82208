package delimited

import (
	"encoding/csv"
	"errors"
	"strings"
)

// records reads CSV, and keeps a stray quote from taking in the rows after its own.
type records struct {
	csv       *csv.Reader
	delimiter rune
	// width is the number of fields that most records have, or 0 if it is not known.
	width int
	// text is what csv reads, and linesBefore counts the file's lines before it.
	text        string
	linesBefore int
	// strayQuotes counts the records that are not valid CSV.
	strayQuotes int
	// doubtfulLine is the first line whose fields may be split wrongly, or 0.
	doubtfulLine int
}

func newRecords(text string, delimiter rune, width int) *records {
	return &records{csv: newReader(text, delimiter, false), delimiter: delimiter, width: width, text: text}
}

func newReader(text string, delimiter rune, lazyQuotes bool) *csv.Reader {
	r := csv.NewReader(strings.NewReader(text))
	r.Comma, r.FieldsPerRecord, r.LazyQuotes, r.ReuseRecord = delimiter, -1, lazyQuotes, true
	r.TrimLeadingSpace = delimiter != '\t' && delimiter != ' '
	return r
}

// read returns the next record, or io.EOF.
func (r *records) read() ([]string, error) {
	start := int(r.csv.InputOffset())
	record, err := r.csv.Read()
	var fault *csv.ParseError
	if !errors.As(err, &fault) {
		return record, err
	}
	r.strayQuotes++
	rest := strings.TrimLeft(r.text[start:], "\r\n")
	if errors.Is(fault, csv.ErrBareQuote) { // as in 5" disk
		lazy := newReader(rest, r.delimiter, true)
		record, err = lazy.Read()
		rest = rest[lazy.InputOffset():]
	} else {
		var line string
		line, rest, _ = strings.Cut(rest, "\n")
		record, err = r.splitLine(line, r.linesBefore+fault.StartLine), nil
	}
	r.linesBefore += strings.Count(r.text[:len(r.text)-len(rest)], "\n")
	r.text, r.csv = rest, newReader(rest, r.delimiter, false)
	return record, err
}

// splitLine splits a line with a field that starts with a quote, and does not end at the next one.
func (r *records) splitLine(line string, number int) []string {
	// The field may be quoted, with the quotes inside it not doubled.
	record, err := newReader(line+"\n", r.delimiter, true).Read()
	if err == nil && !strings.HasSuffix(record[len(record)-1], "\n") && (len(record) == r.width || r.width == 0) {
		return record
	}
	// Or the file does not quote at all.
	record = strings.Split(line, string(r.delimiter))
	if r.doubtfulLine == 0 && (len(record) != max(r.width, 1) || strings.Count(line, `"`)%2 == 1) {
		r.doubtfulLine = number
	}
	return record
}

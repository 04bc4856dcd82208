package output

import (
	"bytes"
	"slices"
	"unicode/utf8"

	"vlmocr/document"
	"vlmocr/output/internal/spreadsheet"
)

// CountTables counts an assembled document's tables as [CSV] and [XLSX] do: one that runs
// over pages counts once.
func CountTables(doc *document.Document) int { return len(spreadsheet.Tables(doc)) }

func csvTables(doc *document.Document) (tables [][]byte) {
	for _, t := range spreadsheet.Tables(doc) {
		tables = append(tables, spreadsheet.CSV(t))
	}
	return tables
}

// csvFiles returns a file for each table, or an empty one if there is none.
func csvFiles(doc *document.Document) [][]byte {
	files := csvTables(doc)
	for i, data := range files {
		// Without a byte order mark, Excel reads UTF-8 as the system's own encoding.
		if bytes.ContainsFunc(data, func(r rune) bool { return r >= utf8.RuneSelf }) {
			files[i] = slices.Concat([]byte("\ufeff"), data)
		}
	}
	if len(files) == 0 {
		return [][]byte{nil}
	}
	return files
}

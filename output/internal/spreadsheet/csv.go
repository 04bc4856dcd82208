package spreadsheet

import (
	"bytes"
	"encoding/csv"
	"regexp"
	"strings"

	"vlmocr/document"
)

// CSV writes a table with a field for each column. A merged cell's text is in its first field.
func CSV(t Table) []byte {
	records := make([][]string, len(t.Rows))
	for r := range records {
		records[r] = make([]string, t.Columns)
	}
	t.eachCell(func(row, column int, cell *document.Cell) { records[row][column] = defuse(cellText(cell)) })
	var out bytes.Buffer
	w := csv.NewWriter(&out)
	for _, record := range records {
		if len(record) == 1 && record[0] == "" {
			out.WriteString("\"\"\n") // readers skip an empty line
			continue
		}
		_ = w.Write(record) // writes to a buffer can't fail
		w.Flush()
	}
	return out.Bytes()
}

// harmless is a signed amount, or signs alone, such as the dash that stands for no value.
var harmless = regexp.MustCompile(`^(?:[-+] ?\p{Sc}?[\d.,]+(?: \d{3}[\d.,]*)*(?:[eE][-+]?\d+)? ?[%\p{Sc}]?|[-+]+|[=@])$`)

// defuse puts an apostrophe before text that a spreadsheet would run as a formula.
func defuse(text string) string {
	trimmed := strings.TrimSpace(text)
	if strings.IndexAny(trimmed, "=+-@＝＋－＠") != 0 || harmless.MatchString(trimmed) {
		return text
	}
	return "'" + text
}

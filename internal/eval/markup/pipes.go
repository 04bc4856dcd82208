package markup

import (
	"slices"
	"strings"
	"sync"
)

// PipesToHTML rewrites each pipe table as one line of HTML, so that a table
// scores the same in either syntax. Lines in the result end in "\n" only.
func PipesToHTML(markdown string) string {
	var out []string
	for lines := splitLines(markdown); len(lines) > 0; {
		if table, used := leadingPipeTable(lines); used > 0 {
			out, lines = append(out, table), lines[used:]
		} else {
			out, lines = append(out, lines[0]), lines[1:]
		}
	}
	return strings.Join(out, "\n")
}

// leadingPipeTable returns the table that lines start with, if any, as HTML.
func leadingPipeTable(lines []string) (table string, linesUsed int) {
	if len(lines) < 2 {
		return "", 0
	}
	header, rule := pipeCells(lines[0]), pipeCells(lines[1])
	notDashes := func(cell string) bool { return cell == "" || strings.Trim(cell, "-: ") != "" }
	if header == nil || rule == nil || slices.ContainsFunc(rule, notDashes) {
		return "", 0
	}
	rows := [][]string{header}
	for _, line := range lines[2:] {
		cells := pipeCells(line)
		if cells == nil {
			break
		}
		rows = append(rows, cells)
	}
	linesUsed = len(rows) + 1
	// Pipe syntax requires a header row, so an empty one means that the table has no header.
	if len(rows) > 1 && strings.Join(header, "") == "" {
		rows = rows[1:]
	}
	return tableHTML(rows, max(len(header), len(rule))), linesUsed
}

func pipeCells(line string) []string {
	if !strings.Contains(line, "|") {
		return nil
	}
	line = strings.TrimSuffix(strings.TrimPrefix(trimSpace(line), "|"), "|")
	var cells []string
	start := 0
	for i := range len(line) {
		if line[i] == '|' && (i == 0 || line[i-1] != '\\') {
			cells = append(cells, trimSpace(line[start:i]))
			start = i + 1
		}
	}
	return append(cells, trimSpace(line[start:]))
}

// html.EscapeString uses other entities for quotes, which would change NID's character counts.
var cellEscaper = sync.OnceValue(func() *strings.Replacer {
	return strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", `"`, "&quot;", "'", "&#x27;")
})

func tableHTML(rows [][]string, width int) string {
	var out strings.Builder
	out.WriteString("<table>")
	opening, closing := "<th>", "</th>"
	for _, row := range rows {
		out.WriteString("<tr>")
		for col := range width {
			out.WriteString(opening)
			if col < len(row) {
				out.WriteString(cellEscaper().Replace(row[col]))
			}
			out.WriteString(closing)
		}
		out.WriteString("</tr>")
		opening, closing = "<td>", "</td>"
	}
	out.WriteString("</table>")
	return out.String()
}

package replyparse

import (
	"fmt"
	"strings"
)

const otslToken = `<(fcel|ecel|lcel|ucel|xcel|ched|rhed|srow|nl)>`

var (
	lazyOTSLToken = lazy(otslToken)
	// A table runs from its first cell to the first blank line, or to a row's end that no cell follows.
	lazyOTSLEnd   = lazy(`<nl>\s*(?:[^<\s]|<(?:/|[a-z]>|[a-z]{3}\b|[a-z_]{5}))`)
	lazyOTSLTable = lazy(`(?:<otsl>\s*)?<(?:fcel|ecel|ched|rhed|srow)>(?:[^\n]|\n[^\n])*`)
)

type otslCell struct{ token, text string }

// otslToHTML rewrites the tables that are in OTSL: a token for each position of
// the grid, which starts a cell or continues the one to its left or above.
func otslToHTML(answer string) string {
	if !strings.Contains(answer, "<nl>") && !strings.HasPrefix(answer, "<fcel>") && !strings.HasPrefix(answer, "<ched>") {
		return answer
	}
	return lazyOTSLTable().ReplaceAllStringFunc(answer, func(table string) string {
		table, after, _ := strings.Cut(table, "</otsl>")
		if end := lazyOTSLEnd().FindStringIndex(table); end != nil {
			table, after = table[:end[0]], table[end[0]+len("<nl>"):]+after
		}
		return gridToHTML(otslGrid(table)) + otslToHTML(after)
	})
}

func otslGrid(table string) [][]otslCell {
	var (
		grid [][]otslCell
		row  []otslCell
	)
	texts := lazyOTSLToken().Split(table, -1)[1:]
	for i, token := range lazyOTSLToken().FindAllStringSubmatch(table, -1) {
		if token[1] != "nl" {
			row = append(row, otslCell{token[1], texts[i]})
		} else if len(row) > 0 {
			grid, row = append(grid, row), nil
		}
	}
	if len(row) > 0 {
		grid = append(grid, row)
	}
	return grid
}

func gridToHTML(grid [][]otslCell) string {
	const absorbed = "absorbed"
	is := func(r, c int, token string) bool {
		return r < len(grid) && c < len(grid[r]) && grid[r][c].token == token
	}
	var out strings.Builder
	out.WriteString("<table>")
	for r, row := range grid {
		out.WriteString("<tr>")
		for c := range row {
			cell := row[c]
			if cell.token == absorbed {
				continue
			}
			width, height := 1, 1
			for is(r, c+width, "lcel") {
				width++
			}
			for is(r+height, c, "ucel") {
				height++
			}
			for y := r; y < r+height; y++ {
				for x := c; x < c+width; x++ {
					if is(y, x, "lcel") || is(y, x, "ucel") || is(y, x, "xcel") {
						grid[y][x].token = absorbed
					}
				}
			}
			name := "td"
			if cell.token == "ched" {
				name = "th"
			}
			fmt.Fprintf(&out, `<%s rowspan="%d" colspan="%d">%s</%[1]s>`, name, height, width, strings.TrimSpace(cell.text))
		}
		out.WriteString("</tr>")
	}
	out.WriteString("</table>")
	return out.String()
}

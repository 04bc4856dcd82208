package render

import (
	"fmt"
	"html"
	"slices"
	"strings"

	"vlmocr/document"
)

// table uses pipes where that loses nothing, and HTML where cells span.
func table(t *document.Table) string {
	if t == nil || len(t.Rows) == 0 {
		return ""
	}
	if HasSpans(t) {
		return HTMLTable(t)
	}
	var out strings.Builder
	for r, row := range t.Rows {
		if r > 0 {
			out.WriteByte('\n')
		}
		out.WriteByte('|')
		for _, cell := range row {
			out.WriteByte(' ')
			out.WriteString(inline(cellText(cell, r == 0), pipeCell))
			out.WriteString(" |")
		}
		if r == 0 {
			out.WriteString("\n|" + strings.Repeat(" --- |", len(row)))
		}
	}
	return out.String()
}

// cellText takes the emphasis out of a header, which is emphasis enough. A
// footnote's mark is only raised, as cells' marks get no labels.
func cellText(cell *document.Cell, header bool) document.Text {
	if !header && !slices.ContainsFunc(cell.Text, func(s document.Span) bool { return s.Note }) {
		return cell.Text
	}
	var text document.Text
	for _, s := range cell.Text {
		s.Bold, s.Italic = s.Bold && !header, s.Italic && !header
		s.Sup, s.Note = s.Sup || s.Note, false
		text = text.Append(s)
	}
	return text
}

// HasSpans reports whether a table is one that pipes cannot show.
func HasSpans(t *document.Table) bool {
	for cell := range t.Cells() {
		if cell.RowSpan > 1 || cell.ColSpan > 1 {
			return true
		}
	}
	return false
}

// HTMLTable writes a table as HTML, a row a line.
func HTMLTable(t *document.Table) string {
	var out strings.Builder
	out.WriteString("<table>\n")
	for r, row := range t.Rows {
		tag := "td"
		if r < t.HeaderRows {
			tag = "th"
		}
		out.WriteString("<tr>")
		for _, cell := range row {
			out.WriteString("<" + tag)
			if cell.RowSpan > 1 {
				fmt.Fprintf(&out, ` rowspan="%d"`, cell.RowSpan)
			}
			if cell.ColSpan > 1 {
				fmt.Fprintf(&out, ` colspan="%d"`, cell.ColSpan)
			}
			out.WriteByte('>')
			for _, s := range cellText(cell, r < t.HeaderRows) {
				out.WriteString(htmlSpan(s))
			}
			out.WriteString("</" + tag + ">")
		}
		out.WriteString("</tr>\n")
	}
	out.WriteString("</table>")
	return out.String()
}

var htmlEscaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "\n", "<br>", "\r", "", "☐", "[ ]", "☒", "[x]", "☑", "[x]")

func htmlSpan(s document.Span) string {
	text := htmlEscaper.Replace(s.Text)
	if s.Math {
		text = "$" + text + "$"
	}
	for _, style := range [...]struct {
		on  bool
		tag string
	}{{s.Code, "code"}, {s.Sup, "sup"}, {s.Sub, "sub"}, {s.Italic, "i"}, {s.Bold, "b"}, {s.Struck, "del"}} {
		if style.on {
			text = "<" + style.tag + ">" + text + "</" + style.tag + ">"
		}
	}
	if s.Link != "" && !isOwnAddress(s.Text, s.Link) {
		text = `<a href="` + html.EscapeString(destination(s.Link)) + `">` + text + "</a>"
	}
	return text
}

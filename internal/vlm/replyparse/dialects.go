package replyparse

import (
	"fmt"
	"html"
	"strings"
)

// Some document models write a page's structure in LaTeX, or in tags of their own.
var (
	lazyTabular = lazy(`(?ms)^[ \t]*(?:\$\$\s*|\\\[\s*)?\\begin\{(?:tabular|longtable)\}(?:\[\w\])?(.*?)\\end\{(?:tabular|longtable)\}(?:[ \t]*\n?(?:\$\$|\\\]))?`)
	lazyRowRule = lazy(`\\(?:hline|toprule|midrule|bottomrule|endhead|endfirsthead)\b|\\(?:cline|cmidrule)(?:\(\w*\))?\{[^{}]*\}`)
	lazyWrapper = lazy(`(?m)^[ \t]*\\(?:(?:begin|end)\{(?:table|figure|center|abstract)\*?\}(?:\[[\w!]*\])?|centering)[ \t]*$`)
	lazyCommand = lazy(`(?m)^\\(title|author|(?:sub){0,2}section|caption|footnotetext)\*?\{`)
	lazyStyle   = lazy(`\\(textbf|textit|emph)\{([^{}$]*)\}`)
	lazyMargin  = lazy(`<(?:page_number|watermark)>([^<>]*)</(?:page_number|watermark)>`)
	lazySigned  = lazy(`<signature>([^<>]*)</signature>`)
	lazyPicture = lazy(`<img>([^<>]*)</img>`)
)

// dialectsToHTML rewrites those forms, except in fenced code.
func dialectsToHTML(answer string) string {
	var out, text strings.Builder
	fence := ""
	for line := range strings.Lines(answer) {
		before := fence
		if fence = fenceAfter(fence, line); before == "" && fence == "" {
			text.WriteString(line)
			continue
		}
		out.WriteString(rewriteDialects(text.String()) + line)
		text.Reset()
	}
	return out.String() + rewriteDialects(text.String())
}

func rewriteDialects(text string) string {
	if strings.Contains(text, "</") {
		text = lazyMargin().ReplaceAllString(text, "<footer>$1</footer>")
		text = lazySigned().ReplaceAllString(text, "$1")
		text = lazyPicture().ReplaceAllStringFunc(text, func(tag string) string {
			return `<img alt="` + html.EscapeString(strings.Join(strings.Fields(lazyPicture().FindStringSubmatch(tag)[1]), " ")) + `">`
		})
	}
	if !strings.Contains(text, `\`) {
		return text
	}
	text = lazyTabular().ReplaceAllStringFunc(text, func(table string) string {
		_, body, ok := cutGroup(lazyTabular().FindStringSubmatch(table)[1]) // the columns' alignment
		if !ok {
			return table
		}
		return tabularToHTML(body)
	})
	return rewriteCommands(lazyWrapper().ReplaceAllString(text, ""))
}

// rewriteCommands makes blocks of the commands that start a line.
func rewriteCommands(text string) string {
	var out strings.Builder
	for {
		at := lazyCommand().FindStringSubmatchIndex(text)
		if at == nil {
			return out.String() + text
		}
		content, rest, ok := cutGroup(text[at[1]-1:])
		if !ok {
			return out.String() + text
		}
		content = strings.Join(strings.Fields(strings.ReplaceAll(content, `\\`, " ")), " ")
		switch name := text[at[2]:at[3]]; {
		case name == "title":
			content = "# " + content
		case strings.HasSuffix(name, "section"):
			content = "##" + strings.Repeat("#", strings.Count(name, "sub")) + " " + content
		case name == "caption":
			content = `<div data-label="caption">` + content + "</div>"
		}
		out.WriteString(text[:at[0]] + "\n" + content + "\n\n")
		text = rest
	}
}

// cutGroup splits s after the group in braces that it starts with.
func cutGroup(s string) (content, rest string, ok bool) {
	if s = strings.TrimLeft(s, " \n"); !strings.HasPrefix(s, "{") {
		return "", s, false
	}
	depth := 0
	for i := 0; i < min(len(s), maxPlaceholder); i++ {
		switch s[i] {
		case '\\':
			i++
		case '{':
			depth++
		case '}':
			if depth--; depth == 0 {
				return s[1:i], s[i+1:], true
			}
		}
	}
	return "", s, false
}

// splitOutside splits s at each separator that is in no group or environment.
func splitOutside(s, separator string) (parts []string) {
	depth, start := 0, 0
	for i := 0; i < len(s); i++ {
		switch rest := s[i:]; {
		case depth <= 0 && strings.HasPrefix(rest, separator):
			parts, start = append(parts, s[start:i]), i+len(separator)
			i = start - 1
		case s[i] == '{', strings.HasPrefix(rest, `\begin{`):
			depth++
		case s[i] == '}', strings.HasPrefix(rest, `\end{`):
			depth--
		case s[i] == '\\':
			i++
		}
	}
	return append(parts, s[start:])
}

// tabularToHTML rewrites a table's rows. LaTeX has an empty cell under one that spans rows.
func tabularToHTML(body string) string {
	unescape := strings.NewReplacer(`\&`, "&amp;", `\%`, "%", `\#`, "#", `\_`, "_", `\\`, " ")
	var out strings.Builder
	spannedTo := map[int]int{} // the row after the span, by column
	out.WriteString("<table>")
	for r, row := range splitOutside(lazyRowRule().ReplaceAllString(body, ""), `\\`) {
		if strings.TrimSpace(row) == "" {
			continue
		}
		out.WriteString("<tr>")
		column := 0
		for _, cell := range splitOutside(row, "&") {
			width, cell := cutSpan(cell, `\multicolumn`)
			height, cell := cutSpan(cell, `\multirow`)
			if cell != "" || r >= spannedTo[column] {
				if !strings.Contains(cell, "$") && !strings.Contains(cell, `\(`) {
					cell = unescape.Replace(lazyStyle().ReplaceAllString(cell, "$2"))
				}
				fmt.Fprintf(&out, `<td rowspan="%d" colspan="%d">%s</td>`, height, width, strings.Join(strings.Fields(cell), " "))
				spannedTo[column] = r + height
			}
			column += width
		}
		out.WriteString("</tr>")
	}
	return out.String() + "</table>"
}

// cutSpan reads a cell of the form command{count}{format}{content}.
func cutSpan(cell, command string) (count int, content string) {
	cell = strings.TrimSpace(cell)
	arguments, found := strings.CutPrefix(cell, command)
	number, rest, _ := cutGroup(arguments)
	rest, anyWidth := strings.CutPrefix(rest, "*")
	if !anyWidth {
		_, rest, _ = cutGroup(rest)
	}
	content, rest, ok := cutGroup(rest)
	if _, err := fmt.Sscan(number, &count); !found || !ok || err != nil {
		return 1, cell
	}
	return max(1, count), strings.TrimSpace(content + rest)
}

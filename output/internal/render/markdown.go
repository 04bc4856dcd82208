// Package render writes one block as Markdown or as plain text. Start with [Markdown].
package render

import (
	"strings"

	"vlmocr/document"
	"vlmocr/internal/text/blockkind"
	"vlmocr/internal/text/patterns"
)

// Markdown renders a block as GitHub-flavoured Markdown. A list item comes
// without the indent of its depth.
func Markdown(b *document.Block) string {
	switch b.Type {
	case document.Heading:
		text := inline(b.Text, oneLine)
		if strings.HasSuffix(strings.TrimRight(text, "#"), " ") || strings.Trim(text, "#") == "" && text != "" {
			text = text[:len(text)-1] + `\#` // else they would close the heading
		}
		return strings.Repeat("#", min(max(b.Level, 1), blockkind.MaxHeadingLevel)) + " " + text
	case document.List:
		bullet := Bullet(b)
		return bullet + indent(itemText(b), len(bullet))
	case document.TableBlock:
		return table(b.Table)
	case document.Figure:
		return figure(b)
	case document.Formula:
		return formula(b)
	case document.Code:
		return code(b)
	case document.Footnote:
		if b.Marker != "" {
			return "[^" + b.Marker + "]: " + indent(inline(b.Text, paragraph), 4)
		}
	}
	return inline(b.Text, paragraph)
}

// Bullet is what begins a list item: its own number where Markdown has such a
// list, and otherwise a dash.
func Bullet(b *document.Block) string {
	if number := strings.TrimRight(b.Marker, ".)"); len(number) == len(b.Marker)-1 && number != "" && len(number) < 10 && strings.Trim(number, "0123456789") == "" {
		return b.Marker + " "
	}
	return "- "
}

// itemText keeps in the text a marker that Markdown has no list for, such as "(b)".
func itemText(b *document.Block) string {
	marker := b.Marker
	if marker == "" || Bullet(b) != "- " || !patterns.IsTickBox(marker) && (patterns.IsBullet(marker) || patterns.IsDash(marker) || marker == "+") {
		return inline(b.Text, paragraph)
	}
	if marker == "[x]" || marker == "[ ]" {
		return marker + " " + inline(b.Text, paragraph)
	}
	return inline(document.Plain(marker+" ").Append(b.Text...), paragraph)
}

// Indent moves all of a text in by n spaces.
func Indent(text string, n int) string { return strings.Repeat(" ", n) + indent(text, n) }

// indent moves every line but the first in by n spaces.
func indent(text string, n int) string {
	return strings.ReplaceAll(text, "\n", "\n"+strings.Repeat(" ", n))
}

// figure gives the picture, and the words printed on it so that they can be searched.
func figure(b *document.Block) string {
	var parts []string
	if b.Image != "" {
		alt := b.Description
		if alt == "" {
			alt = "Figure"
		}
		parts = append(parts, "!["+inline(document.Plain(alt), linkText)+"]("+destination(b.Image)+")")
	} else if b.Description != "" {
		parts = append(parts, inline(document.Text{{Text: b.Description, Style: document.Style{Italic: true}}}, paragraph))
	}
	if labels := inline(b.Text, paragraph); labels != "" {
		parts = append(parts, labels)
	}
	return strings.Join(parts, "\n\n")
}

func formula(b *document.Block) string {
	if len(b.Text) != 1 || !b.Text[0].Math {
		text := b.Text
		if b.Marker != "" {
			text = document.Text(nil).Append(text...).Append(document.Span{Text: " " + b.Marker})
		}
		return inline(text, paragraph)
	}
	latex := strings.Join(strings.Fields(b.Text[0].Text), " ")
	if number := strings.Trim(b.Marker, "()"); number != "" && !strings.ContainsAny(number, `\{}$<`) {
		latex += ` \tag{` + number + `}`
	}
	return "$$\n" + latex + "\n$$"
}

func code(b *document.Block) string {
	text := b.Text.String()
	fence := fenceFor(text, len("```"))
	language := b.Language
	if strings.ContainsAny(language, "` \r\n<") {
		language = ""
	}
	return fence + language + "\n" + text + "\n" + fence
}

// fenceFor is a run of backticks that is longer than any in text.
func fenceFor(text string, least int) string {
	run := 0
	for i := range len(text) {
		if run++; text[i] != '`' {
			run = 0
		}
		least = max(least, run+1)
	}
	return strings.Repeat("`", least)
}

// destination writes an address so that it ends where the link does.
func destination(address string) string {
	return addressEscaper.Replace(address)
}

var addressEscaper = strings.NewReplacer(" ", "%20", "(", "%28", ")", "%29", "<", "%3C", ">", "%3E", `\`, "%5C", "|", "%7C", `"`, "%22", "`", "%60", "\n", "", "\r", "", "\t", "")

// Text renders a block as plain text.
func Text(b *document.Block) string {
	text := WithoutLaTeX(b).PlainText()
	switch {
	case b.Type == document.Figure && b.Description != "":
		return strings.TrimSpace(b.Description + "\n" + text)
	case b.Type == document.Formula && b.Marker != "":
		return text + " " + b.Marker
	case b.Type == document.List && (b.Marker == "" || patterns.IsBullet(b.Marker) || patterns.IsDash(b.Marker)):
		return "- " + text
	case b.Marker != "":
		return b.Marker + " " + text
	}
	return text
}

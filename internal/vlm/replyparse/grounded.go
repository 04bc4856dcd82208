package replyparse

import (
	"fmt"
	"html"
	"strconv"
	"strings"

	"vlmocr/document"
)

var (
	// The forms are DeepSeek-OCR's, with its special tokens and without, and LightOnOCR's.
	lazyGrounding = lazy(`<\|ref\|>([\w -]*)<\|/ref\|>\s*<\|det\|>([\d\s,.\[\]]*)<\|/det\|>` +
		`|(?m:^)([a-z_]+)\[(\[\d+(?:, ?\d+){3}\](?:, ?\[[\d, ]+\])*)\]` +
		`|(?m:^)!\[([a-z_]+)\+?\]\(([\d\s,]+)\)`)
	lazyEndToken = lazy(`<[|｜][\w▁/]{1,30}[|｜]>`)
	lazyNumber   = lazy(`\d+(?:\.\d+)?`)
	lazyBox      = lazy(`^(?:[\d\s,.\[\]]|%20)+$`)
)

// groundedToHTML wraps each block in the label and box that stand before it.
func groundedToHTML(answer string) string {
	bodies := lazyGrounding().Split(answer, -1)
	for i, body := range bodies {
		bodies[i] = lazyEndToken().ReplaceAllString(body, "")
	}
	var out strings.Builder
	out.WriteString(bodies[0])
	for i, part := range lazyGrounding().FindAllStringSubmatch(answer, -1) {
		label, body := part[1]+part[3]+part[5], bodies[i+1]
		// What LightOnOCR writes for a picture describes it, and is not on the page.
		switch described := part[5] != ""; {
		case described && strings.HasSuffix(label, "er_image"): // in the header or the footer
			continue
		case described && typeOfLabel(label) == document.Figure:
			description, data, hasData := strings.Cut(body, "<table")
			if body = `<img alt="` + html.EscapeString(strings.Join(strings.Fields(description), " ")) + "\">\n"; hasData {
				body += "<table" + data
			}
		}
		box := strings.Join(lazyNumber().FindAllString(part[2]+part[4]+part[6], -1), ",")
		out.WriteString(openDiv(label, box) + body + "\n</div>")
	}
	return out.String()
}

func openDiv(label, box string) string {
	return fmt.Sprintf("<div data-label=\"%s\" data-bbox=\"%s\">\n", label, box)
}

// parseBox reads four numbers, or several fours as the box around them all.
func parseBox(s string) (box document.Box, ok bool) {
	if !lazyBox().MatchString(s) {
		return box, false
	}
	numbers := lazyNumber().FindAllString(strings.ReplaceAll(s, "%20", " "), -1)
	for ; len(numbers) >= 4; numbers = numbers[4:] {
		var edge [4]float64
		for i := range edge {
			edge[i], _ = strconv.ParseFloat(numbers[i], 64) // too large reads as infinite
			edge[i] = min(edge[i], Scale)
		}
		box = box.Union(document.Box{X0: edge[0], Y0: edge[1], X1: edge[2], Y1: edge[3]})
	}
	return box, box.Area() > 0
}

// typeOfLabel knows the names that models give to kinds of block.
func typeOfLabel(label string) document.BlockType {
	switch label = strings.NewReplacer("-", "_", " ", "_").Replace(strings.ToLower(label)); label {
	case "heading", "title", "sub_title", "section_header":
		return document.Heading
	case "list", "list_item":
		return document.List
	case "figure", "image", "picture", "chart":
		return document.Figure
	case "formula", "equation":
		return document.Formula
	case "code":
		return document.Code
	case "footnote":
		return document.Footnote
	case "header", "page_header":
		return document.Header
	case "footer", "page_footer", "page_number":
		return document.Footer
	}
	if strings.HasSuffix(label, "caption") {
		return document.Caption
	}
	return document.Paragraph
}

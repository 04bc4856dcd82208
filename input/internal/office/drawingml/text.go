// Package drawingml reads what Word, PowerPoint and Excel draw alike: the text of shapes,
// pictures, tables, charts and diagrams. Start with [Reader].
package drawingml

import (
	"strconv"
	"strings"

	"vlmocr/document"
	"vlmocr/input/internal/office/archive"
	"vlmocr/input/internal/office/content"
	"vlmocr/input/internal/office/equation"
	"vlmocr/input/internal/office/xmltree"
)

// Reader adds the drawings of one part to a page.
type Reader struct {
	*content.Builder
	Part *archive.Part
}

// listLevels is how many levels a list style has.
const listLevels = 9

// Body appends the paragraphs and list items of a txBody. Bullets that a paragraph does not
// set come from the body's own list style, and then from the inherited ones in order.
func (r Reader) Body(body *xmltree.Node, inherited ...*xmltree.Node) {
	styles := append([]*xmltree.Node{body.Child("lstStyle")}, inherited...)
	var counts [listLevels]int
	var schemes [listLevels]string
	for p := range body.All("p") {
		text := r.paragraph(p)
		if len(text) == 0 {
			continue
		}
		level := min(max(p.Child("pPr").Int("lvl", 0), 0), listLevels-1)
		bullet := findBullet(p.Child("pPr"), level, styles)
		// Anything else at this level, or above it, starts the numbers again.
		scheme := bullet.Attr("type") + bullet.Attr("startAt")
		if clear(counts[level+1:]); scheme != schemes[level] {
			counts[level], schemes[level] = 0, scheme
		}
		switch {
		case bullet == nil || bullet.Name == "buNone":
			r.Paragraph(text)
		case bullet.Name == "buAutoNum":
			r.Item(level+1, autoNumber(bullet.Attr("type"), bullet.Int("startAt", 1)+counts[level]), text)
			counts[level]++
		default:
			r.Item(level+1, content.Bullet, text)
		}
	}
}

// Line returns a txBody's text as one line, for a title.
func (r Reader) Line(body *xmltree.Node) document.Text {
	var line content.Text
	for p := range body.All("p") {
		for _, s := range r.paragraph(p) {
			line.Add(strings.ReplaceAll(s.Text, "\n", " "), s.Style)
		}
		line.Add(" ", document.Style{})
	}
	return line.Take()
}

func findBullet(properties *xmltree.Node, level int, styles []*xmltree.Node) *xmltree.Node {
	for i := 0; ; i++ {
		for n := range properties.Elements() {
			if n.Name == "buNone" || n.Name == "buChar" || n.Name == "buAutoNum" || n.Name == "buBlip" {
				return n
			}
		}
		if i == len(styles) {
			return nil
		}
		properties = styles[i].Child("lvl" + strconv.Itoa(level+1) + "pPr")
	}
}

// autoNumber writes a number in a scheme such as "alphaLcParenR".
func autoNumber(scheme string, n int) string {
	number := strconv.Itoa(n)
	for prefix, sample := range map[string]string{"alphaLc": "a", "alphaUc": "A", "romanLc": "i", "romanUc": "I", "circleNum": "①", "ea1": "一"} {
		if strings.HasPrefix(scheme, prefix) {
			number = content.Numeral(n, sample)
		}
	}
	switch {
	case strings.HasSuffix(scheme, "ParenBoth"):
		return "(" + number + ")"
	case strings.HasSuffix(scheme, "ParenR"):
		return number + ")"
	case strings.HasSuffix(scheme, "Plain"):
		return number
	}
	return number + "."
}

func (r Reader) paragraph(p *xmltree.Node) document.Text {
	var text content.Text
	for n := range p.Elements() {
		switch n.Name {
		case "r", "fld":
			if shown := n.Child("t").Content(); n.Attr("type") == "slidenum" && strings.Trim(shown, "0123456789") != "" {
				continue // a field that was never filled in, such as ‹#›
			}
			properties := n.Child("rPr")
			baseline := strings.TrimLeft(properties.Attr("baseline"), "0%")
			text.Add(runText(n), document.Style{
				Bold: properties.Bool("b"), Italic: properties.Bool("i"), Struck: strings.HasSuffix(properties.Attr("strike"), "lStrike"),
				Sup: baseline != "" && baseline[0] != '-', Sub: strings.HasPrefix(baseline, "-"),
				Link: content.Link(r.Part.URL(properties.Child("hlinkClick").Attr("id"))),
			})
		case "br":
			text.Break()
		case "m":
			for formula := range n.Descendants("oMath") {
				text.Math(equation.OMML(formula))
			}
		}
	}
	return text.Take()
}

// runText applies the symbol font to private-use codes only, as PowerPoint does.
func runText(run *xmltree.Node) string {
	const privateFirst, privateLast = 0xF000, 0xF0FF
	text := strings.Map(func(r rune) rune {
		if r >= privateFirst && r <= privateLast {
			return []rune(content.Symbols(string(r), run.Child("rPr", "sym").Attr("typeface")))[0]
		}
		return r
	}, run.Child("t").Content())
	return content.Symbols(text, run.Child("rPr", "latin").Attr("typeface"))
}

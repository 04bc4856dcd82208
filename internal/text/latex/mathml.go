package latex

import (
	"html"
	"strings"
	"unicode"
	"unicode/utf8"
)

// MathML draws a formula as one <math> element that is safe to put in a page: it has only
// MathML's own elements, and all text is escaped. An unknown command shows as it is typed.
func MathML(formula string, display bool) string {
	var w mathWriter
	if display {
		w.WriteString(`<math display="block">`)
	} else {
		w.WriteString("<math>")
	}
	w.node(parse(formula))
	w.WriteString("</math>")
	return w.String()
}

type mathWriter struct {
	strings.Builder
	style string
}

func (w *mathWriter) element(tag, attributes string, kids ...*node) {
	w.WriteString("<" + tag + attributes + ">")
	for _, kid := range kids {
		w.node(kid)
	}
	w.WriteString("</" + tag + ">")
}

func (w *mathWriter) leaf(tag, attributes, text string) {
	w.WriteString("<" + tag + attributes + ">" + html.EscapeString(text) + "</" + tag + ">")
}

const thinSpace = `<mspace width="0.17em"></mspace>`

// node writes exactly one element.
func (w *mathWriter) node(n *node) {
	switch n.kind {
	case rowNode:
		w.row(n.kids)
	case symbolNode:
		w.symbol(n.text)
	case nameNode:
		w.leaf("mi", ` mathvariant="normal"`, n.text)
	case textNode:
		w.leaf("mtext", "", strings.ReplaceAll(n.text, " ", "\u00a0"))
	case spaceNode:
		w.element("mspace", ` width="`+n.text+`"`)
	case fractionNode:
		w.element("mfrac", "", n.kids...)
	case stackNode:
		w.element("mfrac", ` linethickness="0"`, n.kids...)
	case rootNode:
		if n.kids[1].isEmpty() {
			w.element("msqrt", "", n.kids[0])
		} else {
			w.element("mroot", "", n.kids...)
		}
	case scriptNode, limitNode:
		w.scripts(n)
	case accentNode:
		w.accent(n)
	case styleNode:
		outer := w.style
		w.style = n.text
		w.node(n.kids[0])
		w.style = outer
	case fenceNode:
		w.WriteString("<mrow>")
		w.leaf("mo", "", n.kids[0].text)
		w.node(n.kids[1])
		w.leaf("mo", "", n.kids[2].text)
		w.WriteString("</mrow>")
	case tableNode:
		w.table(n)
	}
}

func (w *mathWriter) row(kids []*node) {
	if len(kids) == 1 {
		w.node(kids[0])
		return
	}
	w.WriteString("<mrow>")
	for i, kid := range kids {
		if i > 0 && needsSpace(kids[i-1], kid) {
			w.WriteString(thinSpace)
		}
		w.node(kid)
	}
	w.WriteString("</mrow>")
}

func (w *mathWriter) symbol(text string) {
	c, _ := utf8.DecodeRuneInString(text)
	switch class := ClassOf(c); {
	case unicode.IsDigit(c) || c == '.':
		w.leaf("mn", "", string(styled(c, w.style)))
	case class == Opening || class == Closing || c == '|' || c == '‖' || c == '/':
		w.leaf("mo", ` stretchy="false" lspace="0" rspace="0"`, text)
	case class != Ordinary || c == '′' || text == "":
		w.leaf("mo", "", text)
	case w.style == "normal" || w.style == "" && c >= 'Α' && c <= 'Ω':
		w.leaf("mi", ` mathvariant="normal"`, text)
	default:
		w.leaf("mi", "", string(styled(c, w.style)))
	}
}

func (w *mathWriter) scripts(n *node) {
	base, below, above := n.kids[0], n.kids[1], n.kids[2]
	tags := [...]string{"msub", "msup", "msubsup"}
	c, _ := utf8.DecodeRuneInString(base.text)
	if n.kind == limitNode || c == '⏞' || c == '⏟' || base.kind == symbolNode && ClassOf(c) == Large && (c < '∫' || c > '∯') {
		tags = [...]string{"munder", "mover", "munderover"}
	}
	switch {
	case above.isEmpty():
		w.element(tags[0], "", base, below)
	case below.isEmpty():
		w.element(tags[1], "", base, above)
	default:
		w.element(tags[2], "", base, below, above)
	}
}

// spacingAccents are what browsers place and stretch best.
var spacingAccents = strings.NewReplacer("\u0302", "^", "\u0303", "~", "\u0304", "¯", "\u0305", "‾", "\u0306", "˘", "\u0307", "˙", "\u0308", "¨",
	"\u030A", "˚", "\u030C", "ˇ", "\u0301", "´", "\u0300", "`", "\u20D7", "→", "\u20D6", "←", "\u0332", "_")

func (w *mathWriter) accent(n *node) {
	tag, attributes := "mover", ` accent="true"`
	switch n.text {
	case "\u0332", "⏟":
		tag, attributes = "munder", ` accentunder="true"`
	case "\u0338":
		tag, attributes = "mrow", ""
	}
	w.WriteString("<" + tag + attributes + ">")
	w.node(n.kids[0])
	w.leaf("mo", "", spacingAccents.Replace(n.text))
	w.WriteString("</" + tag + ">")
}

func (w *mathWriter) table(n *node) {
	aligned := strings.HasPrefix(n.text, "align") || n.text == "split"
	if aligned {
		w.WriteString(`<mtable displaystyle="true">`)
	} else {
		w.WriteString("<mtable>")
	}
	for _, row := range n.kids {
		w.WriteString("<mtr>")
		for i, cell := range row.kids {
			switch {
			case aligned && i%2 == 0:
				w.element("mtd", ` columnalign="right"`, cell)
			case aligned || strings.HasSuffix(n.text, "cases"):
				w.element("mtd", ` columnalign="left"`, cell)
			default:
				w.element("mtd", "", cell)
			}
		}
		w.WriteString("</mtr>")
	}
	w.WriteString("</mtable>")
}

func (n *node) isEmpty() bool { return n.kind == rowNode && len(n.kids) == 0 }

// nucleus is a node without its scripts.
func (n *node) nucleus() *node {
	if n.kind == scriptNode {
		return n.kids[0]
	}
	return n
}

// class is Ordinary for anything but a symbol.
func (n *node) class() Class {
	if n = n.nucleus(); n.kind != symbolNode {
		return Ordinary
	}
	c, _ := utf8.DecodeRuneInString(n.text)
	return ClassOf(c)
}

// needsSpace reports whether a function's name would run into its neighbour.
func needsSpace(a, b *node) bool {
	return (a.nucleus().kind == nameNode && b.kind != fenceNode || b.nucleus().kind == nameNode) && a.class() == Ordinary && b.class() == Ordinary
}

// alphabets gives where the capitals and the digits of each style begin in Unicode, and
// pairs the letters that were encoded elsewhere with their characters.
var alphabets = map[string]struct {
	capitals, digits rune
	elsewhere        string
}{
	"bold":          {0x1D400, 0x1D7CE, ""},
	"italic":        {0x1D434, '0', "hℎ"},
	"bold-italic":   {0x1D468, 0x1D7CE, ""},
	"script":        {0x1D49C, '0', "BℬEℰFℱHℋIℐLℒMℳRℛeℯgℊoℴ"},
	"fraktur":       {0x1D504, '0', "CℭHℌIℑRℜZℨ"},
	"double-struck": {0x1D538, 0x1D7D8, "CℂHℍNℕPℙQℚRℝZℤ"},
	"sans-serif":    {0x1D5A0, 0x1D7E2, ""},
	"monospace":     {0x1D670, 0x1D7F6, ""},
}

// styled is a Latin letter or a digit in one of Unicode's mathematical alphabets.
func styled(c rune, style string) rune {
	alphabet, ok := alphabets[style]
	if !ok || c >= utf8.RuneSelf {
		return c
	}
	if _, after, found := strings.Cut(alphabet.elsewhere, string(c)); found {
		c, _ = utf8.DecodeRuneInString(after)
		return c
	}
	switch {
	case c >= 'A' && c <= 'Z':
		return alphabet.capitals + c - 'A'
	case c >= 'a' && c <= 'z':
		return alphabet.capitals + 26 + c - 'a'
	case c >= '0' && c <= '9':
		return alphabet.digits + c - '0'
	}
	return c
}

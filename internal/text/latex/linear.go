package latex

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Linear writes a formula as a line of plain text, such as "x² = (a + b)/2".
func Linear(formula string) string {
	return strings.Join(strings.Fields(linear(parse(formula), true)), " ")
}

// linear puts spaces around operators if spaced is set, which it isn't in a script.
func linear(n *node, spaced bool) string {
	kid := func(i int) string { return linear(n.kids[i], spaced) }
	switch n.kind {
	case rowNode:
		return linearRow(n.kids, spaced)
	case spaceNode:
		return " "
	case fractionNode:
		return operand(kid(0)) + "/" + operand(kid(1))
	case stackNode:
		return kid(0) + " choose " + kid(1)
	case rootNode:
		return script(n.kids[1], "^", superscripts) + "√" + operand(kid(0))
	case scriptNode, limitNode:
		base := kid(0)
		if n.kids[0].kind == fractionNode {
			base = "(" + base + ")"
		}
		return base + script(n.kids[1], "_", subscripts) + script(n.kids[2], "^", superscripts)
	case accentNode:
		if base := kid(0); utf8.RuneCountInString(base) == 1 && unicode.IsMark([]rune(n.text)[0]) {
			return base + n.text
		}
		return "(" + kid(0) + ")" + n.text
	case styleNode:
		if n.text != "double-struck" && n.text != "script" && n.text != "fraktur" {
			return kid(0) // bold and italic letters are easier to search for when plain
		}
		return strings.Map(func(c rune) rune { return styled(c, n.text) }, kid(0))
	case fenceNode:
		return kid(0) + kid(1) + kid(2)
	case tableNode:
		return linearTable(n, spaced)
	}
	return n.text
}

func linearRow(kids []*node, spaced bool) string {
	var out strings.Builder
	for i, kid := range kids {
		text, class := linear(kid, spaced), kid.class()
		isOperand := func(j int) bool {
			return j >= 0 && j < len(kids) && kids[j].class() == Ordinary && kids[j].kind != spaceNode
		}
		afterOperand := isOperand(i-1) || i > 0 && kids[i-1].class() == Closing
		switch {
		case kid.kind == fractionNode && (afterOperand || isOperand(i+1) || i+1 < len(kids) && kids[i+1].class() == Opening):
			text = "(" + text + ")"
		case spaced && (class == Relation || class == Binary && afterOperand):
			text = " " + text + " "
		case spaced && (class == Punctuation || class == Large), kid.kind == scriptNode && isOperand(i+1) && kids[i+1].text != "/" && endsInWord(text):
			text += " "
		}
		if i > 0 && needsSpace(kids[i-1], kid) {
			out.WriteByte(' ')
		}
		out.WriteString(text)
	}
	return strings.TrimSpace(out.String())
}

// endsInWord reports whether a letter after the text would seem to be part of its script.
func endsInWord(text string) bool {
	c, _ := utf8.DecodeLastRuneInString(text)
	return unicode.IsLetter(c) || unicode.IsDigit(c)
}

func linearTable(n *node, spaced bool) string {
	between := ", "
	if strings.HasPrefix(n.text, "align") || n.text == "split" || strings.HasSuffix(n.text, "cases") {
		between = " "
	}
	rows := make([]string, len(n.kids))
	for i, row := range n.kids {
		cells := make([]string, len(row.kids))
		for j, cell := range row.kids {
			cells[j] = linear(cell, spaced)
		}
		rows[i] = strings.Join(cells, between)
	}
	return strings.Join(rows, "; ")
}

// operand puts brackets around anything but one number or one symbol.
func operand(text string) string {
	bare := strings.TrimRightFunc(text, func(c rune) bool { return unicode.Is(unicode.No, c) })
	if utf8.RuneCountInString(bare) == 1 || strings.Trim(bare, "0123456789.") == "" {
		return text
	}
	return "(" + text + ")"
}

// These pair a character with its raised or lowered form, where common fonts have one.
var (
	superscripts = []rune("0⁰1¹2²3³4⁴5⁵6⁶7⁷8⁸9⁹+⁺−⁻nⁿ′′∘°")
	subscripts   = []rune("0₀1₁2₂3₃4₄5₅6₆7₇8₈9₉+₊−₋")
)

func script(n *node, sign string, forms []rune) string {
	text := linear(n, false)
	small := strings.Map(func(c rune) rune {
		for i := 0; i < len(forms); i += 2 {
			if forms[i] == c {
				return forms[i+1]
			}
		}
		return -1
	}, text)
	if utf8.RuneCountInString(small) == utf8.RuneCountInString(text) {
		return small
	}
	return sign + operand(text)
}

// Symbols lists the letters, digits and signs that a formula prints, without styles or
// accents. Two spellings of one formula give the same characters, if not in the same order.
func Symbols(formula string) []rune {
	var chars []rune
	var walk func(n *node)
	walk = func(n *node) {
		if n.kind == symbolNode || n.kind == nameNode || n.kind == textNode {
			for _, c := range n.text {
				if s, ok := symbols().byChar[c]; ok && symbols().byCommand[s.command] != 0 {
					c = symbols().byCommand[s.command]
				}
				if !unicode.IsSpace(c) {
					chars = append(chars, c)
				}
			}
		}
		for _, kid := range n.kids {
			walk(kid)
		}
	}
	walk(parse(formula))
	return chars
}

package latex

import (
	"strings"
	"unicode/utf8"
)

// node is a part of a parsed formula.
type node struct {
	kind kind
	text string
	kids []*node
}

type kind uint8

const (
	rowNode    kind = iota
	symbolNode      // one character
	nameNode        // a function's name
	textNode
	spaceNode    // text is its width
	fractionNode // numerator and denominator
	stackNode    // the same without a bar
	rootNode     // radicand and index
	scriptNode   // base, subscript and superscript
	limitNode    // base, and what is under and over it
	accentNode   // text is a combining character
	styleNode    // text is a MathML variant
	fenceNode    // opening delimiter, content and closing delimiter
	tableNode    // rows of cells; text is the environment
)

var accents = map[string]string{
	`\hat`: "\u0302", `\widehat`: "\u0302", `\tilde`: "\u0303", `\widetilde`: "\u0303", `\bar`: "\u0304", `\overline`: "\u0305",
	`\breve`: "\u0306", `\dot`: "\u0307", `\ddot`: "\u0308", `\dddot`: "\u20DB", `\mathring`: "\u030A", `\check`: "\u030C", `\widecheck`: "\u030C",
	`\acute`: "\u0301", `\grave`: "\u0300", `\vec`: "\u20D7", `\overrightarrow`: "\u20D7", `\overleftarrow`: "\u20D6",
	`\underline`: "\u0332", `\overbrace`: "⏞", `\underbrace`: "⏟",
}

var styles = map[string]string{
	`\mathrm`: "normal", `\mathbf`: "bold", `\mathit`: "italic", `\boldsymbol`: "bold-italic", `\bm`: "bold-italic", `\mathbb`: "double-struck",
	`\mathcal`: "script", `\mathscr`: "script", `\mathfrak`: "fraktur", `\mathsf`: "sans-serif", `\mathtt`: "monospace",
}

var spaces = map[string]string{`\,`: "0.17em", `\:`: "0.22em", `\;`: "0.28em", `\ `: "0.33em", "~": "0.33em", `\quad`: "1em", `\qquad`: "2em"}

var environmentFences = map[string][2]string{
	"pmatrix": {"(", ")"}, "bmatrix": {"[", "]"}, "Bmatrix": {"{", "}"}, "vmatrix": {"|", "|"}, "Vmatrix": {"‖", "‖"},
	"cases": {"{", ""}, "dcases": {"{", ""}, "rcases": {"", "}"},
}

// maxDepth is deeper than any real formula. What lies deeper is kept as text.
const maxDepth = 100

type parser struct {
	rest  string
	depth int
}

// parse accepts anything: what it doesn't know becomes text.
func parse(formula string) *node {
	p := parser{rest: Balance(strings.ToValidUTF8(formula, "\uFFFD"))}
	all := &node{}
	for p.peek() != "" {
		all.kids = append(all.kids, p.table("aligned"))
		p.next() // a stray closer
	}
	return all
}

func (p *parser) peek() string {
	if p.rest = strings.TrimLeft(p.rest, " \t\r\n"); p.rest == "" {
		return ""
	}
	end := len(nextToken(p.rest))
	for end < len(p.rest) && !utf8.RuneStart(p.rest[end]) {
		end++
	}
	return p.rest[:end]
}

func (p *parser) next() string {
	token := p.peek()
	p.rest = p.rest[len(token):]
	return token
}

func (p *parser) accept(token string) bool { return p.peek() == token && p.next() != "" }

// table reads rows of cells. A single cell is returned as it is.
func (p *parser) table(environment string) *node {
	table := &node{kind: tableNode, text: environment}
	for more := true; more; {
		row := &node{kids: []*node{p.row("")}}
		for p.accept("&") {
			row.kids = append(row.kids, p.row(""))
		}
		if more = p.accept(`\\`); more || len(table.kids) == 0 || len(row.kids) > 1 || len(row.kids[0].kids) > 0 {
			table.kids = append(table.kids, row)
		}
		if more && strings.HasPrefix(p.rest, "[") {
			_, p.rest, _ = strings.Cut(p.rest, "]") // extra space between rows
		}
	}
	if len(table.kids) == 1 && len(table.kids[0].kids) == 1 {
		return table.kids[0].kids[0]
	}
	return table
}

// row reads up to the end of a group or a cell, or up to stop.
func (p *parser) row(stop string) *node {
	row := &node{}
	for {
		switch token := p.peek(); {
		case token == "" || token == stop || token == "}" || token == "&" || token == `\\` || token == `\right` || strings.HasPrefix(token, `\end{`):
			return row
		case token == "^" || token == "_" || token == "'":
			p.script(row)
		default:
			if n := p.atom(); n != nil {
				row.kids = append(row.kids, n)
			}
		}
	}
}

// script attaches a subscript, a superscript or a prime to the row's last node.
func (p *parser) script(row *node) {
	if len(row.kids) == 0 {
		row.kids = append(row.kids, &node{})
	}
	last := &row.kids[len(row.kids)-1]
	if (*last).kind != scriptNode {
		*last = &node{kind: scriptNode, kids: []*node{*last, {}, {}}}
	}
	sub, sup := (*last).kids[1], (*last).kids[2]
	switch p.next() {
	case "'":
		sup.kids = append(sup.kids, char('′'))
	case "^":
		sup.kids = append(sup.kids, p.argument().kids...)
	default:
		sub.kids = append(sub.kids, p.argument().kids...)
	}
}

// argument is always a row.
func (p *parser) argument() *node {
	switch n := p.atom(); {
	case n == nil:
		return &node{}
	case n.kind == rowNode:
		return n
	default:
		return &node{kids: []*node{n}}
	}
}

func (p *parser) optionalArgument() *node {
	if !p.accept("[") {
		return &node{}
	}
	defer p.accept("]")
	return p.row("]")
}

// textArgument returns the words of an argument, with its escapes undone.
func (p *parser) textArgument() string {
	if !p.accept("{") {
		return p.next()
	}
	var text strings.Builder
	for depth := 1; p.rest != ""; {
		token := nextToken(p.rest)
		p.rest = p.rest[len(token):]
		switch c, isSymbol := symbols().byCommand[token]; {
		case token == "{":
			depth++
		case token == "}":
			if depth--; depth == 0 {
				return text.String()
			}
		case isSymbol:
			text.WriteRune(c)
		case spaces[token] != "":
			text.WriteByte(' ')
		default:
			text.WriteString(token)
		}
	}
	return text.String()
}

func char(c rune) *node { return &node{kind: symbolNode, text: string(c)} }

func fenced(left string, content *node, right string) *node {
	return &node{kind: fenceNode, kids: []*node{{kind: symbolNode, text: left}, content, {kind: symbolNode, text: right}}}
}

// atom returns nil for a command that shows nothing.
func (p *parser) atom() *node {
	token := p.next()
	if p.depth++; p.depth > maxDepth {
		token, p.rest = token+p.rest, ""
		return &node{kind: textNode, text: token}
	}
	defer func() { p.depth-- }()
	c, isSymbol := symbols().byCommand[token]
	switch {
	case token == "":
		return nil
	case isSymbol:
		return char(c)
	case token == "{":
		defer p.accept("}")
		return p.table("matrix")
	case token == "-":
		return char('−')
	case token == "*":
		return char('∗')
	case spaces[token] != "":
		return &node{kind: spaceNode, text: spaces[token]}
	case token[0] != '\\':
		return &node{kind: symbolNode, text: token}
	case accents[token] != "":
		return &node{kind: accentNode, text: accents[token], kids: []*node{p.argument()}}
	case styles[token] != "":
		return &node{kind: styleNode, text: styles[token], kids: []*node{p.argument()}}
	case IsOperatorName(token[1:]):
		return &node{kind: nameNode, text: token[1:]}
	case strings.HasPrefix(token, `\begin{`):
		return p.environment(strings.TrimRight(token[len(`\begin{`):], "*}"))
	}
	return p.command(token[1:])
}

func (p *parser) command(name string) *node {
	switch name {
	case "frac", "tfrac", "dfrac", "cfrac":
		return &node{kind: fractionNode, kids: []*node{p.argument(), p.argument()}}
	case "binom", "tbinom", "dbinom":
		return fenced("(", &node{kind: stackNode, kids: []*node{p.argument(), p.argument()}}, ")")
	case "sqrt":
		index := p.optionalArgument()
		return &node{kind: rootNode, kids: []*node{p.argument(), index}}
	case "overset", "stackrel":
		over := p.argument()
		return &node{kind: limitNode, kids: []*node{p.argument(), {}, over}}
	case "underset":
		under := p.argument()
		return &node{kind: limitNode, kids: []*node{p.argument(), under, {}}}
	case "xrightarrow", "xleftarrow":
		arrow := char('⟶')
		if name == "xleftarrow" {
			arrow = char('⟵')
		}
		return &node{kind: limitNode, kids: []*node{arrow, p.optionalArgument(), p.argument()}}
	case "left":
		left, content := p.delimiter(), p.row("")
		if !p.accept(`\right`) {
			return fenced(left, content, "")
		}
		return fenced(left, content, p.delimiter())
	case "not":
		return p.negation()
	case "operatorname":
		p.accept("*")
		return &node{kind: nameNode, text: p.textArgument()}
	case "varprojlim":
		return &node{kind: limitNode, kids: []*node{{kind: nameNode, text: "lim"}, char('←'), {}}}
	case "varinjlim":
		return &node{kind: limitNode, kids: []*node{{kind: nameNode, text: "lim"}, char('→'), {}}}
	case "bmod", "mod":
		return &node{kind: nameNode, text: "mod"}
	case "pmod":
		return &node{kids: []*node{{kind: spaceNode, text: "0.44em"}, char('('), {kind: nameNode, text: "mod"}, p.argument(), char(')')}}
	case "text", "textrm", "textnormal", "textit", "textbf", "textsf", "texttt", "mbox", "hbox":
		return &node{kind: textNode, text: p.textArgument()}
	case "tag":
		return &node{kind: textNode, text: " (" + p.textArgument() + ")"}
	case "substack", "mathop", "mathrel", "mathbin", "mathord", "boxed", "smash":
		return p.argument()
	case "phantom", "vphantom", "hphantom", "hspace", "label", "color":
		p.argument()
		return nil
	case "!", "limits", "nolimits", "displaystyle", "textstyle", "scriptstyle", "nonumber", "notag", "hline", "middle", "rm", "bf", "it", "cal":
		return nil
	}
	if size := strings.ToLower(strings.TrimRight(name, "lrm")); size == "big" || size == "bigg" {
		return &node{kind: symbolNode, text: p.delimiter()}
	}
	return &node{kind: textNode, text: `\` + name}
}

func (p *parser) negation() *node {
	n := p.atom()
	if n != nil && n.kind == symbolNode {
		c, _ := utf8.DecodeRuneInString(n.text)
		if not, ok := Negate(c); ok {
			return char(not)
		}
	}
	return &node{kind: accentNode, text: "\u0338", kids: []*node{{kids: nonNil(n)}}}
}

func nonNil(n *node) []*node {
	if n == nil {
		return nil
	}
	return []*node{n}
}

func (p *parser) delimiter() string {
	token := p.next()
	if c, ok := symbols().byCommand[token]; ok {
		return string(c)
	}
	return strings.TrimPrefix(token, ".")
}

func (p *parser) environment(name string) *node {
	if name == "array" || name == "subarray" || name == "alignedat" {
		p.textArgument() // the columns
	}
	content := p.table(name)
	if strings.HasPrefix(p.peek(), `\end{`) {
		p.next()
	}
	if fences, ok := environmentFences[name]; ok {
		return fenced(fences[0], content, fences[1])
	}
	return content
}

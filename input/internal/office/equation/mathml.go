package equation

import (
	"slices"
	"strings"
	"unicode/utf8"

	"vlmocr/input/internal/office/xmltree"
	"vlmocr/internal/text/latex"
)

// MathML writes a math element. It prefers the LaTeX source, if the element has it.
func MathML(n *xmltree.Node) string {
	for annotation := range n.Descendants("annotation") {
		if annotation.Attr("encoding") == "application/x-tex" {
			return annotation.Content()
		}
	}
	return mathElement(n)
}

func mathElement(n *xmltree.Node) string {
	switch n.Name {
	case "annotation", "annotation-xml", "mphantom":
		return ""
	case "mi", "mn", "mo", "mtext", "ms":
		return mathToken(n)
	case "mspace":
		return `\,`
	}
	var parts []string
	var last *xmltree.Node
	for last = range n.Elements() {
		parts = append(parts, mathElement(last))
	}
	if formula, known := mathLayout(n, parts, last); known {
		return formula
	}
	switch n.Name {
	case "msqrt":
		return root(strings.Join(parts, ""), "")
	case "mmultiscripts":
		return multiscripts(n, parts)
	case "mtable":
		return environment("matrix", parts)
	case "mtr", "mlabeledtr":
		return strings.Join(parts, " & ")
	case "mfenced":
		attr := func(name, fallback string) string {
			if value, given := n.Lookup(name); given {
				return value
			}
			return fallback
		}
		return fenced(attr("open", "("), strings.Join(parts, symbols(attr("separators", ","))), attr("close", ")"))
	}
	if len(parts) == 0 {
		return symbols(strings.TrimSpace(n.Content()))
	}
	return strings.Join(parts, "")
}

// mathLayout writes the elements that have a fixed number of parts.
func mathLayout(n *xmltree.Node, parts []string, last *xmltree.Node) (formula string, known bool) {
	switch len(parts) {
	case 2:
		switch n.Name {
		case "mfrac":
			if n.Attr("linethickness") == "0" {
				return fraction(parts[0], parts[1], "noBar"), true
			}
			return fraction(parts[0], parts[1], ""), true
		case "mroot":
			return root(parts[0], parts[1]), true
		case "msub":
			return scripts(parts[0], parts[1], ""), true
		case "msup":
			return scripts(parts[0], "", parts[1]), true
		case "munder", "mover":
			return stacked(parts[0], parts[1], strings.TrimSpace(last.Content()), n.Name == "mover"), true
		}
	case 3:
		if n.Name == "msubsup" || n.Name == "munderover" {
			return scripts(parts[0], parts[1], parts[2]), true
		}
	}
	return "", false
}

// multiscripts writes a base with pairs of a subscript and a superscript. Those after mprescripts go before it.
func multiscripts(n *xmltree.Node, parts []string) string {
	if len(parts) == 0 {
		return ""
	}
	pairs := func(parts []string) string {
		var out strings.Builder
		for pair := range slices.Chunk(parts, 2) {
			out.WriteString(scripts("", pair[0], strings.Join(pair[1:], "")))
		}
		return out.String()
	}
	split := slices.IndexFunc(slices.Collect(n.Elements()), func(n *xmltree.Node) bool { return n.Name == "mprescripts" })
	if split < 1 {
		return parts[0] + pairs(parts[1:])
	}
	return pairs(parts[split+1:]) + parts[0] + pairs(parts[1:split])
}

func mathToken(n *xmltree.Node) string {
	text := strings.TrimSpace(n.Content())
	switch {
	case n.Name == "mtext" || n.Name == "ms":
		return latex.Text(n.Content())
	case utf8.RuneCountInString(text) > 1:
		return upright(text)
	}
	return styled(symbols(text), n.Attr("mathvariant"))
}

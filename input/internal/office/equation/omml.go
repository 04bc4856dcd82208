package equation

import (
	"cmp"
	"strings"

	"vlmocr/input/internal/office/xmltree"
	"vlmocr/internal/text/latex"
)

// OMML writes the content of an Office Math element, such as oMath.
func OMML(n *xmltree.Node) string {
	var out strings.Builder
	for child := range n.Elements() {
		out.WriteString(ommlElement(child))
	}
	return out.String()
}

func ommlElement(n *xmltree.Node) string {
	part := func(name string) string { return OMML(n.Child(name)) }
	properties := n.Child(n.Name + "Pr")
	character := func(name, fallback string) string {
		if value, given := properties.Child(name).Lookup("val"); given {
			return value
		}
		return fallback
	}
	switch n.Name {
	case "del", "moveFrom":
		return ""
	case "r":
		return ommlRun(n)
	case "f":
		return fraction(part("num"), part("den"), properties.Val("type"))
	case "sSub", "sSup", "sSubSup":
		return scripts(part("e"), part("sub"), part("sup"))
	case "sPre":
		return scripts("", part("sub"), part("sup")) + part("e")
	case "rad":
		return root(part("e"), part("deg"))
	case "nary":
		return scripts(symbols(cmp.Or(character("chr", ""), "∫")), part("sub"), part("sup")) + part("e")
	case "d":
		return fenced(character("begChr", "("), strings.Join(ommlParts(n), symbols(character("sepChr", "|"))), character("endChr", ")"))
	case "func":
		return functionName(part("fName")) + " " + part("e")
	case "limLow", "limUpp":
		return stacked(functionName(part("e")), part("lim"), "", n.Name == "limUpp")
	case "acc":
		mark := character("chr", "^")
		return stacked(part("e"), symbols(mark), mark, true)
	case "groupChr":
		mark := character("chr", "⏟")
		return stacked(part("e"), symbols(mark), mark, properties.Val("pos") == "top")
	case "bar":
		if properties.Val("pos") == "top" {
			return `\overline` + group(part("e"))
		}
		return `\underline` + group(part("e"))
	case "borderBox":
		return `\boxed` + group(part("e"))
	case "eqArr":
		// An ampersand marks where the rows align.
		return strings.ReplaceAll(environment("aligned", ommlParts(n)), `\&`, "&")
	case "m":
		var rows []string
		for row := range n.All("mr") {
			rows = append(rows, strings.Join(ommlParts(row), " & "))
		}
		return environment("matrix", rows)
	}
	return OMML(n)
}

func ommlParts(n *xmltree.Node) (parts []string) {
	for e := range n.All("e") {
		parts = append(parts, OMML(e))
	}
	return parts
}

func ommlRun(n *xmltree.Node) string {
	var text strings.Builder
	for t := range n.Descendants("t") {
		text.WriteString(t.Content())
	}
	properties := n.Child("rPr")
	switch style := properties.Val("sty"); {
	case n.Child("del") != nil:
		return ""
	case properties.Child("nor").On():
		return latex.Text(text.String())
	case properties.Val("scr") != "":
		return styled(symbols(text.String()), properties.Val("scr"))
	case style == "b" || style == "bi":
		return styled(symbols(text.String()), "bold")
	case style == "p":
		return upright(text.String())
	}
	return symbols(text.String())
}

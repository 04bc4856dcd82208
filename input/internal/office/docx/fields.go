package docx

import (
	"strconv"
	"strings"

	"vlmocr/input/internal/office/content"
)

// arguments splits a field's instruction at the spaces outside quotes.
func arguments(instruction string) (words []string) {
	for i, part := range strings.Split(instruction, `"`) {
		if i%2 == 1 {
			words = append(words, part)
		} else {
			words = append(words, strings.Fields(part)...)
		}
	}
	return words
}

// option returns the argument after a switch such as \f, or "".
func option(words []string, name string) string {
	for i := 1; i < len(words); i++ {
		if strings.EqualFold(words[i-1], name) {
			return words[i]
		}
	}
	return ""
}

// fieldLink returns the address in an instruction such as HYPERLINK "https://example.com".
func fieldLink(instruction string) string {
	words := arguments(instruction)
	if len(words) < 2 || !strings.EqualFold(words[0], "HYPERLINK") {
		return ""
	}
	if anchor := option(words, `\l`); anchor != "" {
		return content.Link(words[1] + "#" + anchor)
	}
	return content.Link(words[1])
}

// computed returns what a field shows that Word works out each time, and stores no result for.
func (r reader) computed(instruction string) string {
	words := arguments(instruction)
	if len(words) == 0 {
		return ""
	}
	switch name := strings.ToUpper(words[0]); {
	case name == "SYMBOL" && len(words) > 1:
		if code, err := strconv.ParseInt(words[1], 0, 32); err == nil {
			return content.Symbols(string(rune(code)), option(words, `\f`))
		}
	case (name == "MACROBUTTON" || name == "GOTOBUTTON") && len(words) > 2:
		return strings.Join(words[2:], " ")
	case name == "EQ":
		r.Degrade("an equation in an EQ field is given as its code; export the document as PDF to read it")
		return strings.TrimSpace(instruction)
	case name == "LISTNUM" || strings.HasPrefix(name, "AUTONUM"):
		r.Degrade("the numbers of LISTNUM and AUTONUM fields are missing; export the document as PDF to read them")
	}
	return ""
}

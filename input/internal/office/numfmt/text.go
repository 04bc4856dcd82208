package numfmt

import (
	"strings"
	"unicode/utf8"
)

// Affixes returns what a format shows before and after a text: "No. " and "" for `"No. "@`.
func (f Format) Affixes() (before, after string) {
	if !strings.Contains(f.Code, "@") || len(f.Code) > maxCodeBytes {
		return "", ""
	}
	masked := mask(f.Code)
	at := strings.IndexByte(masked, '@')
	if at < 0 {
		return "", ""
	}
	start, end := strings.LastIndexByte(masked[:at], ';')+1, at+strings.IndexByte(masked[at:]+";", ';')
	return strings.TrimLeft(literal(f.Code[start:at]), " "), strings.TrimRight(literal(f.Code[at+1:end]), " ")
}

// literal returns the text that a part of a code shows, without its colours and padding.
func literal(code string) string {
	var out strings.Builder
	for code != "" {
		sign := code[0]
		code = code[1:]
		_, size := utf8.DecodeRuneInString(code)
		switch sign {
		case '"':
			var text string
			text, code, _ = strings.Cut(code, `"`)
			out.WriteString(text)
		case '[':
			_, code, _ = strings.Cut(code, "]")
		case '\\':
			out.WriteString(code[:size])
			code = code[size:]
		case '_', '*':
			code = code[size:]
		case '@':
		default:
			out.WriteByte(sign)
		}
	}
	return out.String()
}

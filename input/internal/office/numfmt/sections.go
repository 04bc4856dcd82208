package numfmt

import (
	"strconv"
	"strings"
)

// builtIn gives the codes of the formats that excelize leaves unformatted, as they follow the reader's locale.
func builtIn(id int) string {
	switch {
	case id == 5 || id == 6:
		return "#,##0;(#,##0)"
	case id == 7 || id == 8:
		return "#,##0.00;(#,##0.00)"
	case id == 32 || id == 33:
		return "h:mm:ss"
	case id >= 27 && id <= 36 || id >= 50 && id <= 58:
		return "yyyy-mm-dd"
	}
	return ""
}

// simplify picks the section of a format code that applies to a value, in the cases that
// excelize gets wrong: conditions such as [>=1000], a section for zero, and General with a unit.
func simplify(code, value string) (section, shownValue string) {
	number, err := strconv.ParseFloat(value, 64)
	if err != nil {
		return code, value
	}
	switch sections := splitSections(code); {
	case strings.Contains(code, "[<") || strings.Contains(code, "[>") || strings.Contains(code, "[="):
		code = "General"
		for i, section := range sections {
			if rest, applies := meetsCondition(section, number, i == 1 && len(sections) > 2); applies {
				code = rest
				break
			}
		}
		// A section that shows a sign of its own is given the number without one.
		if bare := strings.TrimLeft(code[strings.LastIndexByte(code, ']')+1:], `\"`); strings.HasPrefix(bare, "-") || strings.HasPrefix(bare, "(") && strings.HasSuffix(bare, ")") {
			value = strings.TrimPrefix(value, "-")
		}
	case number == 0 && len(sections) > 2:
		code = strings.ReplaceAll(sections[2], "?", "")
	}
	digits := "0"
	if _, decimals, found := strings.Cut(General(value), "."); found {
		digits += "." + strings.Repeat("0", len(decimals))
	}
	return strings.ReplaceAll(code, "General", digits), value
}

func splitSections(code string) (sections []string) {
	start, quoted := 0, false
	for i := 0; i < len(code); i++ {
		switch c := code[i]; {
		case c == '"':
			quoted = !quoted
		case !quoted && (c == '\\' || c == '_' || c == '*'):
			i++
		case !quoted && c == ';':
			sections, start = append(sections, code[start:i]), i+1
		}
	}
	return append(sections, code[start:])
}

// meetsCondition also returns the section without its condition. One that has none applies
// to every number, unless it is the section for negative ones.
func meetsCondition(section string, number float64, forNegatives bool) (rest string, applies bool) {
	for _, operator := range []string{"<=", ">=", "<>", "<", ">", "="} {
		before, after, found := strings.Cut(section, "["+operator)
		if !found {
			continue
		}
		operand, after, _ := strings.Cut(after, "]")
		limit, err := strconv.ParseFloat(strings.TrimSpace(operand), 64)
		return before + after, err == nil && (number < limit && strings.Contains(operator, "<") ||
			number > limit && strings.Contains(operator, ">") || number == limit && strings.Contains(operator, "="))
	}
	return section, !forNegatives || number < 0
}

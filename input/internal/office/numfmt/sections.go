package numfmt

import (
	"strconv"
	"strings"
)

var builtInCodes = map[int]string{
	1: "0", 2: "0.00", 3: "#,##0", 4: "#,##0.00", 9: "0%", 10: "0.00%", 11: "0.00E+00", 12: "# ?/?", 13: "# ??/??",
	15: "d-mmm-yy", 16: "d-mmm", 17: "mmm-yy", 18: "h:mm AM/PM", 19: "h:mm:ss AM/PM", 20: "h:mm", 22: "yyyy-mm-dd hh:mm",
	41: `#,##0;(#,##0);"-"`, 42: `"$"#,##0;"$"(#,##0);"$-"`, 43: `#,##0.00;(#,##0.00);"-"`, 44: `"$"#,##0.00;"$"(#,##0.00);"$-"`,
	45: "mm:ss", 46: "[h]:mm:ss", 47: "mm:ss.0", 48: "##0.0E+0",
}

// builtIn gives the code of a built-in format, or "" if it is unknown.
// Where the format follows the reader's locale, the code is an unambiguous one.
func builtIn(id int) string {
	switch {
	case id == 5 || id == 6 || id == 37 || id == 38:
		return "#,##0;(#,##0)"
	case id == 7 || id == 8 || id == 39 || id == 40:
		return "#,##0.00;(#,##0.00)"
	case id == 21 || id == 32 || id == 33:
		return "h:mm:ss"
	case id == 14 || id >= 27 && id <= 36 || id >= 50 && id <= 58:
		return "yyyy-mm-dd"
	}
	return builtInCodes[id]
}

// mask returns a code in lower case, with a space for each byte that is literal text, a colour, a
// condition or a locale. What is left stands for the value, at its place in the code.
func mask(code string) string {
	out := []byte(code)
	for i := 0; i < len(code); {
		end := i
		switch rest := code[i+1:]; code[i] {
		case '"':
			end = i + len(`""`) + strings.IndexByte(rest+`"`, '"')
		case '\\', '_', '*':
			end = i + 2
		case '[':
			if inside, _, _ := strings.Cut(rest, "]"); strings.Trim(inside, "hmsHMS") != "" {
				end = i + len("[]") + len(inside)
			}
		}
		if end == i {
			if c := code[i]; c >= 'A' && c <= 'Z' {
				out[i] += 'a' - 'A'
			}
			i++
		}
		for ; i < min(end, len(code)); i++ {
			out[i] = ' '
		}
	}
	return string(out)
}

// pickSection returns the section of a code that applies to a number, and whether a minus sign goes before it.
func pickSection(code string, number float64) (section string, minus bool) {
	var sections []string
	start := 0
	for part := range strings.SplitSeq(mask(code), ";") {
		if !strings.Contains(part, "@") { // else it is for text
			sections = append(sections, code[start:start+len(part)])
		}
		start += len(part) + 1
	}
	switch {
	case len(sections) == 0:
		return "", false
	case strings.Contains(code, "[<") || strings.Contains(code, "[>") || strings.Contains(code, "[="):
		for i, section := range sections {
			if rest, applies := meetsCondition(section, number, i == 1 && len(sections) > 2); applies {
				bare := strings.TrimLeft(rest[strings.LastIndexByte(rest, ']')+1:], `\"`)
				hasSign := strings.HasPrefix(bare, "-") || strings.HasPrefix(bare, "(") && strings.HasSuffix(bare, ")")
				return rest, number < 0 && !hasSign
			}
		}
		return "", false
	case number == 0 && len(sections) > 2:
		return strings.ReplaceAll(sections[2], "?", ""), false
	case number < 0 && len(sections) > 1:
		return sections[1], signIsColour(sections[0], sections[1])
	}
	return sections[0], number < 0
}

// signIsColour reports whether only a colour tells negative numbers apart, as in "0.00;[Red]0.00". Text has no colour.
func signIsColour(positive, negative string) bool {
	bare := func(section string) string {
		if _, rest, found := strings.Cut(section, "]"); found && strings.HasPrefix(section, "[") && !strings.HasPrefix(section, "[$") {
			section = rest
		}
		return strings.NewReplacer("_)", "", "_-", "", "_ ", "", `\ `, "", " ", "").Replace(section)
	}
	return strings.HasPrefix(negative, "[") && positive != negative && bare(positive) == bare(negative)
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

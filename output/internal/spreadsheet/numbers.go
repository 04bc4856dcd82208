package spreadsheet

import (
	"regexp"
	"strconv"
	"strings"

	"vlmocr/document"
)

// maxDigits is the precision of a spreadsheet's numbers.
const maxDigits = 15

var (
	// amount has an opening, a whole part, a fraction and a closing. A leading zero marks a code.
	amount = regexp.MustCompile(`^(-?[$£€¥]? ?\(?[$£€¥]?)(0|[1-9]\d*|[1-9]\d{0,2}(?:,\d{3})+)(\.\d+)?(%?\)?)$`)
	// ambiguous is a thousand and more in one convention, and a fraction in the other.
	ambiguous    = regexp.MustCompile(`^[1-9]\d{0,2}[.,]\d{3}$`)
	decimalPoint = regexp.MustCompile(`^\D*(?:\d*\.(?:\d\d?|\d{4,})|0\.\d+|\d+,\d{3}[.,]\d[\d.,]*)\D*$`)
	decimalComma = regexp.MustCompile(`^\D*(?:[\d ]*,(?:\d\d?|\d{4,})|0,\d+|\d+\.\d{3}[.,]\d[\d.,]*)\D*$`)
)

// usesDecimalPoint reports whether the tables clearly write a thousand and a half as 1,000.5.
func usesDecimalPoint(tables []Table) bool {
	const evidencePerException = 10 // a list such as "1,2" looks like a decimal comma
	points, commas := 0, 0
	for _, t := range tables {
		t.eachCell(func(_, _ int, cell *document.Cell) {
			switch text := cellText(cell); {
			case decimalPoint.MatchString(text):
				points++
			case decimalComma.MatchString(text):
				commas++
			}
		})
	}
	return points > evidencePerException*commas
}

// parseNumber returns an amount's value, and the number format that shows it exactly as it
// is written. Text whose value is in any doubt is no number.
func parseNumber(text string, decimalPoint bool) (value float64, format string, ok bool) {
	parts := amount.FindStringSubmatch(text)
	if parts == nil {
		return 0, "", false
	}
	opening, whole, fraction, closing := parts[1], parts[2], parts[3], parts[4]
	digits := strings.ReplaceAll(whole, ",", "") + fraction
	minus, bracketed := strings.HasPrefix(opening, "-"), strings.Contains(opening, "(")
	switch {
	case len(strings.Replace(digits, ".", "", 1)) > maxDigits, !decimalPoint && ambiguous.MatchString(whole+fraction),
		bracketed != strings.Contains(closing, ")"), bracketed && minus:
		return 0, "", false
	case opening == "(" && closing == ")" && fraction == "" && !strings.Contains(whole, ","):
		return 0, "", false // as often a note, a column's number or a year as a loss
	}
	if strings.Contains(closing, "%") {
		digits += "e-2"
	}
	value, _ = strconv.ParseFloat(digits, 64) // the pattern has checked it
	format = "0"
	if strings.Contains(whole, ",") {
		format = "#,##0"
	}
	if fraction != "" {
		format += "." + strings.Repeat("0", len(fraction)-1)
	}
	literal := func(s string) string {
		if s == "" {
			return ""
		}
		return `"` + s + `"`
	}
	percent, closing := strings.TrimSuffix(closing, ")"), strings.TrimPrefix(closing, "%")
	shown := literal(opening) + format + percent + literal(closing)
	if !minus && !bracketed {
		return value, shown, true
	}
	return -value, format + percent + ";" + shown, value != 0
}

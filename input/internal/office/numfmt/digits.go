package numfmt

import (
	"fmt"
	"math"
	"math/big"
	"regexp"
	"strconv"
	"strings"
)

// These match a masked section.
var (
	scientificPattern = regexp.MustCompile(`([0#?]*)(?:\.([0#?]*))?e([+-])([0#?]+)`)
	fractionPattern   = regexp.MustCompile(`([0#?,]+ +)?[0#?]+ */ *([1-9][0-9]*|[0#?]+)`)
	secondsPattern    = regexp.MustCompile(`s\]?(\.0{1,3})`)
	decimalsPattern   = regexp.MustCompile(`\.([0#?]*)`)
	thousandsPattern  = regexp.MustCompile(`[0#?.](,+)(?:[^0#?,]|$)`)
)

// digitsMark stands in a code for digits that are worked out here, so that excelize adds only what is around them.
const digitsMark = "\ue000"

// prepare returns the section and the value that excelize is given for a number that is not negative.
// It does what excelize gets wrong: rounding, exponents, fractions, and General with a unit.
func (f *Formatter) prepare(section string, number float64) (code, value, digits string) {
	masked := mask(section)
	value = strconv.FormatFloat(number, 'f', -1, 64)
	withDigits := func(from, to int, digits string) (string, string, string) {
		return section[:from] + `"` + digitsMark + `"` + section[to:], "1", digits
	}
	if i := strings.Index(masked, "general"); i >= 0 {
		return withDigits(i, i+len("general"), General(value))
	}
	if m := scientificPattern.FindStringSubmatchIndex(masked); m != nil && m[3] > m[2] {
		return withDigits(m[0], m[1], scientific(number, m[3]-m[2], m[5]-m[4], masked[m[6]] == '+', m[9]-m[8]))
	}
	if strings.ContainsAny(masked, "ymdhs") || strings.Contains(masked, "aaa") { // a weekday in East Asia
		return f.prepareTime(section, masked, number)
	}
	if m := fractionPattern.FindStringSubmatchIndex(masked); m != nil {
		return withDigits(m[0], m[1], fraction(number, m[2] >= 0, masked[m[4]:m[5]]))
	}
	places := 2 * strings.Count(masked, "%")
	if m := decimalsPattern.FindStringSubmatch(masked); m != nil {
		places += len(m[1])
	}
	if m := thousandsPattern.FindStringSubmatch(masked); m != nil {
		places -= 3 * len(m[1])
	}
	return section, round(number, 0, places), ""
}

// prepareTime does the same for dates from 1904, and for parts of a second.
func (f *Formatter) prepareTime(section, masked string, days float64) (code, value, digits string) {
	const daysFrom1900To1904, secondsPerDay = 1462, 24 * 60 * 60
	if m := secondsPattern.FindStringSubmatchIndex(masked); m != nil {
		whole, part, _ := strings.Cut(strconv.FormatFloat(days*secondsPerDay, 'f', m[3]-m[2]-len("."), 64), ".")
		seconds, _ := strconv.ParseFloat(whole, 64)
		section, days, digits = section[:m[2]]+`"`+digitsMark+`"`+section[m[3]:], seconds/secondsPerDay, "."+part
	}
	if isDuration := strings.Contains(masked, "["); f.Date1904 && !isDuration {
		days += daysFrom1900To1904
	}
	return section, strconv.FormatFloat(days, 'f', -1, 64), digits
}

// round multiplies by 10 to the power of shift, and rounds to that many places, which may be fewer than 0.
// It works on the 15 decimal digits, with halves going up: 1.005 gives 1.01, though in binary it is just below that half.
func round(number float64, shift, places int) string {
	mantissa, exponent := decimal(number)
	scaled, _ := new(big.Rat).SetString(mantissa + "e" + strconv.Itoa(exponent+shift+min(places, 0)))
	digits := scaled.FloatString(max(places, 0))
	if places < 0 && digits != "0" {
		digits += strings.Repeat("0", -places)
	}
	return digits
}

func decimal(number float64) (mantissa string, exponent int) {
	mantissa, power, _ := strings.Cut(strconv.FormatFloat(number, 'e', significantDigits-1, 64), "e")
	exponent, _ = strconv.Atoi(power)
	return mantissa, exponent
}

// scientific writes a number with an exponent that is a multiple of step.
func scientific(number float64, step, places int, plus bool, exponentDigits int) string {
	_, exponent := decimal(number)
	exponent -= (exponent%step + step) % step
	mantissa := round(number, -exponent, places)
	if whole, _, _ := strings.Cut(mantissa, "."); len(whole) > step { // 9.99 was rounded to 10.0
		exponent += step
		mantissa = round(number, -exponent, places)
	}
	sign := ""
	if exponent < 0 {
		sign, exponent = "-", -exponent
	} else if plus {
		sign = "+"
	}
	return fmt.Sprintf("%sE%s%0*d", mantissa, sign, exponentDigits, exponent)
}

// fraction writes the nearest fraction. The denominator is a number, or a placeholder for each digit that it may have.
func fraction(number float64, mixed bool, denominator string) string {
	const maxDigits = 4 // Excel's dialog offers three
	whole, part := math.Modf(number)
	below, err := strconv.ParseFloat(denominator, 64)
	if err != nil || below == 0 {
		miss := func(d float64) float64 { return math.Abs(math.Round(part*d)/d - part) }
		below = 1
		for d := 2.0; d < math.Pow10(min(len(denominator), maxDigits)); d++ {
			if miss(d) < miss(below) {
				below = d
			}
		}
	}
	switch above := math.Round(part * below); {
	case !mixed:
		return fmt.Sprintf("%.0f/%.0f", whole*below+above, below)
	case above == 0 || above == below:
		return fmt.Sprintf("%.0f", whole+above/below)
	case whole == 0:
		return fmt.Sprintf("%.0f/%.0f", above, below)
	default:
		return fmt.Sprintf("%.0f %.0f/%.0f", whole, above, below)
	}
}

package ppocr

import (
	"math"
	"regexp"
	"slices"
	"strings"
)

// A number that stands alone, as in a table's cell, gives the recognizer no context. It may put a
// space beside the decimal point, or take a worn point for a comma.

const (
	// minSeparatorScore is far more than a point gets where a comma is plainly printed, and the reverse.
	minSeparatorScore = 0.01
	// A page's decimal separator is one that minDecimals numbers have, and separatorMajority
	// times as many as have the other.
	minDecimals, separatorMajority = 5, 2
)

// decimal matches a number whose separator can't be that of thousands.
var decimal = regexp.MustCompile(`^[-+−(]?(?:\d+ ?([.,]) ?(?:\d\d?|\d{4,})|0 ?([.,]) ?\d{3})[%)]?$`)

// plausibleSeparator returns a point for a comma, or a comma for a point, if that had some probability.
func plausibleSeparator(c character, step []float32, alphabet []string) string {
	other := "."
	if c.text == "." {
		other = ","
	}
	if c.score <= 1-minSeparatorScore {
		if class := slices.Index(alphabet, other); class >= 0 && step[class] >= minSeparatorScore {
			return other
		}
	}
	return ""
}

// mendDecimals takes the spaces out of each line that is one decimal number, and gives it the
// page's decimal separator if the recognizer was in doubt. A wide gap in the ink still divides words.
func mendDecimals(readings []reading) {
	const maxLength = 16
	var numbers []*reading
	votes := map[string]int{}
	for i, r := range readings {
		if len(r.chars) > maxLength {
			continue
		}
		var text strings.Builder
		for _, c := range r.chars {
			text.WriteString(c.text)
		}
		if match := decimal.FindStringSubmatch(strings.TrimSpace(text.String())); match != nil {
			numbers = append(numbers, &readings[i])
			votes[match[1]+match[2]]++
		}
	}
	for _, r := range numbers {
		at := slices.IndexFunc(r.chars, character.isSeparator)
		c := &r.chars[at]
		mayBeList := c.text == "," && r.chars[at+1].isSpace()
		if votes[c.other] >= max(minDecimals, separatorMajority*votes[c.text]) && !mayBeList && !columnConfirms(r, *c, numbers) {
			c.text = c.other
		}
		// "1, 2" is a list, unless the page's decimals have commas.
		if c.text == "." || votes[","] >= max(minDecimals, separatorMajority*votes["."]) {
			r.chars = slices.DeleteFunc(r.chars, character.isSpace)
		}
	}
}

// columnConfirms reports whether most of the sure separators above and below a number are the same
// as its own. Item numbers and dates have points on a page whose prices have commas.
func columnConfirms(r *reading, separator character, numbers []*reading) bool {
	lead := 0
	for _, n := range numbers {
		switch c := n.chars[slices.IndexFunc(n.chars, character.isSeparator)]; {
		case c.other != "" || math.Abs(n.box.x-r.box.x) >= (n.box.length+r.box.length)/2:
		case c.text == separator.text:
			lead++
		default:
			lead--
		}
	}
	return lead > 0
}

func (c character) isSeparator() bool { return c.text == "." || c.text == "," }

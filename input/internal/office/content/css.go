package content

import (
	"strconv"
	"strings"
)

// CSS returns a property's value in a style attribute, in lower case, or "".
func CSS(style, property string) (value string) {
	for declaration := range strings.SplitSeq(style, ";") {
		if name, v, _ := strings.Cut(declaration, ":"); strings.EqualFold(strings.TrimSpace(name), property) {
			v, _, _ = strings.Cut(v, "!") // !important
			value = strings.ToLower(strings.TrimSpace(v))
		}
	}
	return value
}

// Points converts a length such as "2.5cm". It returns 0 if the unit is unknown.
func Points(length string) float64 {
	number := strings.TrimRight(length, "cimnptx")
	value, _ := strconv.ParseFloat(number, 64) // 0 if it is no number
	return value * map[string]float64{"pt": 1, "px": pointsPerPixel, "pc": 12, "in": 72, "cm": 72 / 2.54, "mm": 72 / 25.4}[length[len(number):]]
}

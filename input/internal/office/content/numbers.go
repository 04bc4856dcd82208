package content

import (
	"fmt"
	"strconv"
	"strings"
)

// Bullet is the marker of an item without a number.
const Bullet = "•"

// Numeral writes a list number in the style of a sample: "a", "A", "i", "I", "01", "①" or "一".
// Any other sample gives decimal digits.
func Numeral(n int, sample string) string {
	const largestRoman, letters, largestCircled = 3999, 26, 20
	switch {
	case n < 1 || n > largestRoman:
	case sample == "A" || sample == "I":
		return strings.ToUpper(Numeral(n, strings.ToLower(sample)))
	case sample == "a": // after z, office programs go on with aa, bb
		return strings.Repeat(string(rune('a'+(n-1)%letters)), (n-1)/letters+1)
	case sample == "i":
		return roman(n)
	case sample == "01":
		return fmt.Sprintf("%02d", n)
	case sample == "①" && n <= largestCircled:
		return string('①' + rune(n-1))
	case sample == "一" && n < 100:
		return chinese(n)
	}
	return strconv.Itoa(n)
}

func chinese(n int) string {
	digits := [...]string{"", "一", "二", "三", "四", "五", "六", "七", "八", "九"}
	if n < len(digits) {
		return digits[n]
	}
	return strings.TrimPrefix(digits[n/10], "一") + "十" + digits[n%10]
}

func roman(n int) string {
	values := [...]int{1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1}
	var out strings.Builder
	for i, letters := range [...]string{"m", "cm", "d", "cd", "c", "xc", "l", "xl", "x", "ix", "v", "iv", "i"} {
		out.WriteString(strings.Repeat(letters, n/values[i]))
		n %= values[i]
	}
	return out.String()
}

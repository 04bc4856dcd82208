package content

import (
	"fmt"
	"strconv"
	"strings"
)

// Bullet is the marker of an item without a number.
const Bullet = "•"

// alphabets has the signs that lists are counted in, by the first of them.
var alphabets = map[string]string{
	"a": "abcdefghijklmnopqrstuvwxyz", "а": "абвгдежзиклмнопрстуфхцчшщыэюя", "α": "αβγδεζηθικλμνξοπρστυφχψω", "*": "*†‡§",
	"甲": "甲乙丙丁戊己庚辛壬癸", "ア": "アイウエオカキクケコサシスセソタチツテトナニヌネノハヒフヘホマミムメモヤユヨラリルレロワヲン", "가": "가나다라마바사아자차카타파하",
}

// Numeral writes a list number in the style of a sample: the first sign of one of the alphabets, "i", "01",
// "001", "1st", "One", "First", "①" or "一". Letters may be capitals. Any other sample gives decimal digits.
func Numeral(n int, sample string) string {
	const largestRoman, largestCircled = 3999, 20
	switch lower := strings.ToLower(sample); {
	case n < 1 || n > largestRoman:
	case sample != lower && (alphabets[lower] != "" || lower == "i"):
		return strings.ToUpper(Numeral(n, lower))
	case alphabets[sample] != "": // after z, office programs go on with aa, bb
		letters := []rune(alphabets[sample])
		return strings.Repeat(string(letters[(n-1)%len(letters)]), (n-1)/len(letters)+1)
	case sample == "1st":
		return strconv.Itoa(n) + ordinalSuffix(n)
	case (sample == "One" || sample == "First") && n < 100:
		words := english(n, sample == "First")
		return strings.ToUpper(words[:1]) + words[1:]
	case sample == "i":
		return roman(n)
	case sample == "01" || sample == "001" || sample == "0001" || sample == "00001":
		return fmt.Sprintf("%0*d", len(sample), n)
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

func ordinalSuffix(n int) string {
	if last := n % 10; last >= 1 && last <= 3 && n%100/10 != 1 {
		return [...]string{"st", "nd", "rd"}[last-1]
	}
	return "th"
}

// english spells a number from 1 to 99.
func english(n int, ordinal bool) string {
	small := "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen"
	if ordinal {
		small = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth"
	}
	if words := strings.Fields(small); n <= len(words) {
		return words[n-1]
	}
	tens := strings.Fields("twenty thirty forty fifty sixty seventy eighty ninety")[n/10-2]
	switch {
	case n%10 != 0:
		return tens + "-" + english(n%10, ordinal)
	case ordinal:
		return strings.TrimSuffix(tens, "y") + "ieth"
	}
	return tens
}

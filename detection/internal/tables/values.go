package tables

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"vlmocr/detection/internal/lines"
	"vlmocr/internal/text/unicodes"
)

// isAmount reports whether text is one number with its signs, such as "$ (1,204.5)"
// or "−3%", or a dash in place of one. Years and dates are not: they head columns.
func isAmount(text string) bool {
	if first := unicodes.First(text); first|0x20 >= 'a' && first|0x20 <= 'z' {
		return false // most cells, and quick to tell
	}
	number := strings.TrimLeftFunc(text, func(r rune) bool {
		return unicode.Is(unicode.Sc, r) || strings.ContainsRune(" (<>≤≥~+-−–—", r)
	})
	number = strings.TrimRightFunc(number, func(r rune) bool { return unicode.Is(unicode.Sc, r) || strings.ContainsRune(" )%*∗†‡", r) })
	if number == "" {
		return strings.ContainsAny(text, "-−–—")
	}
	// A note's mark may follow, as in "(84)(a)".
	if at := strings.LastIndexByte(number, '('); at > 0 && len(number)-at <= len("(10") {
		number = strings.TrimRight(number[:at], " )%")
	}
	return unicode.IsDigit(unicodes.Last(number)) && !isYear(number) &&
		!strings.ContainsFunc(number, func(r rune) bool { return !unicode.IsDigit(r) && !strings.ContainsRune(",.'’· \u00a0\u202f", r) })
}

// isYear also accepts what begins with a year: "2019/20", "2021E".
func isYear(text string) bool {
	return len(text) >= 4 && (strings.HasPrefix(text, "19") || strings.HasPrefix(text, "20")) && strings.Trim(text[:4], "0123456789") == "" &&
		!strings.ContainsAny(text, ".,") && !unicode.IsDigit(unicodes.First(text[4:]))
}

// isCurrency accepts a sign alone, or with its country: "$", "US$".
func isCurrency(text string) bool {
	return utf8.RuneCountInString(text) <= len("US$") && unicode.Is(unicode.Sc, unicodes.Last(text)) && !hasDigit(text)
}

func hasDigit(text string) bool { return strings.ContainsFunc(text, unicode.IsDigit) }

// isLabel reports whether a line has a word in it.
func isLabel(l *lines.Line) bool {
	letters := 0
	for _, r := range l.Text {
		if unicode.IsLetter(r) {
			letters++
		}
	}
	return letters >= 2 && !isCurrency(l.Lead())
}

func holdsAmount(l *lines.Line) bool {
	return isAmount(l.Text) || len(l.Words) > 1 && l.IsRaised(&l.Words[len(l.Words)-1]) && isAmount(textOnBaseline(l))
}

func isFormula(l *lines.Line) bool {
	return l.Main.Font.Math && !isAmount(l.Text) || strings.Contains(l.Text, "=")
}

func count[T any](items []T, match func(T) bool) (n int) {
	for _, item := range items {
		if match(item) {
			n++
		}
	}
	return n
}

// isAmountRow reports whether most of what follows a row's first phrase is amounts.
func isAmountRow(row []*lines.Line) bool {
	amounts := count(row[1:], holdsAmount)
	return amounts > 0 && 2*amounts >= len(row)-1
}

// isDate accepts a date in numbers that ends in its year, and "Dec 31, 2020".
func isDate(text string) bool {
	at := strings.LastIndexAny(text, "/.- ")
	return at > 1 && len(text)-at-1 == len("2020") && isYear(text[at+1:]) && strings.ContainsAny(text[:at], "/.- ")
}

// isParenthesis tells "(restated)" from "(Gain) on sales".
func isParenthesis(text string) bool {
	return strings.HasPrefix(text, "(") && (strings.HasSuffix(text, ")") || !strings.Contains(text, ")"))
}

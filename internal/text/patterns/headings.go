package patterns

import (
	"strings"
	"unicode"

	"vlmocr/internal/text/unicodes"
)

var (
	labelledNumber = lazy(`^(?:\d{1,3}[A-Za-z]?(?:[.-]\d{1,2})*|[IVXL]{1,6}|[A-Z]|(?i:one|two|three|four|five|six|seven|eight|nine|ten))(?:[.:–—]|$)`)
	chineseLabel   = lazy(`^第 ?[0-9０-９一二三四五六七八九十百]+ ?([编編篇部章节節])`)
	affiliation    = lazy(`^[\d*†‡a-z, ]{0,6}(?:\pL+ ){0,3}(?:Department|Dept\.|Universi|Institut|Faculty|School of|Laborator|College of)`)
	abbreviation   = lazy(`(?i:\b(?:inc|ltd|co|corp|etc|plc|jr|al)|\b\pL\.\pL)\.$`)
)

// HeadingLabel is the word, in lower case, with which a heading such as "Item 7. Risks"
// or "第六章" names its kind. It is "" if text has no such word with a number.
func HeadingLabel(text string) string {
	if strings.HasPrefix(text, "第") {
		if m := chineseLabel().FindStringSubmatch(text); m != nil {
			return m[1]
		}
	}
	word, rest, _ := strings.Cut(text, " ")
	if word != "§" && !unicode.IsUpper(unicodes.First(word)) || len(word) > len("приложение") {
		return ""
	}
	label := strings.ToLower(word)
	if !IsChapterWord(word) && label != "item" && label != "note" && label != "example" && label != "§" {
		return ""
	}
	// "Section 4 shows" is a sentence.
	number, title, _ := strings.Cut(rest, " ")
	if !labelledNumber().MatchString(number) || StartsLower(title) {
		return ""
	}
	return label
}

// IsTitleCase reports whether text begins with a capital, as all its longer words do.
func IsTitleCase(text string) bool {
	for word := range strings.FieldsSeq(text) {
		if StartsLower(word) && len(word) > len("with") {
			return false
		}
	}
	return unicode.IsUpper(unicodes.First(strings.TrimLeftFunc(text, func(r rune) bool { return !unicode.IsLetter(r) })))
}

// HasInnerCapital reports whether a word is a name like "iPhone" or "mRNA".
func HasInnerCapital(word string) bool {
	return len(word) > 2 && StartsLower(word) && unicode.IsUpper(rune(word[1]))
}

// EndsInAbbreviation reports whether the full stop at the end of text ends no sentence.
func EndsInAbbreviation(text string) bool {
	return strings.HasSuffix(text, ".") && abbreviation().MatchString(text[strings.LastIndexByte(text, ' ')+1:])
}

// IsOneSentence reports whether no sentence ends inside text.
func IsOneSentence(text string) bool {
	words := strings.Fields(text)
	for i := 1; i < len(words); i++ {
		if before := words[i-1]; strings.HasSuffix(before, ".") && !EndsInAbbreviation(before) && !StartsLower(words[i]) {
			return false
		}
	}
	return true
}

// IsAdmonition reports whether text is the label of a tip, a warning or a proof, after
// which the section around it goes on.
func IsAdmonition(text string) bool {
	if text = strings.TrimRight(text, ":.!"); len(text) > len("important") {
		return false
	}
	switch strings.ToLower(text) {
	case "tip", "note", "caution", "warning", "important", "danger", "proof", "tipp", "hinweis", "achtung", "warnung", "beweis", "remarque", "attention", "nota":
		return true
	}
	return false
}

// IsAffiliation reports whether text begins as an author's institution does.
func IsAffiliation(text string) bool { return affiliation().MatchString(text) }

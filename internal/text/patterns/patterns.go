// Package patterns recognizes text patterns that show a line's role: list markers,
// caption labels, section numbers, page numbers and the ends of sentences.
// Each function stands alone; start with [IsMarker] and [Caption].
package patterns

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"vlmocr/internal/text/unicodes"
)

// lazy keeps a pattern from costing start-up time.
func lazy(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// IsBullet reports whether word can only be a list's bullet. Some fonts build
// one of two glyphs, or give it the code of a sign that no text begins with.
func IsBullet(word string) bool {
	return word == "••" || utf8.RuneCountInString(word) == 1 && strings.Contains("•◦▪▫■□●○◆◇♦◊‣⁃∙·►▶▸▹➢➤➔❖✓✔★☞・❑❒⚫⬤¦¤\ufffd", word)
}

// IsDash reports whether word is a sign that may be a bullet, or just punctuation.
func IsDash(word string) bool {
	return utf8.RuneCountInString(word) == 1 && strings.Contains("-–—−‐*∗o→>", word)
}

// IsTickBox reports whether word is an empty or a ticked box.
func IsTickBox(word string) bool { return word == "☐" || word == "☒" || word == "☑" }

var enumerator = lazy(`^(?:(?:\d{1,3}|\pL|[ivx]{2,5}|[IVX]{2,5})[.)]|\((?:\d{1,3}|\pL|[ivx]{2,5})\)|\[\d{1,3}\]|\d{1,2}\.[a-z][.)]|[①-⑳])$`)

// IsEnumerator reports whether word numbers a list item, as "3.", "(b)" and "[12]" do.
func IsEnumerator(word string) bool {
	const longest = len("(xviii)")
	last := unicodes.Last(word)
	return len(word) <= longest && (last == '.' || last == ')' || last == ']' || last >= '①') && enumerator().MatchString(word)
}

// IsMarker reports whether word can begin a list item.
func IsMarker(word string) bool {
	return IsBullet(word) || IsDash(word) || IsTickBox(word) || IsEnumerator(word)
}

var sectionNumber = lazy(`^(?:(?:\d{1,2}|[A-Z])(?:\.\d{1,2})*\.?|[IVX]{2,5}(?:(?:\.\d{1,2})+\.?|\.))$`)

// SectionDepth is 2 for "3.1" or "A.2.", 1 for "3" or "IV.", and 0 if word is no section number.
func SectionDepth(word string) int {
	last := unicodes.Last(word)
	if len(word) > len("10.10.10.10.10.") || last != '.' && !unicode.IsDigit(last) || !sectionNumber().MatchString(word) {
		return 0
	}
	return 1 + strings.Count(strings.TrimSuffix(word, "."), ".")
}

// IsEquationNumber reports whether text is like "(3)", "(2a)" or "(A.12)".
func IsEquationNumber(text string) bool {
	inner, opened := strings.CutPrefix(text, "(")
	inner, closed := strings.CutSuffix(inner, ")")
	return opened && closed && len(inner) <= len("A.10.10a") && strings.ContainsFunc(inner, unicode.IsDigit) && strings.Trim(inner, "0123456789.-–ABCDSabcdef′") == ""
}

// CaptionKind says what a caption belongs to.
type CaptionKind int

// The kinds of caption.
const (
	NoCaption CaptionKind = iota
	FigureCaption
	TableCaption
)

var (
	figureLabels = []string{"fig", "figure", "figura", "abb", "abbildung", "chart", "graph", "gráfico", "graphique", "diagram", "scheme", "plate", "photo", "image", "map", "illustration", "рис", "рисунок", "图", "圖", "図", "그림"}
	tableLabels  = []string{"tab", "table", "tabla", "tabela", "tabelle", "tabella", "tableau", "tabel", "cuadro", "quadro", "exhibit", "таблица", "таблиця", "表", "표"}
	labelNumber  = lazy(`^\.?\s*(?:[A-Z]{0,3}[-.–]?\s?\d+(?:[-.–]\d+)*[a-zA-Z]?|[IVX]+\b|[A-Z]\b|:)`)
)

// Caption tells whether text begins as a caption does, with a label and a number.
// A sentence that only mentions one ("Table 2 shows") goes on in lower case.
func Caption(text string) CaptionKind {
	label := text[:len(text)-len(strings.TrimLeftFunc(text, unicode.IsLetter))]
	if StartsLower(strings.TrimPrefix(text[len(label):], " ")) {
		return NoCaption
	}
	kind := NoCaption
	for i, labels := range [...][]string{figureLabels, tableLabels} {
		for _, known := range labels {
			if len(known) == len(label) && strings.EqualFold(known, label) && (label != known || !StartsLower(label)) {
				kind = FigureCaption + CaptionKind(i)
			}
		}
	}
	if kind == NoCaption {
		return NoCaption
	}
	number := labelNumber().FindString(text[len(label):])
	rest := strings.TrimLeft(text[len(label)+len(number):], " ")
	if first := unicodes.First(rest); number == "" || unicode.IsLower(first) || first == ',' || first == ')' {
		return NoCaption
	}
	return kind
}

var noteLabel = lazy(`^(?i:sources?|notes?|fuente|fonte|quelle|nota)\s*[:.]`)

// IsSourceNote reports whether text begins as the note under a table or chart does.
func IsSourceNote(text string) bool {
	return strings.ContainsRune("SNFQ", unicodes.First(text)) && noteLabel().MatchString(text)
}

// EndsSentence reports whether text ends in a full stop or the like, inside any
// closing quotes and brackets.
func EndsSentence(text string) bool {
	return strings.ContainsRune(".!?:。！？：؟।…", unicodes.Last(strings.TrimRight(text, `"'”’»)]」』） `)))
}

// EndsOpen reports whether a line can hardly be the end of a cell or a paragraph.
func EndsOpen(text string) bool {
	last := text[strings.LastIndexByte(text, ' ')+1:]
	switch last {
	case "and", "or", "of", "the", "for", "in", "to", "with", "by", "on", "from", "&", "per", "de":
		return len(last) < len(text)
	}
	return len(last) > 1 && strings.ContainsRune(",-/\u00ad", unicodes.Last(last)) && strings.Trim(last, "-") != "" || strings.Count(text, "(") > strings.Count(text, ")")
}

// StartsLower reports whether text begins with a lower-case letter.
func StartsLower(text string) bool { return unicode.IsLower(unicodes.First(text)) }

// IsNumeric reports whether text is a number, with any signs and a short unit, or
// a table's mark for no value.
func IsNumeric(text string) bool {
	var digits, letters int
	for _, r := range text {
		if unicode.IsDigit(r) {
			digits++
		} else if unicode.IsLetter(r) {
			letters++
		}
	}
	if digits == 0 {
		return letters == 0 && text != "" && !IsBullet(text) || strings.EqualFold(text, "n/a") || text == "NA" || text == "n.a."
	}
	return letters <= 1 || letters <= 3 && digits >= letters
}

// HasLeader reports whether text has the row of dots that leads to a page number.
func HasLeader(text string) bool {
	if len(text) < len(".....") {
		return false
	}
	return strings.Count(text, ".") >= len(".....") && (strings.Contains(text, ".....") || strings.Contains(text, ". . . . .")) ||
		strings.Contains(text, "………") || strings.Contains(text, "·····")
}

// Letters counts the letters of text, and the capitals among them.
func Letters(text string) (letters, capitals int) {
	for _, r := range text {
		if unicode.IsLetter(r) {
			letters++
			if unicode.IsUpper(r) {
				capitals++
			}
		}
	}
	return letters, capitals
}

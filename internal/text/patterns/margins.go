package patterns

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"vlmocr/internal/text/unicodes"
)

// pageWord is "page" in the languages that are known, with what separates it from its number.
const pageWord = `(?:page|pag|pág|página|pagina|pg|seite|side|sida|sivu|strana|strona|sheet|стр|страница|p)(?: ?[.:])? ?`

var (
	// The groups are a page word, a part's letter or number, the page and the total.
	pageNumber = lazy(`^[-–—－|\[(•·\s]*((?i:` + pageWord + `)|第 ?)?([A-Z]{1,3}[-–]|[A-Z] [-–] |\d{1,2}[-–]|\d{6}-|[A-Za-z])??(\d{1,4}|[ivxl]{1,7}|[IVXL]{1,7})` +
		`(?: ?[页頁])?(?:\s*(?:/|(?i:of|de|von|sur|di|van|av|z|из))\s*(\d{1,4}|[ivxl]{1,7}))?[-–—－|\])•·.\s]*$`)
	namedPage = lazy(`(?i)(?:^|[\s,|(/])(?:page|página|pagina|seite|strana|strona|sheet|стр\.) ?:? ?(\d{1,4})(?:$|[\s,|)/])`)
	roman     = lazy(`^(?:xl|l?x{0,3})(?:ix|iv|v?i{0,3})$`)
)

// PageNumber reads text that is nothing but a page number: "iv", "- 12 -", "A-3"
// or "Page 3 of 4".
func PageNumber(text string) (n int, ok bool) {
	if len(text) > len("Страница 1000 из 1000") || !endsInNumeral(text) {
		return 0, false
	}
	m := pageNumber().FindStringSubmatch(text)
	if m == nil {
		return 0, false
	}
	word, part, number, total := m[1], m[2], m[3], m[4]
	n, err := strconv.Atoi(number)
	if err != nil {
		// The "p" of "pill" is no page word.
		n = Roman(number)
		return n, n > 0 && part == "" && (word != "" || Roman(total) == 0) && !unicode.IsLetter(unicodes.Last(word))
	}
	// Journals number supplements "S12" and "H986"; "Q3" and "A4" are names.
	if letter := len(part) == 1 || len(word) == 1; letter && part != "S" && word != "p" && len(number) < 3 {
		return 0, false
	}
	// "04/2020" is a date.
	if last, err := strconv.Atoi(total); err == nil && (last < n || word == "" && len(total) == 4) {
		return 0, false
	}
	return n, true
}

// endsInNumeral rules out most text before the slower pattern is tried.
func endsInNumeral(text string) bool {
	return strings.ContainsRune("0123456789ivxlIVXL页頁", unicodes.Last(strings.TrimRightFunc(text, func(r rune) bool { return !unicodes.Alphanumeric(r) })))
}

// IsPageNumber reports whether text is nothing but a page number.
func IsPageNumber(text string) bool {
	_, ok := PageNumber(text)
	return ok
}

// PageTotal is the 4 of "Page 3 of 4", and 0 if text gives no total.
func PageTotal(text string) (total int) {
	if m := pageNumber().FindStringSubmatch(text); m != nil {
		total, _ = strconv.Atoi(m[4])
	}
	return total
}

// Roman is the value of a Roman numeral under 90, or 0 if word is none.
func Roman(word string) (n int) {
	if strings.Trim(word, "ivxl") != "" && strings.Trim(word, "IVXL") != "" {
		return 0
	}
	lower := strings.ToLower(word)
	if !roman().MatchString(lower) {
		return 0
	}
	last := 0
	for _, c := range lower {
		value := [...]int{1, 5, 10, 50}[strings.IndexRune("ivxl", c)]
		if n += value; value > last {
			n -= 2 * last
		}
		last = value
	}
	return n
}

// PageNumberIn finds the page number that a line is, names, begins with or ends with.
func PageNumberIn(text string) (n int, ok bool) {
	if n, ok := PageNumber(text); ok {
		return n, true
	}
	if mentions(text, "pag", "pág", "seite", "stran", "stron", "sheet", "стр") {
		if m := namedPage().FindStringSubmatch(text); m != nil {
			n, _ := strconv.Atoi(m[1])
			return n, true
		}
	}
	words := strings.Fields(text)
	if len(words) < 2 {
		return 0, false
	}
	bare := func(word string) int {
		if n, err := strconv.ParseUint(word, 10, 16); err == nil && len(word) <= 4 && word[0] != '0' && !IsYear(int(n)) {
			return int(n)
		}
		if len(word) > 1 && StartsLower(word) {
			return Roman(word)
		}
		return 0
	}
	last := len(words) - 1
	if n := bare(words[last]); n > 0 && !LabelsNumber(words[last-1]) {
		return n, true
	}
	// "12 March" and "3 boats" count something else.
	n = bare(words[0])
	return n, n > 0 && !StartsLower(words[1]) && !month().MatchString(words[1])
}

// NamesPage reports whether text has a word for "page" with a number.
func NamesPage(text string) bool { return namedPage().MatchString(text) }

// IsYear reports whether a number is more likely a year than a page.
func IsYear(n int) bool { return n >= 1900 && n < 2100 }

var (
	month = lazy(`^(?i:jan(?:uary|uar|vier)?|feb(?:ruary|ruar)?|février|mar(?:ch|s|zo)?|märz|apr(?:il)?|avril|ma[yi]o?|ju(?:ne?|ni|in|ly?|li|illet)|aug(?:ust)?|août|` +
		`sep(?:t|tember|tembre)?|o[ck]t(?:ober|obre)?|nov(?:ember|embre)?|d[eé][cz](?:ember|embre)?)[.,]?$`)
	periodWord  = lazy(`^(?i:spring|summer|autumn|fall|winter|to|since|present|now|current|bis|seit|heute|depuis|présent|actualidad)$`)
	numberLabel = lazy(`^(?i:no|nr|n°|nº|№|#|number|nummer|numéro|número|id|ref|invoice|order|account|total|sum|balance|table|figure|fig|exhibit|note|item|` +
		`step|question|exercise|problem|task|example|lesson|unit|week|day|room|form|version|rev|vol|volume|issue)\.?$`)
)

// IsDate reports whether text is nothing but a year, a date or a period: "2016 – 2020",
// "May 2020 to present".
func IsDate(text string) bool {
	if len(text) > len("30 September 2020 – 30 September 2020") || !strings.Contains(text, "19") && !strings.Contains(text, "20") {
		return false
	}
	hasYear := false
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(" -–—/()", r) }) {
		n, err := strconv.Atoi(strings.TrimRight(word, ".,"))
		hasYear = hasYear || IsYear(n)
		if err != nil && !month().MatchString(word) && !periodWord().MatchString(word) {
			return false
		}
	}
	return hasYear
}

// LabelsNumber reports whether a number after this word counts something other than pages.
func LabelsNumber(word string) bool {
	return strings.HasSuffix(word, ":") || IsChapterWord(word) || numberLabel().MatchString(word) || month().MatchString(word)
}

// IsChapterWord knows the words that number the parts of a book or a law.
func IsChapterWord(word string) bool {
	if !unicode.IsUpper(unicodes.First(word)) {
		return false
	}
	switch strings.ToLower(word) {
	case "chapter", "part", "section", "appendix", "annex", "article", "schedule", "kapitel", "teil", "abschnitt", "anhang", "artikel",
		"capítulo", "anexo", "artículo", "chapitre", "annexe", "partie", "capitolo", "глава", "раздел", "статья", "приложение":
		return true
	}
	return false
}

var (
	imprint = lazy(`©|(?i:\(c\) ?(?:19|20)\d\d\b|\bcopyright,? (?:\(c\)|\d{4}|by|holder|restrictions)|rights reserved|registered trademark|` +
		`\bdoi(?::|\.org| 10\.)|\b10\.\d{4,}/|\b[ep]?-?issn\b|\bisbn\b|\barxiv: ?\d|\bdownloaded (?:from|by|on)\b|téléchargé|\bterms of use\b|` +
		`\b(?:accessed|retrieved|last updated)(?::| on| \w+,? \d| \d))|\b(?:Printed|Published|Produced) (?:by|in|online)\b`)
	citation = lazy(`(?i:\bvol(?:ume)?\.? ?[\dIVX]+(?:$|[^\pL\d ]| [^\pL]| \pL{3}| n)|\bet al\b|\bpp?\. ?\d+ ?[-–] ?\d+|\bv\. ?\d+, n\.)|\d ?\((?:19|20)\d\d\)|\((?:19|20)\d\d\)[.,]? ?[A-Z]?\d|\d:\d+[-–]\d+, \d{4}|` +
		`\b(?:Journal of|JOURNAL OF|Proceedings of|Symposium)\b`)
	patent     = lazy(`^(?:US|EP|WO|JP|CN|DE|KR) ?\d[\d,/ -]{6,}[AB][\dl]?\b`)
	amount     = lazy(`[$€£¥₹] ?\d|\d ?[€£%]|\b(?:USD|EUR|GBP|CHF) ?\d|\d ?(?:USD|EUR|GBP|CHF)\b|\pL:? +\(?-?\d{1,3}(?:[,.' ]?\d{3})*[.,]\d\d\)?$|^\(?-?\d{1,3}(?:(?:[,.' ]?\d{3})*[.,]\d\d|(?:,\d{3})+)\)?$`)
	identifier = lazy(`(?i:\b(?:invoice|order|account|acct|customer|client|policy|claim|patient|receipt|ticket|booking|serial|tracking|contract|quote|quotation|batch|permit|case|ref(?:erence)?|` +
		`rechnung\w*|kunden\w*|facture|factura|iban|bic|swift|vat|ust-?id\w*|tax id|sort code|tel(?:ephone)?|phone|fax)\b` +
		`(?:[ .:#-]|no\b|nr\b|number|nummer|id\b|n[°º])*[(+]?[A-Z/-]{0,6} ?\d)`)
	longNumber = lazy(`(?:^|\s)[A-Z]{0,4}-?\d{7,}(?:$|\s)`)
	field      = lazy(`^\pL[\pL.'’/-]*(?: [\pL.'’/#-]+){0,3} ?[:：](?: |$)`)
)

// IsImprint reports whether text has a publisher's notice: a copyright, a DOI, an
// ISSN or a download stamp.
func IsImprint(text string) bool {
	return mentions(text, "©", "(c)", "copyright", "reserved", "trademark", "doi", "10.", "issn", "isbn", "arxiv", "downloaded", "téléchargé", "terms of",
		"accessed", "retrieved", "updated", "printed", "published", "produced") && imprint().MatchString(text)
}

// mentions reports whether text has one of the parts, in any case. It spares most
// lines a pattern that is many times slower.
func mentions(text string, parts ...string) bool {
	lower := strings.ToLower(text)
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(lower, part) })
}

// IsCitation reports whether text cites a publication as a running head does: by
// volume, pages, "et al." or a patent's number.
func IsCitation(text string) bool {
	return mentions(text, "vol", "et al", "p.", "v.", "(19", "(20", ", 19", ", 20", "journal", "proceedings", "symposium") && citation().MatchString(text) ||
		len(text) > 1 && text[1] >= 'A' && text[1] <= 'Z' && patent().MatchString(text)
}

// HasAddress reports whether text has a web or mail address.
func HasAddress(text string) bool {
	return strings.Contains(text, "://") || strings.Contains(text, "www.") || strings.Contains(text, "@")
}

// HasValue reports whether text has an amount or an identifier, such as "Total 87.10"
// or "Invoice No. 4417". The prices and numbers in an imprint don't count.
func HasValue(text string) bool {
	return strings.ContainsFunc(text, unicode.IsDigit) && (hasIdentifier(text) || hasAmount(text)) && !IsImprint(text)
}

func hasIdentifier(text string) bool {
	const minLongDigits = 7 // as in longNumber
	digits := 0
	for i := 0; i < len(text) && digits < minLongDigits; i++ {
		if digits++; text[i] < '0' || text[i] > '9' {
			digits = 0
		}
	}
	return digits == minLongDigits && longNumber().MatchString(text) ||
		mentions(text, "invoice", "order", "acc", "customer", "client", "policy", "claim", "patient", "receipt", "ticket", "booking", "serial", "tracking",
			"contract", "quot", "batch", "permit", "case", "ref", "rechnung", "kunden", "factur", "iban", "bic", "swift", "vat", "ust", "tax id", "sort code",
			"tel", "phone", "fax") && identifier().MatchString(text)
}

func hasAmount(text string) bool {
	// Without a unit, an amount ends the text and has a separator.
	end := strings.TrimSuffix(text, ")")
	bare := unicode.IsDigit(unicodes.Last(end)) && strings.ContainsAny(end[max(0, len(end)-len(",000")):], ".,")
	return (bare || strings.ContainsAny(text, "$€£¥₹%") || mentions(text, "usd", "eur", "gbp", "chf")) && amount().MatchString(text)
}

// IsContent reports whether text says something of its own, wherever it stands: it
// has a value, or is a sentence and no imprint.
func IsContent(text string) bool {
	return HasValue(text) || IsSentence(text) && !IsImprint(text) && !IsCitation(text)
}

// IsField reports whether text begins with a short label and a colon.
func IsField(text string) bool {
	return (strings.Contains(text, ":") || strings.Contains(text, "：")) && field().MatchString(text)
}

// IsSentence reports whether text reads as prose, or as a part of it, and not as a title.
func IsSentence(text string) bool {
	const minWords, minCharacters = 3, 8
	ends := strings.ContainsRune(".!?:。！？؟।", unicodes.Last(strings.TrimRight(text, `"'”’»)] `)))
	if unicodes.Unspaced(unicodes.First(text)) {
		return ends && len([]rune(text)) >= minCharacters
	}
	if lead, rest, _ := strings.Cut(text, " "); len(lead) > 1 && Roman(lead) > 0 {
		text = rest
	}
	var words, capitalized int
	for word := range strings.FieldsSeq(text) {
		if first := unicodes.First(word); unicode.IsLetter(first) && !HasAddress(word) {
			if words++; unicode.IsUpper(first) {
				capitalized++
			}
		}
	}
	return words >= minWords && 2*capitalized <= words && (ends || StartsLower(text) && words > minWords+1 || strings.HasSuffix(text, ","))
}

package patterns

import (
	"strings"
	"testing"
)

func TestMarginAndHeadingPatterns(t *testing.T) {
	for name, test := range map[string]struct {
		is      func(string) bool
		yes, no string
	}{
		"page number": {IsPageNumber, "xiv|XL|S12|H986|3-12|A - 7|p. 4|Seite 2 von 9|第 3 页", "FY2024|CO2|pill|Q3|A4|ill|Xi|2020 - 2024|04/2020|9/4|52841"},
		"page number in a line": {
			func(s string) bool { _, ok := PageNumberIn(s); return ok },
			"Tides 17|38 TIDES|xiv Tides|Tides, page 3, May", "Chapter 2|Invoice number 4417|Report 2024|12 March|3 boats|Total: 87",
		},
		"imprint":    {IsImprint, "© Harbour Press|DOI: 10.1000/182|ISSN 1681-2751|Downloaded from example.org|Printed in Wales", "doing well|the copyright passes|printed in bold"},
		"citation":   {IsCitation, "Vol. 79, No. 6|Moss et al.|Tides 69 (2015) 88–95|US 7,851,130 B2", "volume of trade|metal parts|my journal|Revolt 1"},
		"value":      {HasValue, "Total due: 87.10|1,250.00|$40|Invoice No: QX-528|IBAN DE89 3704|UK202004171002", "Tides 17|2.1 Works|Annual Report 2024|© 2011, $25.00|In order of size"},
		"date":       {IsDate, "2012|2016 – 2020|Jan 2020 to present|03/2019", "1,204|May|2020 boats"},
		"field":      {IsField, "Sold by: Mill Stores|Date:", "Chapter 3: Tides|https://example.org|The five rules of the harbour: a guide"},
		"sentence":   {IsSentence, "Do not open it.|and then went on to the quay|これは港の話です。", "Harbour Works Ltd.|Notes on the tides|xiv Notes on the tides and the dues"},
		"label":      {func(s string) bool { return HeadingLabel(s) != "" }, "Item 7A. Risks|PART II|Note 3 – Debt|Chapter One|第六章 责任|§ 4 Ziele", "Section 4 shows|Item prices|Note: see above|part 2"},
		"title case": {IsTitleCase, "Dues of the Harbour|2.1 WORKS", "Dues of the harbour|the Dues"},
		"one sentence": {
			IsOneSentence, "Sales in the U.S. may fall.|Harbour Inc. Shares may fall.", "It is shut. Go home.",
		},
	} {
		for want, texts := range map[bool]string{true: test.yes, false: test.no} {
			for text := range strings.SplitSeq(texts, "|") {
				if test.is(text) != want {
					t.Errorf("%s(%q) is %v", name, text, !want)
				}
			}
		}
	}
}

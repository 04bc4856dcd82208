package patterns

import (
	"strings"
	"testing"
)

func TestPatterns(t *testing.T) {
	for name, test := range map[string]struct {
		is      func(string) bool
		yes, no string
	}{
		"enumerator":      {IsEnumerator, "3.|b)|(iv)|[12]|3.a.|②", "1984.|3|etc.|(word)|3.5"},
		"page number":     {IsPageNumber, "7|xii|- 12 -|Page 3 of 4|12/15|A-3", "3 boats|1.5 m|Chapter 2"},
		"equation number": {IsEquationNumber, "(3)|(2a)|(A.12)", "(a)|(see 3)|3"},
		"numeric":         {IsNumeric, "16.000|(20,076)|-3.2|12%|–|n/a|10 kg", "Lot|3 boats|•"},
		"sentence end":    {EndsSentence, "Done.|“Why?”|终。|as follows:", "and|3.5|so,"},
		"figure caption":  {func(s string) bool { return Caption(s) == FigureCaption }, "Figure 3: Tides|Fig. 2.1 Tides|图 1 港口", "Figure 3 shows|Figures are rounded|figure 3."},
		"table caption":   {func(s string) bool { return Caption(s) == TableCaption }, "TABLE IV|Table A-1. Dues|Tabelle 2", "Table of Contents|Table 2, above,"},
		"second level":    {func(s string) bool { return SectionDepth(s) == 2 }, "3.1|A.2.", "3|3.1.4|2024.1|A"},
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

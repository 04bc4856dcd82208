package tables

import (
	"slices"
	"strings"
	"testing"
)

func TestCrowdedHeadings(t *testing.T) {
	body := []string{"Fund|136|0.8|87|37.3|0.79|415", "Bond|325|1.1|81|12.5|1.40|160", "Cash|883|0.9|82|11.9|1.34|270"}
	narrow, wide := []float64{72, 110, 143, 176, 209, 242, 275}, []float64{72, 130, 190, 250, 310, 340, 400}
	check(t, []example{
		{"a space apart", newSheet().rows(100, narrow, "Sector|Years|Betas|Bulls|Stocks Assets||Turn").rows(114, narrow, body...),
			append([]string{"Sector|Years|Betas|Bulls|Stocks|Assets|Turn"}, body...)},
		{"one heading over two columns", newSheet().rows(100, wide, "Sector|Years|Betas|Bulls|Total assets||Turn").rows(114, wide, body...),
			append([]string{"Sector|Years|Betas|Bulls|Total assets<1,2>|Turn"}, body...)},
	})
}

func TestRowsBetweenFewRules(t *testing.T) {
	at := []float64{72, 130, 190, 250, 310}
	ruled := func(s *sheet, ys ...float64) *sheet {
		for _, y := range ys {
			s.rule(70, y, 370, y)
		}
		return s
	}
	words := []string{"A|B|C|D|E", "p|q|r|s|t", "u|v|w|x|y", "no|yes|below|low|large", "no|no|above|high|small"}
	check(t, []example{
		{"single words", ruled(newSheet().rows(100, at, words...), 89, 103, 117, 131, 160), words},
		{"cells that all wrap", ruled(newSheet().rows(100, at, slices.Concat(words[:3], []string{"no\none|yes\nsir|below\npar|low\ntide|large\nship"})...), 89, 103, 117, 131, 160),
			slices.Concat(words[:3], []string{"no one|yes sir|below par|low tide|large ship"})},
	})
}

func TestSubHeadingOverIndentedRows(t *testing.T) {
	indented := []float64{82, xs[1], xs[2]}
	under := func(second []float64) *sheet {
		return newSheet().rows(100, xs, amounts[:2]...).text(72, 128, "FUNDS LEFT FROM THE LAST YEAR").rows(142, indented, "BERTHS|175|120").rows(156, second, "OTHER|18|12")
	}
	check(t, []example{
		{"two indented rows", under(indented), slices.Concat(amounts[:2], []string{"FUNDS LEFT FROM THE LAST YEAR||", "BERTHS|175|120", "OTHER|18|12"})},
		{"a label with a hanging indent", under(xs), slices.Concat(amounts[:2], []string{"FUNDS LEFT FROM THE LAST YEAR BERTHS|175|120", "OTHER|18|12"})},
	})
}

func TestTitleWithAWideSpace(t *testing.T) {
	at := []float64{72, 140, 220, 300}
	table := []string{"Nuclide|Activity|Error|Limit", "Silver|2.35|0.31|0.22", "Cobalt|1.04|0.12|0.27", "Iodine|3.18|0.40|0.29"}
	check(t, []example{
		{"over the header", newSheet().text(72, 78, "Summary report for sample").text(230, 78, "B-2013").rows(100, at, table...), table},
	})
}

func TestHeadingBetweenVerticalRules(t *testing.T) {
	page := func(x float64) *sheet {
		s := newSheet().text(x, 100, "Dues").text(x+140, 100, "Fees").rows(114, []float64{72, 160, 240, 300, 380}, "|Sum|Share|Net|Rate", "Leith|120|0.4|30|0.1", "Hull|180|0.6|270|0.9")
		return s.grid(100, 4, 70, 150, 290, 430)
	}
	rest := []string{"|Sum|Share|Net|Rate", "Leith|120|0.4|30|0.1", "Hull|180|0.6|270|0.9"}
	check(t, []example{
		{"centred", page(208), append([]string{"|Dues<1,2>|Fees<1,2>"}, rest...)},
		{"over one column", page(160), append([]string{"|Dues||Fees|"}, rest...)},
	})
}

func TestAWordWiderThanItsColumn(t *testing.T) {
	s := newSheet().text(72, 100, "Kind").text(150, 100, "Number").text(187, 100, "Percentage")
	check(t, []example{
		{"beside another heading", s.rows(114, []float64{72, 160, 225}, "Fund|135|100", "Bond|172|153", "Cash|163|147"),
			[]string{"Kind|Number|Percentage", "Fund|135|100", "Bond|172|153", "Cash|163|147"}},
	})
}

func TestSignatures(t *testing.T) {
	s := newSheet().rows(100, []float64{72, 220, 340}, "*Name|*Title|*Date").rule(70, 104, 420, 104)
	for i, name := range []string{"Ada Moss", "Ben Reed", "Cy Holt", "Di Lowe"} {
		y := 130 + 36*float64(i)
		s.text(72, y, "/s/").text(98, y, name).text(220, y, "Director").text(340, y-6, "May 3, 2022").rule(70, y+3, 200, y+3).text(72, y+13, strings.ToUpper(name))
	}
	check(t, []example{{"with names under the lines", s, []string{"Name|Title|Date",
		"/s/ Ada Moss ADA MOSS|Director|May 3, 2022", "/s/ Ben Reed BEN REED|Director|May 3, 2022",
		"/s/ Cy Holt CY HOLT|Director|May 3, 2022", "/s/ Di Lowe DI LOWE|Director|May 3, 2022"}}})
}

func TestDetachedErrorsAreDoubted(t *testing.T) {
	for row, doubted := range map[string]bool{"|(0.07)|(0.03)": true, "Losses|(0.07)|(0.03)": false} {
		found := newSheet().rows(100, xs, "*Term|*First|*Second", "Effect|0.10|0.14", row, "Cases|836|837", "Mean|2.80|3.17").find(t)
		if len(found) != 1 || found[0].Table.Confidence < 0.6 != doubted {
			t.Errorf("%q: %q", row, describe(found))
		}
	}
}

func TestTwoCrossingRules(t *testing.T) {
	xs := []float64{100, 210}
	check(t, []example{
		{"under a header", newSheet().rows(200, xs, "*Command|*Meaning", "halt|Stops the engine.").rule(95, 204, 320, 204).rule(200, 190, 200, 218),
			[]string{"Command|Meaning", "halt|Stops the engine."}},
		{"a chart's axes", newSheet().text(100, 200, "Slow").text(210, 200, "Fast").text(100, 330, "Late").text(210, 330, "Early").rule(95, 260, 320, 260).rule(200, 190, 200, 335), nil},
	})
}

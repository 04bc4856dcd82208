package tables

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"vlmocr/detection/internal/lines"
	"vlmocr/document"
)

var (
	xs      = []float64{72, 250, 320, 390, 460}
	amounts = []string{"Item|2024|2023", "Dues|1,204|990", "Wages|(310)|(288)", "Coal|75|81", "Total|969|783"}
)

func TestRegions(t *testing.T) {
	wide := []string{"Item|Q1|Q2|Q3|Q4", "Dues|12|13|14|15", "Wages|22|23|24|25", "Coal|32|33|34|35"}
	beside := []string{"Port|Ships", "Leith|14", "Wick|9", "Oban|31", "Ayr|5"}
	second := []string{"Item|2022|2021", "Dues|800|750", "Wages|(200)|(190)", "Total|600|560"}
	claims := []string{"Claim|Opened|State", "K-17|4 May|Closed", "K-22|9 May|Open"}
	check(t, []example{
		{"labels outside a grid", newSheet().rows(100, xs, amounts...).grid(100, 5, 245, 315, 385), amounts},
		{"a paragraph beside a grid", newSheet().paragraph(30, 100, 5).rows(100, xs[1:], "2024|2023", "12|13", "14|15", "16|17", "18|19").grid(100, 5, 245, 315, 385),
			[]string{"2024|2023", "12|13", "14|15", "16|17", "18|19"}},
		{"shading broken between columns", newSheet().rows(100, xs, wide...).shade(114, 70, 380).shade(114, 386, 500).shade(142, 70, 380).shade(142, 386, 500), wide},
		{"two tables side by side", newSheet().rows(100, xs, amounts...).rows(100, xs[3:], beside...).grid(100, 5, 70, 245, 315, 370).grid(100, 5, 385, 455, 520),
			slices.Concat(beside, []string{""}, amounts)},
		{"a second header", newSheet().rows(100, xs, amounts...).rows(180, xs, second...), slices.Concat(amounts, []string{""}, second)},
		{"a row of words is no header", newSheet().rows(100, xs, amounts...).rows(180, xs, "Audited|Yes|No", "Staff|40|38"),
			append(slices.Clone(amounts), "Audited|Yes|No", "Staff|40|38")},
		{"a grid with other columns below", newSheet().rows(100, xs, amounts...).grid(100, 5, 70, 245, 315, 385).
			rows(180, []float64{72, 150, 280}, claims...).grid(180, 3, 70, 145, 275, 385), slices.Concat(amounts, []string{""}, claims)},
		{"grids that share a rule", newSheet().rows(100, xs, amounts...).grid(100, 5, 70, 245, 315, 385).
			rows(170, []float64{72, 150, 280}, claims...).grid(170, 3, 70, 145, 275, 385), slices.Concat(amounts, []string{""}, claims)},
	})
}

func TestPhrases(t *testing.T) {
	signs := []float64{72, 230, 250, 275, 300, 320}
	typed := newSheet()
	typed.font.Mono = true
	typed.text(72, 100, "Item").text(172, 100, "Cost").text(272, 100, "Days").text(72, 112, strings.Repeat("-", 45)).
		rows(126, []float64{72, 172, 272}, "Quay|410|30", "Dock|900|12", "Paint|75|2")
	check(t, []example{
		{"signs in columns of their own", newSheet().rows(100, signs, "Item||2024|||2023", "Dues|$|1,204||$|990", "Wages||(310|)||288", "Total|$|894||$|702"),
			[]string{"Item|2024|2023", "Dues|$ 1,204|$ 990", "Wages|(310)|288", "Total|$ 894|$ 702"}},
		{"a ruled column of currencies", newSheet().rows(100, xs, "Land|Sign|Rate", "Peru|$|1.0", "Malta|€|0.9").grid(100, 3, 70, 245, 315, 385),
			[]string{"Land|Sign|Rate", "Peru|$|1.0", "Malta|€|0.9"}},
		{"leaders", newSheet().rows(100, xs, "Item|2024|2023", "Dues "+strings.Repeat(".", 30)+"|990|1", "Wages"+strings.Repeat(".", 30)+"|288|2", "Coal "+strings.Repeat(". ", 19)+"|81|3"),
			[]string{"Item|2024|2023", "Dues|990|1", "Wages|288|2", "Coal|81|3"}},
		{"dots for a missing value", newSheet().rows(100, xs, "Item|2024|2023", "Dues|......|990", "Wages|12|288", "Coal|13|81"),
			[]string{"Item|2024|2023", "Dues|......|990", "Wages|12|288", "Coal|13|81"}},
		{"a typed rule", typed, []string{"Item|Cost|Days", "Quay|410|30", "Dock|900|12", "Paint|75|2"}},
		{"dashes for a missing value", newSheet().rows(100, xs, "Item|2024|2023", "Dues|----|990", "Wages|12|288", "Coal|13|81"),
			[]string{"Item|2024|2023", "Dues|----|990", "Wages|12|288", "Coal|13|81"}},
		{"errors with no heading", newSheet().rows(100, []float64{72, 200, 230, 320}, "Site|Mass||Days", "Quay|4.1|± 0.2|30", "Dock|9.0|± 0.4|12", "Mill|7.5|± 0.1|2"),
			[]string{"Site|Mass|Days", "Quay|4.1 ± 0.2|30", "Dock|9.0 ± 0.4|12", "Mill|7.5 ± 0.1|2"}},
	})
}

func TestHeaders(t *testing.T) {
	body := []string{"Dues|1204|1890|2400|3100", "Wages|3100|2880|6200|5700", "Coal|7500|8100|1500|1600"}
	years := func() *sheet { return newSheet().rows(114, xs, append([]string{"|2024|2023|2024|2023"}, body...)...) }
	spanned := func(first, second string) []string {
		return append([]string{"<2,1>|" + first + "<1,2>|" + second + "<1,2>", "2024|2023|2024|2023"}, body...)
	}
	check(t, []example{
		{"centred", years().text(255, 100, "Three months ended").text(398, 100, "Six months ended"), spanned("Three months ended", "Six months ended")},
		{"flush left over sub-headings that repeat", years().text(250, 100, "May").text(390, 100, "June").rule(70, 90, 490, 90).rule(70, 118, 490, 118).rule(70, 160, 490, 160), spanned("May", "June")},
		{"over a rule that spacers break", years().text(270, 100, "May").text(420, 100, "June").
			rule(240, 104, 290, 104).rule(293, 104, 350, 104).rule(380, 104, 430, 104).rule(433, 104, 490, 104), spanned("May", "June")},
		{"wrapped headings span nothing", newSheet().rows(100, xs, append([]string{"Item|Net\nsales|Gross\nsales|Net\ncosts|Gross\ncosts"}, body...)...),
			append([]string{"Item|Net sales|Gross sales|Net costs|Gross costs"}, body...)},
		{"an empty corner stays empty", newSheet().rows(100, xs, "|2024|2023", "Dues|1,204|990", "Wages|310|288", "Coal|75|81").rule(240, 104, 350, 104),
			[]string{"|2024|2023", "Dues|1,204|990", "Wages|310|288", "Coal|75|81"}},
	})
}

func TestRows(t *testing.T) {
	sections := []string{"Item|2024|2023", "Current assets:||", "Cash|12|13", "Stock|14|15", "Fixed assets||", "Cranes|16|17", "(Gain) on sales|18|19"}
	fields := []string{"Number:|64583", "Date:|11 March", "To pay|10.53"}
	check(t, []example{
		{"sub-headings", newSheet().rows(100, xs, sections...), sections},
		{"a wrapped label", newSheet().rows(100, xs, "Item|2024|2023", "Cash|12|13", "Dues of vessels and", "cargo|14|15", "Coal|16|17"),
			[]string{"Item|2024|2023", "Cash|12|13", "Dues of vessels and cargo|14|15", "Coal|16|17"}},
		{"a total with no label", newSheet().rows(100, xs, "Item|2024|2023", "Cash|12|13", "Coal|16|17", "|28|30", "Debt|1|2").rule(240, 132, 350, 132),
			[]string{"Item|2024|2023", "Cash|12|13", "Coal|16|17", "|28|30", "Debt|1|2"}},
		{"fields in one ruled cell", newSheet().rows(100, xs, fields...).rule(70, 90, 320, 90).rule(70, 118, 320, 118).rule(70, 132, 320, 132), fields},
		{"labels centred on their rows", newSheet().rows(100, xs, "Site|Kind|In|Out").text(72, 121, "Quay").rows(114, xs, "|Coal|1.5|2.5", "|Salt|3.5|4.5").
			text(72, 149, "Dock").rows(142, xs, "|Coal|5.5|6.5", "|Salt|7.5|8.5"),
			[]string{"Site|Kind|In|Out", "Quay<2,1>|Coal|1.5|2.5", "Salt|3.5|4.5", "Dock<2,1>|Coal|5.5|6.5", "Salt|7.5|8.5"}},
		{"a number too long for its cell", narrowCell("1,234,56", "7"), []string{"Item|Sum", "Dues|1,234,567", "Coal|12"}},
		{"two numbers in a narrow cell", narrowCell("1,234.56", "7"), []string{"Item|Sum", "Dues|1,234.56 7", "Coal|12"}},
		{"two words in a narrow cell", narrowCell("Imported", "coal"), []string{"Item|Sum", "Dues|Imported coal", "Coal|12"}},
	})
}

// narrowCell has a cell of two lines, the first of which fills it if it has eight characters.
func narrowCell(first, second string) *sheet {
	s := newSheet().rows(100, []float64{72, 152}, "Item|Sum", "Dues|"+first+"\n"+second, "Coal|12")
	for _, y := range []float64{90, 104, 129.5, 144} {
		s.rule(70, y, 194, y)
	}
	return s.rule(70, 90, 70, 144).rule(150, 90, 150, 144).rule(194, 90, 194, 144)
}

func TestAWordTooLongForItsCell(t *testing.T) {
	for tail, want := range map[string]bool{"ion": true, "Coal": false} {
		ls := newSheet().text(72, 100, "Importat").text(72, 112, tail).page().Lines
		if continuesWord(ls[0], ls[1], true) != want || continuesWord(ls[0], ls[1], false) {
			t.Errorf("%q should be joined only if it is lower case and the file keeps its spaces", tail)
		}
	}
}

func TestWhatIsATable(t *testing.T) {
	const text = "A charge that each vessel pays for\nthe use of the quay and its cranes"
	flat := strings.ReplaceAll(text, "\n", " ")
	terms := []string{"Dues|" + text, "Towage|" + text, "Pilotage|" + text}
	rising := []string{"The old harbour|3", "Dues and tolls|17", "The great storm|40", "Steam and rail|52", "The ferry years|71"}
	check(t, []example{
		{"paragraphs under a header", newSheet().rows(100, []float64{72, 150}, append([]string{"*Term|*Meaning"}, terms...)...),
			[]string{"Term|Meaning", "Dues|" + flat, "Towage|" + flat, "Pilotage|" + flat}},
		{"side headings", newSheet().rows(100, []float64{72, 150}, terms...), nil},
		{"a text and its translation", newSheet().rows(100, []float64{72, 300}, "*English|*French", text+"|"+text, text+"|"+text, text+"|"+text), nil},
		{"columns of text", newSheet().paragraph(72, 100, 12).paragraph(320, 100, 12), nil},
		{"contents", newSheet().rows(100, xs, rising...), []string{"contents"}},
		{"contents with a heading", newSheet().rows(100, xs, append([]string{"Chapter|Page"}, rising...)...), []string{"contents"}},
		{"rising amounts", newSheet().rows(100, xs, append([]string{"Book|Copies"}, rising...)...), append([]string{"Book|Copies"}, rising...)},
		{"words under a caption", newSheet().text(72, 84, "Table 2. Cargo").rows(100, xs, "Port|Cargo", "Leith|Coal", "Wick|Fish"), []string{"Port|Cargo", "Leith|Coal", "Wick|Fish"}},
		{"the same words alone", newSheet().rows(100, xs, "Port|Cargo", "Leith|Coal", "Wick|Fish"), nil},
	})
}

func TestConfidence(t *testing.T) {
	const doubtful = 0.6
	for _, test := range []struct {
		name  string
		rows  []string
		doubt bool
	}{
		{"a plain statement", amounts, false},
		{"sub-headings", []string{"Item|2024|2023", "Assets:", "Cash|12|13", "Debts:", "Loans|14|15", "Net:", "Total|1|2"}, false},
		{"thousands set apart by spaces", []string{"Item|2024|2023", "Dues|1 204|990", "Wages|310|288", "Coal|75|81"}, false},
		{"an error in brackets", []string{"Item|2024|2023", "Dues|1.5 (0.2)|990", "Wages|310|288", "Coal|75|81"}, false},
		{"two amounts in a cell", []string{"Item|2024|2023", "Dues|1.5 2.5|990", "Wages|310|288", "Coal|75|81"}, true},
		{"amounts with no heading", []string{"Item||2023", "Dues|15|990", "Wages|310|288", "Coal|75|81"}, true},
	} {
		found := newSheet().rows(100, xs, test.rows...).find(t)
		if len(found) != 1 || found[0].Table == nil {
			t.Errorf("%s: found %q", test.name, describe(found))
		} else if got := found[0].Table.Confidence; got < doubtful != test.doubt {
			t.Errorf("%s: the confidence is %v", test.name, got)
		}
	}
}

func TestStrays(t *testing.T) {
	table := document.Box{X0: 70, Y0: 50, X1: 400, Y1: 90}
	for row, want := range map[string]bool{"Total|969|783": true, "Source: the board": false, "|14": false} {
		if got := HasStrays(table, newSheet().rows(100, xs, row).page().Lines); got != want {
			t.Errorf("%q: got %v", row, got)
		}
	}
}

func TestIsAmount(t *testing.T) {
	for want, texts := range map[bool][]string{
		true:  {"7", "$ (1,204.5)", "−3%", "1 200,50 €", "—", "(84)(a)", ".54", "<0.001", "2,024", "0.31**"},
		false: {"", "$", "%", "2024", "2019/20", "12/31/2022", "4 May", "K-17", "1.", "18-29"},
	} {
		for _, text := range texts {
			if isAmount(text) != want {
				t.Errorf("isAmount(%q) is %v", text, !want)
			}
		}
	}
}

// scattered has n labels at random places, as a map has.
func scattered(n int) *sheet {
	s, random := newSheet(), rand.New(rand.NewPCG(1, 2))
	side := 60.0
	for side*side < 3600*float64(n) {
		side *= 1.01
	}
	s.bounds = document.Box{X1: side, Y1: side}
	for i := range n {
		s.text(random.Float64()*side, random.Float64()*side, fmt.Sprint("site", i))
	}
	return s
}

// ledger is one table of about n cells, and tiles is n cells in small ruled tables.
func ledger(n int) *sheet {
	s := newSheet()
	s.bounds.Y1 = 200 + pitch*float64(n/5)
	return s.rows(100, xs, slices.Repeat([]string{"Dues|12|13|14|15"}, n/5)...)
}

func tiles(n int) *sheet {
	s := newSheet()
	s.bounds.Y1 = 200 + 140*float64(n/15)
	for i := range n / 15 {
		s.rows(100+140*float64(i), xs, amounts...).grid(100+140*float64(i), 5, 70, 245, 315, 385)
	}
	return s
}

func TestLargePages(t *testing.T) {
	if found := ledger(5000).find(t); len(found) != 1 || len(found[0].Table.Rows) != 1000 {
		t.Errorf("a long table came out in %d parts", len(found))
	}
	if found := tiles(3000).find(t); len(found) != 200 {
		t.Errorf("found %d of 200 tables", len(found))
	}
	scattered(3000).find(t) // only checks that no label is lost
}

func TestCancellation(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	page := tiles(150).page()
	for _, find := range []func(context.Context, Page) ([]Found, []*lines.Line){FindRuled, FindStatements, FindAligned} {
		if found, rest := find(ctx, page); len(found) > 0 || len(rest) != len(page.Lines) {
			t.Errorf("a cancelled search found %d tables", len(found))
		}
	}
}

// BenchmarkFind should take about ten times as long for ten times the lines.
func BenchmarkFind(b *testing.B) {
	for name, draw := range map[string]func(int) *sheet{"scattered": scattered, "ledger": ledger, "tiles": tiles} {
		for _, n := range []int{2000, 20000} {
			b.Run(fmt.Sprint(name, "/", n), func(b *testing.B) {
				page := draw(n).page()
				for b.Loop() {
					rest := page
					_, rest.Lines = FindRuled(b.Context(), page)
					FindAligned(b.Context(), rest)
				}
			})
		}
	}
}

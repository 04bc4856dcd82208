package pipeline_test

import (
	"fmt"
	"strings"
	"testing"

	"vlmocr/document"
	"vlmocr/internal/testutil/pdftest"
	"vlmocr/output"
)

// digitWidth is that of Helvetica's digits at 10 points.
const digitWidth = 5.56

func TestRevisionsNeverFuse(t *testing.T) {
	// The lines count digits from the start of the number.
	type line struct{ from, to, y float64 }
	strike, underline := func(from, to float64) line { return line{from, to, 297} }, func(from, to float64) line { return line{from, to, 301.2} }
	for name, test := range map[string]struct {
		digits string
		lines  []line
		want   string
	}{
		"replaced":            {"3014", []line{strike(0, 2), underline(2, 4)}, "~~30~~ 14"},
		"inserted first":      {"1430", []line{underline(0, 2), strike(2, 4)}, "14 ~~30~~"},
		"no underline":        {"3014", []line{strike(0, 2)}, "~~30~~ 14"},
		"part of a number":    {"202456", []line{strike(3, 4), underline(4, 5)}, "~~20246~~ 20256"},
		"digit deleted":       {"1500", []line{strike(1, 2)}, "~~1500~~ 100"},
		"only underlined":     {"3014", []line{underline(2, 4)}, "3014"},
		"line runs on":        {"3014", []line{strike(2, 40)}, "3014"},
		"bar within a letter": {"3014", []line{strike(1.2, 1.8)}, "3014"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			pdf := pdftest.New()
			p := pdf.Page().Lines(72, 300, "Within").Lines(103, 300, test.digits+" days.")
			for _, l := range test.lines {
				p.Rule(103+l.from*digitWidth, l.y, 103+l.to*digitWidth, l.y)
			}
			c := convertPDF(t, pdf)
			c.is("Within " + test.want + " days.")
			if got, want := c.encode(output.Text, output.Options{}), strings.ReplaceAll(test.want, "~", ""); !strings.Contains(got, want) {
				t.Errorf("the plain text %q lacks %q", got, want)
			}
		})
	}
}

func TestOverflowingCellsStayApart(t *testing.T) {
	const long = "Bills 1111 2222 3333 4444 5555 6666"
	for name, cut := range map[string]func(p *pdftest.Page, y float64){
		"clipped": func(p *pdftest.Page, y float64) { p.Raw("q 130 0 90 792 re W n").Lines(132, y, long).Raw("Q") },
		"covered": func(p *pdftest.Page, y float64) { p.Lines(132, y, long).Fill("1 1 1", 220, y-10, 340, y+3) },
	} {
		t.Run(name, func(t *testing.T) {
			pdf := pdftest.New()
			xs := []float64{72, 132, 221, 290}
			p := pdf.Page().Row(200, xs, "Date", "Particulars", "Debit", "Credit").Row(214, xs, "2 May", "Rent", "10500", "7").Row(228, xs, "3 May")
			cut(p, 228)
			p.Row(228, xs[2:], "98765", "8").Row(242, xs, "4 May", "Coal", "20600", "9")
			convertPDF(t, pdf).has("| 3 May | Bills 1111 2222 3333 | 98765 | 8 |")
		})
	}
}

func TestFillBehindTheNextWordsCutsNothing(t *testing.T) {
	pdf := pdftest.New()
	pdf.Page().Lines(72, 300, "We paid 1000").Fill("1 1 1", 128, 291, 300, 303).Lines(133.15, 300, "0 in May and the rest in June.")
	convertPDF(t, pdf).has("in May and the rest in June.")
}

func TestShadowsComeOnce(t *testing.T) {
	const text = "Bill 1100 is still due."
	for _, shift := range [][2]float64{{2.2, 0}, {2, 2}, {0, 3}} {
		pdf := pdftest.New()
		pdf.Page().Raw("0.6 g").Lines(72+shift[0], 300+shift[1], text).Raw("0 g").Lines(72, 300, text)
		convertPDF(t, pdf).is(text)
	}
	pdf := pdftest.New()
	pdf.Page().Lines(72, 300, text).Lines(72, 310, text)
	if got := convertPDF(t, pdf).markdown; strings.Count(got, text) != 2 {
		t.Errorf("a line that is printed twice gives %q", got)
	}
}

func TestLetterSpacing(t *testing.T) {
	tracked := func(points float64, text string) string { return fmt.Sprintf("%g Tc %s 0 Tc ", points, plain(text)) }
	for want, drawn := range map[string]string{
		"THE END OF IT":               tracked(3, "THE") + "[-700] TJ " + tracked(3, "END") + "[-700] TJ " + tracked(3, "OF") + "[-700] TJ " + tracked(3, "IT"),
		"ANNUAL REPORT 2024":          tracked(10, "ANNUAL REPORT 2024"),
		"WORK PLANNED":                plain("W O R K   P L A N N E D"),
		"It is very important to go.": plain("It is ") + tracked(2.5, "very important") + plain(" to go."),
		"Stalls A B C D E are let.":   plain("Stalls A B C D E are let."),
		"Days M T W T F S S":          plain("Days M T W T F S S"),
		"Answers Y N Y N Y":           plain("Answers Y N Y N Y"),
		"Bases G A T T A C A":         plain("Bases G A T T A C A"),
		"Digits 2 0 2 4 1":            plain("Digits 2 0 2 4 1"),
		"Lead in a can":               "/Helvetica 10 Tf [(Lea)-80(d i)-80(n a can)] TJ",
		"y ~ a + x":                   "/Courier 10 Tf [(y)-600(~)-600(a)-600(+)-600(x)] TJ",
		"A 1 B 2 C 3":                 "/Helvetica 10 Tf [(A)-280(1)-280(B)-280(2)-280(C)-280(3)] TJ",
		"Sum a + b = c o":             plain("Sum a + b = c o"),
	} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			pdf := pdftest.New()
			pdf.Page().Raw("BT 72 500 Td %s ET", drawn)
			convertPDF(t, pdf).has(want)
		})
	}
}

func TestSmallCapitalsAreNoSubscripts(t *testing.T) {
	small := func(rise float64, text string) string {
		return fmt.Sprintf("%g Ts %s 0 Ts ", rise, pdftest.Show(pdftest.Regular, 7.5, text))
	}
	pdf := pdftest.New()
	pdf.Page().Raw("BT 72 500 Td %s ET", plain("Both J")+small(0, "OHN AND ")+plain("M")+small(0, "ARY")+plain(" measured the supply, V")+small(-2, "DD")+plain("."))
	convertPDF(t, pdf).is("Both JOHN AND MARY measured the supply, V<sub>DD</sub>.")
}

func TestIndicAndThaiOrder(t *testing.T) {
	for drawn, want := range map[string]string{
		"िकसान का पिरवार": "किसान का परिवार",
		"िस्थित और शिक्त": "स्थिति और शक्ति",
		"েকান েদেশ":       "কোন দেশে",
		"ெமாழி ேபசும்":    "மொழி பேசும்",
		"นํ้าทํางาน ผู้":  "น้ำทำงาน ผู้",
		"ก\u0e49\u0e38ง":  "ก\u0e38\u0e49ง",
		// Text that is in logical order stays so.
		"किसान की शक्ति": "किसान की शक्ति",
		"เป็นไป":         "เป็นไป",
	} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			pdf := pdftest.New()
			codeFont{name: "Indic", means: itself}.add(pdf, drawn).draw(pdf.Page(), 72, 300, drawn)
			convertPDF(t, pdf).is(want)
		})
	}
}

func TestNumbersInRightToLeftText(t *testing.T) {
	word := mirrored("تاریخ")
	at := func(x float64, text string) func(codeFont, *pdftest.Page) {
		return func(f codeFont, p *pdftest.Page) { f.draw(p, x, 300, text) }
	}
	for name, pieces := range map[string][]func(codeFont, *pdftest.Page){
		"from the left":  {at(200, "1403/09/19"), at(253, word)},
		"from the right": {at(253, word), at(238.92, "19"), at(236.14, "/"), at(225.02, "09"), at(222.24, "/"), at(200, "1403")},
		"slashes last":   {at(200, "1403"), at(225.02, "09"), at(238.92, "19"), at(253, word), at(222.24, "/"), at(236.14, "/")},
	} {
		t.Run(name, func(t *testing.T) {
			pdf := pdftest.New()
			font, p := codeFont{name: "Naskh", means: itself}.add(pdf, word, "1403/9"), pdf.Page()
			for _, draw := range pieces {
				draw(font, p)
			}
			convertPDF(t, pdf).is("تاریخ 1403/09/19")
		})
	}
	pdf := pdftest.New()
	line := mirrored("است") + " )%25 " + mirrored("سود (حدود")
	codeFont{name: "Naskh", means: itself}.add(pdf, line).draw(pdf.Page(), 200, 300, line)
	convertPDF(t, pdf).is("سود (حدود 25%) است")
}

func TestRubyFollowsItsWord(t *testing.T) {
	const text, reading = "町の図書館は九時に開きます。", "としょかん"
	for rise, want := range map[float64]string{10: "町の図書館（としょかん）は九時に開きます。", 20: text} {
		pdf := pdftest.New()
		font, p := codeFont{name: "Mincho", means: itself}.add(pdf, text, reading), pdf.Page()
		font.draw(p, 72, 300, text)
		p.Raw("BT 0.5 0 0 0.5 94.5 %g Tm %s ET", 492+rise, font.show(reading))
		c := convertPDF(t, pdf)
		c.has(want)
		c.has(reading)
	}
}

func TestVerticalTextPlacedGlyphByGlyph(t *testing.T) {
	columns := []string{"市場は来月から開きま", "す。店を出す人は名前", "を書く。"}
	draw := func(pitch float64, columns []string, rowByRow bool) converted {
		pdf := pdftest.New()
		font, p := codeFont{name: "Mincho", means: itself}.add(pdf, columns...), pdf.Page()
		for n := range 10 * len(columns) {
			column, row := n/10, n%10
			if rowByRow {
				column, row = n%len(columns), n/len(columns)
			}
			if chars := []rune(columns[column]); row < len(chars) {
				font.draw(p, 400-17*float64(column), 200+pitch*float64(row), string(chars[row]))
			}
		}
		return convertPDF(t, pdf)
	}
	draw(10, columns, false).is(strings.Join(columns, ""))
	draw(10, columns, true).is(strings.Join(columns, ""))
	// One character in each row of a table is no vertical line.
	for _, b := range draw(14, []string{"男女男男女"}, false).Pages[0].Blocks {
		if b.Look.Turn != document.Turn(0) {
			t.Errorf("%q is taken for vertical text", b.PlainText())
		}
	}
}

func TestGraveAsAnOpeningQuote(t *testing.T) {
	const text = "in the \u0300stable' release, voila\u0300 tout"
	pdf := pdftest.New()
	codeFont{name: "Quoting", means: itself}.add(pdf, text).draw(pdf.Page(), 72, 200, text)
	convertPDF(t, pdf).block("in the `stable' release, voilà tout")
}

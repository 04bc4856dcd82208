package pipeline_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/sfnt"

	"vlmocr/document"
	"vlmocr/internal/testutil/pdftest"
)

func plain(text string) string { return pdftest.Show(pdftest.Regular, 10, text) + " " }

// mappedGlyph is a code of a one-byte font, with its width and what ToUnicode says of it.
type mappedGlyph struct {
	code, width int
	means       string
}

// showMapped declares a font that has one glyph, and returns the operators that draw it.
func showMapped(pdf *pdftest.PDF, name string, g mappedGlyph) string {
	cmap := pdf.Stream("", fmt.Sprintf("begincmap 1 begincodespacerange <00> <FF> endcodespacerange 1 beginbfchar <%02X> <%s> endbfchar endcmap", g.code, pdftest.UTF16(g.means)))
	descriptor := pdf.Object("<</Type/FontDescriptor/FontName/%s/Flags 4/FontBBox[0 -200 1000 800]/FontFile2 %d 0 R>>", name, pdf.Stream("", string(goregular.TTF)))
	pdf.Font("Mapped", fmt.Sprintf("/Subtype/TrueType/BaseFont/%s/FirstChar %d/LastChar %[2]d/Widths[%d]/FontDescriptor %d 0 R/ToUnicode %d 0 R", name, g.code, g.width, descriptor, cmap))
	return fmt.Sprintf("/Mapped 10 Tf <%02X> Tj ", g.code)
}

func TestSymbolFontsAreReadByWhatTheyDraw(t *testing.T) {
	for _, test := range []struct {
		font  string
		glyph mappedGlyph
		want  string
	}{
		{"SymbolMT", mappedGlyph{'m', 576, "m"}, "μ"},
		{"SymbolMT", mappedGlyph{'W', 768, "\uf057"}, "Ω"},
		{"Symbol", mappedGlyph{0xB3, 549, "³"}, "≥"},
		{"Symbol", mappedGlyph{0xA3, 549, "£"}, "≤"},
		{"Symbol", mappedGlyph{0xD7, 250, "×"}, "⋅"},
		{"CIDFont+F3", mappedGlyph{'m', 576, "m"}, "μ"},
		{"CIDFont+F3", mappedGlyph{0xB1, 549, "\uf0b1"}, "±"},
		{"Wingdings-Regular", mappedGlyph{0xFC, 786, "ü"}, "✓"},
		{"Wingdings", mappedGlyph{'J', 843, "\uf04a"}, "☺"},
		{"Wingdings2", mappedGlyph{'P', 786, "\uf050"}, "✓"},
		{"Wingdings#202", mappedGlyph{'R', 891, "R"}, "[x]"},
		{"Wingdings2", mappedGlyph{0xA3, 891, "\uf0a3"}, "[ ]"},
		{"ZapfDingbats", mappedGlyph{'8', 677, "8"}, "✗"},
		{"EuroSans-Regular", mappedGlyph{'e', 750, "e"}, "€"},
		{"RupeeForadian", mappedGlyph{'`', 550, "`"}, "₹"},
		// These are what they say.
		{"Symbol", mappedGlyph{0xB4, 549, "×"}, "×"},
		{"Symbol", mappedGlyph{'m', 576, "µ"}, "µ"},
		{"SegoeUISymbol", mappedGlyph{'m', 861, "m"}, "m"},
		{"BrandSymbolText", mappedGlyph{'m', 833, "m"}, "m"},
		{"CIDFont+F3", mappedGlyph{'m', 600, "m"}, "m"},
		{"CIDFont+F3", mappedGlyph{'a', 631, "a"}, "a"},
		{"CIDFont+F3", mappedGlyph{'R', 722, "R"}, "R"},
		{"Eurostile", mappedGlyph{'e', 550, "e"}, "e"},
	} {
		t.Run(test.font+" "+test.glyph.means, func(t *testing.T) {
			t.Parallel()
			pdf := pdftest.New()
			pdf.Page().Raw("BT 72 500 Td %s ET", plain("The sign ")+showMapped(pdf, test.font, test.glyph)+plain(" is printed here."))
			c := convertPDF(t, pdf)
			c.is("The sign " + test.want + " is printed here.")
			c.statuses(document.StatusOK)
		})
	}
}

// drawWithGlyphs draws text with a real font's own glyphs. means gives what ToUnicode says
// of a character, or "" to leave it out.
func drawWithGlyphs(pdf *pdftest.PDF, program []byte, text string, means func(rune) string) {
	typeface, _ := sfnt.Parse(goregular.TTF)
	var codes, widths, mappings strings.Builder
	for _, c := range text {
		id, _ := typeface.GlyphIndex(nil, c)
		advance, _ := typeface.GlyphAdvance(nil, id, 1000<<6, font.HintingNone)
		fmt.Fprintf(&codes, "%04X", id)
		fmt.Fprintf(&widths, "%d[%d]", id, advance.Round())
		if means(c) != "" {
			fmt.Fprintf(&mappings, "1 beginbfchar <%04X> <%s> endbfchar\n", id, pdftest.UTF16(means(c)))
		}
	}
	descriptor := pdf.Object("<</Type/FontDescriptor/FontName/Body/Flags 4/FontBBox[0 -200 1000 800]/FontFile2 %d 0 R>>", pdf.Stream("", string(program)))
	pdf.Font("Body", fmt.Sprintf("/Subtype/Type0/BaseFont/Body/Encoding/Identity-H/ToUnicode %d 0 R/DescendantFonts[<</Type/Font/Subtype/CIDFontType2/BaseFont/Body"+
		"/CIDSystemInfo<</Registry(Adobe)/Ordering(Identity)/Supplement 0>>/FontDescriptor %d 0 R/W[%s]>>]",
		pdf.Stream("", "begincmap 1 begincodespacerange <0000> <FFFF> endcodespacerange\n"+mappings.String()+"endcmap"), descriptor, widths.String()))
	pdf.Page().Raw("BT 72 500 Td /Body 10 Tf <%s> Tj ET", codes.String())
}

func TestUnmappedGlyphs(t *testing.T) {
	// With these tables renamed, only a glyph's shape tells what it is.
	nameless := bytes.Replace(bytes.Replace(goregular.TTF, []byte("post"), []byte("posu"), 1), []byte("cmap"), []byte("cmaq"), 1)
	const ligatures = "The ofﬁce of the mill is reﬁtted on a ﬂat site."
	const spelled = "The office of the mill is refitted on a flat site."
	for name, test := range map[string]struct {
		program          []byte
		text, lost, want string
		means            string
		status           document.Status
	}{
		"named ligatures":          {goregular.TTF, ligatures, "ﬁﬂ", spelled, "", document.StatusOK},
		"nameless ligatures":       {nameless, ligatures, "ﬁﬂ", spelled, "", document.StatusOK},
		"ligature mapped to digit": {nameless, ligatures, "ﬁ", spelled, "9", document.StatusOK},
		"real digit in a word":     {nameless, "The file is of9ce, if filled.", "", "The file is of9ce, if filled.", "", document.StatusOK},
		"unknown letter":           {nameless, "The flat fills the Straße again.", "ß", "The flat fills the Stra\ufffde again.", "", document.StatusDegraded},
		"unknown sign":             {nameless, "The level is ≤ 0.05 in all.", "≤", "The level is \ufffd 0.05 in all.", "", document.StatusDegraded},
		"unknown space":            {nameless, "It is 5\u00a0kg in all.", "\u00a0", "It is 5 kg in all.", "", document.StatusOK},
		"unknown icon":             {nameless, "Write to ¶ the office.", "¶", "Write to \ufffd the office.", "", document.StatusOK},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			pdf := pdftest.New()
			drawWithGlyphs(pdf, test.program, test.text, func(c rune) string {
				if strings.ContainsRune(test.lost, c) {
					return test.means
				}
				return string(c)
			})
			c := convertPDF(t, pdf)
			c.has(test.want)
			c.statuses(test.status)
		})
	}
}

func TestDrawnBoxesKeepTheirState(t *testing.T) {
	// Each is drawn in a square of 9 points at the origin.
	const (
		square = "0.6 w 0 0 9 9 re S "
		sides  = "0 0 9 .5 re f 0 8.5 9 .5 re f 0 0 .5 9 re f 8.5 0 .5 9 re f "
		ring   = "0 0 9 9 re .6 .6 7.8 7.8 re f* "
		circle = "0.6 w 9 4.5 m 9 7 7 9 4.5 9 c 2 9 0 7 0 4.5 c 0 2 2 0 4.5 0 c 7 0 9 2 9 4.5 c S "
		cross  = "0 0 m 9 9 l 0 9 m 9 0 l S "
		tick   = "1 w 1.5 4.5 m 3.7 2 l 7.5 7.5 l S "
	)
	const checked = "Insured? [ ] Yes [x] No"
	for name, test := range map[string]struct{ first, second, want string }{
		"cross":          {square, square + cross, checked},
		"tick":           {sides, sides + tick, checked},
		"long tick":      {ring, ring + "1 w 1 5 m 4 1.5 l 12 12 l S", checked},
		"white on blue":  {square, "0 0.4 1 rg 0 0 9 9 re f 1 G " + tick, checked},
		"blot":           {square, square + "2 2 5 5 re f", checked},
		"typed X":        {square, square + "BT 1.2 1 Td " + plain("X") + "ET", checked},
		"radio buttons":  {circle, circle + "7 4.5 m 7 5.9 5.9 7 4.5 7 c 3.1 7 2 5.9 2 4.5 c 2 3.1 3.1 2 4.5 2 c 5.9 2 7 3.1 7 4.5 c f", checked},
		"both empty":     {square, square, "Insured? [ ] Yes [ ] No"},
		"tick and cross": {tick, "1 w " + cross, "Insured? ✓ Yes ✗ No"},
		"legend":         {square, "1 0 0 rg 0 0 9 9 re f", "Insured? Yes No"},
		"round bullets":  {circle, circle, "Insured? Yes No"},
		"chevrons":       {"1 w 0 7 m 4.5 2 l 9 7 l S", "1 w 2 0 m 7 4.5 l 2 9 l S", "Insured? Yes No"},
		"plus and minus": {square + "2 4.5 m 7 4.5 l 4.5 2 m 4.5 7 l S", square + "2 4.5 m 7 4.5 l S", "Insured? Yes No"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			pdf := pdftest.New()
			pdf.Page().Row(300, []float64{72, 131, 167}, "Insured?", "Yes", "No").
				Raw("q 1 0 0 1 118 491 cm %s Q q 1 0 0 1 154 491 cm %s Q", test.first, test.second)
			if got := strings.Join(strings.Fields(convertPDF(t, pdf).markdown), " "); got != test.want {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}

func TestDrawnTicksInCells(t *testing.T) {
	pdf := pdftest.New()
	p := pdf.Page().Grid(200, []float64{72, 200, 280, 360}, []string{"Site", "Water", "Power"}, []string{"Mill"}, []string{"Quay"})
	p.Raw("0 0.5 0 rg 230 565 m 233 561 l 240 569 l 239 570 l 233 563.5 l 231 566 l f")
	p.Raw("1.5 w 310 543 m 317 550 l 310 550 m 317 543 l S")
	convertPDF(t, pdf).is("| Site | Water | Power |", "| --- | --- | --- |", "| Mill | ✓ |  |", "| Quay |  | ✗ |")
}

func TestMarkersOfAPlotAreNoSigns(t *testing.T) {
	pdf := pdftest.New()
	p := pdf.Page().Lines(72, 200, prose...).Lines(420, 400, "measured").Lines(420, 420, "expected")
	marks := func(x, y int) {
		p.Raw("0.6 w %d %d m %d %d l %[1]d %[4]d m %[3]d %[2]d l S %[1]d %[5]d 6 6 re S", x, y, x+6, y+6, y-20)
	}
	marks(410, 392)
	for i := range 8 {
		marks(100+35*i, 150+17*i)
	}
	convertPDF(t, pdf).lacks("✗", "[ ]")
}

func TestTickPrintedOverABoxCharacter(t *testing.T) {
	pdf := pdftest.New()
	box := showMapped(pdf, "Signs", mappedGlyph{'b', 900, "□"})
	pdf.Page().Raw("BT 72 500 Td %s ET", plain("Agreed: ")+box+plain(" Yes ")+box+"/Helvetica 10 Tf [780(X)-113] TJ "+plain(" No"))
	convertPDF(t, pdf).is("Agreed: [ ] Yes [x] No")
}

func TestPiecesOfDrawingsAreNoText(t *testing.T) {
	for name, want := range map[string]string{"ABCDEF+LCIRCLE10": "The frame .", "Outline10": "The frame ok."} {
		pdf := pdftest.New()
		font := codeFont{name: name, means: itself}.add(pdf, "ok")
		pdf.Page().Raw("BT 72 500 Td %s %s %s ET", pdftest.Show(pdftest.Regular, 10, "The frame "), font.show("ok"), pdftest.Show(pdftest.Regular, 10, "."))
		convertPDF(t, pdf).is(want)
	}
}

package pipeline_test

import (
	"context"
	"fmt"
	"image"
	"math"
	"strings"
	"testing"

	"vlmocr/document"
	"vlmocr/input"
	"vlmocr/internal/testutil/pdftest"
	"vlmocr/output"
)

const sentence = "The quick millwright will judge every box of wheat for the village market"

func TestGarbledFontCostsOnlyItsOwnLine(t *testing.T) {
	shifted := func(c rune) rune { return c - 29 }
	for name, font := range map[string]codeFont{
		"no map": {name: "Shifted", code: shifted},
		"wrong map": {name: "Mismapped", means: func(c rune) string {
			if c == ' ' {
				return " "
			}
			return string(shifted(c))
		}},
	} {
		t.Run(name, func(t *testing.T) {
			pdf := pdftest.New()
			font.add(pdf, sentence).draw(pdf.Page().Lines(72, 200, prose...), 72, 300, sentence)
			c := convertPDF(t, pdf)
			c.statuses(document.StatusDegraded)
			if _, text, _ := strings.Cut(c.markdown, "-->\n\n"); text != proseText+"\n" {
				t.Errorf("the Markdown has more or less than the trusted text:\n%q", c.markdown)
			}
			if last := c.Pages[0].Blocks[1]; last.Omitted != document.OmitGarbled || last.Doubt != document.DoubtGarbled {
				t.Errorf("the garbled line is %+v", last)
			}
		})
	}
}

func TestArabicTatweelMappedToALetter(t *testing.T) {
	line := strings.TrimSpace(strings.Repeat("كتـــاب جديد في المدرسة ", 3))
	for stroke, want := range map[string]document.Status{"ـ": document.StatusOK, "و": document.StatusDegraded} {
		pdf := pdftest.New()
		font := codeFont{name: "Naskh", means: func(c rune) string { return strings.ReplaceAll(string(c), "ـ", stroke) }}.add(pdf, line)
		page := pdf.Page().Lines(72, 200, prose...)
		for i := range 3 {
			font.draw(page, 72, float64(300+12*i), mirrored(line))
		}
		convertPDF(t, pdf).statuses(want)
	}
}

func TestUnprintedSoftHyphenIsLeftOut(t *testing.T) {
	pdf := pdftest.New()
	mayBreak := " /Span<</ActualText<FEFF00AD>>>BDC " + plain(" ") + " EMC [278] TJ "
	pdf.Page().Raw("BT 72 500 Td %s ET", plain("these ")+mayBreak+plain("distri")+mayBreak+plain("butions differ"))
	convertPDF(t, pdf).is("these distributions differ")
}

func TestCodesThatAreUnicodeAreRead(t *testing.T) {
	pdf := pdftest.New()
	codeFont{name: "Plain"}.add(pdf, sentence).draw(pdf.Page(), 72, 300, sentence)
	c := convertPDF(t, pdf)
	c.statuses(document.StatusOK)
	c.is(sentence)
}

func TestPartNumbersAreNotGarbled(t *testing.T) {
	pdf := pdftest.New()
	const codes = "Btg2 3Btg3 XK7R2 PLC9X HTML XSLT SMTP MW4L1 will fit"
	pdf.Page().Lines(72, 300, codes)
	convertPDF(t, pdf).is(codes)
}

func TestLigaturesInASecondFont(t *testing.T) {
	pdf := pdftest.New()
	expert := codeFont{name: "Expert", means: itself}.add(pdf, "ﬃﬄ")
	pdf.Page().Raw("BT 72 500 Td %s ET", plain("o")+expert.show("ﬃ")+plain("ce a")+expert.show("ﬃ")+plain("nity wa")+expert.show("ﬄ")+plain("e"))
	convertPDF(t, pdf).is("office affinity waffle")
}

func TestLigatureMappedToOneLetter(t *testing.T) {
	const text = "a signiﬁcant if ﬂat leaf"
	pdf := pdftest.New()
	means := func(c rune) string { return strings.NewReplacer("ﬁ", "i", "ﬂ", "l").Replace(string(c)) }
	codeFont{name: "Lossy", means: means}.add(pdf, text).draw(pdf.Page(), 72, 300, text)
	convertPDF(t, pdf).is("a significant if flat leaf")
}

func TestSmallCapitalsAreNoLigatures(t *testing.T) {
	// The capitals' wider glyphs stand for small letters, as small capitals do.
	const text = "COLLECTION of fine local lace"
	pdf := pdftest.New()
	codeFont{name: "Caps", means: func(c rune) string { return strings.ToLower(string(c)) }}.add(pdf, text).draw(pdf.Page(), 72, 300, text)
	convertPDF(t, pdf).is("collection of fine local lace")
}

func TestOverprintedTextComesOnce(t *testing.T) {
	pdf := pdftest.New()
	p := pdf.Page()
	for i := range 3 {
		p.Text(pdftest.Regular, 10, 72+0.3*float64(i), 200, "Harbour Accounts")
	}
	p.Lines(72, 230, "The bookkeeper filled 1100 pages.")
	convertPDF(t, pdf).is("# Harbour Accounts", "", "The bookkeeper filled 1100 pages.")
}

func TestOnlyVisibleTextIsKept(t *testing.T) {
	pdf := pdftest.New()
	p := pdf.Page().Lines(72, 200, "Plain words stay.")
	p.Raw("q 3 Tr").Lines(72, 250, "no ink at all").Raw("Q")
	p.Raw("q 1 g").Lines(72, 300, "white on white").Raw("Q")
	p.Fill("1 0 0", 60, 335, 300, 360).Raw("q 1 0 0 rg").Lines(72, 350, "red on red").Raw("Q")
	p.Lines(72, 400, "under a box").Fill("0 0 0", 60, 385, 300, 410)
	p.Raw("q 0 0 10 10 re W n").Lines(72, 450, "outside the clip").Raw("Q")
	p.Fill("0 0 0.4", 60, 485, 400, 510).Raw("q 1 g").Lines(72, 500, "White on blue stays.").Raw("Q")
	p.Lines(72, 550, "Words under a highlight stay.").Raw("q /Faint gs").Fill("1 1 0", 60, 535, 400, 560).Raw("Q")
	c := convertPDF(t, pdf)
	c.is("Plain words stay.", "", "White on blue stays.", "", "Words under a highlight stay.")
	c.omits("no ink at all", document.OmitInvisible)
	c.omits("white on white", document.OmitNoContrast)
	c.omits("red on red", document.OmitNoContrast)
	c.omits("under a box", document.OmitCovered)
	c.omits("outside the clip", document.OmitClipped)
}

func TestOldOCRLayer(t *testing.T) {
	misread := []string{"Th3 h4rb0ur b0a1d rn3t 0ii tb3 f1r5t M0nd4y", "0f 3a(h m0n7h 1n th3 r00m a80v3 7h3 cu570m5"}
	for _, mode := range []int{3, 0} {
		draw := func(lines []string) *pdftest.PDF {
			pdf := pdftest.New()
			pdf.Page().Raw("q %d Tr", mode).Lines(72, 200, lines...).Raw("Q").Image(pdftest.Scan(50, prose...), 0, 0, pdftest.Width, pdftest.Height)
			return pdf
		}
		t.Run(fmt.Sprint("good, mode ", mode), func(t *testing.T) {
			c := convertPDF(t, draw(prose))
			c.statuses(document.StatusOK)
			c.is(proseText)
		})
		t.Run(fmt.Sprint("poor, mode ", mode), func(t *testing.T) {
			c := convertPDF(t, draw(misread))
			c.statuses(document.StatusDegraded)
			if doubt := c.block("h4rb0ur").Doubt; doubt != document.DoubtOldOCR || strings.Count(c.markdown, "h4rb0ur") != 1 {
				t.Errorf("doubt %q in:\n%s", doubt, c.markdown)
			}
		})
	}
}

func TestCrookedOCRLayerKeepsItsLines(t *testing.T) {
	pdf := pdftest.New()
	p := pdf.Page().Image(pdftest.Scan(50, prose...), 0, 0, pdftest.Width, pdftest.Height)
	p.Raw("3 Tr 0.9976 -0.0698 0.0698 0.9976 -20 20 cm").Lines(72, 200, prose...)
	convertPDF(t, pdf).is(proseText)
}

func TestType3Font(t *testing.T) {
	pdf := pdftest.New()
	// Its em is 100 units of text space, as in the bitmap fonts of old TeX files.
	glyph := pdf.Stream("", "50 0 0 0 40 60 d1 0 0 40 60 re f")
	var procs, names string
	for c := 'a'; c <= 'z'; c++ {
		procs, names = procs+fmt.Sprintf("/%c %d 0 R", c, glyph), names+"/"+string(c)
	}
	pdf.Font("Bitmap", fmt.Sprintf("/Subtype/Type3/FontMatrix[1 0 0 1 0 0]/FontBBox[0 0 50 80]/FirstChar 97/LastChar 122/Widths[%s]/CharProcs<<%s>>/Encoding<</Differences[97%s]>>",
		strings.Repeat("50 ", 26), procs, names))
	pdf.Page().Raw("BT 72 500 Td /Bitmap 0.1 Tf [(drawn)-30000(by)-30000(hand)] TJ 0 -12 Td [(in)-30000(two)-30000(lines)] TJ ET")
	convertPDF(t, pdf).is("drawn by hand in two lines")
}

func TestScansWithoutAReader(t *testing.T) {
	pdf := pdftest.New()
	pdf.ScanPage(50, prose...).Lines(400, 400, "Received 3 May")
	pdf.ScanPage(50, prose...)
	pdf.Page().Lines(72, 200, prose...)
	pdf.Page()
	c := convertPDF(t, pdf)
	c.statuses(document.StatusDegraded, document.StatusFailed, document.StatusOK, document.StatusBlank)
	c.has("Received 3 May", "<!-- page 2 failed: the page is a scan", proseText)
}

func TestRightToLeft(t *testing.T) {
	hebrew := mirrored("ספרים") + " 1948 " + mirrored("הספרייה קנתה")
	// Shaped forms of the Arabic for "book" and "page".
	arabic := "\uFE94\uFEA4\uFED4\uFEBB 250 \uFE8F\uFE8E\uFE98\uFEDB"
	cells := [][]string{{"שם", "עיר", "גיל"}, {"דנה", "חיפה", "31"}, {"יואב", "אילת", "45"}}
	pdf := pdftest.New()
	font := codeFont{name: "Semitic", means: itself}.add(pdf, hebrew, arabic, fmt.Sprint(cells))
	p := pdf.Page()
	font.draw(p, 300, 200, hebrew)
	font.draw(p, 350, 240, arabic)
	p.Grid(300, []float64{200, 280, 360, 440}, nil, nil, nil)
	for r, row := range cells {
		for c, cell := range row {
			if cell[0] > '9' {
				cell = mirrored(cell)
			}
			font.draw(p, 370-80*float64(c), 313+18*float64(r), cell)
		}
	}
	convertPDF(t, pdf).is("הספרייה קנתה 1948 ספרים", "", "كتاب 250 صفحة", "",
		"| שם | עיר | גיל |", "| --- | --- | --- |", "| דנה | חיפה | 31 |", "| יואב | אילת | 45 |")
}

func TestVerticalColumns(t *testing.T) {
	columns := []string{"一番目の列は右にあり", "二番目の列がそれに続", "き三番目で終わる。"}
	pdf := pdftest.New()
	font := codeFont{name: "Mincho", means: itself, vertical: true}.add(pdf, columns...)
	p := pdf.Page()
	for _, i := range []int{2, 0, 1} {
		font.draw(p, 400-15*float64(i), 200, columns[i])
	}
	convertPDF(t, pdf).is(strings.Join(columns, ""))
}

func TestRotationChangesOnlyTheBoxes(t *testing.T) {
	// The table stands at 72,200 to 272,254 before the page is turned.
	for degrees, want := range map[int]document.Box{
		0: {X0: 72, Y0: 200, X1: 272, Y1: 254}, 90: {X0: 538, Y0: 72, X1: 592, Y1: 272},
		180: {X0: 340, Y0: 538, X1: 540, Y1: 592}, 270: {X0: 200, Y0: 340, X1: 254, Y1: 540},
	} {
		pdf := pdftest.New()
		p := pdf.Page().Grid(200, []float64{72, 172, 272}, []string{"Site", "Count"}, []string{"Mill", "007"}, []string{"Quay", "-3.2"})
		p.Lines(72, 300, prose...).Entries = fmt.Sprint("/Rotate ", degrees)
		c := convertPDF(t, pdf)
		c.is("| Site | Count |", "| --- | --- |", "| Mill | 007 |", "| Quay | -3.2 |", "", proseText)
		if got := c.block("Mill").Box; !want.Grow(1).Contains(got) || !got.Grow(1).Contains(want) {
			t.Errorf("at %d degrees the box is %v, want %v", degrees, got, want)
		}
	}
}

func TestCropBoxFramesWordsAndPixels(t *testing.T) {
	pdf := pdftest.New()
	p := pdf.Page().Raw("BT -80 300 Td %s ET BT 100 300 Td %s ET", pdftest.Show(pdftest.Regular, 10, "trimmed"), pdftest.Show(pdftest.Bold, 10, "HHHH."))
	p.Entries = "/MediaBox[-100 -100 500 700]/CropBox[20 0 450 600]"
	path := pdf.File(t)
	c := convertFile(t, path)
	c.omits("trimmed", document.OmitClipped)
	box := c.block("HHHH").Box
	if math.Abs(box.X0-80) > 0.1 || math.Abs(box.Y1-302) > 0.1 || c.Pages[0].Width != 430 {
		t.Errorf("the word is at %v on a page %v wide", box, c.Pages[0].Width)
	}

	opener := input.NewOpener(input.Options{})
	defer opener.Close()
	file, err := opener.Open(context.Background(), path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	page := document.NewPage(1)
	if err := file.ReadPage(context.Background(), page); err != nil {
		t.Fatal(err)
	}
	ink := func(region document.Box) (sum int) {
		img, err := page.Pixels.Render(context.Background(), page.View(region, 72, 1<<20))
		if err != nil {
			t.Fatal(err)
		}
		for _, v := range img.(*image.Gray).Pix {
			sum += 255 - int(v)
		}
		return sum
	}
	if crop, whole := ink(box), ink(page.Bounds()); whole == 0 || math.Abs(float64(crop)/float64(whole)-1) > 0.1 {
		t.Errorf("the word's box holds %d of the page's %d ink", crop, whole)
	}
}

func TestFilledForm(t *testing.T) {
	pdf := pdftest.New()
	pdf.Catalog = "/AcroForm<</Fields[]/NeedAppearances true/DA(/Helv 10 Tf 0 g)>>"
	p := pdf.Page().Lines(72, 200, "Name of boat:").Lines(72, 216, "Home port:").Lines(90, 260, "Renewal").Lines(90, 280, "First issue")
	p.Annotate(200, 189, 400, 203, "/Subtype/Widget/FT/Tx/T(boat)/V(Marigold)/F 4")
	p.Annotate(200, 205, 400, 219, "/Subtype/Widget/FT/Tx/T(port)/V(Eastwick)/F 4")
	p.Annotate(72, 251, 83, 262, "/Subtype/Widget/FT/Btn/T(renewal)/V/Yes/AS/Yes/F 4")
	p.Annotate(72, 271, 83, 282, "/Subtype/Widget/FT/Btn/T(first)/V/Off/AS/Off/F 4")
	convertPDF(t, pdf).is("Name of boat: Marigold", "", "Home port: Eastwick", "", "- [x] Renewal", "- [ ] First issue")
}

func TestLinksAndStrikeOuts(t *testing.T) {
	const link = "/Subtype/Link/Border[0 0 0]/A<</S/URI/URI(%s)>>"
	pdf := pdftest.New()
	p := pdf.Page().Text(pdftest.Regular, 10, 72, 200, "Read the tide").Text(pdftest.Regular, 10, 72, 212, "tables first.")
	p.Annotate(114, 191, 140, 203, fmt.Sprintf(link, "https://example.org/tides")).Annotate(70, 203, 100, 215, fmt.Sprintf(link, "https://example.org/tides"))
	p.Lines(72, 260, "Pay within ten thirty days.").Rule(119, 257, 133.5, 257)
	p.Lines(72, 300, "Click here.").Annotate(70, 291, 130, 303, fmt.Sprintf(link, "javascript:run"))
	convertPDF(t, pdf).is("Read the [tide tables](https://example.org/tides) first.", "", "Pay within ~~ten~~ thirty days.", "", "Click here.")
}

func TestWatermarks(t *testing.T) {
	body := func(p *pdftest.Page) *pdftest.Page {
		return p.Lines(72, 300, prose...).Grid(400, []float64{72, 250, 430}, []string{"Site", "Count"}, []string{"Mill", "12"})
	}
	want := []string{proseText, "", "| Site | Count |", "| --- | --- |", "| Mill | 12 |"}
	pdf := pdftest.New()
	body(pdf.Page()).Raw("0.8 g BT 0.7 0.7 -0.7 0.7 150 300 Tm %s ET", pdftest.Show(pdftest.Bold, 90, "DRAFT"))
	c := convertPDF(t, pdf)
	c.is(want...)
	c.omits("DRAFT", document.OmitWatermark)

	pdf = pdftest.New()
	body(pdf.Page()).Raw("/Faint gs").Image(pdftest.Scan(20, "DRAFT"), 100, 250, 450, 520)
	c = convertPDF(t, pdf)
	c.statuses(document.StatusOK)
	c.is(want...)
}

func TestRaisedAndLoweredText(t *testing.T) {
	small := func(rise float64, text string) string {
		return fmt.Sprintf("%g Ts %s 0 Ts ", rise, pdftest.Show(pdftest.Regular, 7, text))
	}
	pdf := pdftest.New()
	pdf.Page().Raw("BT 72 500 Td %s ET", plain("About 10")+small(4, "6")+plain(" litres of H")+small(-2, "2")+plain("O cost $973.75, or $3.50 less."))
	c := convertPDF(t, pdf)
	c.is(`About 10<sup>6</sup> litres of H<sub>2</sub>O cost \$973.75, or \$3.50 less.`)
	if json := c.encode(output.JSON, output.Options{}); !strings.Contains(json, `{"text":"6","sup":true}`) {
		t.Errorf("the JSON doesn't mark the power: %s", json)
	}
}

func TestAccentsAndLetterSpacing(t *testing.T) {
	pdf := pdftest.New()
	p := pdf.Page().Raw(`BT 72 600 Td /Helvetica 10 Tf [(The caf)-110(\264)443(e is open.)] TJ ET`)
	p.Raw("BT 72 500 Td 3 Tc %s ET", pdftest.Show(pdftest.Regular, 10, "widely spaced words."))
	convertPDF(t, pdf).is("The café is open.", "", "widely spaced words.")
}

func TestMetadataAndPageLabels(t *testing.T) {
	pdf := pdftest.New()
	for range 3 {
		pdf.Page().Lines(72, 200, prose...)
	}
	pdf.Catalog = "/PageLabels<</Nums[0<</S/r>>2<</S/D/St 3>>]>>"
	pdf.Trailer = fmt.Sprintf("/Info %d 0 R", pdf.Object("<</Title%s/CreationDate(D:20240131093000+01'00')/ModDate(last week)>>", pdftest.String("Año 1")))
	c := convertPDF(t, pdf)
	if want := (document.Metadata{Title: "Año 1", Created: "2024-01-31T09:30:00+01:00", Modified: "last week"}); c.Metadata != want {
		t.Errorf("the metadata is %+v", c.Metadata)
	}
	if got := c.Pages[0].Label + "," + c.Pages[1].Label + "," + c.Pages[2].Label; got != "i,ii," {
		t.Errorf("the labels are %s", got)
	}
}

func TestLargeStampInTheMarginLeavesAPageAScan(t *testing.T) {
	for y, want := range map[float64]bool{20: true, 300: false} {
		pdf := pdftest.New()
		pdf.ScanPage(150, prose...).Text(pdftest.Bold, 20, 250, y, "Harbour Works") // lower down, it is a cover's title
		c := convertPDF(t, pdf)
		if scan := strings.Contains(c.Pages[0].Cause, "the page is a scan"); scan != want {
			t.Errorf("with the words at %v, the page is %s: %s", y, c.Pages[0].Status, c.Pages[0].Cause)
		}
	}
}

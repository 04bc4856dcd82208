package pipeline_test

import (
	"fmt"
	"strings"
	"testing"

	"vlmocr/document"
	"vlmocr/internal/testutil/pdftest"
	"vlmocr/output"
)

// column is n lines of one paragraph, whose words are numbered from first.
func column(first, n int) (lines []string) {
	for i := range n {
		lines = append(lines, fmt.Sprintf("and then line %03d goes on here", first+i))
	}
	return lines
}

func TestColumnsAreReadInOrder(t *testing.T) {
	for _, columns := range []int{2, 3} {
		for _, drawnAcross := range []bool{false, true} {
			pdf := pdftest.New()
			p := pdf.Page().Text(pdftest.Bold, 20, 72, 130, "A Title That Spans All the Columns")
			for i := range 20 * columns {
				c, row := i/20, i%20
				if drawnAcross {
					c, row = i%columns, i/columns
				}
				p.Lines(72+160*float64(c), 170+12*float64(row), column(20*c+row, 1)...)
			}
			p.Lines(218, 750, "217")
			c := convertPDF(t, pdf)
			c.is("# A Title That Spans All the Columns", "", strings.Join(column(0, 20*columns), " "))
			c.omits("217", document.OmitPageNumber)
		}
	}
}

func TestSpanningFigureEndsTheColumns(t *testing.T) {
	pdf := pdftest.New()
	p := pdf.Page().Lines(72, 150, column(0, 5)...).Lines(250, 150, column(5, 5)...)
	p.Image(pdftest.Scan(10), 72, 220, 400, 320).Lines(72, 340, "Figure 1: The harbour from the sea, on a calm day in May.")
	p.Lines(72, 380, column(10, 5)...).Lines(250, 380, column(15, 5)...)
	c := convertPDF(t, pdf)
	c.is(strings.Join(column(0, 20), " "), "", "Figure 1: The harbour from the sea, on a calm day in May.")
	if figure := c.Pages[0].Blocks[2]; figure.Type != document.Figure || !strings.HasPrefix(figure.Caption, "Figure 1") {
		t.Errorf("the third block is %+v, want the figure with its caption", figure)
	}
}

func TestHeadingLevels(t *testing.T) {
	titles := []string{"Overview", "Sources", "Parish Books", "Findings"}
	levels := []int{1, 2, 3, 1}
	want := []string{"# %sOverview\n", "\n## %sSources\n", "\n### %sParish Books\n", "\n# %sFindings\n"}
	for name, evidence := range map[string]struct {
		numbers   []string
		sizes     []float64
		bookmarks bool
		tags      bool
	}{
		"numbers":   {numbers: []string{"1 ", "1.1 ", "1.1.1 ", "2 "}, sizes: []float64{12, 12, 12, 12}},
		"sizes":     {numbers: make([]string, 4), sizes: []float64{18, 14, 11, 18}},
		"bookmarks": {numbers: make([]string, 4), sizes: []float64{12, 12, 12, 12}, bookmarks: true},
		"tags":      {numbers: make([]string, 4), sizes: []float64{12, 12, 12, 12}, tags: true},
	} {
		t.Run(name, func(t *testing.T) {
			pdf := pdftest.New()
			var expected []string
			tags := pdf.Object("null")
			var elements, parents string
			for i, title := range titles {
				p := pdf.Page()
				if evidence.tags {
					p.Raw("/H%d <</MCID 0>> BDC", levels[i]).Entries = fmt.Sprint("/StructParents ", i)
					element := pdf.Object("<</Type/StructElem/S/H%d/P %d 0 R/K 0>>", levels[i], tags)
					elements, parents = elements+fmt.Sprintf("%d 0 R ", element), parents+fmt.Sprintf("%d[%d 0 R]", i, element)
				}
				p.Text(pdftest.Bold, evidence.sizes[i], 72, 200, evidence.numbers[i]+title)
				if evidence.tags {
					p.Raw("EMC")
				}
				p.Lines(72, 225, prose...)
				if evidence.bookmarks {
					pdf.Bookmark(title, levels[i], i+1)
				}
				expected = append(expected, fmt.Sprintf(want[i], evidence.numbers[i]))
			}
			if evidence.tags {
				pdf.Replace(tags, "<</Type/StructTreeRoot/K[%s]/ParentTree<</Nums[%s]>>>>", elements, parents)
				pdf.Catalog = fmt.Sprintf("/StructTreeRoot %d 0 R", tags)
			}
			convertPDF(t, pdf).has(expected...)
		})
	}
}

func TestAuthorsAreNoHeadings(t *testing.T) {
	pdf := pdftest.New()
	pdf.Page().Text(pdftest.Regular, 20, 150, 200, "Notes on Harbour Dues").Text(pdftest.Regular, 14, 190, 240, "The Harbour Board").
		Text(pdftest.Bold, 14, 72, 290, "Abstract").Lines(72, 310, prose...)
	convertPDF(t, pdf).is("# Notes on Harbour Dues", "", "The Harbour Board", "", "## Abstract", "", proseText)
}

func TestListsKeepTheirMarkers(t *testing.T) {
	pdf := pdftest.New()
	p := pdf.Page().Lines(72, 200, "3.").Lines(92, 200, "Inspect the quay wall from a boat at low tide, and note", "each crack.")
	p.Lines(92, 224, "a. North side").Lines(112, 236, "• Steps", "• Ladders").Lines(92, 260, "b. South side").Lines(72, 272, "4.").Lines(92, 272, "Report")
	convertPDF(t, pdf).is("3. Inspect the quay wall from a boat at low tide, and note each crack.",
		"   - a. North side", "     - Steps", "     - Ladders", "   - b. South side", "4. Report")
}

func TestWrappedNumberIsNoListItem(t *testing.T) {
	lines := []string{"The number of boats that spent the winter in the inner basin rose to", "14. That is more than in any year since the new wall was built."}
	pdf := pdftest.New()
	pdf.Page().Lines(72, 200, lines...)
	convertPDF(t, pdf).is(strings.Join(lines, " "))
}

func TestFootnotesAreLinked(t *testing.T) {
	mark := "3 Ts " + pdftest.Show(pdftest.Regular, 6, "1") + " 0 Ts "
	pdf := pdftest.New()
	for i, note := range []string{"See https://example.org/dues for the rates.", "The second page counts from one again."} {
		p := pdf.Page().Lines(72, 200, prose[:3]...).Raw("BT 72 %d Td %s %s ET", pdftest.Height-236, pdftest.Show(pdftest.Regular, 10, prose[3]), mark)
		p.Raw("BT 72 62 Td %s %s ET", mark, pdftest.Show(pdftest.Regular, 8, " "+note))
		p.Text(pdftest.Regular, 8, 72, 765, fmt.Sprint("Harbour Yearbook, page ", i+1))
	}
	c := convertPDF(t, pdf)
	c.is(proseText+"[^1]", "", "[^1]: See https://example.org/dues for the rates.", "", proseText+"[^1-2]", "", "[^1-2]: The second page counts from one again.")
	c.omits("Harbour Yearbook", document.OmitRunningHead)
}

func TestRunningHeadsGoAndUniqueTextStays(t *testing.T) {
	pdf := pdftest.New()
	for i := range 4 {
		// It is set as the body is, so that only repetition gives it away.
		p := pdf.Page().Lines(72, 100, "Minutes of the board").Lines(72, 118, pdftest.Sentences(i, 3)...)
		if i == 2 {
			p.Grid(726, []float64{72, 200, 330}, []string{"Site", "Count"}, []string{"Mill", "12.75"})
		}
		if i == 3 {
			p.Text(pdftest.Regular, 8, 72, 750, "Counts before 1850 are estimates")
		}
	}
	c := convertPDF(t, pdf)
	c.omits("Minutes of the board", document.OmitRunningHead)
	c.has("| Mill | 12.75 |", "Counts before 1850 are estimates")
	if kept := c.encode(output.Markdown, output.Options{KeepHeaders: true}); strings.Count(kept, "Minutes of the board") != 4 {
		t.Errorf("KeepHeaders gives:\n%s", kept)
	}
}

func TestLooseTextAtTheTopIsNoRunningHead(t *testing.T) {
	pdf := pdftest.New()
	p := pdf.Page()
	for i, line := range column(0, 12) {
		p.Lines(72, 50+22*float64(i), line)
	}
	convertPDF(t, pdf).is(strings.Join(column(0, 12), " "))
}

func TestLineNumbers(t *testing.T) {
	manuscript, list, patent := pdftest.New(), pdftest.New(), pdftest.New()
	m, l, p := manuscript.Page(), list.Page(), patent.Page().Lines(72, 150, column(0, 45)...).Lines(226, 150, column(45, 45)...)
	var items []string
	for i, line := range column(100, 30) {
		m.Lines(40, 150+18*float64(i), fmt.Sprint(i+1)).Lines(72, 150+18*float64(i), line)
		items = append(items, fmt.Sprintf("%d. Item of the list", i+1))
		l.Lines(50, 150+18*float64(i), fmt.Sprintf("%d.", i+1)).Lines(72, 150+18*float64(i), "Item of the list")
	}
	for n := 5; n <= 45; n += 5 {
		p.Text(pdftest.Regular, 7, 213, 138+12*float64(n), fmt.Sprint(n))
	}
	c := convertPDF(t, manuscript)
	c.is(strings.Join(column(100, 30), " "))
	c.omits("29 30", document.OmitLineNumber)
	convertPDF(t, list).is(items...)
	convertPDF(t, patent).is(strings.Join(column(0, 90), " "))
}

func TestHyphensFollowTheAuthor(t *testing.T) {
	pdf := pdftest.New()
	pdf.Page().Lines(72, 200, "The document lists n-tridecanal, and also n-", "tridecanal in the one long laboratory docu-", "ment that the clerk has kept.")
	convertPDF(t, pdf).is("The document lists n-tridecanal, and also n-tridecanal in the one long laboratory document that the clerk has kept.")
}

func TestParagraphRunsOverAPage(t *testing.T) {
	pdf := pdftest.New()
	pdf.Page().Lines(72, 600, prose[0], "the customs house, where the clerk read out the dues that had been docu-")
	pdf.Page().Lines(72, 150, "mented by the pilots.")
	c := convertPDF(t, pdf)
	c.is(prose[0] + " the customs house, where the clerk read out the dues that had been documented by the pilots.")
	if marked := c.encode(output.Markdown, output.Options{PageMarkers: true}); !strings.Contains(marked, "docu-\n\n<!-- page 2 -->\n\nmented") {
		t.Errorf("with page markers:\n%s", marked)
	}
}

func TestTextOnShapesIsKept(t *testing.T) {
	pdf := pdftest.New()
	p := pdf.Page().Fill("0.9 0.9 1", 60, 180, 460, 250).Lines(72, 200, prose...)
	for i := range 6 {
		x := 100 + 30*i
		p.Raw("%d 400 m %d 480 %d 320 %d 440 c S", x, x+20, x+40, x+60)
	}
	p.Lines(150, 380, "Inner basin").Lines(230, 365, "Slipway")
	c := convertPDF(t, pdf)
	c.has(proseText, "Slipway", "Inner basin")
	if kind := c.block("Slipway").Type; kind != document.Figure {
		t.Errorf("the labels are in a %s", kind)
	}
}

func TestCodeKeepsItsIndents(t *testing.T) {
	pdf := pdftest.New()
	p := pdf.Page().Lines(72, 200, prose...)
	for i, line := range []string{"if tide > 3 {", "    open(gate)   # at once", "}", "close(gate)"} {
		// Listings are often shaded a line at a time, which must not make a table.
		y := 270 + 12*float64(i)
		p.Fill("0.95 0.95 0.95", 70, y-9, 400, y+3).Text(pdftest.Mono, 10, 72, y, line)
	}
	p.Raw("BT 72 440 Td %s %s %s ET", pdftest.Show(pdftest.Regular, 10, "Then call "), pdftest.Show(pdftest.Mono, 10, "wait()"), pdftest.Show(pdftest.Regular, 10, " and go home."))
	convertPDF(t, pdf).is(proseText, "", "```", "if tide > 3 {", "    open(gate)   # at once", "}", "close(gate)", "```", "", "Then call `wait()` and go home.")
}

func TestDropCap(t *testing.T) {
	pdf := pdftest.New()
	pdf.Page().Text(pdftest.Regular, 30, 72, 212, "T").Lines(92, 200, prose[0][1:], prose[1]).Lines(72, 224, prose[2:]...)
	convertPDF(t, pdf).is(proseText)
}

func TestFormulasAreMarked(t *testing.T) {
	pdf := pdftest.New()
	maths := codeFont{name: "CMMI10", means: itself}.add(pdf, "E=mc∑x")
	p := pdf.Page().Lines(72, 200, prose...).Lines(400, 270, "(2a)")
	p.Raw("BT 220 %d Td %s 4 Ts %s ET", pdftest.Height-270, maths.show("E=mc"), pdftest.Show(pdftest.Regular, 7, "2")+" 0 Ts")
	p.Raw("BT 72 480 Td %s %s %s ET", pdftest.Show(pdftest.Regular, 10, "The total "), maths.show("∑x"), pdftest.Show(pdftest.Regular, 10, " is known for every year."))
	c := convertPDF(t, pdf)
	c.statuses(document.StatusOK)
	c.has(`E = mc^2 \tag{2a}`, `The total $\sum x$ is`)
	if b := c.block("mc"); b.Type != document.Formula || b.Doubt != "" || b.Marker != "(2a)" {
		t.Errorf("the display is %+v", b)
	}
	if b := c.block("total"); b.Doubt != "" || len(c.Pages[0].Warnings) != 0 {
		t.Errorf("the sentence has the doubt %q, and the page the warnings %q", b.Doubt, c.Pages[0].Warnings)
	}
}

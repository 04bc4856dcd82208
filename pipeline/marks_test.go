package pipeline_test

import (
	"strings"
	"testing"

	"vlmocr/document"
	"vlmocr/internal/testutil/pdftest"
)

func TestLargeBulletMakesNoHeadingOfAShortItem(t *testing.T) {
	pdf := pdftest.New()
	p := pdf.Page().Lines(72, 200, prose...)
	for i, item := range []string{"Yes, at every high tide", "No"} {
		y := 300 + 22*float64(i)
		p.Text(pdftest.Regular, 15, 72, y, "••").Lines(88, y, item)
	}
	convertPDF(t, pdf).is(proseText, "", "- Yes, at every high tide", "- No")
}

func TestSentenceAtTheTopIsNoRunningHead(t *testing.T) {
	pdf := pdftest.New()
	pdf.Page().Lines(72, 40, "All aboard.").Lines(72, 200, prose...)
	convertPDF(t, pdf).is("All aboard.", "", proseText)
}

func TestLabelInAnotherSizeRunsIn(t *testing.T) {
	pdf := pdftest.New()
	pdf.Page().Lines(72, 200, prose...).
		Raw("BT 72 492 Td %s %s ET", pdftest.Show(pdftest.Bold, 8.5, "FOR FURTHER INFORMATION CONTACT: "), pdftest.Show(pdftest.Regular, 10, "The")).
		Lines(72, 312, "Harbour Office, at the end of the north quay,", "which is open on all weekdays from nine.")
	convertPDF(t, pdf).has("CONTACT:** The Harbour Office")
}

func TestCentredTokensOfAListingTouch(t *testing.T) {
	pdf := pdftest.New()
	pdf.Page().Lines(72, 200, prose...).Text(pdftest.Mono, 10, 72, 300, "begin").
		Raw("BT /%s 10 Tf 72 480 Td [(tide) -250 (.height) -250 (\\() -250 (now) -700 (+) -700 (1\\))] TJ ET", pdftest.Mono)
	convertPDF(t, pdf).has("tide.height(now + 1)")
}

func TestRoughBoxesOfOldOCRMakeNoIndices(t *testing.T) {
	pdf := pdftest.New()
	pdf.Page().Raw("q 3 Tr").Lines(72, 200, prose...).Lines(72, 300, "The quay was built").Text(pdftest.Regular, 7, 159, 302, "around").
		Lines(184, 300, "the old mill.").Raw("Q").Image(pdftest.Scan(50, prose...), 0, 0, pdftest.Width, pdftest.Height)
	convertPDF(t, pdf).has("built around the old mill.")
}

func TestTextDrawnAsShapesIsNotBlank(t *testing.T) {
	pdf := pdftest.New()
	p := pdf.Page()
	for i := range 50 {
		p.Raw("%d 600 m %d 608 l %g 600 l f", 72+8*i, 74+8*i, float64(77+8*i)+float64(i%3)/2)
	}
	c := convertPDF(t, pdf)
	c.statuses(document.StatusFailed)
	if !strings.Contains(c.Pages[0].Cause, "drawn as shapes") {
		t.Error(c.Pages[0].Cause)
	}
}

package pipeline_test

import (
	"strings"
	"testing"

	"vlmocr/document"
	"vlmocr/internal/testutil/pdftest"
)

func TestWatermarksAndLargeContent(t *testing.T) {
	const slanted, level = "0.707 0.707 -0.707 0.707", "1 0 0 1"
	for name, test := range map[string]struct {
		gray, size float64
		matrix     string
		// y is from the page's foot; the text lies between 400 and 640.
		y    int
		want document.Omission
	}{
		"pale and slanted":      {0.85, 60, slanted, 100, document.OmitWatermark},
		"slanted over the text": {0.3, 60, slanted, 420, document.OmitWatermark},
		"pale over the text":    {0.85, 60, level, 500, document.OmitWatermark},
		"pale title":            {0.75, 60, level, 200, ""},
		"slanted title":         {0, 60, slanted, 100, ""},
		"pale slanted label":    {0.75, 10, slanted, 200, ""},
	} {
		pdf := pdftest.New()
		p := pdf.Page()
		for i := range 20 {
			p.Lines(72, 150+12*float64(i), prose[i%2])
		}
		p.Raw("q %g g BT %s 120 %d Tm %s ET Q", test.gray, test.matrix, test.y, pdftest.Show(pdftest.Regular, test.size, "SAMPLE"))
		if got := convertPDF(t, pdf).block("SAMPLE").Omitted; got != test.want {
			t.Errorf("%s: omitted as %q, want %q", name, got, test.want)
		}
	}
}

func TestPageWithWordsIsNotBlank(t *testing.T) {
	pdf := pdftest.New()
	pdf.Page().Lines(72, 750, "Signed for the board on 4 May.")
	pdf.Page().Lines(300, 750, "2")
	pdf.Page()
	c := convertPDF(t, pdf)
	c.has("Signed for the board on 4 May.")
	c.statuses(document.StatusOK, document.StatusOK, document.StatusBlank)
}

func TestFootnoteOverAPageIsOneNote(t *testing.T) {
	mark := "3 Ts " + pdftest.Show(pdftest.Regular, 6, "1") + " 0 Ts "
	note := []string{" The dates in this chapter come from the rate books of the parish and", "from the letters that the clerk of the harbour board wrote to his", "brother in the city."}
	pdf := pdftest.New()
	p := pdf.Page().Lines(72, 200, prose[:3]...).Raw("BT 72 %d Td %s %s ET", pdftest.Height-236, pdftest.Show(pdftest.Regular, 10, prose[3]), mark)
	p.Raw("BT 72 110 Td %s %s ET", mark, pdftest.Show(pdftest.Regular, 8, note[0])).Text(pdftest.Regular, 8, 72, pdftest.Height-100, note[1])
	pdf.Page().Lines(72, 200, prose...).Text(pdftest.Regular, 8, 72, pdftest.Height-100, note[2])
	convertPDF(t, pdf).is(proseText+"[^1]", "", "[^1]:"+strings.Join(note, " "), "", proseText)
}

package correction_test

import (
	"strings"
	"testing"

	"vlmocr/correction"
	"vlmocr/document"
	. "vlmocr/internal/testutil/fakemodel"
)

func TestFormulaKeepsItsPrintedNumber(t *testing.T) {
	for _, written := range []string{`$$E = mc^2 \tag{2a}$$`, `$$E = mc^2 \tag{3a}$$`, "$$E = mc^2$$", "$$E = mc^2$$\n\n(2a)", "$E = mc^2$", "E = mc2 (2a)"} {
		formula := Block(document.Formula, document.DoubtFormula, "E = mc2")
		formula.Marker = "(2a)"
		page := read(t, opening+"\n\n"+written+"\n\n"+closing, Paragraph(opening), formula, Paragraph(closing))
		correct(t, page, correction.NewBlockCorrector, nil)
		text := ""
		for _, b := range page.Blocks {
			if b.Omitted == "" {
				text += b.Text.String() + " " + b.Marker + "\n"
			}
		}
		if strings.Count(text, "2a") != 1 || strings.Contains(text, "3a") {
			t.Errorf("%q gave:\n%s", written, text)
		}
	}
}

func TestFigureLabelsComeOnceAndFromTheLayer(t *testing.T) {
	const labels = "56 Agree 36 Undecided 4 Disagree"
	page := read(t, opening+"\n\n57 Agree 36 Undecided 4 Disagree\n\nAgree\n\n"+closing,
		Paragraph(opening), Block(document.Figure, "", labels), Paragraph("Agree"), Paragraph(closing))
	correct(t, page, correction.NewBlockCorrector, nil)
	if got := Outline(page.Blocks); strings.Count(got, "Undecided") != 1 || strings.Contains(got, "57") || !strings.Contains(got, "paragraph: Agree") {
		t.Errorf("got:\n%s", got)
	}
}

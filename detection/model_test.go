package detection

import (
	"context"
	"fmt"
	"testing"

	"vlmocr/detection/internal/doclayout"
	"vlmocr/document"
	"vlmocr/input"
	"vlmocr/internal/testutil/pdftest"
	"vlmocr/internal/text/blocktext"
)

func TestModelRegionsTakeTheirWords(t *testing.T) {
	pdf := pdftest.New()
	pdf.Page().Lines(72, 100, "Plain title").Lines(72, 160, "First on the page.").Lines(72, 220, "The model missed this.").
		Lines(72, 280, "1. Read before it.", "2. And so is this.").Lines(72, 360, "Only a running foot").Lines(72, 700, "Total due: 87.10").
		Grid(400, []float64{72, 200, 330}, []string{"Kind", "Calls"}, []string{"Ferry", "1,204"}, []string{"Tug", "316"})
	opener := input.NewOpener(input.Options{Workers: 1})
	defer opener.Close()
	file, err := opener.Open(t.Context(), pdf.File(t))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	page := document.NewPage(1)
	if err := file.ReadPage(t.Context(), page); err != nil {
		t.Fatal(err)
	}
	band := func(kind document.BlockType, top, bottom float64) doclayout.Region {
		return doclayout.Region{Type: kind, Box: document.Box{X0: 70, Y0: top, X1: 400, Y1: bottom}}
	}
	model := Model{regions: func(context.Context, *document.Page) ([]doclayout.Region, error) {
		return []doclayout.Region{
			band(document.Heading, 80, 115), band(document.Paragraph, 260, 320), band(document.Paragraph, 140, 175),
			band(document.TableBlock, 398, 480), band(document.Figure, 500, 600), band(document.Footer, 340, 375), band(document.Footer, 680, 715),
		}, nil
	}}
	if err := model.Detect(t.Context(), page); err != nil {
		t.Fatal(err)
	}
	got := ""
	for _, b := range page.Blocks {
		blocktext.Fill(b)
		got += fmt.Sprintf("%s %s%q\n", b.Type, b.Omitted, b.PlainText())
	}
	if want := `heading "Plain title"
list "Read before it."
list "And so is this."
paragraph "First on the page."
paragraph "The model missed this."
table "Kind\tCalls\nFerry\t1,204\nTug\t316"
figure ""
footer running_head"Only a running foot"
paragraph "Total due: 87.10"
`; got != want {
		t.Error(got)
	}
}

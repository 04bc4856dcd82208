package stages_test

import (
	"encoding/json"
	"testing"

	"vlmocr/correction"
	"vlmocr/detection"
	"vlmocr/document"
	"vlmocr/ordering"
	"vlmocr/output"
	"vlmocr/recognition"
	"vlmocr/stages"
)

func TestStructuredPagesPassUntouched(t *testing.T) {
	doc := &document.Document{}
	for n := range 3 {
		// On a drawn page, each of these would be moved, joined, dropped or ranked again.
		page := document.NewPage(n + 1)
		page.Structured, page.Blocks = true, []*document.Block{
			{Type: document.Footnote, Marker: "1", Text: document.Plain("A note"), Source: document.SourceText},
			{Type: document.Heading, Level: 4, Text: document.Plain("The same title"), Source: document.SourceText},
			{Type: document.Paragraph, Text: document.Plain("a broken-\nword and a ﬁne line that runs"), Source: document.SourceText},
		}
		doc.Pages = append(doc.Pages, page)
	}
	before, _ := json.Marshal(doc)
	last := stages.Output(output.Writer{})
	for _, page := range doc.Pages {
		for _, stage := range []stages.Stage{
			stages.Detection(detection.Rules()), stages.Ordering(ordering.XYCut()), stages.Recognition(recognition.New(recognition.Options{})),
			stages.BlockCorrection(correction.NewBlockCorrector(correction.Options{})), stages.Rendering(output.Options{}),
			stages.PageCorrection(correction.NewPageCorrector(correction.Options{})), last,
		} {
			if err := stage.Process(t.Context(), page); err != nil {
				t.Fatal(err)
			}
		}
	}
	if err := last.Finish(t.Context(), doc); err != nil {
		t.Fatal(err)
	}
	if after, _ := json.Marshal(doc); string(after) != string(before) {
		t.Errorf("got  %s\nwant %s", after, before)
	}
}

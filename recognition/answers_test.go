package recognition_test

import (
	"context"
	"strings"
	"testing"

	"vlmocr/document"
	"vlmocr/internal/imaging/preprocess"
	"vlmocr/internal/imaging/raster"
	. "vlmocr/internal/testutil/fakemodel"
	"vlmocr/internal/testutil/pdftest"
	"vlmocr/recognition"
	"vlmocr/vlm"
)

const scanDPI = 72

// scanOf returns a scanned page whose pixels show the lines.
func scanOf(lines ...string) *document.Page {
	pixels := preprocess.Prepared{Pixels: raster.PlaneOf(pdftest.Scan(scanDPI, lines...)), FromPage: raster.Scale(1, 1)}
	page, _ := pixels.AsPage(1, 1)
	page.Blocks = []*document.Block{Scan()}
	page.Blocks[0].Box = page.Bounds()
	return page
}

// withOldOCR lays the lines over a scan as an earlier OCR run would.
func withOldOCR(lines ...string) *document.Page {
	page := scanOf(lines...)
	page.Layer.OldOCR = true
	for i, line := range lines {
		for j, word := range strings.Fields(line) {
			x, y := 72+30*float64(j), 78+16*float64(i)
			page.Layer.Words = append(page.Layer.Words, document.Word{Text: word, Box: document.Box{X0: x, Y0: y, X1: x + 26, Y1: y + 12}})
		}
	}
	return page
}

func readScan(t *testing.T, page *document.Page, opts recognition.Options) string {
	t.Helper()
	opts.DPI = scanDPI
	if err := recognition.New(opts).Recognize(t.Context(), page); err != nil {
		t.Fatal(err)
	}
	var texts []string
	for _, b := range page.Blocks {
		texts = append(texts, b.PlainText())
	}
	return strings.Join(texts, " ")
}

func TestAnswerIsWeighedAgainstTheInk(t *testing.T) {
	lines := pdftest.Sentences(1, 10)
	whole, most := strings.Join(lines, " "), strings.Join(lines[:8], " ")
	loop := strings.Repeat(" and so on", 200)
	for _, c := range []struct {
		answer string
		status document.Status
		want   string
	}{
		{whole, document.StatusOK, whole},
		{"It is a letter.</think><answer>" + whole + "</answer>", document.StatusOK, whole},
		{`{"markdown": "` + whole + `"}`, document.StatusOK, whole},
		{"![img-0.jpeg](img-0.jpeg)", document.StatusFailed, ""},
		{"No text found.", document.StatusFailed, ""},
		{"null", document.StatusFailed, ""},
		{"![](page.png)\n\nNo text found.", document.StatusFailed, ""},
		{".", document.StatusFailed, ""},
		{"Es tut mir leid, aber dabei kann ich Ihnen nicht helfen. Bitte senden Sie ein anderes Bild.", document.StatusFailed, ""},
		{"抱歉，我无法处理这张图片。", document.StatusFailed, ""},
		{"<think>" + whole, document.StatusFailed, ""},
		{`{"status": "unreadable"}`, document.StatusFailed, ""},
		{"# " + lines[0], document.StatusDegraded, lines[0]},
		{strings.Join(lines[:4], " "), document.StatusDegraded, strings.Join(lines[:4], " ")},
		{most + "\n\n[The rest of the page continues…]", document.StatusDegraded, most + " [The rest of the page continues…]"},
		{whole + "\n\n[The page goes on like this]", document.StatusDegraded, whole + " [The page goes on like this]"},
		{whole + loop, document.StatusDegraded, whole + " and so on"},
	} {
		model, _ := NewModel("m", c.answer)
		page := scanOf(lines...)
		if got := readScan(t, page, recognition.Options{Model: model}); page.Status != c.status || got != c.want {
			t.Errorf("%.40q gives a page that is %s with %q: %q", c.answer, page.Status, page.Warnings, got)
		}
	}
}

func TestShortTruePageIsAccepted(t *testing.T) {
	for answer, lines := range map[string][]string{
		"Thank you":            {"Thank you"},
		"# Annual Report 2025": {"Annual Report 2025"},
		"No text found.":       {"No text found."},
		"Signed by both parties.\n\n[Remainder of page intentionally left blank]": {"Signed by both parties.", "[Remainder of page intentionally left blank]"},
	} {
		model, client := NewModel("m", answer)
		page := scanOf(lines...)
		if readScan(t, page, recognition.Options{Model: model}); page.Status != document.StatusOK || len(client.Requests) != 1 {
			t.Errorf("%q gives a page that is %s with %q, after %d requests", answer, page.Status, page.Warnings, len(client.Requests))
		}
	}
}

func TestWitnessExposesARefusalOfTheRightLength(t *testing.T) {
	for answer, line := range map[string]string{
		"Je suis désolé, je ne peux pas vous aider pour cela.":           opening,
		"## Désolé\n\nJe peux vous proposer :\n\n- un résumé\n- un avis": opening,
		"No text found.": "Thanks",
		"<!-- blank -->": "Thanks",
		"# N/A":          "Thanks",
	} {
		model, _ := NewModel("m", answer)
		page := withOldOCR(line)
		if got := readScan(t, page, recognition.Options{Model: model}); page.Status != document.StatusFailed {
			t.Errorf("the page is %s: %q", page.Status, got)
		}
	}
}

func TestNonAnswerForAPageOfOneWordIsNotOK(t *testing.T) {
	for _, answer := range []string{"![](page.png)", "[illegible]", "## Error\n\nLo siento, no puedo transcribir esta imagen."} {
		model, _ := NewModel("m", answer)
		page := scanOf("Thanks")
		if readScan(t, page, recognition.Options{Model: model}); page.Status != document.StatusFailed && page.Status != document.StatusDegraded {
			t.Errorf("%q gives a page that is %s", answer, page.Status)
		}
	}
}

func TestRepeatedParagraphStaysOnlyIfItIsPrintedTwice(t *testing.T) {
	lines := pdftest.Sentences(3, 10)
	twice := append(lines[:10:10], lines[9])
	for want, printed := range map[document.Omission][]string{document.OmitInvented: lines, "": twice} {
		model, _ := NewModel("m", strings.Join(lines, " ")+"\n\n"+lines[9])
		page := withOldOCR(printed...)
		if readScan(t, page, recognition.Options{Model: model}); page.Blocks[1].Omitted != want {
			t.Errorf("with %d printed lines the copy is %q", len(printed), page.Blocks[1].Omitted)
		}
	}
}

// cutOffClient answers as the decorated client does when a model loops up to its token limit.
type cutOffClient string

func (c cutOffClient) Generate(context.Context, vlm.Request) (vlm.Reply, error) {
	return vlm.Reply{}, &vlm.RefusedError{Reply: vlm.Reply{Text: string(c), Finish: vlm.FinishLength}, Reason: "the answer was cut off"}
}

func TestLoopUpToTheLimitCostsOnlyTheLoop(t *testing.T) {
	lines := pdftest.Sentences(2, 6)
	start := strings.Join(lines[:3], " ")
	model := &vlm.Model{Client: cutOffClient(start + strings.Repeat(" again", 300) + " ag")}
	page := withOldOCR(lines...)
	got := readScan(t, page, recognition.Options{Model: model})
	if want := start + " again " + strings.Join(lines[3:], " "); got != want || page.Status != document.StatusDegraded || page.Blocks[1].Source != document.SourceOCR {
		t.Errorf("the page is %s: %q", page.Status, got)
	}
	model.Client, page = cutOffClient(start), scanOf(lines...)
	if readScan(t, page, recognition.Options{Model: model}); page.Status != document.StatusFailed {
		t.Errorf("cut off without a loop, the page is %s", page.Status)
	}
}

func TestStaleAnswerIsKeptAndNothingMoreIsSent(t *testing.T) {
	for text, want := range map[string]document.Status{"One sentence.": document.StatusDegraded, "null": document.StatusFailed} {
		model, client := NewModel("m", &vlm.RefusedError{Reply: vlm.Reply{Text: text, Finish: vlm.FinishStop}, Reason: "too short", Stale: true})
		page := scanOf(pdftest.Sentences(1, 6)...)
		got := readScan(t, page, recognition.Options{Model: model, FallbackModel: model})
		if page.Status != want || !strings.Contains(page.Cause, "--force") || (got == text) != (want == document.StatusDegraded) {
			t.Errorf("%q gives a page that is %s (%s): %q", text, page.Status, page.Cause, got)
		}
		expectRequests(t, client, 1)
	}
}

func TestWronglyNumberedRegionsAreAskedForAgain(t *testing.T) {
	region := func(number, text string) string { return `<div data-region="` + number + `">` + text + `</div>` }
	picture := func() *document.Block { return Block(document.Figure, document.DoubtPicture, "") }
	for _, wrong := range []string{
		region("0", "First") + region("1", "Second"),
		region("1", "Second"),
		region("1", "First") + region("1", "Second"),
		region("1", "First") + region("2", "Second") + region("2", "Second"),
		"Das kann ich leider nicht.",
	} {
		model, _ := NewModel("m", wrong, region("1", "First"), region("0", "Second"))
		page, _ := NewPage(picture(), Paragraph(opening), picture())
		recognize(t, page, recognition.Options{Model: model})
		expect(t, page, document.StatusOK, "figure:", "paragraph: First", "paragraph: "+opening, "figure:", "paragraph: Second")

		model, _ = NewModel("m", wrong)
		page, _ = NewPage(picture(), Paragraph(opening), picture())
		recognize(t, page, recognition.Options{Model: model})
		expect(t, page, document.StatusDegraded, "figure:", "paragraph: "+opening, "figure:")
	}
}

func TestOneTextForTwoDifferentRegionsIsRefused(t *testing.T) {
	const answer = `<div data-region="1">Total: 12 due</div><div data-region="2">Total: 12 due</div>`
	for second, want := range map[string]document.Status{"Total: ¤7RWDO ¤GXH": document.StatusOK, "Total: ¤3DLG": document.StatusDegraded} {
		model, _ := NewModel("m", answer)
		page, _ := NewPage(garbledLine(), Paragraph(opening), Block(document.Paragraph, document.DoubtGarbled, second))
		if recognize(t, page, recognition.Options{Model: model}); page.Status != want {
			t.Errorf("with %q the page is %s", second, page.Status)
		}
	}
}

func TestTableWithoutCellsIsAskedForAsACrop(t *testing.T) {
	const empty = "<otsl><loc_50><loc_100><loc_450><loc_200></otsl>"
	lines := pdftest.Sentences(4, 2)
	text := func(s string) string { return "<text><loc_50><loc_40><loc_450><loc_60>" + s + "</text>" }
	first := "<doctag>" + text(lines[0]) + empty + text(lines[1])

	model, client := NewModel("granite-docling", first, "<otsl><loc_0><loc_0><loc_500><loc_500><ched>Year<ched>Tons<nl><fcel>2020<fcel>5<nl></otsl>")
	page := scanOf(lines...)
	readScan(t, page, recognition.Options{Model: model})
	expect(t, page, document.StatusOK, "paragraph: "+lines[0], "table: Year|Tons / 2020|5", "paragraph: "+lines[1])
	if crop := client.Requests[1]; crop.Prompt != "Convert this table to OTSL." || crop.Images[0].Height > 170 {
		t.Errorf("the second request is %q, %d pixels high", crop.Prompt, crop.Images[0].Height)
	}

	model, _ = NewModel("granite-docling", first, empty)
	page = scanOf(lines...)
	readScan(t, page, recognition.Options{Model: model})
	expect(t, page, document.StatusDegraded, "paragraph: "+lines[0], "paragraph: "+lines[1])

	model, client = NewModel("granite-docling", "<doctag>"+text(opening+" "+closing)+"<otsl><loc_50><loc_110><loc_450><loc_145></otsl>")
	page, _ = NewPage(Paragraph(opening+" "+closing), Table("", "Year|Tons", "2020|5"))
	recognize(t, page, recognition.Options{Model: model, Mode: recognition.VLM})
	expectRequests(t, client, 1)
}

func TestChartDataWithoutADelimiterRow(t *testing.T) {
	model, _ := NewModel("paddleocr-vl", "Year | Sales\n2020 | 5\n2021 | 7")
	page, _ := NewPage(Block(document.Figure, "", ""))
	recognize(t, page, recognition.Options{Model: model, DescribeFigures: true})
	expect(t, page, document.StatusOK, "figure:", "table: Year|Sales / 2020|5 / 2021|7")
}

func TestVerify(t *testing.T) {
	const costs, note = "It will cost 1,250 pounds a yard, or -3.5 per cent less.", "Nobody objected to the plan at all."
	right := opening + "\n\n" + costs + "\n\n" + note + "\n\n" + closing
	with := func(old, changed string) string { return strings.Replace(right, old, changed, 1) }
	for name, c := range map[string]struct {
		answers  []any
		requests int
		want     string
		dispute  document.Dispute
	}{
		"a right answer":            {[]any{right}, 1, right, document.Dispute{}},
		"a spelling":                {[]any{with("committee", "comittee")}, 1, with("committee", "comittee"), document.Dispute{}},
		"a formula":                 {[]any{with("1,250", "$10^3$")}, 1, with("1,250", "10^3"), document.Dispute{}},
		"a digit is fixed":          {[]any{with("1,250", "1,260"), costs}, 2, right, document.Dispute{}},
		"a sign is fixed":           {[]any{with("-3.5", "3.5"), costs}, 2, right, document.Dispute{}},
		"a paragraph is fixed":      {[]any{with(note, ""), note}, 2, right, document.Dispute{}},
		"a clause is fixed":         {[]any{with(" to discuss the bridge.", ""), opening}, 2, right, document.Dispute{}},
		"a digit is marked":         {[]any{with("1,250", "1,260")}, 2, with("1,250", "1,260"), document.Dispute{Model: "1,260", OCR: "1,250"}},
		"an added number is fixed":  {[]any{with("to the plan", "to the 1998 plan"), note}, 2, right, document.Dispute{}},
		"an added number is marked": {[]any{with("to the plan", "to the 1998 plan")}, 2, with("to the plan", "to the 1998 plan"), document.Dispute{Model: "the 1998 plan", OCR: "the plan"}},
		"an added word":             {[]any{with("to the plan", "to the new plan")}, 1, with("to the plan", "to the new plan"), document.Dispute{}},
		"a third reading":           {[]any{with("1,250", "1,260"), "It will cost 1,290 pounds a yard"}, 2, with("1,250", "1,260"), document.Dispute{Model: "1,260", OCR: "1,250"}},
		"a paragraph is marked":     {[]any{with(note, "")}, 2, with(note, ""), document.Dispute{OCR: note}},
	} {
		t.Run(name, func(t *testing.T) {
			model, client := NewModel("m", c.answers...)
			page := withOldOCR(opening, costs, note, closing)
			got := readScan(t, page, recognition.Options{Model: model, Verify: true})
			var marked document.Dispute
			for _, b := range page.Blocks {
				for _, d := range b.Disputes {
					marked.Model, marked.OCR = marked.Model+d.Model, marked.OCR+d.OCR
				}
			}
			if got != strings.Join(strings.Fields(c.want), " ") || marked != c.dispute || (page.Status == document.StatusOK) != (marked == document.Dispute{}) {
				t.Errorf("the page is %s with %q and %+v: %s", page.Status, page.Warnings, marked, got)
			}
			expectRequests(t, client, c.requests)
			if crop := client.Requests[c.requests-1].Images[0]; c.requests > 1 && crop.Height > 30 {
				t.Errorf("the crop is %dx%d", crop.Width, crop.Height)
			}
		})
	}
}

func TestVerifyNoticesANegativeAmountsBrackets(t *testing.T) {
	for amount, want := range map[string]document.Status{"(320)": document.StatusOK, "-320": document.StatusOK, "320": document.StatusDegraded} {
		model, _ := NewModel("m", opening+"\n\n|Item|Change|\n|-|-|\n|Stone|"+amount+"|")
		page := withOldOCR(opening, "Item Change", "Stone (320)")
		if readScan(t, page, recognition.Options{Model: model, Verify: true}); page.Status != want {
			t.Errorf("with %s the page is %s: %q", amount, page.Status, page.Warnings)
		}
	}
}

func TestVerifyWithoutAWitnessDegrades(t *testing.T) {
	model, _ := NewModel("m", opening)
	page := scanOf(opening)
	if readScan(t, page, recognition.Options{Model: model, Verify: true}); !strings.Contains(page.Cause, "could not be verified") {
		t.Errorf("the page is %s: %s", page.Status, page.Cause)
	}
}

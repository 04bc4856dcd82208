package recognition_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"vlmocr/document"
	"vlmocr/internal/imaging/preprocess"
	. "vlmocr/internal/testutil/fakemodel"
	"vlmocr/recognition"
	"vlmocr/vlm"
)

const (
	opening = "The committee met on Tuesday to discuss the bridge."
	closing = "Work will begin in spring and last two years."
	remedy  = "set a key"
)

func recognize(t *testing.T, page *document.Page, opts recognition.Options) {
	t.Helper()
	opts.DPI, opts.NoModel = DPI, remedy
	if err := recognition.New(opts).Recognize(t.Context(), page); err != nil {
		t.Fatal(err)
	}
	for _, b := range page.Blocks {
		if b.Type == document.Unread || b.Source == "" || b.Route == "" || b.Box.Area() == 0 {
			t.Errorf("unfinished block %+v", b)
		}
	}
}

func expect(t *testing.T, page *document.Page, status document.Status, lines ...string) {
	t.Helper()
	if got, want := Outline(page.Blocks), strings.Join(lines, "\n"); got != want || page.Status != status {
		t.Errorf("%s %q:\n%s\nwant %s:\n%s", page.Status, page.Warnings, got, status, want)
	}
}

func expectRequests(t *testing.T, client *Client, want int) {
	t.Helper()
	if len(client.Requests) != want {
		t.Fatalf("%d requests, want %d", len(client.Requests), want)
	}
}

func garbledLine() *document.Block {
	return Block(document.Paragraph, document.DoubtGarbled, "Total: ¤7RWDO ¤GXH")
}

func formula() *document.Block { return Block(document.Formula, document.DoubtFormula, "E = mc2") }

func runningHead(text string) *document.Block {
	b := Block(document.Header, "", text)
	b.Omitted = document.OmitRunningHead
	return b
}

func TestWithoutAModel(t *testing.T) {
	for name, c := range map[string]struct {
		blocks  []*document.Block
		status  document.Status
		want    string
		warning string
	}{
		"sound":     {[]*document.Block{Paragraph("Hi")}, document.StatusOK, "paragraph: Hi", ""},
		"head only": {[]*document.Block{runningHead("7")}, document.StatusOK, "header [running_head]: 7", ""},
		"scan":      {[]*document.Block{Scan()}, document.StatusFailed, "", "the page is a scan: " + remedy},
		"stamp":     {[]*document.Block{Scan(), Paragraph("PAID")}, document.StatusDegraded, "paragraph: PAID", "the page is a scan: " + remedy},
		"garbled": {[]*document.Block{garbledLine()}, document.StatusDegraded,
			"paragraph: Total:\nparagraph [garbled_font]: 7RWDO GXH", "text in a garbled font is left out: " + remedy},
		"garbled cell": {[]*document.Block{Table(document.DoubtGarbled, "a|¤E")}, document.StatusDegraded,
			"table: a|\nparagraph [garbled_font]: E", "text in a garbled font is left out: " + remedy},
		"old OCR": {[]*document.Block{Block(document.Paragraph, document.DoubtOldOCR, "tbe")}, document.StatusDegraded,
			"paragraph: tbe", "the text is that of an earlier OCR run, and looks poor: " + remedy},
		"formula": {[]*document.Block{formula()}, document.StatusOK, "formula: E = mc2", "a formula may be misread: " + remedy},
		"table and picture": {[]*document.Block{Table(document.DoubtTable, "a|b"), Block(document.Figure, document.DoubtPicture, "")},
			document.StatusOK, "table: a|b\nfigure:", "a table may be misread: " + remedy},
	} {
		t.Run(name, func(t *testing.T) {
			page, _ := NewPage(c.blocks...)
			page.Layer.MaxDPI = DPI
			model, client := NewModel("m")
			recognize(t, page, recognition.Options{Mode: recognition.Text, Model: model})
			expect(t, page, c.status, c.want)
			expectRequests(t, client, 0)
			if got := strings.Join(page.Warnings, "\n"); got != c.warning {
				t.Errorf("warnings are %q", got)
			}
		})
	}
}

func TestWhatCostsNothing(t *testing.T) {
	model, client := NewModel("m", "Text")
	page, pixels := NewPage(Paragraph(opening))
	recognize(t, page, recognition.Options{Model: model})
	if pixels.Renders.Load() > 0 {
		t.Error("a digital page was rendered")
	}
	for _, model := range []*vlm.Model{nil, model} {
		page, pixels = NewPage(Scan())
		pixels.Blank, page.Layer.MaxDPI = true, DPI
		recognize(t, page, recognition.Options{Model: model})
		expect(t, page, document.StatusBlank)
	}
	page, _ = NewPage(Paragraph(opening))
	page.Layer.MissingGlyphs = true
	recognize(t, page, recognition.Options{Mode: recognition.VLM, Model: model})
	expect(t, page, document.StatusOK, "paragraph: "+opening)
	expectRequests(t, client, 0)
}

type memoryCache map[string]string

func (m memoryCache) Get(key string) (text string, found bool) {
	text, found = m[key]
	return text, found
}

func (m memoryCache) Put(key, text string) { m[key] = text }

func TestScanIsRenderedOnceOrNotAtAll(t *testing.T) {
	stored := memoryCache{}
	for i, renders := range []int32{1, 0} {
		cached := i > 0
		model, client := NewModel("m", "```markdown\n<header>Minutes</header>\n\n# Title\n\n![a dog](0,0,500,500)\n\nBody\n```")
		client.Cached = cached
		page, pixels := NewPage(Scan())
		preprocess.Chain{}.Attach(page, stored)
		recognize(t, page, recognition.Options{Model: model})
		expect(t, page, document.StatusOK, "header [running_head]: Minutes", "heading1: Title", "figure:", "paragraph: Body")
		expectRequests(t, client, 1)
		if pixels.Renders.Load() != renders || page.Blocks[1].Route != "scan: read by m" || page.Blocks[2].Box.X1 != 306 {
			t.Errorf("cached %t: %d renders, blocks %+v, %+v", cached, pixels.Renders.Load(), page.Blocks[1], page.Blocks[2])
		}
	}
}

func TestRegionsShareOneRequest(t *testing.T) {
	for name, c := range map[string]struct{ model, answer string }{
		"numbered":         {"m", "<div data-region=\"2\">$$E=mc^2$$</div>\n<div data-region=\"1\">\nTotal: 12 due\n</div>"},
		"the whole page":   {"m", "Head\n\n" + opening + "\n\nTotal: 12 due\n\n" + closing + "\n\n$$E=mc^2$$"},
		"only the regions": {"m", "Total: 12 due\n\n$$E=mc^2$$"},
		"a page model":     {"lightonocr", opening + "\n\nTotal: 12 due\n\n" + closing + "\n\n$$E=mc^2$$"},
	} {
		t.Run(name, func(t *testing.T) {
			model, client := NewModel(c.model, c.answer)
			line, equation := garbledLine(), formula()
			line.Type, line.Level, equation.Marker = document.Heading, 2, "(1)"
			page, _ := NewPage(runningHead("Head"), Paragraph(opening), line, Paragraph(closing), equation)
			recognize(t, page, recognition.Options{Model: model})
			expect(t, page, document.StatusOK, "header [running_head]: Head", "paragraph: "+opening, "heading2: Total: 12 due", "paragraph: "+closing, "formula [(1)]: m‹E=mc^2›")
			expectRequests(t, client, 1)
			if b := page.Blocks[2]; b.Box != line.Box || b.Route != "garbled font: read by "+c.model || page.Blocks[1].Source != document.SourceText {
				t.Errorf("the garbled line is %+v", b)
			}
			if len(page.Answers) != 2 || strings.Contains(Outline(page.Answers[0].Layer), "GXH") {
				t.Errorf("answers are %+v", page.Answers)
			}
		})
	}
}

func TestRegionRunTogetherWithItsNeighbour(t *testing.T) {
	model, _ := NewModel("m", opening+" The sum is due today.\n\n"+closing)
	page, _ := NewPage(Paragraph(opening), Block(document.Paragraph, document.DoubtGarbled, "¤7KH ¤VXP"), Paragraph(closing))
	recognize(t, page, recognition.Options{Model: model})
	expect(t, page, document.StatusOK, "paragraph: "+opening+" The sum is due today.", "paragraph: "+closing)
}

func TestRefusedRegionsAreHalved(t *testing.T) {
	model, client := NewModel("m", "", "<sup>4</sup> See above.", "$$E=mc^2$$")
	note := Block(document.Footnote, document.DoubtGarbled, "¤6HH")
	note.Marker = "4"
	page, _ := NewPage(note, formula())
	recognize(t, page, recognition.Options{Model: model})
	expect(t, page, document.StatusOK, "footnote [4]: See above.", "formula: m‹E=mc^2›")
	expectRequests(t, client, 3)
}

func TestRegionLeftEmpty(t *testing.T) {
	model, _ := NewModel("m", `<div data-region="1"></div><div data-region="2">$$E=mc^2$$</div>`)
	page, _ := NewPage(garbledLine(), formula())
	recognize(t, page, recognition.Options{Model: model})
	expect(t, page, document.StatusDegraded, "paragraph: Total:", "paragraph [garbled_font]: 7RWDO GXH", "formula: m‹E=mc^2›")
}

func TestWholeDigitalPage(t *testing.T) {
	model, _ := NewModel("m", "<header>Bridge Report</header>\n\n# Bridge Report\n\n"+opening+"\n\n"+closing)
	page, _ := NewPage(runningHead("Bridge Report"), Paragraph("Bridge Report"), Paragraph(opening), Block(document.Figure, "", ""), Paragraph(closing))
	box := page.Blocks[2].Box
	recognize(t, page, recognition.Options{Mode: recognition.VLM, Model: model})
	expect(t, page, document.StatusOK, "header [running_head]: Bridge Report", "heading1: Bridge Report", "paragraph: "+opening, "figure:", "paragraph: "+closing)
	if b := page.Blocks[2]; b.Source != document.SourceVLM || b.Box != box || len(page.Answers) != 1 {
		t.Errorf("got %+v and %d answers", b, len(page.Answers))
	}
}

func TestPoorOldOCRIsReplacedAndChecksNothing(t *testing.T) {
	model, _ := NewModel("m", "<header>Head</header>\n\nThe cat")
	page, _ := NewPage(runningHead("Hcad"), Block(document.Paragraph, document.DoubtOldOCR, "Tbe cal"))
	recognize(t, page, recognition.Options{Model: model})
	expect(t, page, document.StatusOK, "header [running_head]: Head", "paragraph: The cat")
	if len(page.Answers) > 0 {
		t.Error("old OCR would overrule the model")
	}
}

func TestLayout(t *testing.T) {
	model, client := NewModel("m", `<div data-bbox="0,0,500,250" data-label="caption">`+opening+`</div>`)
	page, _ := NewPage(Paragraph(opening))
	recognize(t, page, recognition.Options{Model: model, Layout: true})
	expect(t, page, document.StatusOK, "caption: "+opening)
	if box := page.Blocks[0].Box; box != (document.Box{X1: 306, Y1: 198}) || !strings.Contains(client.Requests[0].Prompt, "data-bbox") {
		t.Errorf("box %v for %q", box, client.Requests[0].Prompt)
	}
}

func TestFigures(t *testing.T) {
	model, client := NewModel("m", "<div data-region=\"1\">\n![Sales rise.](1,1,9,9)\n\nAxis label\n\n|Year|Sales|\n|-|-|\n|2020|~5|\n</div>\n<div data-region=\"2\">A pasted notice</div>")
	page, _ := NewPage(Block(document.Figure, "", ""), Block(document.Figure, document.DoubtPicture, ""))
	recognize(t, page, recognition.Options{Model: model, DescribeFigures: true})
	expect(t, page, document.StatusOK, "figure [Sales rise.]:", "table: Year|Sales / 2020|~5", "figure:", "paragraph: A pasted notice")
	expectRequests(t, client, 1)

	model, _ = NewModel("m", "![](1,1,9,9)")
	page, _ = NewPage(Paragraph(opening), Block(document.Figure, document.DoubtPicture, ""))
	recognize(t, page, recognition.Options{Model: model})
	expect(t, page, document.StatusOK, "paragraph: "+opening, "figure:")
}

func TestSimpleModelGetsPlainText(t *testing.T) {
	model, client := NewModel("big", "$$E=mc^2$$")
	simple, simpleClient := NewModel("small", "Total: 12 due")
	page, _ := NewPage(garbledLine(), formula())
	recognize(t, page, recognition.Options{Model: model, SimpleModel: simple})
	expect(t, page, document.StatusOK, "paragraph: Total: 12 due", "formula: m‹E=mc^2›")
	expectRequests(t, client, 1)
	expectRequests(t, simpleClient, 1)
}

func TestCropModel(t *testing.T) {
	model, client := NewModel("paddleocr-vl")
	client.Answer = func(_ int, req vlm.Request) (string, error) {
		return map[string]string{"OCR:": "Total: 12 due", "Formula Recognition:": "E=mc^2", "Table Recognition:": "<fcel>a<fcel>b<nl>"}[req.System+req.Prompt], nil
	}
	page, _ := NewPage(Paragraph(opening), garbledLine(), formula(), Table(document.DoubtTable, "a b"))
	recognize(t, page, recognition.Options{Model: model, Lang: "en"})
	expect(t, page, document.StatusOK, "paragraph: "+opening, "paragraph: Total: 12 due", "formula: m‹E=mc^2›", "table: a|b")
	expectRequests(t, client, 3)
	if image := client.Requests[0].Images[0]; image.Height*5 > image.Width {
		t.Errorf("the crop is %dx%d", image.Width, image.Height)
	}
}

func TestLongPageIsTiledAndStitched(t *testing.T) {
	model, client := NewModel("m")
	model.Profile.Image.MaxSide = 150
	client.Answer = func(_ int, req vlm.Request) (string, error) {
		if strings.Contains(req.Images[0].ID, " 0.00,0.00,") {
			return "|a|b|\n|-|-|\n|1|2|\n|3|4|", nil
		}
		return "|3|4|\n|-|-|\n|5|6|\n\nEnd", nil
	}
	scan := Scan()
	page, _ := NewPage(scan)
	page.Width, page.Height = 200, 580
	scan.Box = page.Bounds()
	recognize(t, page, recognition.Options{Model: model})
	expectRequests(t, client, 2)
	expect(t, page, document.StatusOK, "table: a|b / 1|2 / 3|4 / 5|6", "paragraph: End")
}

func TestUnexpectedScriptIsFlagged(t *testing.T) {
	for lang, status := range map[string]document.Status{"ru": document.StatusDegraded, "ru,en": document.StatusOK, "eng": document.StatusOK} {
		model, _ := NewModel("m", opening)
		page, _ := NewPage(Scan())
		recognize(t, page, recognition.Options{Model: model, Lang: lang})
		expect(t, page, status, "paragraph: "+opening)
	}
}

func TestFallbackChain(t *testing.T) {
	const refusal = "I'm sorry, I can't help with that."
	down := errors.New("the server is down")
	for name, c := range map[string]struct {
		block          *document.Block
		main, fallback []any
		requests       [2]int
		status         document.Status
		want           string
	}{
		"halves":           {Scan(), []any{refusal, "One two three four five", "three four five six\n\nSeven"}, nil, [2]int{3, 0}, document.StatusOK, "paragraph: One two three four five six\nparagraph: Seven"},
		"fallback":         {Scan(), []any{refusal}, []any{"Text"}, [2]int{2, 1}, document.StatusOK, "paragraph: Text"},
		"no split if down": {Scan(), []any{down}, []any{"Text"}, [2]int{1, 1}, document.StatusOK, "paragraph: Text"},
		"failed":           {Scan(), []any{""}, []any{refusal}, [2]int{2, 1}, document.StatusFailed, ""},
		"text layer":       {formula(), []any{refusal}, []any{down}, [2]int{1, 1}, document.StatusDegraded, "formula: E = mc2"},
		"dry run":          {Scan(), []any{vlm.ErrDryRun}, nil, [2]int{1, 0}, document.StatusOK, ""},
		"deferred":         {garbledLine(), []any{vlm.ErrDeferred}, nil, [2]int{1, 0}, document.StatusOK, "paragraph: Total:\nparagraph [garbled_font]: 7RWDO GXH"},
	} {
		t.Run(name, func(t *testing.T) {
			model, client := NewModel("m", c.main...)
			fallback, fallbackClient := NewModel("other", c.fallback...)
			page, _ := NewPage(c.block)
			recognize(t, page, recognition.Options{Model: model, FallbackModel: fallback})
			expect(t, page, c.status, c.want)
			expectRequests(t, client, c.requests[0])
			expectRequests(t, fallbackClient, c.requests[1])
		})
	}
}

func TestDryRunCountsEveryCrop(t *testing.T) {
	model, client := NewModel("glm-ocr", vlm.ErrDryRun)
	page, _ := NewPage(formula(), formula())
	recognize(t, page, recognition.Options{Model: model})
	expectRequests(t, client, 2)
}

func TestStopAndCancellationEndThePage(t *testing.T) {
	stop := &vlm.StopError{Kind: vlm.StopBudget, Message: "cap"}
	model, _ := NewModel("m", "", fmt.Errorf("half: %w", stop))
	fallback, client := NewModel("other", "Text")
	recognizer := recognition.New(recognition.Options{Model: model, FallbackModel: fallback, DPI: DPI})
	page, _ := NewPage(Scan())
	if err := recognizer.Recognize(t.Context(), page); !errors.Is(err, stop) || err.Error() != "cap" {
		t.Errorf("got %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	model, _ = NewModel("m", errors.New("broken pipe"))
	err := recognition.New(recognition.Options{Model: model, FallbackModel: fallback, DPI: DPI}).Recognize(ctx, page)
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	expectRequests(t, client, 0)
}

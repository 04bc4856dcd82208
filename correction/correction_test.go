package correction_test

import (
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"vlmocr/correction"
	"vlmocr/document"
	. "vlmocr/internal/testutil/fakemodel"
	"vlmocr/recognition"
	"vlmocr/vlm"
)

const (
	opening = "The committee met on Tuesday to discuss the bridge."
	costs   = "It will cost 1,250 pounds a yard."
	closing = "Work will begin in spring and last two years."
)

// read takes a page through recognition, with a model unless answer is empty.
func read(t *testing.T, answer string, blocks ...*document.Block) *document.Page {
	t.Helper()
	page, _ := NewPage(blocks...)
	opts := recognition.Options{Mode: recognition.VLM, DPI: DPI}
	if answer != "" {
		opts.Model, _ = NewModel("m", answer)
	}
	if err := recognition.New(opts).Recognize(t.Context(), page); err != nil {
		t.Fatal(err)
	}
	return page
}

func correct(t *testing.T, page *document.Page, with func(correction.Options) correction.Corrector, model *vlm.Model) {
	t.Helper()
	if err := with(correction.Options{Model: model, DPI: DPI}).Correct(t.Context(), page); err != nil {
		t.Fatal(err)
	}
}

func expect(t *testing.T, page *document.Page, want string, corrections int) {
	t.Helper()
	var made []document.Correction
	for _, b := range page.Blocks {
		made = append(made, b.Corrections...)
	}
	if got := Outline(page.Blocks); got != want || len(made) != corrections {
		t.Errorf("%q %q:\n%s\nwant %d corrections:\n%s", page.Warnings, made, got, corrections, want)
	}
}

func blocks(b ...*document.Block) []*document.Block { return b }

func TestBlockCorrection(t *testing.T) {
	prices := func(doubt document.Doubt) *document.Block { return Table(doubt, "Item|Low High", "Tea|16.000 0.50") }
	item := Block(document.List, "", closing)
	item.Marker = "3."
	const split = "|Item|Low|High|\n|-|-|-|\n"
	for name, c := range map[string]struct {
		layer        []*document.Block
		answer, want string
		corrections  int
	}{
		"lines are joined": {blocks(Paragraph("an ofﬁce docu-\nment")), "", "paragraph: an office document", 0},
		"a faithful answer": {blocks(Paragraph("Bridge"), Paragraph("The com-\nmittee met.")), "# Bridge\n\nThe **committee** met.",
			"heading1: Bridge\nparagraph: The b‹committee› met.", 0},
		"a digit and a dropped sentence": {blocks(Paragraph(opening + " " + costs + " " + closing)), opening + " It will cost **1,260** pounds a yard.",
			"paragraph: " + opening + " It will cost b‹1,250› pounds a yard. " + closing, 2},
		"a sign and a typo": {blocks(Paragraph("We recieved a change of -3.2 in May")), "We received a change of 3.2 in May",
			"paragraph: We recieved a change of -3.2 in May", 2},
		"a number dressed as maths": {blocks(Paragraph(costs)), "It will cost $1,260$ pounds a yard.", "paragraph: " + costs, 1},
		"dropped and invented paragraphs": {blocks(Paragraph(opening), Paragraph(costs), Paragraph(closing)), opening + "\n\n" + closing + " Hooray!\n\nThe mayor will be a guest.",
			"paragraph: " + opening + "\nparagraph: " + costs + "\nparagraph: " + closing + "\nparagraph [invented]: The mayor will be a guest.", 3},
		"another order": {blocks(Paragraph(opening), Paragraph(closing)), closing + "\n\n" + opening, "paragraph: " + closing + "\nparagraph: " + opening, 0},
		"Chinese":       {blocks(Paragraph("本年度收入为 125 万元。利润增长。")), "本年度收入为 126 万元。", "paragraph: 本年度收入为 125 万元。利润增长。", 2},
		"maths survives": {blocks(Paragraph("The area is πr2 for any circle. "+closing), Block(document.Formula, document.DoubtFormula, "a b")), "The area is $\\pi r^2$ for any circle.\n\n$$\\frac{a}{b$$",
			"paragraph: The area is m‹\\pi r^2› for any circle. " + closing + "\nformula: m‹\\frac{a}{b}›", 2},
		"a dropped formula": {blocks(Paragraph(opening), Block(document.Formula, document.DoubtFormula, "a = b")), opening, "paragraph: " + opening + "\nformula: a = b", 1},
		"a picture's text survives": {blocks(Paragraph(opening), Block(document.Figure, document.DoubtPicture, ""), Paragraph(closing)), opening + "\n\nNo entry\n\n" + closing + "\n\nMade up",
			"paragraph: " + opening + "\nparagraph: No entry\nfigure:\nparagraph: " + closing + "\nparagraph [invented]: Made up", 1},
		"garbled words are the model's": {blocks(Block(document.Paragraph, document.DoubtGarbled, "The sum of 40 pounds is ¤GXH ¤WRGD")), "The sum of 41 pounds is due today",
			"paragraph: The sum of 40 pounds is due today", 1},
		"a stamp on a scan":         {blocks(Scan(), Paragraph("Exhibit 000123")), opening + "\n\nExhibit 000128", "paragraph: " + opening + "\nparagraph: Exhibit 000123", 1},
		"a stamp that is not read":  {blocks(Scan(), Paragraph("Exhibit 000123")), opening, "paragraph: Exhibit 000123\nparagraph: " + opening, 1},
		"body text called a footer": {blocks(Paragraph(opening), Paragraph(closing)), opening + "<footer>" + closing + "</footer>", "paragraph: " + opening + "\nparagraph: " + closing, 0},
		"a table of another shape":  {blocks(prices(document.DoubtTable)), split + "|Tea|16,000|0.60|", "table: Item|Low|High / Tea|16.000|0.50", 2},
		"a table that lacks text":   {blocks(prices(document.DoubtTable)), split + "|Tea|16.000||", "table: Item|Low|High / Tea|16.000|0.50", 1},
		"a table of the same shape": {blocks(prices("")), "|Item|Low High|\n|-|-|\n|**Tea**|16.000 0.50|", "table: Item|Low High / b‹Tea›|16.000 0.50", 0},
		"an item with other text": {blocks(Paragraph(opening), new(*item)), opening + "\n\n3. Nothing like it",
			"paragraph: " + opening + "\nlist [3.]: " + closing + "\nlist1 [3.] [invented]: Nothing like it", 2},
		"a renumbered item": {blocks(item), "8. " + closing, "list1 [3.]: " + closing, 1},
		"a sentence dropped beside maths": {blocks(Paragraph("So we find that x2 and nobody was much surprised")), "So we find that $x^2$",
			"paragraph: So we find that m‹x^2› and nobody was much surprised", 1},
		"a formula that detection missed": {blocks(Paragraph(opening), Paragraph("a = b")), opening + "\n\n$$a=b$$", "paragraph: " + opening + "\nformula: m‹a=b›", 0},
		"a listing as prose":              {blocks(Block(document.Code, "", "x = 1")), "x = 7", "code: x = 1", 1},
		"a chart's data": {blocks(Block(document.Figure, "", ""), Paragraph("Figure 1")), "![](1,1,999,999)\n\nFigure 1\n\n|Year|Sales|\n|-|-|\n|2020|~55|",
			"figure:\nparagraph: Figure 1\ntable: Year|Sales / 2020|~55", 0},
		"a sound table as prose": {blocks(prices("")), "Item Low High Tea 16.000 0.50", "table: Item|Low High / Tea|16.000 0.50", 1},
	} {
		t.Run(name, func(t *testing.T) {
			page := read(t, c.answer, c.layer...)
			correct(t, page, correction.NewBlockCorrector, nil)
			expect(t, page, c.want, c.corrections)
			if page.Status != document.StatusOK {
				t.Errorf("the page is %s: %s", page.Status, page.Cause)
			}
		})
	}
}

func TestGarbledTextThatTheModelDropsDegradesThePage(t *testing.T) {
	page := read(t, opening, Paragraph(opening), Block(document.Paragraph, document.DoubtGarbled, "Total: ¤GXH"))
	correct(t, page, correction.NewBlockCorrector, nil)
	expect(t, page, "paragraph: "+opening+"\nparagraph: Total:", 1)
	if page.Status != document.StatusDegraded {
		t.Errorf("the page is %s", page.Status)
	}
}

// However a model mangles a digital page without maths, the page's words come out,
// each once, and no others.
func TestMangledAnswersKeepTheLayersWords(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	noise := []string{"\n\n", "\n\n# ", "\n\n- ", "\n\n7. ", "the", "1,251", "mayor", "comittee", "|", "\n\n|a|b|\n|-|-|\n|"}
	want := strings.Fields(opening + " " + costs + " Item Price Tea 16.000 Milk 0.50 " + closing)
	for range 100 {
		words := slices.Clone(want)
		for range 1 + random.IntN(6) {
			at := random.IntN(len(words))
			end := min(at+1+random.IntN(5), len(words))
			switch random.IntN(3) {
			case 0:
				words = slices.Delete(words, at, end)
			case 1:
				words = slices.Insert(words, random.IntN(len(words)), slices.Clone(words[at:end])...)
			default:
				words = slices.Insert(words, at, noise[random.IntN(len(noise))])
			}
		}
		answer := strings.Join(words, " ")
		page := read(t, answer, Paragraph(opening+" "+costs), Table("", "Item|Price", "Tea|16.000", "Milk|0.50"), Paragraph(closing))
		correct(t, page, correction.NewBlockCorrector, nil)
		var got []string
		for _, b := range page.Blocks {
			if b.Omitted == "" {
				got = append(got, strings.Fields(b.PlainText())...)
			}
			if b.Omitted == "" && slices.Contains(want, b.Marker) {
				got = append(got, b.Marker)
			}
		}
		if !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
			t.Fatalf("%q gives:\n%s", answer, Outline(page.Blocks))
		}
	}
}

func TestReview(t *testing.T) {
	const first = opening + "\n\nIt will [illegible] 1,250 pounds a yard.\n\n$$a=b$$"
	for answer, want := range map[string]struct {
		outline     string
		corrections int
	}{
		`<div data-region="1">` + costs + `</div><div data-region="2">$$a=d$$</div>`: {costs + "\nformula: m‹a=d›", 2},
		opening + "\n\n" + costs:                           {costs + "\nformula: m‹a=b›", 1},
		`<div data-region="1">Something else again.</div>`: {"It will [illegible] 1,250 pounds a yard.\nformula: m‹a=b›", 0},
	} {
		page := read(t, first, Scan())
		model, client := NewModel("m", answer)
		correct(t, page, correction.NewBlockCorrector, model)
		expect(t, page, "paragraph: "+opening+"\nparagraph: "+want.outline, want.corrections)
		if len(client.Requests) != 1 || strings.Contains(client.Requests[0].Prompt, opening) {
			t.Errorf("requests are %+v", client.Requests)
		}
	}
}

func TestReviewIsCheckedByTheTextLayer(t *testing.T) {
	page := read(t, "", Paragraph(opening), Block(document.Paragraph, document.DoubtInlineMath, "We know that x2 is under 40 in all cases"))
	model, _ := NewModel("m", `<div data-region="1">We know that $x^2$ is under 48 in all cases</div>`)
	correct(t, page, correction.NewBlockCorrector, model)
	expect(t, page, "paragraph: "+opening+"\nparagraph: We know that m‹x^2› is under 40 in all cases", 2)

	model, client := NewModel("m")
	correct(t, read(t, "", Paragraph(opening)), correction.NewBlockCorrector, model)
	if len(client.Requests) > 0 {
		t.Error("a page without doubts was sent")
	}
}

func TestPageCorrection(t *testing.T) {
	const (
		scanned   = "Minutes\n\nThe **comittee** met at $x^2$ to discuss the bridge.\n\n|a|b|\n|-|-|\n|17|2|"
		unchanged = "paragraph: Minutes\nparagraph: The b‹comittee› met at m‹x^2› to discuss the bridge.\ntable: a|b / 17|2"
	)
	for name, c := range map[string]struct {
		answer, want string
		corrections  int
		warns        bool
	}{
		"edits": {"```json\n" + `{"edits":[{"block":2,"find":"**comittee** met","replace":"**committee** met"},{"block":1,"type":"heading","level":2},` +
			`{"block":3,"find":"17","replace":"11"},{"block":2,"find":"x^2","replace":"x^{3$"}]}` + "\n```",
			"heading2: Minutes\nparagraph: The b‹committee› met at m‹x^{3}› to discuss the bridge.\ntable: a|b / 11|2", 4, false},
		"the page again": {strings.Replace(scanned, "comittee", "committee", 1), strings.Replace(unchanged, "comittee", "committee", 1), 1, false},
		"nothing to do":  {`{"edits": []}`, unchanged, 0, false},
		"out of bounds": {`[{"block":9,"find":"a","replace":"b"},{"block":2,"find":"e","replace":"a"},{"block":2,"find":"absent","replace":"x"},{"block":3,"type":"heading"},` +
			`{"block":2,"find":"discuss the bridge","replace":"approve a budget for the tunnel"},{"block":2,"find":"met","replace":"met<img>"}]`, unchanged, 0, true},
		"a refusal": {"I can't help with that.", unchanged, 0, true},
	} {
		t.Run(name, func(t *testing.T) {
			page := read(t, scanned, Scan())
			for _, b := range page.Blocks {
				b.Fragment = &document.Fragment{Markdown: "as rendered"}
			}
			model, client := NewModel("m", c.answer)
			correct(t, page, correction.NewPageCorrector, model)
			expect(t, page, c.want, c.corrections)
			if (len(page.Warnings) > 0) != c.warns || page.Status != document.StatusOK || !strings.Contains(client.Requests[0].Prompt, "Block 2 (paragraph):\nas rendered") {
				t.Errorf("the page is %s with %q after %q", page.Status, page.Warnings, client.Requests[0].Prompt)
			}
			for _, b := range page.Blocks {
				if (b.Fragment == nil) != (len(b.Corrections) > 0) {
					t.Errorf("the fragment of %+v is wrong", b)
				}
			}
		})
	}
}

func TestPageCorrectionKeepsTheTextLayersCharacters(t *testing.T) {
	page := read(t, "", Paragraph("The com mittee paid -40 and 1 2"))
	model, _ := NewModel("m", `[{"block":1,"find":"com mittee","replace":"committee"},{"block":1,"find":"40","replace":"48"},`+
		`{"block":1,"find":"-40","replace":"40"},{"block":1,"find":"1 2","replace":"12"}]`)
	correct(t, page, correction.NewPageCorrector, model)
	expect(t, page, "paragraph: The committee paid -40 and 1 2", 1)
}

func TestFailedRequests(t *testing.T) {
	stop := &vlm.StopError{Kind: vlm.StopQuota}
	for _, with := range []func(correction.Options) correction.Corrector{correction.NewBlockCorrector, correction.NewPageCorrector} {
		for failure, warnings := range map[error]int{errors.New("timeout"): 1, vlm.ErrDryRun: 0, stop: 0} {
			page := read(t, "$$a=b$$", Scan())
			model, _ := NewModel("m", failure)
			err := with(correction.Options{Model: model, DPI: DPI}).Correct(t.Context(), page)
			if (err != nil) != errors.Is(failure, stop) || len(page.Warnings) != warnings || page.Status != document.StatusOK || len(page.Blocks) != 1 {
				t.Errorf("%v gives %v, and a page that is %s with %q", failure, err, page.Status, page.Warnings)
			}
		}
	}
}

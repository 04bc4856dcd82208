package output_test

import (
	"context"
	"errors"
	"image"
	"slices"
	"strings"
	"testing"

	"vlmocr/document"
	"vlmocr/output"
)

func TestReviewPageShowsWhatHappened(t *testing.T) {
	root := parseHTML(t, encode(t, decode(t, version1(t)), output.HTML, output.Options{}))
	text := textOf(elements(root, "body")[0])
	for _, want := range []string{
		"3 to check:", "printed as iv", "omitted: running head", "omitted: invented", "maths in the text", "This was read from a scan", "text layer 7.60 → 7.50",
		"The page took too long.", "ocr 62%", "The page is blank.", "no picture of the page",
	} {
		if !strings.Contains(text, want) {
			t.Errorf("%q is missing from:\n%s", want, text)
		}
	}
	if boxes, blocks := len(elements(root, "g")), len(elements(root, "article")); boxes != 16 || blocks != 16 {
		t.Errorf("%d boxes and %d blocks, want 16 of each", boxes, blocks)
	}
}

// A library's caller may build a document that Decode would refuse.
func TestReviewPageEscapesEverything(t *testing.T) {
	const attack = `"'></title></script></svg><script>alert(1)</script><img src=x onerror=alert(1)>`
	text := document.Text{{Text: attack}, {Text: attack, Style: document.Style{Math: true}}}
	for _, address := range []string{"javascript:alert(1)", " JAVASCRIPT:alert(1)//http:", "data:text/html,x", "https://example.org/" + attack} {
		text = append(text, document.Span{Text: "link", Style: document.Style{Link: address}})
	}
	blocks := []*document.Block{{Type: document.TableBlock, Table: &document.Table{Columns: 1, Rows: [][]*document.Cell{{{Text: text, RowSpan: 1, ColSpan: 1}}}}}}
	for _, kind := range []document.BlockType{document.Heading, document.Code, document.List, document.Formula, document.Figure, attack} {
		blocks = append(blocks, &document.Block{
			Type: kind, Text: text, Marker: attack, Route: attack, Doubt: attack, Omitted: attack, Language: attack, Description: attack, Author: attack,
			Disputes: []document.Dispute{{Model: attack, OCR: attack}},
			Image:    "data:image/png;base64," + attack, Corrections: []document.Correction{{By: attack, Before: attack, After: attack}},
		})
	}
	doc := documentOf(blocks)
	doc.Name, doc.Metadata.Title, doc.Pages[0].Label = attack, attack, attack
	doc.Pages[0].Degrade(attack)
	root := parseHTML(t, encode(t, doc, output.HTML, output.Options{}))
	checkHarmless(t, root, 1)
	if len(elements(root, "img")) > 0 || !strings.HasPrefix(textOf(elements(root, "td")[0]), attack) {
		t.Errorf("the text is not shown as text:\n%s", textOf(root))
	}
}

// fakeRasterizer records the views that were requested.
type fakeRasterizer struct {
	views []document.View
	err   error
}

func (*fakeRasterizer) ID() (string, error) { return "fakeRasterizer", nil }

func (c *fakeRasterizer) Render(_ context.Context, v document.View) (image.Image, error) {
	c.views = append(c.views, v)
	return image.NewGray(image.Rect(0, 0, 2, 2)), c.err
}

func TestPreviewsAreRenderedOnlyForReview(t *testing.T) {
	save := func(format output.Format, c *fakeRasterizer) (pictures int) {
		doc := documentOf(nil)
		page := doc.Pages[0]
		page.Pixels, page.Layer = c, &document.Layer{Turn: 1}
		page.Fail("no reader")
		if err := (output.Writer{Options: output.Options{Formats: []output.Format{format}}}).SavePage(t.Context(), page); err != nil || len(page.Warnings) != 1 {
			t.Fatal(err, page.Warnings)
		}
		return len(elements(parseHTML(t, encode(t, doc, output.HTML, output.Options{})), "image"))
	}
	c := &fakeRasterizer{}
	if save(output.Markdown, c); len(c.views) > 0 {
		t.Error("a page was rendered for Markdown")
	}
	if pictures := save(output.HTML, c); pictures != 1 || c.views[0].Turn != 0 || c.views[0].Width > c.views[0].Height {
		t.Errorf("%d pictures of %+v, want one of the page as displayed", pictures, c.views)
	}
	if save(output.HTML, &fakeRasterizer{err: errors.New("crashed")}) != 0 {
		t.Error("a picture that could not be rendered is shown")
	}
}

func TestReviewPageSaysWhyAPageIsDoubtful(t *testing.T) {
	picture, disputed := &document.Block{Type: document.Figure, Doubt: document.DoubtPicture, Route: "picture: text layer kept"}, block(document.Paragraph, "Pay 750.")
	disputed.Disputes = []document.Dispute{{Box: document.Box{X1: 9, Y1: 9}, Model: "750", OCR: "7.50"}, {OCR: "at once"}}
	doc := documentOf([]*document.Block{block(document.Paragraph, "Fine.")}, []*document.Block{picture}, []*document.Block{disputed})
	doc.Pages[2].Degrade("the model and OCR disagree")
	page := encode(t, doc, output.HTML, output.Options{})
	var got []string
	for _, section := range elements(parseHTML(t, page), "section") {
		got = append(got, strings.Join(strings.Fields(textOf(elements(section, "h2")[0])+" "+textOf(elements(section, "div")[1])), " "))
	}
	want := []string{
		"Page 1 ok no picture of the page 1 Fine. paragraph text",
		"Page 2 doubtful no picture of the page Compare the marked blocks with the original. 1 [Picture] This picture may hold text that was not read. figure text",
		"Page 3 degraded no picture of the page The model and OCR disagree. 1 Pay 750. The model and OCR read this differently. Model: 750 OCR: 7.50Model: nothing OCR: at once paragraph text",
	}
	if !slices.Equal(got, want) || strings.Count(page, `class="disputed"`) != 2 || strings.Count(page, ` unsure"`) != 4 {
		t.Errorf("got:\n%s\nwant:\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func TestReviewPageDrawsFormulas(t *testing.T) {
	formula := document.Text{{Text: `\frac{a}{b}`, Style: document.Style{Math: true}}}
	blocks := []*document.Block{{Type: document.Formula, Text: formula}, {Type: document.Paragraph, Text: formula}, block(document.Formula, `\frac{as}{printed}`)}
	page := encode(t, documentOf(blocks), output.HTML, output.Options{})
	if fractions := elements(parseHTML(t, page), "mfrac"); len(fractions) != 2 || strings.Count(page, `<math display="block">`) != 1 {
		t.Errorf("%d fractions, want one displayed and one inline", len(fractions))
	}
}

func TestReviewPageDrawsNoStructuredPage(t *testing.T) {
	comment := &document.Block{Type: document.Comment, Omitted: document.OmitComment, Author: "Ada", Text: document.Plain("Why?")}
	source := &document.Block{Type: document.Paragraph, Text: document.Plain("Words."), Fragment: &document.Fragment{Markdown: "<img src=x>"}}
	doc := documentOf([]*document.Block{source, comment})
	doc.Pages[0].Structured = true
	root := parseHTML(t, encode(t, doc, output.HTML, output.Options{}))
	text := textOf(elements(root, "main")[0])
	if len(elements(root, "svg"))+len(elements(root, "img")) > 0 || strings.Contains(text, "no picture") || !strings.Contains(text, "comment by Ada") {
		t.Errorf("got:\n%s", text)
	}
}

func TestEncodeToWritesWhatEncodeReturns(t *testing.T) {
	doc, opts := decode(t, version1(t)), output.Options{Comments: true, PlainMath: true}
	doc.Pages[0].Blocks = append(doc.Pages[0].Blocks, &document.Block{Type: document.Comment, Omitted: document.OmitComment, Text: document.Plain("Why?")})
	for _, format := range output.Formats() {
		var got strings.Builder
		if err := output.EncodeTo(&got, doc, format, opts); err != nil || got.String() != encode(t, doc, format, opts) {
			t.Errorf("%s differs: %v", format, err)
		}
	}
}

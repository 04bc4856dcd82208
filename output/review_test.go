package output_test

import (
	"context"
	"errors"
	"image"
	"strings"
	"testing"

	"vlmocr/document"
	"vlmocr/output"
)

func TestReviewPageShowsWhatHappened(t *testing.T) {
	root := parseHTML(t, encode(t, decode(t, version1(t)), output.HTML, output.Options{}))
	text := textOf(elements(root, "body")[0])
	for _, want := range []string{
		"3 doubtful:", "printed as iv", "omitted: running head", "omitted: invented", "maths in the text", "text layer 7.60 → 7.50",
		"the page took too long", "ocr 62%", "The page is blank.", "no picture of the page",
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
			Type: kind, Text: text, Marker: attack, Route: attack, Doubt: attack, Omitted: attack, Language: attack, Description: attack,
			Image: "data:image/png;base64," + attack, Corrections: []document.Correction{{By: attack, Before: attack, After: attack}},
		})
	}
	doc := documentOf(blocks)
	doc.Name, doc.Metadata.Title, doc.Pages[0].Label = attack, attack, attack
	doc.Pages[0].Degrade(attack)
	root := parseHTML(t, encode(t, doc, output.HTML, output.Options{}))
	checkHarmless(t, root, 1)
	if len(elements(root, "img")) > 0 || !strings.HasPrefix(textOf(elements(root, "td")[0]), attack+attack) {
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

package pipeline_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"vlmocr/document"
	"vlmocr/internal/testutil/pdftest"
	"vlmocr/output"
)

func TestCommentsFollowTheirText(t *testing.T) {
	pdf := pdftest.New()
	p := pdf.Page().Lines(72, 200, "Pay within thirty days.").Lines(72, 300, "Keys are returned at noon.")
	p.Annotate(500, 288, 520, 308, "/Subtype/Text/T(Ben)/Contents"+pdftest.String("Später?"))
	p.Annotate(119, 190, 143, 203, "/Subtype/Highlight/T(Ann)/Contents(Too long)/QuadPoints[119 602 143 602 119 589 143 589]")
	p.Annotate(72, 290, 95, 303, "/Subtype/Highlight/QuadPoints[72 502 95 502 72 489 95 489]")
	c := convertPDF(t, pdf)
	c.is("Pay within thirty days.", "", "Keys are returned at noon.")
	var got []string
	for _, b := range c.Pages[0].Blocks {
		got = append(got, fmt.Sprintf("%s/%s/%s: %s", b.Type, b.Omitted, b.Author, b.PlainText()))
	}
	if want := []string{
		"paragraph//: Pay within thirty days.", "comment/comment/Ann: On “thirty”: Too long",
		"paragraph//: Keys are returned at noon.", "comment/comment/Ben: On “Keys are returned at noon.”: Später?",
	}; !slices.Equal(got, want) {
		t.Errorf("the blocks are %q", got)
	}
	if shown := c.encode(output.Markdown, output.Options{Comments: true}); !strings.Contains(shown, "Too long") {
		t.Errorf("the comments are not shown on request: %s", shown)
	}
}

// embed returns the specification of an embedded file.
func embed(pdf *pdftest.PDF, name string, data []byte) string {
	stream := pdf.Stream(fmt.Sprintf("/Type/EmbeddedFile/Params<</Size %d>>", len(data)), string(data))
	return fmt.Sprintf("<</Type/Filespec/UF%s/EF<</F %d 0 R>>>>", pdftest.String(name), stream)
}

func pagesOf(texts ...string) []byte {
	pdf := pdftest.New()
	for _, text := range texts {
		pdf.Page().Lines(72, 300, text)
	}
	return pdf.Bytes()
}

func TestAttachmentsAreListed(t *testing.T) {
	pdf := pdftest.New()
	invoice := embed(pdf, "Año.xml", []byte("<a/>"))
	pdf.Catalog = "/Names<</EmbeddedFiles<</Names[(a)" + invoice + "]>>>>"
	pdf.Page().Lines(72, 300, "See the files.").
		Annotate(300, 290, 310, 300, "/Subtype/FileAttachment/FS"+invoice).
		Annotate(320, 290, 330, 300, "/Subtype/FileAttachment/Contents(Raw data)/FS"+embed(pdf, "data.pdf", pagesOf("Not converted.")))
	c := convertPDF(t, pdf)
	c.is("See the files.")
	if a := c.Attachments; len(a) != 2 || a[0] != (document.Attachment{Name: "Año.xml", Size: 4}) || a[1].Name != "data.pdf" || a[1].Description != "Raw data" {
		t.Errorf("the attachments are %+v", a)
	}
}

func portfolio(cover string, files ...[]byte) *pdftest.PDF {
	pdf := pdftest.New()
	pdf.Page().Lines(72, 300, cover)
	var names string
	for i, data := range files {
		names += fmt.Sprintf("(%d)%s", i, embed(pdf, fmt.Sprintf("part%d.pdf", i+1), data))
	}
	pdf.Catalog = "/Collection<<>>/Names<</EmbeddedFiles<</Names[" + names + "]>>>>"
	return pdf
}

func TestPortfolio(t *testing.T) {
	const notice = "Open this PDF portfolio in Adobe Reader."
	c := convertPDF(t, portfolio(notice, pagesOf("The board met.", "It agreed."), []byte("\x00\x01\x02"), portfolio("Papers for the June meeting.", pagesOf("Dues rose.")).Bytes()))
	c.has("The board met.", "It agreed.", "part2.pdf", "Papers for the June meeting.", "Dues rose.")
	c.lacks(notice)
	c.statuses(document.StatusOK, document.StatusOK, document.StatusFailed, document.StatusOK, document.StatusOK)
	if len(c.Attachments) != 3 || c.Bookmarks[2] != (document.Bookmark{Title: "part3.pdf", Level: 1, Page: 4}) {
		t.Errorf("the attachments are %+v and the bookmarks %+v", c.Attachments, c.Bookmarks)
	}

	nested := pagesOf("Too deep.")
	for range 4 {
		nested = portfolio(notice, nested).Bytes()
	}
	convertPDF(t, portfolio(notice, pagesOf("Near the top."), nested)).has("Near the top.", "too deeply nested")
}

func TestXFA(t *testing.T) {
	for name, test := range map[string]struct {
		catalog, text string
		want          document.Status
	}{
		"dynamic":            {"/NeedsRendering true", "Please wait.", document.StatusDegraded},
		"notice but no flag": {"", "Upgrade to the latest Adobe Reader to see this form.", document.StatusDegraded},
		"static":             {"", "Name of the applicant.", document.StatusOK},
	} {
		t.Run(name, func(t *testing.T) {
			pdf := pdftest.New()
			pdf.Page().Lines(72, 300, test.text)
			pdf.Catalog = fmt.Sprintf("/AcroForm<</Fields[]/XFA %d 0 R>>%s", pdf.Stream("", "<xdp/>"), test.catalog)
			c := convertPDF(t, pdf)
			c.statuses(test.want)
			if cause := c.Pages[0].Cause; strings.Contains(cause, "XFA") != (test.want == document.StatusDegraded) {
				t.Errorf("the cause is %q", cause)
			}
		})
	}
}

package pipeline_test

import (
	"context"
	"strings"
	"testing"

	"vlmocr/document"
	"vlmocr/internal/testutil/pdftest"
	"vlmocr/output"
	"vlmocr/pipeline"
)

// converted is a document with its Markdown, to make assertions on.
type converted struct {
	*document.Document
	t        *testing.T
	markdown string
}

func newTextPipeline(t *testing.T, opts pipeline.Options) *pipeline.Pipeline {
	t.Helper()
	opts.Recognizer = "text"
	p, err := pipeline.New(opts)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { p.Close() })
	return p
}

func convertFile(t *testing.T, path string) converted {
	t.Helper()
	doc, err := newTextPipeline(t, pipeline.Options{Workers: 1}).Convert(context.Background(), path)
	if err != nil {
		t.Fatal(err)
	}
	c := converted{Document: doc, t: t}
	c.markdown = c.encode(output.Markdown, output.Options{})
	return c
}

func convertPDF(t *testing.T, pdf *pdftest.PDF) converted {
	t.Helper()
	return convertFile(t, pdf.File(t))
}

func (c converted) encode(format output.Format, opts output.Options) string {
	c.t.Helper()
	data, err := output.Encode(c.Document, format, opts)
	if err != nil {
		c.t.Fatal(err)
	}
	return string(data)
}

// is checks the whole Markdown, given a line at a time.
func (c converted) is(lines ...string) {
	c.t.Helper()
	if want := strings.Join(lines, "\n") + "\n"; c.markdown != want {
		c.t.Errorf("got:\n%s\nwant:\n%s", c.markdown, want)
	}
}

// has checks that the texts come in this order.
func (c converted) has(texts ...string) {
	c.t.Helper()
	rest := c.markdown
	for _, text := range texts {
		var found bool
		if _, rest, found = strings.Cut(rest, text); !found {
			c.t.Fatalf("%q is missing or out of order in:\n%s", text, c.markdown)
		}
	}
}

func (c converted) lacks(texts ...string) {
	c.t.Helper()
	for _, text := range texts {
		if strings.Contains(c.markdown, text) {
			c.t.Errorf("%q is in:\n%s", text, c.markdown)
		}
	}
}

// block finds the first block that has the text.
func (c converted) block(text string) *document.Block {
	c.t.Helper()
	for _, page := range c.Pages {
		for _, b := range page.Blocks {
			if strings.Contains(b.PlainText(), text) {
				return b
			}
		}
	}
	c.t.Fatalf("no block has %q; the Markdown is:\n%s", text, c.markdown)
	return nil
}

// omits checks that the text is in the JSON only, and why.
func (c converted) omits(text string, why document.Omission) {
	c.t.Helper()
	c.lacks(text)
	if got := c.block(text).Omitted; got != why {
		c.t.Errorf("%q is omitted as %q, want %q", text, got, why)
	}
}

func (c converted) statuses(want ...document.Status) {
	c.t.Helper()
	if len(c.Pages) != len(want) {
		c.t.Fatalf("%d pages, want %d", len(c.Pages), len(want))
	}
	for i, page := range c.Pages {
		if page.Status != want[i] {
			c.t.Errorf("page %d is %s (%s), want %s", page.Number, page.Status, page.Cause, want[i])
		}
	}
}

func (c converted) count(kind document.BlockType) (n int) {
	for _, page := range c.Pages {
		for _, b := range page.Blocks {
			if b.Type == kind {
				n++
			}
		}
	}
	return n
}

// prose is a paragraph that fills its lines, each of which runs on into the next.
var prose = []string{
	"The harbour board met on the first Monday of each month in the room above",
	"the customs house, where the clerk read out the dues that had been paid and",
	"the names of those who still owed them, before any other business could be",
	"brought forward by the members or by the public.",
}

var proseText = strings.Join(prose, " ")

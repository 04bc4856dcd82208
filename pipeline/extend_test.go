package pipeline_test

import (
	"context"
	"errors"
	"strings"
	"sync/atomic"
	"testing"

	"vlmocr/document"
	"vlmocr/internal/testutil/pdftest"
	"vlmocr/output"
	"vlmocr/pipeline"
	"vlmocr/stages"
	"vlmocr/vlm"
)

// shouter is a stage that puts headings in capitals, and counts the pages of the document.
type shouter struct{ pages int }

func (*shouter) Name() string { return "shouting" }

func (*shouter) Process(_ context.Context, page *document.Page) error {
	if page.Number == 2 {
		panic("a bug")
	}
	page.Blocks[0].Text = document.Plain(strings.ToUpper(page.Blocks[0].Text.String()))
	return nil
}

func (s *shouter) Finish(_ context.Context, doc *document.Document) error {
	s.pages = len(doc.Pages)
	return nil
}

func TestCustomStageRunsAndIsTimed(t *testing.T) {
	custom := &shouter{}
	p := newTextPipeline(t, pipeline.Options{Stages: []stages.Stage{custom}})
	doc, err := p.Convert(t.Context(), book(t, 3))
	if err != nil {
		t.Fatal(err)
	}
	c := converted{Document: doc, t: t}
	c.markdown = c.encode(output.Markdown, output.Options{})
	c.has("SEASON 1", "page 2 failed: internal error", "SEASON 3")
	if rows := p.Recorder().Report().Stages; len(rows) != 9 || rows[5].Name != "shouting" || rows[5].Calls == 0 || custom.pages != 3 {
		t.Errorf("the stage saw %d pages, and the report has %+v", custom.pages, rows)
	}
}

// failingClient fails its first request in some way, and answers the others.
type failingClient struct {
	calls atomic.Int32
	fail  func() error
}

func (c *failingClient) Generate(context.Context, vlm.Request) (vlm.Reply, error) {
	if c.calls.Add(1) == 1 {
		return vlm.Reply{}, c.fail()
	}
	return vlm.Reply{Text: strings.Join(prose, "\n"), Finish: vlm.FinishStop}, nil
}

func TestCustomClientDecidesWhatIsRetried(t *testing.T) {
	pdf := pdftest.New()
	pdf.ScanPage(100, prose...)
	path := pdf.File(t)
	for name, test := range map[string]struct {
		fail    func() error
		retries int
	}{
		"temporary": {func() error { return errors.New("busy") }, 1},
		"panic":     {func() error { panic("a bug") }, 1},
		"permanent": {func() error { return &vlm.PermanentError{Err: errors.New("not allowed")} }, 0},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p, err := pipeline.New(pipeline.Options{Model: pipeline.ModelOptions{Name: "own", Client: &failingClient{fail: test.fail}, Concurrency: 1}})
			if err != nil {
				t.Fatal(err)
			}
			defer p.Close()
			if _, err := p.Convert(t.Context(), path); err != nil || p.Usage().Retries != test.retries {
				t.Errorf("got %v after %d retries, want %d", err, p.Usage().Retries, test.retries)
			}
		})
	}
}

package pipeline_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"vlmocr/detection"
	"vlmocr/document"
	"vlmocr/internal/testutil/pdftest"
	"vlmocr/output"
	"vlmocr/pipeline"
	"vlmocr/profiling"
)

func book(t *testing.T, pages int) string {
	pdf := pdftest.New()
	for i := range pages {
		pdf.Page().Text(pdftest.Bold, 14, 72, 150, fmt.Sprint("Season ", i+1)).Lines(72, 180, pdftest.Sentences(i, 5)...)
	}
	return pdf.File(t)
}

func TestOutputIsTheSameForAnyWorkers(t *testing.T) {
	path := book(t, 24)
	var first string
	for _, workers := range []int{1, 4} {
		p := newTextPipeline(t, pipeline.Options{Workers: workers})
		doc, err := p.Convert(context.Background(), path)
		if err != nil {
			t.Fatal(err)
		}
		got := converted{Document: doc, t: t}.encode(output.JSON, output.Options{})
		if first == "" {
			first = got
		} else if got != first {
			t.Errorf("the JSON differs with %d workers", workers)
		}
		if opens := p.Resources(context.Background()).DocumentOpens; opens < 1 || opens > workers {
			t.Errorf("%d workers opened the document %d times", workers, opens)
		}
	}
}

func TestShortDocumentIsOpenedOnceAndNeverRendered(t *testing.T) {
	p := newTextPipeline(t, pipeline.Options{Workers: 4})
	if _, err := p.Convert(context.Background(), book(t, 5)); err != nil {
		t.Fatal(err)
	}
	if opens := p.Resources(context.Background()).DocumentOpens; opens != 1 {
		t.Errorf("opened %d times", opens)
	}
	report := p.Recorder().Report()
	if slices.ContainsFunc(report.Spans, func(r profiling.Row) bool { return r.Name == "mupdf render" }) {
		t.Error("a page that needs no pixels was rendered")
	}
	var calls []string
	for _, row := range report.Stages {
		calls = append(calls, fmt.Sprint(row.Name, row.Calls))
	}
	if got := strings.Join(calls, " "); got != "input5 detection5 ordering5 recognition5 block-correction5 rendering5 page-correction5 output6" {
		t.Errorf("the stages ran as %s", got)
	}
}

func TestPageSelection(t *testing.T) {
	path := book(t, 12)
	for _, test := range []struct {
		list  string
		limit int
		want  []int
	}{
		{"10-11, 2,2", 0, []int{2, 10, 11}}, {"11-", 0, []int{11, 12}}, {"3-99", 2, []int{3, 4}}, {"13", 0, nil},
	} {
		pages, err := pipeline.ParsePages(test.list)
		if err != nil {
			t.Fatal(err)
		}
		doc, err := newTextPipeline(t, pipeline.Options{Pages: pages, MaxPages: test.limit}).Convert(context.Background(), path)
		var got []int
		for i := 0; err == nil && i < len(doc.Pages); i++ {
			got = append(got, doc.Pages[i].Number)
		}
		if !slices.Equal(got, test.want) || (err != nil) != (test.want == nil) {
			t.Errorf("%q selects %v, %v; want %v", test.list, got, err, test.want)
		}
	}
	for _, list := range []string{"", "0", "-3", "5-2", "1,,2", "a", "1-2-3", "1.5"} {
		if _, err := pipeline.ParsePages(list); err == nil {
			t.Errorf("%q is accepted", list)
		}
	}
}

// faultyDetector goes wrong on pages 2 and 3.
type faultyDetector struct{}

func (faultyDetector) Detect(ctx context.Context, page *document.Page) error {
	switch page.Number {
	case 2:
		return errors.New("no luck")
	case 3:
		panic("a bug")
	}
	return detection.Rules().Detect(ctx, page)
}

func TestFaultCostsOnePage(t *testing.T) {
	doc, err := newTextPipeline(t, pipeline.Options{Detector: faultyDetector{}}).Convert(context.Background(), book(t, 4))
	if err != nil {
		t.Fatal(err)
	}
	c := converted{Document: doc, t: t}
	c.markdown = c.encode(output.Markdown, output.Options{})
	c.statuses(document.StatusOK, document.StatusFailed, document.StatusFailed, document.StatusOK)
	c.has("Season 1", "<!-- page 2 failed: no luck -->", "<!-- page 3 failed: internal error", "Season 4")
}

func TestCancelledRunWritesNothing(t *testing.T) {
	ctx, cancel := context.WithCancel(context.Background())
	p := newTextPipeline(t, pipeline.Options{Workers: 1, Progress: func(p pipeline.Progress) {
		if p.PagesDone == 2 {
			cancel()
		}
	}})
	out := t.TempDir()
	job := pipeline.Job{Path: book(t, 30), To: output.Destination{Base: filepath.Join(out, "book")}}
	err := p.Run(ctx, slices.Values([]pipeline.Job{job}), func(r pipeline.Result) { t.Errorf("the document ended, with %v", r.Err) })
	if left, _ := os.ReadDir(out); !errors.Is(err, context.Canceled) || len(left) > 0 {
		t.Errorf("got %v, and the files %v", err, left)
	}
	if _, err := p.Convert(context.Background(), job.Path); err != nil {
		t.Errorf("the pipeline is of no use afterwards: %v", err)
	}
}

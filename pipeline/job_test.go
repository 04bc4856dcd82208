package pipeline_test

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"vlmocr/output"
	"vlmocr/pipeline"
)

func runJob(t *testing.T, p *pipeline.Pipeline, job pipeline.Job) (result pipeline.Result) {
	t.Helper()
	if err := p.Run(context.Background(), slices.Values([]pipeline.Job{job}), func(r pipeline.Result) { result = r }); err != nil {
		t.Fatal(err)
	}
	return result
}

func pageSet(t *testing.T, list string) pipeline.PageSet {
	t.Helper()
	set, err := pipeline.ParsePages(list)
	if err != nil {
		t.Fatal(err)
	}
	return set
}

func TestJobsOwnOptionsActAsThePipelines(t *testing.T) {
	path := book(t, 4)
	shared := newTextPipeline(t, pipeline.Options{Workers: 1, Pages: pageSet(t, "1")})
	for _, format := range []output.Format{output.Text, output.HTML} {
		pages, opts := pageSet(t, "2-3"), output.Options{Formats: []output.Format{format}}
		var got, want strings.Builder
		runJob(t, shared, pipeline.Job{Path: path, Pages: pages, Output: &opts, To: output.Destination{Stream: &got}})
		own := newTextPipeline(t, pipeline.Options{Workers: 1, Pages: pages, Output: opts})
		runJob(t, own, pipeline.Job{Path: path, To: output.Destination{Stream: &want}})
		if got.String() != want.String() || !strings.Contains(got.String(), "Season 3") {
			t.Errorf("%s: got\n%.500s\nwant\n%.500s", format, &got, &want)
		}
	}
	if result := runJob(t, shared, pipeline.Job{Path: path, Output: &output.Options{Formats: []output.Format{"docx"}}}); result.Err == nil {
		t.Error("an unknown format was taken")
	}
}

func TestJobWithOtherPagesIsDoneAgain(t *testing.T) {
	p, out := newTextPipeline(t, pipeline.Options{Workers: 1}), t.TempDir()
	job := pipeline.Job{Path: book(t, 2), Pages: pageSet(t, "1"), To: output.Destination{Base: filepath.Join(out, "book")}, StateDir: filepath.Join(out, "state")}
	runJob(t, p, job)
	if !runJob(t, p, job).Unchanged {
		t.Error("the same job was done again")
	}
	job.Pages = pageSet(t, "2")
	runJob(t, p, job)
	if got, _ := os.ReadFile(job.To.Base + ".md"); !strings.Contains(string(got), "Season 2") {
		t.Errorf("the output is still:\n%s", got)
	}
}

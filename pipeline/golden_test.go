package pipeline_test

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"vlmocr/document"
	"vlmocr/internal/eval"
	"vlmocr/output"
	"vlmocr/pipeline"
)

// matchGolden compares with a file of testdata/golden. UPDATE_GOLDEN=1 writes it anew.
func matchGolden(t *testing.T, name, got string) {
	t.Helper()
	path := filepath.Join("testdata", "golden", name)
	if os.Getenv("UPDATE_GOLDEN") != "" {
		if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if got != string(want) {
		t.Errorf("%s differs; if that is right, run with UPDATE_GOLDEN=1. Got:\n%s", path, got)
	}
}

func TestSampleMatchesGoldenFiles(t *testing.T) {
	c := convertFile(t, "../examples/sample.pdf")
	for _, format := range []output.Format{output.Markdown, output.Text, output.JSON} {
		matchGolden(t, "sample"+format.Extension(), c.encode(format, output.Options{}))
	}
}

// TestAccuracy fails if any fact about the project's own documents stops being true.
func TestAccuracy(t *testing.T) {
	for _, set := range []string{"traps", "reported"} {
		t.Run(set, func(t *testing.T) { checkSet(t, "testdata/"+set) })
	}
}

func checkSet(t *testing.T, set string) {
	paths, _ := filepath.Glob(set + "/docs/*.pdf")
	out := t.TempDir()
	var jobs []pipeline.Job
	for _, path := range paths {
		jobs = append(jobs, pipeline.Job{Path: path, To: output.Destination{Base: filepath.Join(out, strings.TrimSuffix(filepath.Base(path), ".pdf"))}})
	}
	err := newTextPipeline(t, pipeline.Options{}).Run(context.Background(), slices.Values(jobs), func(r pipeline.Result) {
		if r.Err != nil || r.Document.Status() != document.StatusOK {
			t.Errorf("%s: %v", r.Job.Path, r.Err)
			return
		}
		checkJSONHoldsEverything(t, r.Document)
	})
	if err != nil {
		t.Fatal(err)
	}
	report, err := eval.Run(context.Background(), set, out)
	if err != nil {
		t.Fatal(err)
	}
	if len(report.Worst(1)) > 0 || len(report.Documents) != len(paths) {
		var text strings.Builder
		_ = report.WriteText(&text, len(paths))
		t.Error(text.String())
	}
}

// checkJSONHoldsEverything reads a document back from its JSON, assembles it again,
// and expects the same Markdown.
func checkJSONHoldsEverything(t *testing.T, doc *document.Document) {
	first := converted{Document: doc, t: t}
	second := converted{t: t}
	if err := json.Unmarshal([]byte(first.encode(output.JSON, output.Options{})), &second.Document); err != nil {
		t.Error(err)
		return
	}
	output.Assemble(second.Document)
	if a, b := first.encode(output.Markdown, output.Options{}), second.encode(output.Markdown, output.Options{}); a != b {
		t.Errorf("%s from its JSON:\n%s\nwant:\n%s", doc.Name, b, a)
	}
}

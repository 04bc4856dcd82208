package pipeline_test

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"vlmocr/document"
	"vlmocr/internal/testutil/compattest"
	"vlmocr/output"
	"vlmocr/pipeline"
)

// finishedJob is in a copy of a folder in which the first release did it.
func finishedJob(t *testing.T) pipeline.Job {
	dir := compattest.Copy(t, "testdata/finished-1")
	return pipeline.Job{Path: filepath.Join(dir, "link.pdf"), To: output.Destination{Base: filepath.Join(dir, "link")}, StateDir: filepath.Join(dir, "state")}
}

func TestWhatVersion1ReadForFreeIsConvertedAgainOnce(t *testing.T) {
	job := finishedJob(t)
	for _, unchanged := range []bool{false, true} {
		r := runJob(t, newTextPipeline(t, pipeline.Options{Workers: 1}), job)
		if s := r.Summary; r.Unchanged != unchanged || r.Outdated || s.Status != document.StatusOK || s.Routes["text"] != 1 {
			t.Errorf("got %+v", r)
		}
	}
}

// This fails when a new option changes the fingerprint of runs that don't use it.
func TestWhatAModelReadForVersion1IsNotDoneAgain(t *testing.T) {
	job := finishedJob(t)
	path := compattest.Only(t, filepath.Join(job.StateDir, "*.done"))
	if err := os.WriteFile(path, bytes.Replace(compattest.Read(t, path), []byte(`"text":1`), []byte(`"vlm: scan":1`), 1), 0o600); err != nil {
		t.Fatal(err)
	}
	r := runJob(t, newTextPipeline(t, pipeline.Options{Workers: 1}), job)
	if s := r.Summary; !r.Unchanged || !r.Outdated || s.Status != document.StatusOK || s.PageCount != 1 || s.Pages[document.StatusOK] != 1 || s.Routes["vlm: scan"] != 1 {
		t.Errorf("got %+v", r)
	}
	if r := runJob(t, newTextPipeline(t, pipeline.Options{Workers: 1, Force: true}), job); r.Unchanged || r.Err != nil {
		t.Errorf("by force, got %+v", r)
	}
}

func TestNewerStateRefusesItsDocumentUntilForced(t *testing.T) {
	for _, kind := range []string{"record", "checkpoint", "checkpoint of an unfinished document"} {
		t.Run(kind, func(t *testing.T) {
			job := finishedJob(t)
			record := compattest.Only(t, filepath.Join(job.StateDir, "*.done"))
			path, newer := record, []byte(`{"version":2,"content":[]}`)
			if kind != "record" {
				path = strings.TrimSuffix(record, ".done") + ".pages/1"
			}
			err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, newer, 0o600))
			if strings.Contains(kind, "unfinished") {
				err = errors.Join(err, os.Remove(record))
			}
			if err != nil {
				t.Fatal(err)
			}
			r := runJob(t, newTextPipeline(t, pipeline.Options{Workers: 1}), job)
			if r.Err == nil || !strings.Contains(r.Err.Error(), "newer vlmocr; upgrade") || !bytes.Equal(compattest.Read(t, path), newer) {
				t.Errorf("got %+v", r)
			}
			if r := runJob(t, newTextPipeline(t, pipeline.Options{Workers: 1, Force: true}), job); r.Err != nil || r.Document == nil {
				t.Errorf("by force, got %+v", r)
			}
		})
	}
}

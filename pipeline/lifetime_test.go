package pipeline_test

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"vlmocr/detection"
	"vlmocr/document"
	"vlmocr/pipeline"
)

func TestRunTakesANilCallback(t *testing.T) {
	if err := newTextPipeline(t, pipeline.Options{}).Run(t.Context(), slices.Values([]pipeline.Job{{Path: book(t, 1)}}), nil); err != nil {
		t.Error(err)
	}
}

func TestCloseEndsAConversionWithAnError(t *testing.T) {
	var p *pipeline.Pipeline
	p = newTextPipeline(t, pipeline.Options{Workers: 1, Progress: func(progress pipeline.Progress) {
		if progress.PagesDone == 2 {
			p.Close()
		}
	}})
	for _, when := range []string{"during", "before"} {
		if doc, err := p.Convert(t.Context(), book(t, 30)); !errors.Is(err, pipeline.ErrClosed) || doc != nil {
			t.Errorf("Close %s Convert gives %v", when, err)
		}
	}
}

// stuckDetector ignores its context on page 2, until the test ends.
type stuckDetector struct {
	started func()
	release <-chan struct{}
}

func (d stuckDetector) Detect(ctx context.Context, page *document.Page) error {
	if page.Number == 2 {
		d.started()
		<-d.release
	}
	return detection.Rules().Detect(ctx, page)
}

func TestPageTimeoutEndsAStuckStage(t *testing.T) {
	stuck := stuckDetector{func() {}, t.Context().Done()}
	doc, err := newTextPipeline(t, pipeline.Options{Workers: 1, Detector: stuck, PageTimeout: 2 * time.Second}).Convert(t.Context(), book(t, 3))
	if err != nil {
		t.Fatal(err)
	}
	converted{Document: doc, t: t}.statuses(document.StatusOK, document.StatusFailed, document.StatusOK)
	if cause := doc.Pages[1].Cause; !strings.Contains(cause, "longer than 2s; raise Options.PageTimeout") {
		t.Errorf("the cause is %q", cause)
	}
}

func TestCancellationEndsAStuckStage(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	p := newTextPipeline(t, pipeline.Options{Detector: stuckDetector{cancel, t.Context().Done()}})
	if _, err := p.Convert(ctx, book(t, 3)); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestCancellationEndsAReadThatBlocks(t *testing.T) {
	for _, head := range []string{"", "%PDF-1.7\n", `{"schema_version":`} {
		ctx, cancel := context.WithCancel(t.Context())
		r, w := io.Pipe()
		defer w.Close()
		go func() {
			_, _ = w.Write([]byte(head))
			cancel()
		}()
		err := newTextPipeline(t, pipeline.Options{}).Run(ctx, slices.Values([]pipeline.Job{{Path: "-", Reader: r}}), nil)
		if !errors.Is(err, context.Canceled) {
			t.Errorf("after %q, got %v", head, err)
		}
	}
}

package pipeline

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"vlmocr/document"
	"vlmocr/output"
	"vlmocr/profiling"
	"vlmocr/vlm"
)

// pageOutcome is what the scheduler needs to know of a page.
type pageOutcome struct {
	requests
	doubt document.Doubt
	// route is set once the page is finished.
	route string
	// unopened is the error of the input stage.
	unopened error
	// unsettled says that the page's trouble may pass: a request or a stage failed.
	// Any other trouble lies in the file, or in a reader that is missing.
	unsettled bool
}

// process takes one page through the stages. A page that one of them fails goes
// straight to the last.
func (r *run) process(ctx context.Context, chain []profiling.TimedStage, page *document.Page, outcome *pageOutcome) {
	defer page.Release()
	ctx = context.WithValue(ctx, requestsKey{}, &outcome.requests)
	for i, stage := range chain {
		last := i == len(chain)-1
		if page.Status == document.StatusFailed && !last {
			continue
		}
		if stage.Name() == "recognition" {
			outcome.doubt = mainDoubt(page)
		}
		before := len(page.Warnings)
		err := guard(func() error { return stage.Process(ctx, page) })
		var stop *vlm.StopError
		switch {
		case ctx.Err() != nil:
			return
		case errors.As(err, &stop):
			r.stop(stop)
			return
		case err != nil:
			page.Fail(err.Error())
			if i == 0 {
				outcome.unopened = err
			}
		}
		outcome.unsettled = outcome.unsettled || err != nil || last && len(page.Warnings) > before
		// A page that waits for a batch is converted again, and corrected then.
		if outcome.deferred.Load() {
			break
		}
	}
	outcome.unsettled = outcome.unsettled || outcome.made.Load() && !isWhole(page)
	outcome.route = route(page, outcome.doubt, outcome.made.Load())
}

func isWhole(page *document.Page) bool {
	return page.Status == document.StatusOK || page.Status == document.StatusBlank
}

// repaint gives a page from a checkpoint its picture, which only the review page has.
func (r *run) repaint(ctx context.Context, chain []profiling.TimedStage, page *document.Page, opts output.Options) {
	if !slices.Contains(opts.Formats, output.HTML) {
		return
	}
	_ = guard(func() error { // without its picture the page is still whole
		fresh := document.NewPage(page.Number)
		if err := chain[0].Process(ctx, fresh); err != nil {
			return err
		}
		page.Layer, page.Pixels = fresh.Layer, fresh.Pixels
		return chain[len(chain)-1].Process(ctx, page)
	})
}

// guard turns a panic into an error, so that a bug of ours costs one page.
func guard(work func() error) (err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("internal error, worth reporting with this file: %v", p)
		}
	}()
	return work()
}

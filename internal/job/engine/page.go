package engine

import (
	"context"
	"errors"
	"slices"

	"vlmocr/document"
	"vlmocr/internal/sys/guard"
	"vlmocr/output"
	"vlmocr/vlm"
)

// pageOutcome is what the scheduler needs to know of a page.
type pageOutcome struct {
	requests
	doubt document.Doubt
	// plannedOCR says that a dry run left out the OCR that a real run would do.
	plannedOCR bool
	// route is set once the page is finished.
	route Route
	// inputErr is the error of the input stage.
	inputErr error
	// retryable says that the page's problem may be temporary: a request or a stage
	// failed. Any other problem lies in the file, or in a reader that is missing.
	retryable bool
}

// process takes one page through the stages, and sets its route unless the run ends first.
func (r *run) process(ctx context.Context, c conversion, page *document.Page, outcome *pageOutcome) {
	if stop, ok := errors.AsType[*vlm.StopError](r.runStages(ctx, c, page, outcome)); ok {
		r.stop(stop)
	}
}

// runStages returns an error only if the run must end. Any other fails the page.
func (e *Engine) runStages(ctx context.Context, c conversion, page *document.Page, outcome *pageOutcome) error {
	defer page.Release()
	for _, stage := range e.stagesFor(c, outcome) {
		err := guard.Do(func() error { return stage.Process(ctx, page) })
		if fatal := fatalError(ctx, err); fatal != nil {
			return fatal
		}
		if err != nil {
			page.Fail(err.Error())
			outcome.retryable = true
		}
		// A page that waits for a batch is converted again, and corrected then.
		if outcome.deferred.Load() {
			break
		}
	}
	outcome.retryable = outcome.retryable || outcome.made.Load() && !succeeded(page)
	outcome.route = routeOf(page, outcome)
	return nil
}

// fatalError returns the error that ends the run, or nil if err costs only a page.
func fatalError(ctx context.Context, err error) error {
	if stop, ok := errors.AsType[*vlm.StopError](err); ok && ctx.Err() == nil {
		return stop
	}
	return context.Cause(ctx)
}

func succeeded(page *document.Page) bool {
	return page.Status == document.StatusOK || page.Status == document.StatusBlank
}

// renderPreview gives a page from a checkpoint its picture, which only the review page needs.
func (r *run) renderPreview(ctx context.Context, c conversion, page *document.Page) {
	if !slices.Contains(c.writer.Formats, output.HTML) {
		return
	}
	_ = guard.Do(func() error { // the page is complete without its picture
		fresh := document.NewPage(page.Number)
		if err := r.inputStage(c).Process(ctx, fresh); err != nil {
			return err
		}
		page.Layer, page.Pixels = fresh.Layer, fresh.Pixels
		return r.outputStage(c).Process(ctx, page)
	})
}

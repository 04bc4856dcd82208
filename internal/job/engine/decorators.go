package engine

import (
	"cmp"
	"context"
	"slices"

	"vlmocr/document"
	"vlmocr/internal/sys/guard"
	"vlmocr/internal/text/blockkind"
	"vlmocr/recognition"
	"vlmocr/stages"
)

// decorated is a stage with some code around its work on a page.
type decorated struct {
	stages.Finisher
	wrap wrapper
}

type wrapper func(ctx context.Context, page *document.Page, process func() error) error

func around(stage stages.Finisher, wrap wrapper) stages.Finisher {
	return decorated{stage, wrap}
}

func (d decorated) Process(ctx context.Context, page *document.Page) error {
	return d.wrap(ctx, page, func() error { return d.Finisher.Process(ctx, page) })
}

func skipFailed(stage stages.Finisher) stages.Finisher {
	return around(stage, func(_ context.Context, page *document.Page, process func() error) error {
		if page.Status == document.StatusFailed {
			return nil
		}
		return process()
	})
}

func noteInputError(stage stages.Finisher, outcome *pageOutcome) stages.Finisher {
	return around(stage, func(_ context.Context, _ *document.Page, process func() error) error {
		outcome.inputErr = guard.Do(process)
		return outcome.inputErr
	})
}

// noteDoubt records why the page needs more than its text layer, before the stage resolves that.
func noteDoubt(stage stages.Finisher, outcome *pageOutcome) stages.Finisher {
	return around(stage, func(_ context.Context, page *document.Page, process func() error) error {
		outcome.doubt = cmp.Or(blockkind.MainDoubt(page.Blocks), noDoubt)
		return process()
	})
}

// noteNewWarnings treats a stage's warning, such as a figure that was not saved, as
// a reason to convert the page again in the next run.
func noteNewWarnings(stage stages.Finisher, outcome *pageOutcome) stages.Finisher {
	return around(stage, func(_ context.Context, page *document.Page, process func() error) error {
		before := len(page.Warnings)
		err := process()
		outcome.retryable = outcome.retryable || len(page.Warnings) > before
		return err
	})
}

// planOCR skips recognition, in a dry run, on a page that local OCR would read.
func (e *Engine) planOCR(stage stages.Finisher, outcome *pageOutcome) stages.Finisher {
	everyPage := e.opts.Recognizer == recognition.OCR
	if !e.opts.Model.DryRun || e.models.main != nil && !everyPage {
		return stage
	}
	return around(stage, func(_ context.Context, page *document.Page, process func() error) error {
		needsPixels := slices.Contains([]document.Doubt{document.DoubtScan, document.DoubtOldOCR, document.DoubtGarbled, document.DoubtPicture}, outcome.doubt)
		if page.Structured || !everyPage && !needsPixels || !e.hasOCR() {
			return process()
		}
		outcome.plannedOCR, page.Blocks = true, []*document.Block{}
		return nil
	})
}

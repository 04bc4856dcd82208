// Package stages defines the eight stages that every page goes through, in this order:
// [Input], [Detection], [Ordering], [Recognition], [BlockCorrection], [Rendering],
// [PageCorrection] and [Output]. Each is a thin adapter around the package that does the work.
package stages

import (
	"context"
	"slices"

	"vlmocr/document"
	"vlmocr/internal/sys/cpulimit"
	"vlmocr/internal/sys/guard"
)

// Stage is one step of a page's conversion. Process is called concurrently for different
// pages, and holds a CPU slot while it computes.
//
// An error fails the page, unless it is a *vlm.StopError, which ends the run.
type Stage interface {
	Name() string
	Process(ctx context.Context, page *document.Page) error
}

// Finisher is a Stage that also works on the whole document, once every page has
// passed every stage. An error fails the document.
type Finisher interface {
	Stage
	Finish(ctx context.Context, doc *document.Document) error
}

// step adapts a function to Stage.
type step struct {
	name    string
	process func(context.Context, *document.Page) error
}

func (s step) Name() string { return s.name }

func (s step) Process(ctx context.Context, page *document.Page) error { return s.process(ctx, page) }

// drawnOnly wraps a stage's work so that a Structured page passes it untouched.
func drawnOnly(process func(context.Context, *document.Page) error) func(context.Context, *document.Page) error {
	return func(ctx context.Context, page *document.Page) error {
		if page.Structured {
			return nil
		}
		return process(ctx, page)
	}
}

// cpuBound returns a step that holds a CPU slot throughout.
func cpuBound(name string, process func(context.Context, *document.Page) error) Stage {
	return step{name, func(ctx context.Context, page *document.Page) error {
		return cpulimit.Do(ctx, func(ctx context.Context) error { return untilDone(ctx, page, process) })
	}}
}

// untilDone returns as soon as ctx is done, even if process is slow to notice, as a
// caller's own detector may be. process works on a copy of the page, and if it is
// abandoned it keeps the blocks, so that nothing else touches them.
func untilDone(ctx context.Context, page *document.Page, process func(context.Context, *document.Page) error) error {
	own, done := *page, make(chan error, 1)
	own.Warnings = slices.Clip(own.Warnings)
	go func() { done <- guard.Do(func() error { return process(ctx, &own) }) }()
	select {
	case err := <-done:
		*page = own
		return err
	case <-ctx.Done():
		page.Blocks = []*document.Block{}
		return context.Cause(ctx)
	}
}

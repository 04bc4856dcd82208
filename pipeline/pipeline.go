// Package pipeline converts documents to Markdown, text and JSON.
//
// Start with [New]. [Pipeline.Convert] gives one file as a document, which
// output.Encode turns into bytes; [Pipeline.Run] converts many in parallel and
// writes them out. One pipeline shares its workers, limiter, cache and budget
// among everything that it converts, and is safe to use concurrently.
//
// MuPDF runs in child processes, which are this same program started again:
// importing this package makes them serve MuPDF before main is reached.
package pipeline

import (
	"context"
	"iter"

	"vlmocr/document"
	"vlmocr/internal/job/engine"
	"vlmocr/profiling"
)

// Pipeline holds what conversions share.
type Pipeline struct{ engine *engine.Engine }

// New validates the options and builds the stages. It sends nothing, and opens only
// the local models that every page will need. Its errors are mistakes in the
// options or the set-up.
func New(opts Options) (*Pipeline, error) {
	e, err := engine.New(opts.forEngine())
	if err != nil {
		return nil, rewordError(err)
	}
	return &Pipeline{e}, nil
}

// Convert reads one file and writes nothing. Pages that could not be read are not an
// error: their Status says so.
func (p *Pipeline) Convert(ctx context.Context, path string) (*document.Document, error) {
	doc, err := p.engine.Convert(ctx, path)
	return doc, rewordError(err)
}

// Run converts the jobs in parallel, and calls done, unless it is nil, for each as it ends, one call
// at a time. A bad document does not affect the others.
//
// Run returns an error when it ends early: a [*vlm.StopError], a full disk, or the
// cause of ctx. The documents in progress are then neither written nor passed to done, and
// the answers that were paid for are in the cache.
func (p *Pipeline) Run(ctx context.Context, jobs iter.Seq[Job], done func(Result)) error {
	engineJobs := func(yield func(engine.Job) bool) {
		for job := range jobs {
			if !yield(job.forEngine()) {
				return
			}
		}
	}
	return rewordError(p.engine.Run(ctx, engineJobs, func(r engine.Result) {
		if done != nil {
			done(resultOf(r))
		}
	}))
}

// Check has a MuPDF worker read a small page, as a health check. It runs no stage, so
// it costs nothing and is in no report.
func (p *Pipeline) Check(ctx context.Context) error { return rewordError(p.engine.Check(ctx)) }

// Recorder holds the timings of the stages. Use its Context with profiling.Span to
// time other work in the same report.
func (p *Pipeline) Recorder() *profiling.Recorder { return p.engine.Recorder() }

// Close ends the workers, frees the local models, and trims the cache to its size limit.
// A conversion in progress fails with [ErrClosed]. Close's own error never means that output was lost.
func (p *Pipeline) Close() error { return rewordError(p.engine.Close()) }

// Package engine schedules documents and their pages through the stages. The command,
// the server and the fleet use it directly, and package pipeline wraps it for other programs.
//
// Start with [New] and [Engine.Run]. convert.go takes one document from its file to its
// output, stages.go lists the stages of a page, and resume.go skips finished work.
package engine

import (
	"cmp"
	"context"
	"runtime"
	"slices"
	"sync"

	"vlmocr/document"
	"vlmocr/input"
	"vlmocr/internal/job/resume"
	"vlmocr/internal/sys/cpulimit"
	"vlmocr/internal/vlm/provider"
	"vlmocr/profiling"
)

// Engine holds what conversions share. It is safe to use concurrently.
type Engine struct {
	opts         Options
	opener       *input.Opener
	models       models
	local        local
	states       *resume.Stores
	fingerprints fingerprints
	recorder     *profiling.Recorder
	slots        cpulimit.Slots
	// window bounds the pages in progress, and with them the memory in use.
	window chan struct{}

	mu       sync.Mutex
	progress Progress
}

// pagesPerWorker keeps a page ready for each worker while others are in Go.
const pagesPerWorker = 4

// New validates the options and builds the stages. It sends nothing, and opens only
// the local models that every page will need. Its errors are mistakes in the
// options or the set-up.
func New(opts Options) (*Engine, error) {
	if err := opts.validate(); err != nil {
		return nil, err
	}
	opts.Workers = cmp.Or(opts.Workers, runtime.GOMAXPROCS(0))
	opts.Limits = opts.Limits.WithDefaults()
	m, err := connect(opts)
	if err != nil {
		return nil, err
	}
	l, err := openLocal(opts)
	if err != nil {
		_ = m.session.Close() // it has written nothing
		return nil, err
	}
	inProgress := pagesPerWorker * opts.Workers
	if m.main != nil {
		// Another 50% are rendered while the others wait for their answers.
		inProgress += cmp.Or(opts.Model.Concurrency, provider.DefaultConcurrency) * 3 / 2
	}
	e := &Engine{
		opts: opts, models: m, local: l, recorder: &profiling.Recorder{},
		states: &resume.Stores{ReadOnly: opts.Model.DryRun}, fingerprints: newFingerprints(opts, m),
		opener: input.NewOpener(input.Options{
			Workers: opts.Workers, Executable: opts.WorkerExecutable, PageTimeout: opts.PageTimeout, Password: opts.Password, Limits: opts.Limits,
		}),
		slots: cpulimit.NewSlots(opts.Workers), window: make(chan struct{}, inProgress),
	}
	e.stagesFor(conversion{}, &pageOutcome{}) // so that a report lists every stage, whatever happens
	return e, nil
}

// Convert reads one file and writes nothing. Pages that could not be read are not an
// error: their Status says so.
func (e *Engine) Convert(ctx context.Context, path string) (*document.Document, error) {
	var result Result
	err := e.Run(ctx, slices.Values([]Job{{Path: path}}), func(r Result) { result = r })
	return result.Document, cmp.Or(err, result.Err)
}

// Recorder holds the timings of the stages. Use its Context with profiling.Span to
// time other work in the same report.
func (e *Engine) Recorder() *profiling.Recorder { return e.recorder }

// Close ends the workers, frees the local models, and trims the cache to its size limit.
// Its error never means that output was lost.
func (e *Engine) Close() error {
	e.opener.Close()
	e.local.close()
	e.states.Close()
	return e.models.session.Close()
}

func (e *Engine) notify(message string) {
	if e.opts.Notify != nil {
		e.opts.Notify(message)
	}
}

func (e *Engine) advance(done, known int) {
	if e.opts.Progress == nil {
		return
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	e.progress.PagesDone += done
	e.progress.PagesKnown += known
	e.opts.Progress(e.progress)
}

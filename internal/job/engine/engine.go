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

	"vlmocr/document"
	"vlmocr/input"
	"vlmocr/internal/job/resume"
	"vlmocr/internal/mupdf"
	"vlmocr/internal/sys/cpulimit"
	"vlmocr/internal/sys/problem"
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
	window   chan struct{}
	lifetime lifetime
	progress progress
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
	if opts.Warn == nil {
		opts.Warn = opts.Notify
	}
	opts.PageTimeout = cmp.Or(opts.PageTimeout, mupdf.DefaultTimeout)
	tooSlow := problem.Limit.Errorf("the page took longer than %s; raise --page-timeout to give it more", opts.PageTimeout)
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
		progress: progress{report: opts.Progress},
		opts:     opts, models: m, local: l, recorder: &profiling.Recorder{},
		states: &resume.Stores{ReadOnly: opts.Model.DryRun}, fingerprints: newFingerprints(opts, m),
		opener: input.NewOpener(input.Options{
			Workers: opts.Workers, Executable: opts.WorkerExecutable, PageTimeout: opts.PageTimeout, Password: opts.Password, Limits: opts.Limits,
		}),
		slots: cpulimit.NewSlots(opts.Workers).WithTimeout(opts.PageTimeout, tooSlow), window: make(chan struct{}, inProgress),
	}
	e.lifetime.running = map[*context.CancelCauseFunc]bool{}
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

func (e *Engine) notify(message string) {
	if e.opts.Notify != nil {
		e.opts.Notify(message)
	}
}

func (e *Engine) warn(message string) {
	if e.opts.Warn != nil {
		e.opts.Warn(message)
	}
}

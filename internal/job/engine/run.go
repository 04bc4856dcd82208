package engine

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"maps"
	"slices"
	"sync"

	"vlmocr/document"
	"vlmocr/internal/sys/guard"
	"vlmocr/internal/vlm/provider"
	"vlmocr/output"
	"vlmocr/vlm"
)

// Job is one document to convert.
type Job struct {
	// Path is the file to read or, with a Reader, only its name.
	Path   string
	Reader io.Reader
	To     output.Destination
	// Folder becomes the document's Folder.
	Folder string
	// StateDir, if set, is a folder in which runs note what they have done: a
	// finished job is then not done again, and a stopped one keeps its costly pages.
	// Any number of jobs and processes may share one.
	StateDir string

	// Pages and Output, where set, take the place of the engine's for this job.
	Pages  PageSet
	Output *output.Options
	// Password, if set, takes the place of the engine's.
	Password string
	// Progress, if set, is told of this job's pages, one call at a time.
	Progress func(Progress)
	// KeepOtherFiles refuses to replace a file that no earlier run wrote. It needs StateDir.
	KeepOtherFiles bool
	// KeepOtherDocuments is KeepOtherFiles for PDFs and spreadsheets only.
	KeepOtherDocuments bool
	// PDF, if set, receives the searchable PDF in place of To.
	PDF io.Writer
}

func (e *Engine) pagesOf(job Job) PageSet {
	if job.Pages.ranges != nil {
		return job.Pages
	}
	return e.opts.Pages
}

func (e *Engine) outputOf(job Job) output.Options {
	if job.Output != nil {
		return *job.Output
	}
	return e.opts.Output
}

// Result is what became of a job.
type Result struct {
	Job Job
	// Document is nil if Err or Unchanged is set.
	Document *document.Document
	Summary  Summary
	// Unchanged says that an earlier run did the job, and that Summary is that run's.
	Unchanged bool
	// Outdated says that the run was an earlier release's, and is kept because a model was paid for it.
	Outdated bool
	// Err gives the cause and the remedy, without the file's name.
	Err error
}

// Run converts the jobs in parallel, and calls done for each as it ends, one call
// at a time. A bad document does not affect the others.
//
// Run returns an error when it ends early: a [*vlm.StopError], a full disk, or the
// cause of ctx. The documents in progress are then neither written nor passed to done, and
// the answers that were paid for are in the cache.
func (e *Engine) Run(ctx context.Context, jobs iter.Seq[Job], done func(Result)) error {
	ctx, end := e.begin(ctx)
	defer end()
	if done == nil {
		done = func(Result) {}
	}
	for {
		waiting, err := e.round(ctx, jobs, done)
		if err != nil || len(waiting) == 0 {
			return err
		}
		jobs = slices.Values(waiting)
		if err := e.runBatch(ctx); err != nil {
			// What did come back may finish some documents.
			if stop := (*vlm.StopError)(nil); errors.As(err, &stop) {
				_, _ = e.round(ctx, jobs, done)
			}
			return err
		}
	}
}

// errDeferred says that a document waits for a batch.
var errDeferred = errors.New("deferred")

// round converts each job once, and returns those that wait for a batch.
func (e *Engine) round(ctx context.Context, jobs iter.Seq[Job], done func(Result)) (waiting []Job, err error) {
	var (
		documents sync.WaitGroup
		mu        sync.Mutex
		r         = run{Engine: e, stopped: make(chan struct{})}
		// Each open document holds a file, so they are bounded as pages are.
		open = make(chan struct{}, cap(e.window))
	)
	for job := range jobs {
		if !r.acquire(ctx, open) {
			break
		}
		documents.Go(func() {
			defer func() { <-open }()
			again := job
			if job.Reader != nil && e.opts.Model.Batch {
				var kept bytes.Buffer
				job.Reader, again.Reader = io.TeeReader(job.Reader, &kept), &kept
			}
			result := Result{Job: job}
			if err := guard.Do(func() error { result = r.convert(ctx, job); return nil }); err != nil {
				result.Err = err
			}
			mu.Lock()
			defer mu.Unlock()
			switch {
			case errors.Is(result.Err, errDeferred):
				waiting = append(waiting, again)
			case result.Err == nil || ctx.Err() == nil && !errors.Is(result.Err, errStopped):
				done(result)
			}
		})
	}
	documents.Wait()
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	return waiting, r.cause
}

func (e *Engine) runBatch(ctx context.Context) error {
	last := ""
	end, err := e.models.session.RunBatch(ctx, func(b provider.BatchProgress) {
		line := fmt.Sprintf("batch: %d requests running, %d answered, %d failed", b.Running, b.Answered, b.Failed)
		if line != last {
			last = line
			e.notify(line)
		}
	})
	for _, cause := range slices.Sorted(maps.Keys(end.Failures)) {
		e.notify(fmt.Sprintf("batch: %d failed: %s", end.Failures[cause], cause))
	}
	return err
}

// errStopped says that the run ended before a document did.
var errStopped = errors.New("stopped")

// run is one round over the jobs. A stop lets the requests in flight
// finish, where cancelling would throw away answers that are already paid for.
type run struct {
	*Engine
	stopOnce sync.Once
	stopped  chan struct{}
	cause    error
}

func (r *run) stop(cause error) {
	r.stopOnce.Do(func() {
		r.cause = cause
		close(r.stopped)
	})
}

// acquire acquires a semaphore, unless the run has ended.
func (r *run) acquire(ctx context.Context, semaphore chan struct{}) bool {
	select {
	case <-r.stopped:
		return false
	default:
	}
	select {
	case semaphore <- struct{}{}:
		if ctx.Err() == nil {
			return true
		}
		<-semaphore
	case <-r.stopped:
	case <-ctx.Done():
	}
	return false
}

package batch

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"vlmocr/internal/vlm/provider/cache"
	"vlmocr/internal/vlm/provider/ledger"
	"vlmocr/internal/vlm/provider/sdk"
	"vlmocr/profiling"
	"vlmocr/vlm"
)

// maxPause between polls: jobs take minutes to hours.
const maxPause = time.Minute

// Progress counts requests, except in Jobs.
type Progress struct {
	// Jobs is how many are running.
	Jobs int
	// Unsent requests wait for room under the cost cap, and Running ones for their job.
	Unsent, Running int
	// Resumed were submitted by an earlier run.
	Resumed          int
	Answered, Failed int
	// Failures counts the failed requests by their error.
	Failures map[string]int
}

// job is a record whose worst case is held in the ledger.
type job struct {
	*record
	target *Target
	holds  map[cache.Key]*ledger.Hold
	// failedPolls counts the polls in a row that failed.
	failedPolls int
	// others are the ids of jobs that were wrongly taken for this one.
	others []string
}

// run is one call of [Queue.Run].
type run struct {
	*Queue
	unsent   []*item
	jobs     []*job
	progress Progress
	// stop ends the submitting. The jobs that run are paid for, and still collected.
	stop error
}

// Run submits what is queued, as much at a time as fits under the cost cap, and
// returns when every job is collected. report may be nil.
func (q *Queue) Run(ctx context.Context, report func(Progress)) (Progress, error) {
	r := &run{Queue: q, unsent: q.take(), progress: Progress{Failures: map[string]int{}}}
	err := r.loop(ctx, report)
	for _, j := range r.jobs {
		// They go on, and the run that collects them has the true bill.
		for _, hold := range j.holds {
			hold.Forfeit()
		}
	}
	q.mu.Lock()
	q.submitted = nil
	q.mu.Unlock()
	if ctx.Err() != nil {
		return r.snapshot(), context.Cause(ctx)
	}
	return r.snapshot(), cmp.Or(err, r.stop)
}

func (r *run) loop(ctx context.Context, report func(Progress)) error {
	// The pause grows, so that a small job is seen early and a long one is asked about seldom.
	for pause, room := r.RetryDelay, true; ; pause = min(pause+pause/2, maxPause) {
		if room && len(r.unsent) > 0 && r.stop == nil {
			r.stop = r.locked(ctx, func() error { return r.submit(ctx) })
		}
		if report != nil {
			report(r.snapshot())
		}
		running := len(r.jobs)
		if running == 0 && (len(r.unsent) == 0 || r.stop != nil) {
			return nil
		}
		if err := sleep(ctx, "batch", pause); err != nil {
			return err
		}
		for _, j := range slices.Clone(r.jobs) {
			if err := r.check(ctx, j); err != nil {
				return err
			}
		}
		room = len(r.jobs) < running || running == 0
	}
}

func (r *run) snapshot() Progress {
	p := r.progress
	p.Jobs, p.Unsent, p.Failures = len(r.jobs), len(r.unsent), maps.Clone(p.Failures)
	for _, j := range r.jobs {
		p.Running += len(j.holds)
	}
	return p
}

// call makes a call that is safe to repeat.
func (r *run) call(ctx context.Context, attempt func(context.Context) error) error {
	for failures, pause := 0, r.RetryDelay; ; failures, pause = failures+1, min(2*pause, maxPause) {
		err := r.once(ctx, attempt)
		failure, ok := asTransient(err)
		if !ok || failures >= r.Retries {
			return err
		}
		if err := sleep(ctx, "retry delay", cmp.Or(failure.Delay, pause)); err != nil {
			return err
		}
	}
}

func (r *run) once(ctx context.Context, attempt func(context.Context) error) error {
	defer profiling.Span(ctx, "request")()
	ctx, cancel := context.WithTimeout(ctx, r.Timeout)
	defer cancel()
	return attempt(ctx)
}

// asTransient returns the error if a retry may succeed.
func asTransient(err error) (*sdk.Error, bool) {
	failure, ok := errors.AsType[*sdk.Error](err)
	return failure, ok && failure.Kind != sdk.Rejected
}

func isStop(err error) bool {
	_, ok := errors.AsType[*vlm.StopError](err)
	return ok
}

func sleep(ctx context.Context, name string, d time.Duration) error {
	defer profiling.Wait(ctx, name)()
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

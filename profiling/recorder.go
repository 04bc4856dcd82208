// Package profiling times the stages of a run, and any other work.
//
// Start with [Recorder]. [Recorder.Wrap] decorates a stage, [Span] times a piece of work, and
// [Wait] times queueing, which is reported separately from the enclosing stage's work.
package profiling

import (
	"context"
	"math/rand/v2"
	"sync"
	"time"
)

// maxSamples limits a series' memory on long runs. Beyond it, percentiles come from a
// reservoir sample; totals stay exact.
const maxSamples = 4096

// Recorder collects timings. The zero value is ready, and safe for concurrent use.
type Recorder struct {
	mu     sync.Mutex
	series []*series
}

type kind int

const (
	stageKind kind = iota
	spanKind
	waitKind
)

type series struct {
	kind          kind
	name          string
	calls         int
	total, waited time.Duration
	samples       []time.Duration
}

// find returns the named series, adding it if necessary. r.mu must be held.
func (r *Recorder) find(k kind, name string) *series {
	for _, s := range r.series {
		if s.kind == k && s.name == name {
			return s
		}
	}
	s := &series{kind: k, name: name}
	r.series = append(r.series, s)
	return s
}

func (r *Recorder) add(k kind, name string, took, waited time.Duration) {
	r.mu.Lock()
	defer r.mu.Unlock()
	s := r.find(k, name)
	s.calls++
	s.total += took
	s.waited += waited
	if len(s.samples) < maxSamples {
		s.samples = append(s.samples, took)
	} else if i := rand.IntN(s.calls); i < maxSamples {
		s.samples[i] = took
	}
}

// scope is the value that a context carries: the recorder, and the clocks whose time is
// subtracted from the current stage's work.
type scope struct {
	recorder *Recorder
	waits    *waitClock
	// nested runs while another stage works inside this one. It is nil outside a stage.
	nested *waitClock
}

type scopeKey struct{}

// Context returns a context whose spans and waits go to r.
func (r *Recorder) Context(ctx context.Context) context.Context {
	return context.WithValue(ctx, scopeKey{}, scope{recorder: r, waits: &waitClock{}})
}

// Span starts timing a piece of work, and returns the function that ends it:
//
//	defer profiling.Span(ctx, "upload")()
//
// It does nothing unless ctx descends from [Recorder.Context], as a stage's does.
func Span(ctx context.Context, name string) (end func()) {
	start := time.Now()
	return func() { Add(ctx, name, time.Since(start)) }
}

// Add records a span that was timed elsewhere, such as in another process.
func Add(ctx context.Context, name string, took time.Duration) {
	if s, ok := ctx.Value(scopeKey{}).(scope); ok {
		s.recorder.add(spanKind, name, took, 0)
	}
}

// Wait is [Span] for time spent in a queue or a limiter. That time doesn't count as work of
// the stage that ctx belongs to.
func Wait(ctx context.Context, name string) (end func()) {
	s, ok := ctx.Value(scopeKey{}).(scope)
	if !ok {
		return func() {}
	}
	start := time.Now()
	s.waits.change(+1, start)
	return func() {
		now := time.Now()
		s.waits.change(-1, now)
		s.recorder.add(waitKind, name, now.Sub(start), 0)
	}
}

// waitClock runs while at least one goroutine waits, so that concurrent waits count once.
type waitClock struct {
	mu      sync.Mutex
	waiters int
	since   time.Time
	total   time.Duration
}

func (c *waitClock) change(by int, now time.Time) time.Duration {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.waiters > 0 {
		c.total += max(0, now.Sub(c.since))
	}
	c.waiters += by
	c.since = now
	return c.total
}

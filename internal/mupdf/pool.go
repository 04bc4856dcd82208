// Package mupdf runs MuPDF in a pool of child processes, so that a crash, a hang
// or a blow-up in memory costs one page and never the run. Start with [Pool.Open].
//
// A worker is this same executable: the package's init takes over a process
// that was started as one.
package mupdf

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"time"

	"vlmocr/profiling"
)

const (
	// DefaultTimeout is a hundred times what a dense scan takes to render.
	DefaultTimeout = time.Minute
	// DefaultMemoryLimit holds an A0 colour scan at 400 DPI, decoded and scaled.
	DefaultMemoryLimit = 2 << 30
)

// Options configure a pool. The zero value is usable.
type Options struct {
	// Workers is the most processes that run; they start as they are needed.
	Workers int
	// Executable is a program that imports this package; by default this one.
	Executable string
	// Timeout bounds one call into MuPDF.
	Timeout time.Duration
	// MemoryLimit bounds one worker, in bytes.
	MemoryLimit int64
	// MaxObjects bounds what a page draws, and MaxPixels any one picture; 0 is no bound.
	MaxObjects int
	MaxPixels  int64
}

var errClosed = errors.New("the MuPDF workers are shut down")

// Pool hands out workers. It is safe to use concurrently.
type Pool struct {
	opts Options

	mu      sync.Mutex
	workers []*worker
	queue   []*waiter
	lastID  int64
	opens   int
	closed  bool
}

// worker is a slot in the pool. Its fields are guarded by the pool's mutex.
type worker struct {
	// process is nil before first use and after a crash.
	process *process
	busy    bool
	open    map[int64]bool
	// finished lists documents to close with the next request.
	finished []int64
}

type waiter struct {
	accepts func(*worker) bool
	granted chan *worker
}

// NewPool starts no process yet.
func NewPool(opts Options) *Pool {
	opts.Workers = cmp.Or(opts.Workers, runtime.GOMAXPROCS(0))
	opts.Timeout = cmp.Or(opts.Timeout, DefaultTimeout)
	opts.MemoryLimit = cmp.Or(opts.MemoryLimit, DefaultMemoryLimit)
	p := &Pool{opts: opts}
	for range opts.Workers {
		p.workers = append(p.workers, &worker{open: map[int64]bool{}})
	}
	return p
}

// Close ends the workers. Calls in progress fail.
func (p *Pool) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.closed = true
	var stopping sync.WaitGroup
	for _, w := range p.workers {
		if w.process != nil {
			stopping.Go(w.process.stop)
		}
	}
	stopping.Wait()
}

// Opens counts the times that a worker has opened a document.
func (p *Pool) Opens() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.opens
}

// PeakMemory adds up the peaks of the running workers, in bytes.
func (p *Pool) PeakMemory(ctx context.Context) (total int64) {
	for _, slot := range p.workers {
		w, err := p.acquire(ctx, func(w *worker) bool { return w == slot })
		if err != nil {
			break
		}
		if w.process != nil {
			resp, _, _ := p.exchange(w, nil, request{Op: opMeasure})
			total += resp.PeakMemory
		}
		p.release(w)
	}
	return total
}

// call sends a request about doc to a worker that has it open, or may open it.
func (p *Pool) call(ctx context.Context, doc *Document, req request) (response, []byte, error) {
	w, err := p.acquire(ctx, func(w *worker) bool {
		return w.open[doc.id] || doc.shared.Load() || !slices.ContainsFunc(p.workers, func(o *worker) bool { return o.open[doc.id] })
	})
	if err != nil {
		return response{}, nil, err
	}
	var (
		resp    response
		payload []byte
		done    = make(chan error, 1)
	)
	// A caller that gives up leaves the worker to finish: killing it would close
	// the other documents that it has open.
	go func() {
		var err error
		if resp, payload, err = p.exchange(w, doc, req); errors.Is(err, errDiedIdle) {
			resp, payload, err = p.exchange(w, doc, req)
		}
		p.release(w)
		done <- err
	}()
	select {
	case err = <-done:
	case <-ctx.Done():
		return response{}, nil, context.Cause(ctx)
	}
	if resp.OpenTime > 0 {
		profiling.Add(ctx, "mupdf open", resp.OpenTime)
	}
	if resp.WorkTime > 0 {
		profiling.Add(ctx, "mupdf "+string(req.Op), resp.WorkTime)
	}
	return resp, payload, err
}

// exchange makes a round trip on a worker that the caller holds.
func (p *Pool) exchange(w *worker, doc *Document, req request) (response, []byte, error) {
	proc, err := p.prepare(w, doc, &req)
	if err != nil {
		return response{}, nil, err
	}
	resp, payload, err := proc.call(req, p.opts)
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case err != nil:
		w.process, w.finished = nil, nil
		clear(w.open)
	case resp.Opened:
		p.opens++
	case req.Open != nil:
		delete(w.open, doc.id)
	}
	return resp, payload, err
}

// prepare starts the worker if need be, and tells it what to open and close.
func (p *Pool) prepare(w *worker, doc *Document, req *request) (*process, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed || doc != nil && doc.closed {
		return nil, errClosed
	}
	if w.process == nil {
		proc, err := takeProcess(p.opts.Executable)
		if err != nil {
			return nil, fmt.Errorf("cannot start a MuPDF worker: %w", err)
		}
		w.process = proc
	}
	req.Close, w.finished = w.finished, nil
	if doc != nil {
		req.Document = doc.id
		if !w.open[doc.id] {
			req.Open, w.open[doc.id] = &doc.source, true
		}
	}
	return w.process, nil
}

// acquire waits, first come first served, for an idle worker that accepts
// approves of. accepts runs under the pool's mutex.
func (p *Pool) acquire(ctx context.Context, accepts func(*worker) bool) (*worker, error) {
	me := &waiter{accepts, make(chan *worker, 1)}
	p.mu.Lock()
	p.queue = append(p.queue, me)
	p.dispatch()
	p.mu.Unlock()
	if len(me.granted) == 0 {
		defer profiling.Wait(ctx, "mupdf worker")()
	}
	select {
	case w := <-me.granted:
		return w, nil
	case <-ctx.Done():
	}
	p.mu.Lock()
	p.queue = slices.DeleteFunc(p.queue, func(o *waiter) bool { return o == me })
	p.mu.Unlock()
	if len(me.granted) > 0 {
		p.release(<-me.granted)
	}
	return nil, context.Cause(ctx)
}

func (p *Pool) release(w *worker) {
	p.mu.Lock()
	defer p.mu.Unlock()
	w.busy = false
	p.dispatch()
}

// dispatch gives each idle worker to the first waiter that accepts it.
func (p *Pool) dispatch() {
	for _, w := range p.workers {
		if w.busy {
			continue
		}
		if i := slices.IndexFunc(p.queue, func(o *waiter) bool { return o.accepts(w) }); i >= 0 {
			w.busy = true
			p.queue[i].granted <- w
			p.queue = slices.Delete(p.queue, i, i+1)
		}
	}
}

package provider

import (
	"context"
	"errors"
	"sync"
	"time"

	"vlmocr/vlm"
)

// halt is tripped by the first [*vlm.StopError]. After it, nothing is sent until it lifts.
type halt struct {
	mu sync.Mutex
	// lasts is zero for a halt that never lifts.
	lasts   time.Duration
	tripped time.Time
	ctx     context.Context
	trip    context.CancelCauseFunc
}

func newHalt(lasts time.Duration) *halt {
	ctx, trip := context.WithCancelCause(context.Background())
	return &halt{lasts: lasts, ctx: ctx, trip: trip}
}

// on trips the halt if err is a stop.
func (h *halt) on(err error) {
	stop, ok := errors.AsType[*vlm.StopError](err)
	if !ok {
		return
	}
	if stop.Kind == vlm.StopBudget {
		h.forGood(stop)
		return
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.lift(); h.ctx.Err() == nil {
		h.tripped = time.Now()
		h.trip(stop)
	}
}

// forGood trips the halt with a stop that waiting can't mend.
func (h *halt) forGood(stop *vlm.StopError) {
	h.mu.Lock()
	defer h.mu.Unlock()
	// A stop that was going to lift must not stand in this one's place.
	if h.lasts > 0 && h.ctx.Err() != nil {
		h.ctx, h.trip = context.WithCancelCause(context.Background())
	}
	h.lasts = 0
	h.trip(stop)
}

// lift ends a halt whose time is up. h.mu is held.
func (h *halt) lift() {
	if h.lasts > 0 && h.ctx.Err() != nil && time.Since(h.tripped) >= h.lasts {
		h.ctx, h.trip = context.WithCancelCause(context.Background())
	}
}

// current is done while the halt holds.
func (h *halt) current() context.Context {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.lift()
	return h.ctx
}

func (h *halt) err() error { return context.Cause(h.current()) }

// watch returns a context for waiting under, which the halt ends too. A request
// in flight doesn't use it: that one is paid for, and worth finishing.
func (h *halt) watch(ctx context.Context) (_ context.Context, done func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	halted := h.current()
	unwatch := context.AfterFunc(halted, func() { cancel(context.Cause(halted)) })
	return ctx, func() {
		unwatch()
		cancel(nil)
	}
}

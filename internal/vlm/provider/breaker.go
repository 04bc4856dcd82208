package provider

import (
	"context"
	"errors"
	"sync"
	"time"

	"vlmocr/vlm"
)

// breaker is a circuit breaker. The first [*vlm.StopError] trips it, and nothing is sent
// until it resets.
type breaker struct {
	mu sync.Mutex
	// resetAfter is zero for a breaker that never resets.
	resetAfter time.Duration
	tripped    time.Time
	ctx        context.Context
	trip       context.CancelCauseFunc
}

func newBreaker(resetAfter time.Duration) *breaker {
	ctx, trip := context.WithCancelCause(context.Background())
	return &breaker{resetAfter: resetAfter, ctx: ctx, trip: trip}
}

// tripOn trips the breaker if err is a stop.
func (h *breaker) tripOn(err error) {
	stop, ok := errors.AsType[*vlm.StopError](err)
	if !ok {
		return
	}
	if stop.Kind == vlm.StopBudget {
		h.tripPermanently(stop)
		return
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.resetIfDue(); h.ctx.Err() == nil {
		h.tripped = time.Now()
		h.trip(stop)
	}
}

// tripPermanently trips the breaker with a stop that waiting can't fix.
func (h *breaker) tripPermanently(stop *vlm.StopError) {
	h.mu.Lock()
	defer h.mu.Unlock()
	// A stop that was going to reset must not hide this one.
	if h.resetAfter > 0 && h.ctx.Err() != nil {
		h.ctx, h.trip = context.WithCancelCause(context.Background())
	}
	h.resetAfter = 0
	h.trip(stop)
}

// resetIfDue resets the breaker once its time is up. h.mu is held.
func (h *breaker) resetIfDue() {
	if h.resetAfter > 0 && h.ctx.Err() != nil && time.Since(h.tripped) >= h.resetAfter {
		h.ctx, h.trip = context.WithCancelCause(context.Background())
	}
}

// current is done while the breaker is tripped.
func (h *breaker) current() context.Context {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.resetIfDue()
	return h.ctx
}

func (h *breaker) err() error { return context.Cause(h.current()) }

// watch returns a context for waiting under, which the breaker ends too. A request
// in flight doesn't use it: that one is paid for, and worth finishing.
func (h *breaker) watch(ctx context.Context) (_ context.Context, done func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	tripped := h.current()
	unwatch := context.AfterFunc(tripped, func() { cancel(context.Cause(tripped)) })
	return ctx, func() {
		unwatch()
		cancel(nil)
	}
}

package provider

import (
	"context"
	"errors"

	"vlmocr/vlm"
)

// halt is tripped by the first [*vlm.StopError]. After it, nothing is sent.
type halt struct {
	ctx  context.Context
	trip context.CancelCauseFunc
}

func newHalt() *halt {
	ctx, trip := context.WithCancelCause(context.Background())
	return &halt{ctx, trip}
}

// on trips the halt if err is a stop.
func (h *halt) on(err error) {
	if stop, ok := errors.AsType[*vlm.StopError](err); ok {
		h.trip(stop)
	}
}

func (h *halt) err() error { return context.Cause(h.ctx) }

// watch returns a context for waiting under, which the halt ends too. A request
// in flight doesn't use it: that one is paid for, and worth finishing.
func (h *halt) watch(ctx context.Context) (_ context.Context, done func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	unwatch := context.AfterFunc(h.ctx, func() { cancel(h.err()) })
	return ctx, func() {
		unwatch()
		cancel(nil)
	}
}

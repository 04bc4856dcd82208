package engine

import (
	"context"
	"errors"
	"sync"
)

// ErrClosed is the error of a conversion that Close ended, or that began after it.
var ErrClosed = errors.New("the pipeline is closed")

// lifetime lets Close end the conversions in progress without waiting for them, as it
// may be called from one of their callbacks.
type lifetime struct {
	mu      sync.Mutex
	closed  bool
	running map[*context.CancelCauseFunc]bool
}

// begin gives the context of one conversion, and the function that ends it.
func (e *Engine) begin(ctx context.Context) (_ context.Context, end func()) {
	life := &e.lifetime
	ctx, cancel := context.WithCancelCause(e.slots.Context(e.recorder.Context(ctx)))
	life.mu.Lock()
	defer life.mu.Unlock()
	if life.closed {
		cancel(ErrClosed)
		return ctx, func() {}
	}
	life.running[&cancel] = true
	return ctx, func() {
		cancel(nil)
		life.mu.Lock()
		defer life.mu.Unlock()
		if delete(life.running, &cancel); life.closed && len(life.running) == 0 {
			_ = e.free() // Close has returned, and the error never means a loss
		}
	}
}

// Close ends the workers and any conversion in progress, frees the local models, and
// trims the cache to its size limit. Its error never means that output was lost.
func (e *Engine) Close() error {
	life := &e.lifetime
	life.mu.Lock()
	defer life.mu.Unlock()
	if life.closed {
		return nil
	}
	life.closed = true
	for cancel := range life.running {
		(*cancel)(ErrClosed)
	}
	e.opener.Close()
	if len(life.running) > 0 {
		return nil // the last of them frees the rest
	}
	return e.free()
}

// free must not run while a page may be using a local model.
func (e *Engine) free() error {
	e.local.close()
	e.states.Close()
	return e.models.session.Close()
}

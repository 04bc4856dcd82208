// Package cpulimit limits how much CPU work a run does at once, independently of its network
// waits. Start with [Do].
package cpulimit

import (
	"context"
	"time"

	"vlmocr/profiling"
)

// Slots is a semaphore with one slot per core that may be used. The zero value sets no limit.
type Slots struct {
	taken   chan struct{}
	timeout time.Duration
	tooSlow error
}

// NewSlots returns n slots.
func NewSlots(n int) Slots { return Slots{taken: make(chan struct{}, n)} }

// WithTimeout gives each piece of work a deadline, with that cause. It counts from when
// the work gets its slot, so a page that waits for a slot or a model loses no time.
func (s Slots) WithTimeout(timeout time.Duration, cause error) Slots {
	s.timeout, s.tooSlow = timeout, cause
	return s
}

type slotsKey struct{}

// Context returns a context under which [Do] takes one of the slots.
func (s Slots) Context(ctx context.Context) context.Context {
	return context.WithValue(ctx, slotsKey{}, s)
}

// Do runs work once a slot is free. It is reentrant: a nested call reuses the slot, so it
// can't deadlock. Without slots in ctx, work runs immediately.
func Do(ctx context.Context, work func(ctx context.Context) error) error {
	slots, _ := ctx.Value(slotsKey{}).(Slots)
	if slots.taken == nil {
		return work(ctx)
	}
	select {
	case slots.taken <- struct{}{}:
	default:
		end := profiling.Wait(ctx, "cpu slot")
		select {
		case slots.taken <- struct{}{}:
			end()
		case <-ctx.Done():
			end()
			return context.Cause(ctx)
		}
	}
	defer func() { <-slots.taken }()
	if slots.timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, slots.timeout, slots.tooSlow)
		defer cancel()
	}
	return work(Slots{}.Context(ctx))
}

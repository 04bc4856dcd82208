// Package cpulimit bounds how much CPU work a run does at once, apart from its
// network waits. Start with [Do].
package cpulimit

import (
	"context"

	"vlmocr/profiling"
)

// Slots is the right to use so many cores.
type Slots chan struct{}

// NewSlots returns n slots.
func NewSlots(n int) Slots { return make(Slots, n) }

type slotsKey struct{}

// Context returns a context under which [Do] takes one of the slots.
func (s Slots) Context(ctx context.Context) context.Context {
	return context.WithValue(ctx, slotsKey{}, s)
}

// Do runs work once a slot is free. Work that calls Do again keeps its slot, and
// so does not wait for itself. Without slots in ctx, work runs at once.
func Do(ctx context.Context, work func(ctx context.Context) error) error {
	slots, _ := ctx.Value(slotsKey{}).(Slots)
	if slots == nil {
		return work(ctx)
	}
	select {
	case slots <- struct{}{}:
	default:
		end := profiling.Wait(ctx, "cpu slot")
		select {
		case slots <- struct{}{}:
			end()
		case <-ctx.Done():
			end()
			return context.Cause(ctx)
		}
	}
	defer func() { <-slots }()
	return work(Slots(nil).Context(ctx))
}

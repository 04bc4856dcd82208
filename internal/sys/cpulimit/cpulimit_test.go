package cpulimit

import (
	"context"
	"errors"
	"testing"
)

func TestDoIsReentrantAndReleasesItsSlot(t *testing.T) {
	slots := NewSlots(1)
	outside, cancel := context.WithCancel(slots.Context(context.Background()))
	err := Do(outside, func(inside context.Context) error {
		return Do(inside, func(context.Context) error {
			cancel()
			return Do(outside, func(context.Context) error { return errors.New("the only slot was acquired twice") })
		})
	})
	if !errors.Is(err, context.Canceled) || len(slots.taken) != 0 {
		t.Errorf("got %v, with %d slots still held", err, len(slots.taken))
	}
}

package provider

import (
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"vlmocr/vlm"
)

func TestHaltLiftsUnlessTheBudgetIsSpent(t *testing.T) {
	quota, budget := &vlm.StopError{Kind: vlm.StopQuota, Message: "quota"}, &vlm.StopError{Kind: vlm.StopBudget, Message: "budget"}
	synctest.Test(t, func(t *testing.T) {
		after := func(h *halt, wait time.Duration, want error) {
			t.Helper()
			if time.Sleep(wait); !errors.Is(h.err(), want) {
				t.Fatalf("the halt gives %v, want %v", h.err(), want)
			}
		}
		h := newHalt(time.Minute)
		h.on(quota)
		after(h, 59*time.Second, quota)
		h.on(quota) // from a request that was in flight, which adds no time
		after(h, time.Second, nil)
		h.on(quota)
		h.on(budget)
		after(h, time.Hour, budget)

		h = newHalt(0)
		h.on(quota)
		after(h, time.Hour, quota)
	})
}

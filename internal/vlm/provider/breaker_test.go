package provider

import (
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"vlmocr/vlm"
)

func TestBreakerResetsUnlessTheBudgetIsSpent(t *testing.T) {
	quota, budget := &vlm.StopError{Kind: vlm.StopQuota, Message: "quota"}, &vlm.StopError{Kind: vlm.StopBudget, Message: "budget"}
	synctest.Test(t, func(t *testing.T) {
		after := func(h *breaker, wait time.Duration, want error) {
			t.Helper()
			if time.Sleep(wait); !errors.Is(h.err(), want) {
				t.Fatalf("the breaker gives %v, want %v", h.err(), want)
			}
		}
		h := newBreaker(time.Minute)
		h.tripOn(quota)
		after(h, 59*time.Second, quota)
		h.tripOn(quota) // from a request that was in flight, which adds no time
		after(h, time.Second, nil)
		h.tripOn(quota)
		h.tripOn(budget)
		after(h, time.Hour, budget)

		h = newBreaker(0)
		h.tripOn(quota)
		after(h, time.Hour, quota)
	})
}

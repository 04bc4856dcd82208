package ratelimit

import (
	"context"
	"errors"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

// send admits n requests at once, holds each for its latency, and returns when they left.
func send(t *testing.T, l *Limiter, n, tokens int, latency func(i int) time.Duration) []time.Time {
	var mu sync.Mutex
	var left []time.Time
	var wg sync.WaitGroup
	for range n {
		wg.Go(func() {
			permit, err := l.Admit(t.Context(), tokens)
			if err != nil {
				t.Error(err)
				return
			}
			mu.Lock()
			left = append(left, time.Now())
			i := len(left)
			mu.Unlock()
			time.Sleep(latency(i))
			permit.Answered(tokens)
		})
	}
	wg.Wait()
	return left
}

func busiestMinute(left []time.Time) (most int) {
	first := 0
	for i, at := range left {
		for at.Sub(left[first]) > time.Minute {
			first++
		}
		most = max(most, i-first+1)
	}
	return most
}

func instant(int) time.Duration { return 0 }

func TestRatesAreReachedButNeverExceeded(t *testing.T) {
	// The first requests are slow, so that a queue builds up behind the slots.
	stall := func(i int) time.Duration {
		if i <= 4 {
			return 3 * time.Minute
		}
		return 0
	}
	for _, c := range []struct{ rpm, tpm, tokens, want int }{
		{rpm: 1, want: 1},
		{rpm: 7, want: 7},
		{rpm: 200, want: 200},
		{tpm: 10_000, tokens: 3000, want: 3},
		{tpm: 1000, tokens: 5000, want: 1},
	} {
		synctest.Test(t, func(t *testing.T) {
			if got := busiestMinute(send(t, New(4, c.rpm, c.tpm), 3*c.want+4, c.tokens, stall)); got != c.want {
				t.Errorf("%+v: %d in a minute", c, got)
			}
		})
	}
}

func TestTokensThatWereUsedReplaceTheEstimate(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l, start := New(4, 0, 6000), time.Now()
		permit, _ := l.Admit(t.Context(), 10)
		permit.Answered(6000)
		if waited := send(t, l, 1, 10, instant)[0].Sub(start); waited < time.Minute {
			t.Errorf("waited %v", waited)
		}
	})
}

func TestBacksOffOnceARoundAndRecovers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l, start := New(8, 0, 0), time.Now()
		var passes []*Permit
		for range 8 {
			permit, _ := l.Admit(t.Context(), 0)
			passes = append(passes, permit)
		}
		for _, permit := range passes {
			permit.Throttled(10 * time.Second)
		}
		together := map[time.Duration]int{}
		for _, at := range send(t, l, 100, 0, func(int) time.Duration { return time.Second }) {
			together[at.Sub(start)]++
		}
		if together[0] != 0 || together[10*time.Second] != 4 || together[18*time.Second] != 8 {
			t.Errorf("requests by their start: %v", together)
		}
	})
}

func TestWaitEndsWithItsContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := New(1, 1, 0)
		send(t, l, 1, 0, instant)
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		if _, err := l.Admit(ctx, 0); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("error = %v", err)
		}
	})
}

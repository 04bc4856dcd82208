// Package ratelimit decides when a request may be sent: it bounds the requests in
// flight, and the requests and tokens of any minute.
//
// Start with [Limiter.Admit].
package ratelimit

import (
	"context"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"vlmocr/profiling"
)

// Limiter is safe to use concurrently.
type Limiter struct {
	// queue lets one request at a time wait for its turn, in order of arrival.
	queue *semaphore.Weighted
	// changed wakes that request when another one ends.
	changed chan struct{}

	mu               sync.Mutex
	requests, tokens *meter
	inFlight         int
	// allowed is how many may be in flight. A 429 halves it, and each round of
	// answers adds one, up to concurrency.
	allowed     float64
	concurrency int
	// round counts the halvings. Requests sent before the last one can't cause another.
	round       int
	pausedUntil time.Time
}

// New returns a limiter. A rate of zero is no limit.
func New(concurrency, rpm, tpm int) *Limiter {
	return &Limiter{
		queue: semaphore.NewWeighted(1), changed: make(chan struct{}, 1),
		requests: newMeter(rpm), tokens: newMeter(tpm),
		allowed: float64(concurrency), concurrency: concurrency,
	}
}

// Admit waits until a request of so many tokens may be sent. The slot and the
// rates are granted in one instant, so that nothing queues after being counted.
func (l *Limiter) Admit(ctx context.Context, tokens int) (*Permit, error) {
	if !l.queue.TryAcquire(1) {
		end := profiling.Wait(ctx, l.bottleneck())
		err := l.queue.Acquire(ctx, 1)
		end()
		if err != nil {
			return nil, context.Cause(ctx)
		}
	}
	defer l.queue.Release(1)
	for ctx.Err() == nil {
		permit, delay := l.try(tokens)
		if permit != nil {
			return permit, nil
		}
		var due <-chan time.Time
		if delay > 0 {
			due = time.After(delay)
		}
		end := profiling.Wait(ctx, l.bottleneck())
		select {
		case <-due:
		case <-l.changed:
		case <-ctx.Done():
		}
		end()
	}
	return nil, context.Cause(ctx)
}

func (l *Limiter) full() bool { return l.inFlight >= int(l.allowed) }

// bottleneck names a wait for the profile.
func (l *Limiter) bottleneck() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.full() && (l.requests != nil || l.tokens != nil || time.Now().Before(l.pausedUntil)) {
		return "rate limit"
	}
	return "concurrency"
}

// try returns a permit, or how long to wait: zero means until a slot is free.
func (l *Limiter) try(tokens int) (*Permit, time.Duration) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.full() {
		return nil, 0
	}
	now := time.Now()
	if delay := max(l.pausedUntil.Sub(now), l.requests.delay(now, 1), l.tokens.delay(now, tokens)); delay > 0 {
		return nil, delay
	}
	l.inFlight++
	l.requests.take(now, 1)
	return &Permit{limiter: l, round: l.round, tokens: l.tokens.take(now, tokens)}, 0
}

// Permit is a request in flight. Exactly one of its methods ends it.
type Permit struct {
	limiter *Limiter
	round   int
	tokens  *charge
}

// Answered ends a request that used so many tokens, or zero if that is unknown.
func (p *Permit) Answered(tokens int) {
	p.end(func(l *Limiter) {
		l.allowed = min(l.allowed+1/l.allowed, float64(l.concurrency))
		if tokens > 0 {
			l.tokens.correct(p.tokens, tokens)
		}
	})
}

// Throttled ends a request that got a 429. Nothing is sent until the delay is over.
func (p *Permit) Throttled(delay time.Duration) {
	p.end(func(l *Limiter) {
		if p.round == l.round {
			l.round++
			l.allowed = max(1, l.allowed/2)
		}
		if until := time.Now().Add(delay); until.After(l.pausedUntil) {
			l.pausedUntil = until
		}
	})
}

// Failed ends any other request.
func (p *Permit) Failed() { p.end(func(*Limiter) {}) }

func (p *Permit) end(learn func(*Limiter)) {
	l := p.limiter
	l.mu.Lock()
	defer l.mu.Unlock()
	l.inFlight--
	learn(l)
	select {
	case l.changed <- struct{}{}:
	default:
	}
}

package provider

import (
	"context"
	"sync"

	"vlmocr/internal/vlm/provider/cache"
	"vlmocr/profiling"
)

// flights merges identical requests that run at the same time. Unlike
// singleflight, it shares no error: the first caller's may come from its own
// context or its own image, so the next caller tries for itself.
type flights struct {
	mu     sync.Mutex
	flying map[cache.Key]*flight
}

type flight struct {
	landed chan struct{}
	result *cache.Entry
}

// board waits for the same request of another caller, and returns its result if
// that is usable. Otherwise the caller has the key to itself until it calls land,
// with a result to share or nil.
func (f *flights) board(ctx context.Context, key cache.Key, usable func(cache.Entry) bool) (shared *cache.Entry, land func(*cache.Entry), err error) {
	for ctx.Err() == nil {
		other, land := f.claim(key)
		if other == nil {
			return nil, land, nil
		}
		end := profiling.Wait(ctx, "identical request")
		select {
		case <-other.landed:
			end()
			if other.result != nil && usable(*other.result) {
				return other.result, nil, nil
			}
		case <-ctx.Done():
			end()
		}
	}
	return nil, nil, context.Cause(ctx)
}

func (f *flights) claim(key cache.Key) (other *flight, land func(*cache.Entry)) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if other := f.flying[key]; other != nil {
		return other, nil
	}
	if f.flying == nil {
		f.flying = map[cache.Key]*flight{}
	}
	own := &flight{landed: make(chan struct{})}
	f.flying[key] = own
	return nil, func(result *cache.Entry) {
		f.mu.Lock()
		defer f.mu.Unlock()
		delete(f.flying, key)
		own.result = result
		close(own.landed)
	}
}

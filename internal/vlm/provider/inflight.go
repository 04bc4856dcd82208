package provider

import (
	"context"
	"sync"

	"vlmocr/internal/vlm/provider/cache"
	"vlmocr/profiling"
)

// inflight merges identical requests that run at the same time. Unlike
// singleflight, it shares no error: the first caller's may come from its own
// context or its own image, so the next caller tries for itself.
type inflight struct {
	mu      sync.Mutex
	pending map[cache.Key]*pendingRequest
}

type pendingRequest struct {
	done   chan struct{}
	result *cache.Entry
}

// join waits for an identical request of another caller, and returns its result if
// that is usable. Otherwise the caller has the key to itself until it calls finish,
// with a result to share or nil.
func (f *inflight) join(ctx context.Context, key cache.Key, usable func(cache.Entry) bool) (shared *cache.Entry, finish func(*cache.Entry), err error) {
	for ctx.Err() == nil {
		other, finish := f.claim(key)
		if other == nil {
			return nil, finish, nil
		}
		end := profiling.Wait(ctx, "identical request")
		select {
		case <-other.done:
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

func (f *inflight) claim(key cache.Key) (other *pendingRequest, finish func(*cache.Entry)) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if other := f.pending[key]; other != nil {
		return other, nil
	}
	if f.pending == nil {
		f.pending = map[cache.Key]*pendingRequest{}
	}
	own := &pendingRequest{done: make(chan struct{})}
	f.pending[key] = own
	return nil, func(result *cache.Entry) {
		f.mu.Lock()
		defer f.mu.Unlock()
		delete(f.pending, key)
		own.result = result
		close(own.done)
	}
}

package fleet

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"vlmocr/internal/fleet/storage"
	"vlmocr/internal/vlm/provider/cache"
	"vlmocr/vlm"
)

// sharedCache is one task's view of the answer cache that all workers share. A cache error
// fails the task, because continuing would pay again for cached answers, or pay for answers
// that can't be stored.
type sharedCache struct {
	ctx   context.Context
	store storage.Store
	fail  context.CancelCauseFunc
}

func (c sharedCache) Get(key cache.Key) (cache.Entry, bool, error) {
	data, err := c.store.Read(c.ctx, cache.Name(key))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		c.fail(fmt.Errorf("cannot read the cache: %w", err))
		return cache.Entry{}, false, context.Cause(c.ctx)
	}
	return cache.Decode(key, data)
}

func (c sharedCache) Put(key cache.Key, entry cache.Entry) {
	// The answer is paid for, so store it even if the task was cancelled.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(c.ctx), bookkeepingTimeout)
	defer cancel()
	data, err := cache.Encode(key, entry)
	if err == nil {
		err = c.store.Write(ctx, cache.Name(key), data)
	}
	if err != nil {
		c.fail(&vlm.StopError{Message: fmt.Sprintf("cannot keep a paid answer (%v); fix that, and run the same command again to resume", err)})
	}
}

// Touch does nothing, because the fleet never evicts.
func (sharedCache) Touch(cache.Key) {}

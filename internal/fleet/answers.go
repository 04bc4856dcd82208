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

// answers is the cache that all workers share, for one task. When it fails, the task
// does: to go on would pay again for what is there, or for what can't be kept.
type answers struct {
	ctx   context.Context
	place storage.Place
	fail  context.CancelCauseFunc
}

func (a answers) Get(key cache.Key) (cache.Entry, bool, error) {
	data, err := a.place.Read(a.ctx, cache.Name(key))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		a.fail(fmt.Errorf("cannot read the cache: %w", err))
		return cache.Entry{}, false, context.Cause(a.ctx)
	}
	return cache.Decode(key, data)
}

func (a answers) Put(key cache.Key, entry cache.Entry) {
	// The answer is paid for, so it is kept even if the task was cancelled.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(a.ctx), bookkeepingTimeout)
	defer cancel()
	data, err := cache.Encode(key, entry)
	if err == nil {
		err = a.place.Write(ctx, cache.Name(key), data)
	}
	if err != nil {
		a.fail(&vlm.StopError{Message: fmt.Sprintf("cannot keep a paid answer (%v); mend that, and the same command carries on", err)})
	}
}

// Touch has nothing to do, as the fleet evicts nothing.
func (answers) Touch(cache.Key) {}

package fleet

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"vlmocr/internal/fleet/place"
	"vlmocr/internal/provider/cache"
	"vlmocr/vlm"
)

// answers is the cache that all workers share, for one task. When it fails, the task
// does: to go on would pay again for what is there, or for what can't be kept.
type answers struct {
	ctx   context.Context
	place place.Place
	fail  context.CancelCauseFunc
}

func (a answers) Get(key cache.Key) (cache.Entry, bool) {
	data, err := a.place.Read(a.ctx, cache.Name(key))
	if err != nil {
		if !errors.Is(err, fs.ErrNotExist) {
			a.fail(fmt.Errorf("cannot read the cache: %w", err))
		}
		return cache.Entry{}, false
	}
	entry, err := cache.Decode(key, data)
	if errors.Is(err, cache.ErrNewer) {
		a.fail(&vlm.StopError{Kind: vlm.StopConfig, Message: "the cache has answers from a newer vlmocr; upgrade every worker, or name another --cache-dir"})
	}
	return entry, err == nil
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

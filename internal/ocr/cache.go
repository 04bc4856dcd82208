package ocr

import (
	"context"
	"crypto/sha256"
	"sync"

	"vlmocr/internal/imaging/raster"
)

// maxCachedImages limits the cache. Each entry takes some tens of kilobytes.
const maxCachedImages = 256

// lineCache runs OCR once per distinct image, however many pages show it: a cover sheet, say,
// or a file that an archive contains twice.
type lineCache struct {
	mu      sync.Mutex
	entries map[cacheKey]*cacheEntry
	// keys are in insertion order, so that the oldest entry is evicted first.
	keys []cacheKey
}

type cacheKey struct {
	width int
	sum   [sha256.Size]byte
}

type cacheEntry struct {
	// lock is held while the image is being recognized. It is a channel so that waiting can be cancelled.
	lock  chan struct{}
	done  bool
	lines []Line
}

// read returns shared lines, which callers must not modify. Errors are not cached.
func (c *lineCache) read(ctx context.Context, engine Engine, img raster.Plane) ([]Line, error) {
	e := c.entry(cacheKey{img.Width, sha256.Sum256(img.Pix)})
	select {
	case e.lock <- struct{}{}:
		defer func() { <-e.lock }()
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	var err error
	if !e.done {
		e.lines, err = engine.Read(ctx, img)
		e.done = err == nil
	}
	return e.lines, err
}

func (c *lineCache) entry(key cacheKey) *cacheEntry {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.entries == nil {
		c.entries = map[cacheKey]*cacheEntry{}
	}
	if c.entries[key] == nil {
		c.entries[key], c.keys = &cacheEntry{lock: make(chan struct{}, 1)}, append(c.keys, key)
		if len(c.keys) > maxCachedImages {
			delete(c.entries, c.keys[0])
			c.keys = c.keys[1:]
		}
	}
	return c.entries[key]
}

package ocr

import (
	"context"
	"crypto/sha256"
	"sync"

	"vlmocr/internal/imaging/raster"
)

// memoSize is how many readings are kept. Each is some tens of kilobytes.
const memoSize = 256

// memo has a picture read once, however many pages show it: a cover sheet, or a
// file that is in an archive twice.
type memo struct {
	mu      sync.Mutex
	entries map[memoKey]*memoEntry
	// keys are in the order added, so that the oldest goes first.
	keys []memoKey
}

type memoKey struct {
	width int
	sum   [sha256.Size]byte
}

type memoEntry struct {
	// turn is held by whoever is reading the picture.
	turn  chan struct{}
	done  bool
	lines []Line
}

// read gives lines that are shared, and must not be changed. A failure is not kept.
func (m *memo) read(ctx context.Context, engine Engine, img raster.Plane) ([]Line, error) {
	e := m.entry(memoKey{img.Width, sha256.Sum256(img.Pix)})
	select {
	case e.turn <- struct{}{}:
		defer func() { <-e.turn }()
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

func (m *memo) entry(key memoKey) *memoEntry {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.entries == nil {
		m.entries = map[memoKey]*memoEntry{}
	}
	if m.entries[key] == nil {
		m.entries[key], m.keys = &memoEntry{turn: make(chan struct{}, 1)}, append(m.keys, key)
		if len(m.keys) > memoSize {
			delete(m.entries, m.keys[0])
			m.keys = m.keys[1:]
		}
	}
	return m.entries[key]
}

package cache

import (
	"os"
	"time"

	"vlmocr/internal/sys/atomicfile"
)

// A note is something that was measured on a page's picture, kept so that a cached
// answer needs no rendering. Notes are evicted and cleared with the answers, and are
// not counted among them.
const noteSuffix = ".note.json"

// GetNote looks a note up. A damaged or newer one is a miss. touch marks it as used.
func (s *Store) GetNote(key Key, touch bool) (text string, found bool) {
	path := s.path(key, noteSuffix)
	entry, found, _ := read(path, key)
	if now := time.Now(); found && touch {
		_ = os.Chtimes(path, now, now) // A read-only cache still serves.
	}
	return entry.Text, found
}

// PutNote stores a note. It is not synced, as losing one costs only a rendering.
func (s *Store) PutNote(key Key, text string) error {
	data, err := Encode(key, Entry{Text: text})
	if err != nil {
		return err
	}
	if err := (atomicfile.Options{Private: true}).Write(s.path(key, noteSuffix), data); err != nil {
		return err
	}
	return s.added(len(data))
}

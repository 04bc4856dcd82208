// Package cache keeps models' answers on disk, one file to a request. Files are
// replaced whole, so several processes can share a folder without locks.
//
// Start with [Store]. [Measure], [Prune] and [Clear] maintain the folder.
package cache

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"vlmocr/internal/sys/atomicfile"
	"vlmocr/vlm"
)

// version changes with the format of an entry.
const version = 1

// Key is a SHA-256 in hex.
type Key string

// KeyOf hashes the JSON of whatever affects an answer.
func KeyOf(parts ...any) (Key, error) {
	data, err := json.Marshal(parts)
	sum := sha256.Sum256(data)
	return Key(hex.EncodeToString(sum[:])), err
}

// Entry is the outcome of a request.
type Entry struct {
	Text   string     `json:"text"`
	Finish vlm.Finish `json:"finish,omitempty"`
	Detail string     `json:"detail,omitempty"`
	// Refused is the reason why the answer could not be used.
	Refused string `json:"refused,omitempty"`
	// Rejected is the error of a request that the server won't take.
	Rejected string `json:"rejected,omitempty"`
	// Run names the run that met the failure.
	Run string `json:"run,omitempty"`
	// Unread marks an answer that a batch brought and nothing has checked yet.
	// It is never evicted.
	Unread bool `json:"-"`
}

// Reply is the entry's answer, with no usage as it costs nothing.
func (e Entry) Reply() vlm.Reply {
	return vlm.Reply{Text: e.Text, Finish: e.Finish, Detail: e.Detail, Cached: true}
}

// EntryOf returns the entry for a reply.
func EntryOf(r vlm.Reply) Entry { return Entry{Text: r.Text, Finish: r.Finish, Detail: r.Detail} }

type envelope struct {
	Version int `json:"version"`
	// Sum covers the key and the entry, and so shows damage that is still valid JSON.
	Sum   Key             `json:"sum"`
	Entry json.RawMessage `json:"entry"`
}

// Store is a cache folder. It is safe to use concurrently.
type Store struct {
	dir   string
	limit int64
	// written counts the bytes since the folder was last trimmed.
	written atomic.Int64
}

// New returns a store that evicts beyond limit bytes, if that is positive. The
// folder is made on the first write.
func New(dir string, limit int64) *Store { return &Store{dir: dir, limit: limit} }

const (
	answersDir   = "answers"
	readSuffix   = ".json"
	unreadSuffix = ".unread.json"
)

func (s *Store) path(key Key, suffix string) string {
	return filepath.Join(s.dir, answersDir, string(key[:2]), string(key)+suffix)
}

// Get looks a request up. A damaged entry is a miss, and the only error is [ErrNewer].
func (s *Store) Get(key Key) (entry Entry, found bool, err error) {
	if entry, found, err = read(s.path(key, unreadSuffix), key); found || err != nil {
		entry.Unread = found
		return entry, found, err
	}
	return read(s.path(key, readSuffix), key)
}

func read(path string, key Key) (Entry, bool, error) {
	data, _ := os.ReadFile(path)
	return Decode(key, data)
}

// Name is the path of a key's entry in a cache, with slashes.
func Name(key Key) string { return answersDir + "/" + string(key[:2]) + "/" + string(key) + readSuffix }

// ErrNewer says that an entry is in a later format.
var ErrNewer = errors.New("the entry is from a newer vlmocr")

// Decode reads what [Encode] wrote for that key, as [Store.Get] does.
func Decode(key Key, data []byte) (entry Entry, found bool, _ error) {
	var e envelope
	if err := json.Unmarshal(data, &e); e.Version > version {
		return Entry{}, false, ErrNewer
	} else if err != nil || e.Version != version {
		return Entry{}, false, nil
	}
	if sum, err := KeyOf(key, e.Entry); err != nil || sum != e.Sum || json.Unmarshal(e.Entry, &entry) != nil {
		return Entry{}, false, nil
	}
	return entry, true, nil
}

// Touch marks an entry as used, which puts it last in line for eviction.
func (s *Store) Touch(key Key) {
	now := time.Now()
	_ = os.Chtimes(s.path(key, readSuffix), now, now) // A read-only cache still serves.
}

// trimShare: a long run trims each time that it has written this part of the limit.
const trimShare = 10

// Put replaces a request's entry, unless that is a newer one.
func (s *Store) Put(key Key, entry Entry) error {
	if _, _, err := s.Get(key); err != nil {
		return err
	}
	data, err := Encode(key, entry)
	if err != nil {
		return err
	}
	if entry.Unread {
		return WriteFile(s.path(key, unreadSuffix), data)
	}
	if err := WriteFile(s.path(key, readSuffix), data); err != nil {
		return err
	}
	if err := remove(s.path(key, unreadSuffix)); err != nil {
		return err
	}
	return s.added(len(data))
}

// added counts a file towards the next trim.
func (s *Store) added(size int) error {
	if s.written.Add(onDisk(int64(size))) > s.limit/trimShare {
		return s.Trim()
	}
	return nil
}

// Encode gives the content of an entry's file.
func Encode(key Key, entry Entry) ([]byte, error) {
	raw, err := json.Marshal(entry)
	if err != nil {
		return nil, err
	}
	sum, err := KeyOf(key, json.RawMessage(raw))
	if err != nil {
		return nil, err
	}
	return json.Marshal(envelope{version, sum, raw})
}

// Trim evicts entries until the folder is within its limit. It does nothing unless this store added to it.
func (s *Store) Trim() error {
	if s.limit <= 0 || s.written.Swap(0) == 0 {
		return nil
	}
	_, err := Prune(s.dir, s.limit, 0)
	return err
}

// WriteFile stores what was paid for: synced, and readable by its owner only, as it
// holds a document's text.
func WriteFile(path string, data []byte) error {
	return atomicfile.Options{Sync: true, Private: true}.Write(path, data)
}

// remove deletes a file, which another process may have done already.
func remove(path string) error {
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

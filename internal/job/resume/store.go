// Package resume stores the state that lets a run resume where another stopped: a record of
// each finished document, and a checkpoint of each page that was expensive to read. Start with
// [Stores.Open].
package resume

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"vlmocr/internal/sys/atomicfile"
	"vlmocr/internal/sys/platform"
)

// version is the format version of every file in a state folder.
const version = 1

// lockPollInterval is how soon a run notices that another has released a document.
const lockPollInterval = 25 * time.Millisecond

// Stores holds the state folders that are in use. The zero value is ready.
type Stores struct {
	// ReadOnly disables all writes and locks.
	ReadOnly bool

	mu sync.Mutex
	// locks has each folder's lock file. It must be opened only once, because closing any
	// descriptor would release all of the process's fcntl locks on it.
	locks map[string]*os.File
}

// Close releases the locks, and removes the folders that contain no state.
func (s *Stores) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for folder, f := range s.locks {
		// Locking the whole file succeeds only if no other run is using the folder.
		if platform.TryLock(f, 0, 0) == nil && hasOneFile(folder) {
			platform.RemoveAndClose(f)
			_ = os.Remove(folder)
		} else {
			f.Close()
		}
	}
	s.locks = nil
}

func hasOneFile(folder string) bool {
	dir, err := os.Open(folder)
	if err != nil {
		return false
	}
	defer dir.Close()
	names, _ := dir.Readdirnames(2)
	return len(names) == 1
}

// State is one document's resume state, locked against other processes.
type State struct {
	prefix   string
	readOnly bool
	release  func()
}

// Name identifies an output by its path from the state folder, so that an output folder with its
// state inside can be moved, also to another system.
func Name(folder, path string) string {
	folder, _ = filepath.Abs(folder)
	path, _ = filepath.Abs(path)
	// On Windows, no relative path leads to another drive.
	if relative, err := filepath.Rel(folder, path); err == nil {
		path = relative
	}
	return filepath.ToSlash(path)
}

// Open waits until no other process is working on the named document.
func (s *Stores) Open(ctx context.Context, folder, name string) (*State, error) {
	sum := sha256.Sum256([]byte(name))
	state := &State{prefix: filepath.Join(folder, hex.EncodeToString(sum[:12])), readOnly: s.ReadOnly, release: func() {}}
	if s.ReadOnly {
		return state, nil
	}
	file, err := s.lockFile(folder)
	if err != nil {
		return nil, err
	}
	// Each document locks one byte of a shared lock file, to avoid a file per document.
	at := int64(binary.BigEndian.Uint64(sum[:]) >> 2)
	// Any other error is that of a file system that has no locks.
	for errors.Is(platform.TryLock(file, at, 1), platform.ErrLocked) {
		select {
		case <-time.After(lockPollInterval):
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
	state.release = func() { platform.Unlock(file, at, 1) }
	return state, nil
}

func (s *Stores) lockFile(folder string) (*os.File, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if f := s.locks[folder]; f != nil {
		return f, nil
	}
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return nil, err
	}
	f, err := os.OpenFile(filepath.Join(folder, "lock"), os.O_RDWR|os.O_CREATE, 0o666)
	if err != nil {
		return nil, err
	}
	if s.locks == nil {
		s.locks = map[string]*os.File{}
	}
	s.locks[folder] = f
	return f, nil
}

// Close unlocks the document.
func (s *State) Close() { s.release() }

// versioned is the envelope of every state file.
type versioned[T any] struct {
	Version int `json:"version"`
	Content T   `json:"content"`
}

// read returns nil for a missing or damaged file, so that the work is redone.
func read[T any](path string) (*T, error) {
	data, _ := os.ReadFile(path)
	var file versioned[*T]
	err := json.Unmarshal(data, &file)
	switch {
	case file.Version > version:
		return nil, fmt.Errorf("%s is from a newer vlmocr; upgrade, or convert again with --force", path)
	case err != nil || file.Version != version:
		return nil, nil
	}
	return file.Content, nil
}

func (s *State) write(path string, content any, opts atomicfile.Options) error {
	if s.readOnly {
		return nil
	}
	data, err := encode(content)
	if err != nil {
		return err
	}
	return opts.Write(path, data)
}

func encode(content any) ([]byte, error) {
	data, err := json.Marshal(versioned[any]{version, content})
	return append(data, '\n'), err
}

// Fingerprint returns a short hash of the values' JSON.
func Fingerprint(values ...any) string {
	data, _ := json.Marshal(values) // callers pass plain data
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:12])
}

// Package batch gathers requests, sends them as batch jobs, and collects the
// answers into the cache.
//
// Start with [Queue]. A job's record is on disk before the job exists, so a run
// that is killed at any point pays for nothing twice.
package batch

import (
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"vlmocr/internal/vlm/provider/cache"
	"vlmocr/internal/vlm/provider/ledger"
	"vlmocr/internal/vlm/provider/sdk"
	"vlmocr/vlm"
)

// Options is what a queue shares with its session.
type Options struct {
	CacheDir string
	Store    *cache.Store
	Ledger   *ledger.Ledger
	// Run names the session in the failures that it remembers.
	Run string
	// Timeout, RetryDelay and Retries are for the calls that manage jobs.
	Timeout, RetryDelay time.Duration
	Retries             int
	// Warn is told of files that stay at the provider. It may be nil.
	Warn func(error)
}

// Target is one model at one endpoint. A job has one target.
type Target struct {
	Client *sdk.Client
	// Price is the batch rate, or nil.
	Price *vlm.Price
	// Announce is called before anything is sent.
	Announce func()
}

type item struct {
	target *Target
	key    cache.Key
	worst  vlm.Usage
	// offset and size place its line in the spool. It has none if a job held it already.
	offset, size int64
	// replaces says that the cache held an unusable entry for it.
	replaces bool
}

// Queue is safe to use concurrently.
type Queue struct {
	Options
	dir string

	mu      sync.Mutex
	pending []*item
	queued  map[cache.Key]bool
	// submitted holds the keys of the jobs on disk. It is nil until they are read.
	submitted map[cache.Key]bool
	// failures are the items that ended without an answer. This session doesn't
	// send them again, and the next one does.
	failures map[cache.Key]error
	spool    *os.File
	spooled  int64
}

// NewQueue returns an empty queue. It does no I/O.
func NewQueue(o Options) *Queue {
	return &Queue{Options: o, dir: recordDir(o.CacheDir), queued: map[cache.Key]bool{}, failures: map[cache.Key]error{}}
}

func recordDir(cacheDir string) string { return filepath.Join(cacheDir, "batches") }

// Failure is why an earlier [Queue.Run] brought no answer to a request, or nil.
func (q *Queue) Failure(key cache.Key) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.failures[key]
}

// Add queues a request. It calls line only if no queue or job holds the request
// yet. Calls with one key must not overlap.
func (q *Queue) Add(target *Target, key cache.Key, worst vlm.Usage, line func() ([]byte, error)) error {
	queued, submitted, err := q.status(key)
	if queued || err != nil {
		return err
	}
	var data []byte
	if !submitted {
		if data, err = line(); err != nil {
			return err
		}
	}
	_, replaces, _ := q.Store.Get(key) // a newer entry has stopped the request already
	q.mu.Lock()
	defer q.mu.Unlock()
	it := &item{target: target, key: key, worst: worst, offset: q.spooled, size: int64(len(data)), replaces: replaces}
	if err := q.write(data); err != nil {
		return diskError(err)
	}
	q.pending, q.queued[key] = append(q.pending, it), true
	return nil
}

func (q *Queue) status(key cache.Key) (queued, submitted bool, err error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.submitted == nil {
		records, err := readRecords(q.dir)
		if err != nil {
			return false, false, err
		}
		q.submitted = map[cache.Key]bool{}
		for _, r := range records {
			for key := range r.Items {
				q.submitted[key] = q.submitted[key] || r.ID != ""
			}
		}
	}
	return q.queued[key], q.submitted[key], nil
}

// write adds to the spool, which keeps the images out of memory. q.mu is held.
func (q *Queue) write(data []byte) error {
	if q.spool == nil {
		if err := os.MkdirAll(q.dir, 0o700); err != nil {
			return err
		}
		spool, err := os.CreateTemp(q.dir, "spool-")
		if err != nil {
			return err
		}
		// Where an open file can lose its name, a kill then leaves nothing behind.
		_ = os.Remove(spool.Name())
		q.spool = spool
	}
	n, err := q.spool.WriteAt(data, q.spooled)
	q.spooled += int64(n)
	return err
}

// lines reads the items back from the spool.
func (q *Queue) lines(items []*item) ([]byte, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	var all []byte
	for _, it := range items {
		all = append(all, make([]byte, it.size)...)
		if _, err := q.spool.ReadAt(all[int64(len(all))-it.size:], it.offset); err != nil {
			return nil, diskError(err)
		}
	}
	return all, nil
}

// take empties the queue.
func (q *Queue) take() []*item {
	q.mu.Lock()
	defer q.mu.Unlock()
	items := q.pending
	q.pending, q.queued, q.submitted = nil, map[cache.Key]bool{}, nil
	return items
}

func (q *Queue) fail(key cache.Key, err error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.failures[key] = err
}

// Close drops the requests that were not submitted.
func (q *Queue) Close() {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.spool != nil {
		_ = q.spool.Close() // Nothing in it is wanted.
		_ = os.Remove(q.spool.Name())
		q.spool = nil
	}
}

func diskError(err error) error {
	return &vlm.StopError{Kind: vlm.StopConfig, Message: fmt.Sprintf("cannot keep the batch on disk (%v); check --cache-dir", err)}
}

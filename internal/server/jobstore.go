package server

import (
	"context"
	"crypto/rand"
	"net/http"
	"sync"
	"time"

	"github.com/dustin/go-humanize"

	"vlmocr/internal/job/engine"
)

// JobLimits bound the jobs that a server keeps.
type JobLimits struct {
	// Count includes the jobs that have ended, until they are deleted or expire.
	Count int
	// Bytes is the size of all their results, which are temporary files.
	Bytes int64
	// TTL is how long a job is kept after it has ended.
	TTL time.Duration
}

// DefaultJobLimits give a client an hour to come back, and hold the review pages of a dozen books.
var DefaultJobLimits = JobLimits{Count: 256, Bytes: 1 << 30, TTL: time.Hour}

// jobRetry is how long a client should wait for room among the jobs, which take seconds at least.
const jobRetry = 10 * time.Second

var (
	errNoJob       = apiError{status: http.StatusNotFound, message: "there is no such job: it was deleted or has expired, or the server was restarted; submit the document again"}
	errTooManyJobs = apiError{status: http.StatusTooManyRequests, message: "the server holds too many jobs; delete those that you have fetched, or try again later", retryAfter: jobRetry}
	errJobDeleted  = apiError{status: statusClientClosed, message: "the job was cancelled"}
)

type jobState string

const (
	jobQueued  jobState = "queued"
	jobRunning jobState = "running"
	jobDone    jobState = "done"
	jobFailed  jobState = "failed"
)

// job is a conversion that outlives its request. The store's mutex guards its fields.
type job struct {
	id, name string
	state    jobState
	progress engine.Progress
	result   result
	err      apiError
	expires  time.Time

	cancel context.CancelCauseFunc
	expiry *time.Timer
}

// jobStore holds jobs by their random ids. Nothing lists them.
type jobStore struct {
	limits JobLimits

	mu     sync.Mutex
	jobs   map[string]*job
	bytes  int64
	closed bool
}

// checkRoom lets a request be rejected before its upload.
func (s *jobStore) checkRoom() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.checkRoomLocked()
}

func (s *jobStore) checkRoomLocked() error {
	switch {
	case s.closed:
		return errShuttingDown
	case len(s.jobs) >= s.limits.Count || s.bytes >= s.limits.Bytes:
		return errTooManyJobs
	}
	return nil
}

// add returns a copy of a new job, and the context that deleting it cancels.
func (s *jobStore) add(name string) (job, context.Context, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.checkRoomLocked(); err != nil {
		return job{}, nil, err
	}
	ctx, cancel := context.WithCancelCause(context.Background())
	j := &job{id: rand.Text(), name: name, state: jobQueued, cancel: cancel}
	s.jobs[j.id] = j
	return *j, ctx, nil
}

// get returns a copy of a job.
func (s *jobStore) get(id string) (job, error) {
	var found job
	if !s.update(id, func(j *job) { found = *j }) {
		return job{}, errNoJob
	}
	return found, nil
}

// update calls change under the lock, and reports whether the job exists.
func (s *jobStore) update(id string, change func(*job)) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	j := s.jobs[id]
	if j != nil {
		change(j)
	}
	return j != nil
}

// succeed stores a result. If it returns an error, the result is still the caller's to remove.
func (s *jobStore) succeed(id string, converted result) error {
	var err error = errJobDeleted
	s.update(id, func(j *job) {
		if s.bytes+converted.size > s.limits.Bytes {
			err = errorf(http.StatusInsufficientStorage, "the server has no room for the result, which is %s; delete the jobs that you have fetched, or ask for fewer pages or formats",
				humanize.IBytes(uint64(converted.size)))
			return
		}
		j.result, s.bytes, err = converted, s.bytes+converted.size, nil
		s.end(j, jobDone)
	})
	return err
}

func (s *jobStore) fail(id string, cause apiError) {
	s.update(id, func(j *job) {
		j.err = cause
		s.end(j, jobFailed)
	})
}

func (s *jobStore) end(j *job, state jobState) {
	j.state, j.expires = state, time.Now().Add(s.limits.TTL)
	j.expiry = time.AfterFunc(s.limits.TTL, func() { s.delete(j.id) })
}

// delete cancels a job if it is running, and removes it with its result.
func (s *jobStore) delete(id string) bool {
	return s.update(id, func(j *job) { s.deleteLocked(j, errJobDeleted) })
}

func (s *jobStore) deleteLocked(j *job, cause error) {
	j.cancel(cause)
	if j.expiry != nil {
		j.expiry.Stop()
	}
	j.result.remove()
	s.bytes -= j.result.size
	delete(s.jobs, j.id)
}

// close deletes all jobs, and accepts no more.
func (s *jobStore) close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closed = true
	for _, j := range s.jobs {
		s.deleteLocked(j, errShuttingDown)
	}
}

func (s *jobStore) count() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.jobs)
}

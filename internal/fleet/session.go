package fleet

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"vlmocr/internal/fleet/quota"
	"vlmocr/internal/fleet/storage"
	"vlmocr/internal/job/engine"
	"vlmocr/vlm"
)

// idleTimeout keeps a job's MuPDF processes and models loaded through a gap in its queue.
const idleTimeout = time.Minute

// fleetWorker is one worker process. Its methods are the activities.
type fleetWorker struct {
	WorkerOptions
	quota *quota.Client
	// These are fields so that tests can lower them.
	batchFiles, partPages int

	mu       sync.Mutex
	sessions map[jobRef]*session
}

func newFleetWorker(opts WorkerOptions, quotaClient *quota.Client) *fleetWorker {
	return &fleetWorker{WorkerOptions: opts, quota: quotaClient, batchFiles: batchFiles, partPages: partPages, sessions: map[jobRef]*session{}}
}

// session holds the resources that a worker keeps open for one job.
type session struct {
	job jobRef
	// refs and idle are guarded by the worker's lock.
	refs int
	idle *time.Timer

	// openMu guards the fields from here to mu while they are being initialized.
	openMu        sync.Mutex
	spec          Spec
	input, output storage.Store
	// cache is nil if caching is off.
	cache    storage.Store
	opts     engine.Options
	rpm, tpm int
	engine   *engine.Engine

	mu      sync.Mutex
	batches map[int][]listedFile
	// reported is the usage that outcomes have already reported.
	reported engine.Usage
	stop     *vlm.StopError
}

// acquireSession returns a job's session. The caller must call release, even after an error.
func (w *fleetWorker) acquireSession(ctx context.Context, job jobRef) (s *session, release func(), err error) {
	w.mu.Lock()
	if s = w.sessions[job]; s == nil {
		s = &session{job: job, batches: map[int][]listedFile{}}
		s.idle = time.AfterFunc(idleTimeout, func() { w.closeIfUnused(s) })
		w.sessions[job] = s
	}
	s.refs++
	w.mu.Unlock()
	return s, func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		s.refs--
		s.idle.Reset(idleTimeout)
	}, s.open(ctx, w)
}

func (w *fleetWorker) closeIfUnused(s *session) {
	w.mu.Lock()
	unused := s.refs == 0 && w.sessions[s.job] == s
	if unused {
		s.idle.Stop()
		delete(w.sessions, s.job)
	}
	w.mu.Unlock()
	if unused {
		s.close()
	}
}

func (w *fleetWorker) close() {
	w.mu.Lock()
	var open []*session
	for _, s := range w.sessions {
		open = append(open, s)
	}
	w.mu.Unlock()
	for _, s := range open {
		w.closeIfUnused(s)
	}
}

// open initializes the session. After a failure, another call resumes where it stopped.
func (s *session) open(ctx context.Context, w *fleetWorker) (err error) {
	s.openMu.Lock()
	defer s.openMu.Unlock()
	if s.engine != nil {
		return nil
	}
	openOnce := func(p *storage.Store, address storage.Address) (err error) {
		if *p == nil {
			*p, err = storage.Open(ctx, w.Buckets, address)
		}
		return misconfigured(err)
	}
	if err := errors.Join(checkVersion("the job", s.job.Version), openOnce(&s.output, s.job.Output)); err != nil {
		return err
	}
	if s.spec, err = mustLoad[Spec](ctx, s.output, s.job.specKey()); err != nil {
		return err
	}
	if err = openOnce(&s.input, s.spec.Input); err == nil && !s.spec.NoCache {
		err = openOnce(&s.cache, cmp.Or(s.spec.Cache, s.job.Output.Join(stateFolder)))
	}
	if err != nil {
		return err
	}
	if s.opts, err = w.Configure(s.spec.Settings); err != nil {
		return misconfigured(err)
	}
	s.opts.Output.Images, s.opts.Limits = cmp.Or(s.opts.Output.Images, engine.DefaultImages(s.opts.Output.Formats)), s.opts.Limits.WithDefaults()
	// The shared cache replaces the local one, and the quota workflow enforces the rate limits.
	model := &s.opts.Model
	s.rpm, s.tpm, model.RPM, model.TPM, model.CacheDir = model.RPM, model.TPM, 0, 0, ""
	s.opts.InFleet = true
	if s.engine, err = engine.New(s.opts); err != nil {
		return misconfigured(err)
	}
	return nil
}

func misconfigured(err error) error {
	if err == nil {
		return nil
	}
	return &vlm.StopError{Kind: vlm.StopConfig, Message: "a worker can't do this job: " + err.Error()}
}

func (s *session) close() {
	if s.engine != nil {
		_ = s.engine.Close() // it has no cache to trim
	}
	for _, p := range []storage.Store{s.input, s.output, s.cache} {
		if p != nil {
			_ = p.Close() // all writes have completed
		}
	}
}

func (s *session) file(ctx context.Context, ref fileRef) (listedFile, error) {
	s.mu.Lock()
	files, known := s.batches[ref.Batch]
	s.mu.Unlock()
	if !known {
		var err error
		if files, err = mustLoad[[]listedFile](ctx, s.output, s.job.filesKey(ref.Batch)); err != nil {
			return listedFile{}, err
		}
		s.mu.Lock()
		if len(s.batches) >= 2*maxRunners {
			clear(s.batches) // most are finished
		}
		s.batches[ref.Batch] = files
		s.mu.Unlock()
	}
	return files[ref.Index], nil
}

// recordStop records stop, if it is the session's first, and returns the first. stop may be nil.
func (s *session) recordStop(stop *vlm.StopError) *vlm.StopError {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.stop = cmp.Or(s.stop, stop)
	return s.stop
}

// takeUsageDelta returns the engine's usage since the last call, across all files.
func (s *session) takeUsageDelta() usageDelta {
	s.mu.Lock()
	defer s.mu.Unlock()
	before, now := s.reported, s.engine.Usage()
	s.reported = now
	return usageDelta{
		Retries: now.Retries - before.Retries, Refused: now.Refused - before.Refused,
		CacheHits: now.CacheHits - before.CacheHits, Remembered: now.Remembered - before.Remembered,
	}
}

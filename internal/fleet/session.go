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
	"vlmocr/output"
	"vlmocr/vlm"
)

// idleFor keeps a job's MuPDF processes and models over a lull in its queue.
const idleFor = time.Minute

// machine is one worker. Its methods are the activities.
type machine struct {
	WorkerOptions
	meter *quota.Client
	// Tests make these small.
	batchFiles, partPages int

	mu       sync.Mutex
	sessions map[jobRef]*session
}

func newMachine(opts WorkerOptions, limits *quota.Client) *machine {
	return &machine{WorkerOptions: opts, meter: limits, batchFiles: batchFiles, partPages: partPages, sessions: map[jobRef]*session{}}
}

// session is what a worker keeps warm for one job.
type session struct {
	job jobRef
	// users and idle are guarded by the machine's lock.
	users int
	idle  *time.Timer

	// opening guards the fields up to mu, until they are set.
	opening       sync.Mutex
	spec          Spec
	input, output storage.Place
	// cache is nil without one.
	cache    storage.Place
	opts     engine.Options
	rpm, tpm int
	engine   *engine.Engine

	mu      sync.Mutex
	batches map[int][]listed
	// reported is the usage that outcomes have carried so far.
	reported engine.Usage
	stop     *vlm.StopError
}

// enter gives a job's session, which stays open until leave is called, after an error too.
func (m *machine) enter(ctx context.Context, job jobRef) (s *session, leave func(), err error) {
	m.mu.Lock()
	if s = m.sessions[job]; s == nil {
		s = &session{job: job, batches: map[int][]listed{}}
		s.idle = time.AfterFunc(idleFor, func() { m.retire(s) })
		m.sessions[job] = s
	}
	s.users++
	m.mu.Unlock()
	return s, func() {
		m.mu.Lock()
		defer m.mu.Unlock()
		s.users--
		s.idle.Reset(idleFor)
	}, s.open(ctx, m)
}

func (m *machine) retire(s *session) {
	m.mu.Lock()
	unused := s.users == 0 && m.sessions[s.job] == s
	if unused {
		s.idle.Stop()
		delete(m.sessions, s.job)
	}
	m.mu.Unlock()
	if unused {
		s.close()
	}
}

func (m *machine) close() {
	m.mu.Lock()
	var open []*session
	for _, s := range m.sessions {
		open = append(open, s)
	}
	m.mu.Unlock()
	for _, s := range open {
		m.retire(s)
	}
}

// open does whatever an earlier call didn't get to.
func (s *session) open(ctx context.Context, m *machine) (err error) {
	s.opening.Lock()
	defer s.opening.Unlock()
	if s.engine != nil {
		return nil
	}
	openOnce := func(p *storage.Place, address storage.Address) (err error) {
		if *p == nil {
			*p, err = storage.Open(ctx, m.Buckets, address)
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
		err = openOnce(&s.cache, cmp.Or(s.spec.Cache, s.job.Output.Below(stateFolder)))
	}
	if err != nil {
		return err
	}
	if s.opts, err = m.Configure(s.spec.Settings); err != nil {
		return misconfigured(err)
	}
	s.opts.Output.Images, s.opts.Limits = cmp.Or(s.opts.Output.Images, output.ImagesFiles), s.opts.Limits.WithDefaults()
	// The answers are in the shared cache, and the rates are the meter's to hold.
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
	for _, p := range []storage.Place{s.input, s.output, s.cache} {
		if p != nil {
			_ = p.Close() // every write has been waited for
		}
	}
}

func (s *session) file(ctx context.Context, ref fileRef) (listed, error) {
	s.mu.Lock()
	files, known := s.batches[ref.Batch]
	s.mu.Unlock()
	if !known {
		var err error
		if files, err = mustLoad[[]listed](ctx, s.output, s.job.filesKey(ref.Batch)); err != nil {
			return listed{}, err
		}
		s.mu.Lock()
		if len(s.batches) >= 2*maxLanes {
			clear(s.batches) // most are finished
		}
		s.batches[ref.Batch] = files
		s.mu.Unlock()
	}
	return files[ref.Index], nil
}

// halt notes a stop, if one is given, and returns the first that the session met.
func (s *session) halt(stop *vlm.StopError) *vlm.StopError {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.stop = cmp.Or(s.stop, stop)
	return s.stop
}

// effort is what the pipeline has done since the last call, for whichever files.
func (s *session) effort() effort {
	s.mu.Lock()
	defer s.mu.Unlock()
	was, now := s.reported, s.engine.Usage()
	s.reported = now
	return effort{
		Retries: now.Retries - was.Retries, Refused: now.Refused - was.Refused,
		CacheHits: now.CacheHits - was.CacheHits, Remembered: now.Remembered - was.Remembered,
	}
}

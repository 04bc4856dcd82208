// Package server puts one pipeline behind HTTP. openapi.yaml describes what it answers.
//
// Start with [Listen], [New] and [Server.Serve]; routes.go lists the routes. A document
// passes access.go (authentication), query.go (options), upload.go (to a temporary
// file), convert.go (the queue and the pipeline) and response.go. mistral.go and
// openwebui.go add other programs' protocols, and jobs.go converts in the background.
package server

import (
	"cmp"
	"context"
	"errors"
	"log"
	"log/slog"
	"net"
	"net/http"
	"runtime"
	"strings"
	"time"

	"golang.org/x/sync/singleflight"

	"vlmocr/internal/job/engine"
	"vlmocr/internal/sys/problem"
	"vlmocr/output"
)

const (
	// DefaultQueue absorbs a burst from a few dozen clients.
	DefaultQueue = 64
	// DefaultDrainTimeout ends before the 30 seconds after which Kubernetes kills a pod.
	DefaultDrainTimeout = 25 * time.Second

	// documentsPerWorker keeps one document ready while another is being assembled.
	documentsPerWorker = 2
	// maxHeaderBytes has room for the cookies of everything else on localhost.
	maxHeaderBytes = 64 << 10
	// idleTimeout outlasts the minute for which load balancers keep a connection.
	idleTimeout = 2 * time.Minute
	// cancelTimeout lets cancelled requests send their error response.
	cancelTimeout = time.Second
)

// Options configure a [Server].
type Options struct {
	// Pipeline is shared by all requests. Its pages and formats are their defaults,
	// and its limit on a file's size bounds an upload.
	Pipeline engine.Options
	// Token, if set, must come with each document.
	Token string
	// Queue bounds the documents that are held at once, from upload to response.
	Queue int
	// Jobs bound the jobs. The zero value means DefaultJobLimits.
	Jobs JobLimits
	// DrainTimeout is how long requests may take once the server is told to stop.
	DrainTimeout time.Duration
	// Log takes a message, and its attributes as key-value pairs. It is called concurrently.
	Log func(level slog.Level, message string, attributes ...any)
}

// Server answers requests from one pipeline.
type Server struct {
	opts    Options
	engine  *engine.Engine
	metrics *metrics
	jobs    *jobStore
	// queue and converting are semaphores. A slow client holds only the first.
	queue, converting chan struct{}
	probes            singleflight.Group
	minRate           minRate
}

// New builds the pipeline. Its errors are mistakes in the options.
func New(opts Options) (*Server, error) {
	o := &opts.Pipeline
	opts.Jobs = cmp.Or(opts.Jobs, DefaultJobLimits)
	switch {
	case opts.Queue < 1:
		return nil, errors.New("--queue must be at least 1")
	case opts.Jobs.Count < 1 || opts.Jobs.Bytes < 1 || opts.Jobs.TTL <= 0:
		return nil, errors.New("--job-limit, --job-storage and --job-ttl must be above 0")
	case opts.DrainTimeout < 0:
		return nil, errors.New("--drain-timeout can't be negative")
	case o.Model.DryRun || o.Model.Batch:
		return nil, errors.New("serve must return each result right away; leave out --dry-run and --batch")
	case o.Output.Images == output.ImagesFiles:
		return nil, errors.New("serve does not support --images files; use --images embed")
	}
	o.Limits, o.Model.StopFor = o.Limits.WithDefaults(), cmp.Or(o.Model.StopFor, engine.ProviderPause)
	o.Notify = func(message string) { opts.Log(slog.LevelInfo, message) }
	o.Reword = problem.ForClient
	if len(o.Output.Formats) == 0 {
		o.Output.Formats = []output.Format{output.Markdown}
	}
	p, err := engine.New(*o)
	if err != nil {
		return nil, err
	}
	atOnce := documentsPerWorker * cmp.Or(o.Workers, runtime.GOMAXPROCS(0))
	if p.ModelName() != "" {
		atOnce += o.Model.Concurrency // so that scans of one page each keep the model busy
	}
	s := &Server{opts: opts, engine: p, queue: make(chan struct{}, opts.Queue), converting: make(chan struct{}, atOnce), minRate: defaultMinRate}
	s.jobs = &jobStore{limits: opts.Jobs, jobs: map[string]*job{}}
	s.metrics = newMetrics(s)
	return s, nil
}

// ErrCutShort says that requests were still running when the time to drain was up.
var ErrCutShort = errors.New("requests were cancelled to shut down; raise --drain-timeout to let them finish")

// Serve answers until ctx is done. It then takes no more connections, and returns once
// the requests in progress have ended. Call it once.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	work, cancelWork := context.WithCancelCause(context.WithoutCancel(ctx))
	defer cancelWork(nil)
	web := &http.Server{
		Handler: s.mux(), BaseContext: func(net.Listener) context.Context { return work },
		// Uploads and results set their own deadlines.
		ReadTimeout: s.minRate.grace, WriteTimeout: s.minRate.grace + probeTimeout,
		IdleTimeout: idleTimeout, MaxHeaderBytes: maxHeaderBytes, ErrorLog: log.New(errorLog{s}, "", 0),
	}
	failed := make(chan error, 1)
	go func() { failed <- web.Serve(listener) }()
	var err error
	select {
	case err = <-failed:
	case <-ctx.Done():
	}
	s.opts.Log(slog.LevelInfo, "shutting down, once the requests in progress have ended", "documents", len(s.queue))
	s.jobs.close() // once the port is closed, nobody can fetch a result
	if !shutDown(web, s.opts.DrainTimeout) && len(s.queue) > 0 {
		err = cmp.Or(err, ErrCutShort)
		cancelWork(errShuttingDown)
		shutDown(web, cancelTimeout)
	}
	_ = web.Close()
	// Close doesn't wait for handlers and jobs, which have temporary files to remove.
	for range cap(s.queue) {
		s.queue <- struct{}{}
	}
	return err
}

func shutDown(web *http.Server, timeout time.Duration) (drained bool) {
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	return web.Shutdown(ctx) == nil
}

// Usage is the model usage of all requests so far.
func (s *Server) Usage() engine.Usage { return s.engine.Usage() }

// Close closes the pipeline.
func (s *Server) Close() error { return s.engine.Close() }

// errorLog forwards net/http's messages.
type errorLog struct{ *Server }

func (l errorLog) Write(line []byte) (int, error) {
	l.opts.Log(slog.LevelError, strings.TrimSpace(string(line)))
	return len(line), nil
}

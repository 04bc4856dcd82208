package server

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"net/http"
	"os"
	"slices"
	"time"

	"vlmocr/document"
	"vlmocr/internal/job/engine"
)

var errBusy = apiError{status: http.StatusTooManyRequests, message: "the queue is full; try again shortly", retryAfter: retrySoon}

// conversion is one request's document, and what to make of it.
type conversion struct {
	client string
	job    engine.Job
	upload upload
	// encode writes the converted document in the form of the request's protocol.
	encode func(*resultWriter, *document.Document) error
	// started, if set, is called when the conversion leaves the queue.
	started func()
}

// protocol is one way to ask for a conversion.
type protocol struct {
	// parameters are the query parameters that it takes.
	parameters []string
	// read receives the body, and sets the conversion's upload and encoder.
	read func(http.ResponseWriter, *http.Request, *conversion) error
}

// nativeProtocol is that of /v1/convert and of jobs.
func (s *Server) nativeProtocol() protocol {
	return protocol{slices.Concat([]string{"format", "pages"}, contentParameters), func(w http.ResponseWriter, r *http.Request, c *conversion) error {
		c.encode = func(out *resultWriter, doc *document.Document) error { return out.addFormats(doc, *c.job.Output) }
		return s.receiveFile(w, r, c)
	}}
}

// accept takes a slot in the queue and reads the request. Unless it fails, the caller
// must call [Server.process], and then [Server.releaseSlot].
func (s *Server) accept(w http.ResponseWriter, r *http.Request, p protocol) (*conversion, error) {
	job, err := s.parseQuery(r.URL.RawQuery, p.parameters)
	if err != nil {
		return nil, err
	}
	job.Password = r.Header.Get(passwordHeader)
	select {
	case s.queue <- struct{}{}:
	default:
		return nil, errBusy
	}
	_ = http.NewResponseController(w).SetWriteDeadline(time.Time{}) // an upload and its conversion have no overall deadline
	c := &conversion{client: r.RemoteAddr, job: job}
	if err := p.read(w, r, c); err != nil {
		c.upload.remove()
		s.releaseSlot()
		return nil, err
	}
	return c, nil
}

func (s *Server) releaseSlot() { <-s.queue }

// convert returns a handler that responds when the document is finished.
func (s *Server) convert(p protocol) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		c, err := s.accept(w, r, p)
		if err != nil {
			return err
		}
		defer s.releaseSlot()
		converted, err := s.process(r.Context(), c)
		if err != nil {
			return err
		}
		defer converted.remove()
		return s.sendResult(w, r, converted)
	}
}

// process waits for its turn, converts the upload, and removes it.
func (s *Server) process(ctx context.Context, c *conversion) (result, error) {
	defer c.upload.remove()
	start := time.Now()
	converted, err := s.run(ctx, c)
	if err != nil {
		return result{}, fmt.Errorf("%s: %w", c.upload.name, err)
	}
	seconds, summary := time.Since(start).Seconds(), converted.summary
	s.metrics.seconds.Observe(seconds)
	s.opts.Log(slog.LevelInfo, fmt.Sprintf("%s: 200: %s: %s (%s) in %.2f s", c.client, c.upload.name, summary.Status, countPages(summary), seconds),
		"client", c.client, "code", http.StatusOK, "name", c.upload.name, "status", summary.Status, "pages", summary.Pages, "seconds", seconds)
	return converted, nil
}

func (s *Server) run(ctx context.Context, c *conversion) (result, error) {
	select {
	case s.converting <- struct{}{}:
		defer func() { <-s.converting }()
	case <-ctx.Done():
		return result{}, context.Cause(ctx)
	}
	if c.started != nil {
		c.started()
	}
	return writeResult(func(pdf io.Writer) (engine.Result, error) { return s.runEngine(ctx, c, pdf) }, c.encode)
}

func (s *Server) runEngine(ctx context.Context, c *conversion, pdf io.Writer) (engine.Result, error) {
	c.job.Path, c.job.PDF = c.upload.path, pdf
	var done engine.Result
	switch err := s.engine.Run(ctx, slices.Values([]engine.Job{c.job}), func(r engine.Result) { done = r }); {
	case err != nil:
		return done, s.explainStop(err)
	case is[*fs.PathError](done.Err), is[*os.SyscallError](done.Err):
		return done, done.Err // the server's fault, not the document's
	case done.Err != nil:
		return done, explainDocument(done.Err)
	}
	s.metrics.countPages(done.Document)
	if done.Summary.Status == document.StatusFailed {
		return done, explainFailure(done.Summary)
	}
	done.Document.Name = c.upload.name
	// The status is that of the pages. A missing PDF has a header of its own.
	done.Summary.Status = done.Document.Status()
	return done, nil
}

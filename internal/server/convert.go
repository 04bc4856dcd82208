package server

import (
	"context"
	"fmt"
	"io/fs"
	"log/slog"
	"net/http"
	"os"
	"slices"
	"time"

	"vlmocr/document"
	"vlmocr/internal/job/engine"
)

var errBusy = apiError{http.StatusTooManyRequests, "the queue is full; try again shortly", retrySoon}

func (s *Server) convert(w http.ResponseWriter, r *http.Request) error {
	if err := s.checkToken(r); err != nil {
		return err
	}
	job, err := s.parseQuery(r.URL.RawQuery)
	if err != nil {
		return err
	}
	select {
	case s.queue <- struct{}{}:
		defer func() { <-s.queue }()
	default:
		return errBusy
	}
	_ = http.NewResponseController(w).SetWriteDeadline(time.Time{}) // a conversion takes as long as it takes
	u, err := s.receive(w, r)
	if err != nil {
		return err
	}
	start := time.Now()
	a, err := s.process(r.Context(), job, u)
	if err != nil {
		return fmt.Errorf("%s: %w", u.name, err)
	}
	seconds := time.Since(start).Seconds()
	s.metrics.seconds.Observe(seconds)
	s.opts.Log(slog.LevelInfo, fmt.Sprintf("%s: 200: %s: %s (%s) in %.2f s", r.RemoteAddr, u.name, a.summary.Status, countPages(a.summary), seconds),
		"client", r.RemoteAddr, "code", http.StatusOK, "name", u.name, "status", a.summary.Status, "pages", a.summary.Pages, "seconds", seconds)
	if err := s.send(w, a); err != nil {
		s.opts.Log(slog.LevelWarn, fmt.Sprintf("%s: %s: the answer was not taken: %v", r.RemoteAddr, u.name, err), "client", r.RemoteAddr, "name", u.name)
	}
	return nil
}

// process waits for its turn, converts the upload, and removes it.
func (s *Server) process(ctx context.Context, job engine.Job, u upload) (answer, error) {
	defer u.remove()
	select {
	case s.converting <- struct{}{}:
		defer func() { <-s.converting }()
	case <-ctx.Done():
		return answer{}, context.Cause(ctx)
	}
	job.Path = u.path
	var result engine.Result
	switch err := s.engine.Run(ctx, slices.Values([]engine.Job{job}), func(r engine.Result) { result = r }); {
	case err != nil:
		return answer{}, s.explainStop(err)
	case is[*fs.PathError](result.Err), is[*os.SyscallError](result.Err):
		return answer{}, result.Err // this machine's fault, and not the document's
	case result.Err != nil:
		return answer{}, errorf(http.StatusUnprocessableEntity, "%v", result.Err)
	}
	s.metrics.countPages(result.Document)
	if result.Summary.Status == document.StatusFailed {
		return answer{}, explainFailure(result.Summary)
	}
	result.Document.Name = u.name
	return newAnswer(result, *job.Output)
}

// explainFailure is for a document of which no page was read.
func explainFailure(summary engine.Summary) error {
	status := http.StatusUnprocessableEntity
	for route := range summary.Routes {
		if route.Reader == engine.ByVLM {
			status = http.StatusBadGateway
		}
	}
	first := summary.Troubles[slices.IndexFunc(summary.Troubles, func(t engine.Trouble) bool { return t.Status == document.StatusFailed })]
	return errorf(status, "no page could be read; page %d: %s", first.Pages[0], first.Message)
}

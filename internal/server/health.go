package server

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"
)

// probeTimeout is a thousand times what the probe takes, as it queues behind real pages.
const probeTimeout = 10 * time.Second

var errUnhealthy = apiError{status: http.StatusServiceUnavailable, message: "no worker read the test page"}

// health has a worker read a page. It needs no token, so concurrent callers share one
// probe and never occupy more than one worker.
func (s *Server) health(w http.ResponseWriter, _ *http.Request) error {
	_, err, _ := s.probes.Do("", func() (any, error) {
		ctx, cancel := context.WithTimeoutCause(context.Background(), probeTimeout, errors.New("all were busy for "+probeTimeout.String()))
		defer cancel()
		return nil, s.engine.Check(ctx)
	})
	if err != nil {
		return fmt.Errorf("%w: %w", errUnhealthy, err)
	}
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	_, _ = fmt.Fprintln(w, "ok")
	return nil
}

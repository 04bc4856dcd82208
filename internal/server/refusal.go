package server

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"strconv"
	"strings"
	"time"

	"vlmocr/vlm"
)

const (
	// statusHungUp is nginx's code for a client that has gone. Only logs and metrics show it.
	statusHungUp = 499
	// retrySoon is the shortest wait that the header can state.
	retrySoon = time.Second
	// lingerTimeout lets a refused upload end, as closing on unread data resets the
	// connection and can lose the answer.
	lingerTimeout = 5 * time.Second
)

// refusal is an error that a client is told.
type refusal struct {
	status  int
	message string
	// retryAfter is zero if waiting won't help.
	retryAfter time.Duration
}

func (r refusal) Error() string { return r.message }

func refusef(status int, format string, args ...any) error {
	return refusal{status: status, message: fmt.Sprintf(format, args...)}
}

var errShuttingDown = refusal{http.StatusServiceUnavailable, "the server is shutting down; send the document again", retrySoon}

func is[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}

// refusalOf keeps the words of any other error, which may name this machine's files, for the log.
func refusalOf(ctx context.Context, err error) refusal {
	if refused, ok := errors.AsType[refusal](err); ok {
		return refused
	}
	if ctx.Err() != nil && errors.Is(err, context.Canceled) {
		return refusal{status: statusHungUp, message: "the client hung up"}
	}
	return refusal{status: http.StatusInternalServerError, message: "the server failed; its log has the cause"}
}

// explainStop replaces the remedy of a stop, which is written for a command line.
func (s *Server) explainStop(err error) error {
	stop, ok := errors.AsType[*vlm.StopError](err)
	if !ok {
		return err
	}
	cause := stop.Message
	if i := strings.LastIndex(cause, "; "); i >= 0 {
		cause = cause[:i]
	}
	switch pause := s.opts.Pipeline.Model.StopFor; stop.Kind {
	case vlm.StopBudget:
		return refusef(http.StatusServiceUnavailable, "%s; start the server again, or with a higher --max-cost", cause)
	case vlm.StopQuota:
		return refusal{http.StatusServiceUnavailable, cause + "; try again later", pause}
	default:
		return refusal{http.StatusServiceUnavailable, "the server's model is not set up right: " + stop.Message, pause}
	}
}

func (s *Server) refuse(w http.ResponseWriter, r *http.Request, refused refusal) {
	body, _ := json.Marshal(map[string]string{"error": refused.message}) // strings always marshal
	body = append(body, '\n')
	header := w.Header()
	header.Set("Content-Type", "application/json")
	header.Set("Content-Length", strconv.Itoa(len(body)))
	header.Set("Connection", "close") // or net/http waits for the rest of the upload first
	if refused.retryAfter > 0 {
		header.Set("Retry-After", fmt.Sprint(math.Ceil(refused.retryAfter.Seconds())))
	}
	if refused.status == http.StatusUnauthorized {
		header.Set("WWW-Authenticate", "Bearer")
	}
	w.WriteHeader(refused.status)
	if s.pace.write(w, body) == nil {
		_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(lingerTimeout))
		_, _ = io.Copy(io.Discard, r.Body)
	}
}
